"""Eight floats that compiled code treats as one number.

A network runs on 2 to 100 sequences at once. LLVM's own vectoriser gains little on loops that short,
so this module gives numba a vector type. Each lane gets exactly the result of scalar arithmetic.
"""

import operator
from collections.abc import Callable
from functools import partial, reduce
from typing import Any

from llvmlite import ir  # type: ignore[import-untyped]
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

from plurality.neat.compiled import inner

WIDTH = 8

Lanes = float
"""To a type checker, and to any formula written for floats, a vector is a float."""


class _LanesType(types.Type):  # type: ignore[misc]
    pass


_LANES = _LanesType("Lanes")
_VECTOR = ir.VectorType(ir.DoubleType(), WIDTH)
_LANE = ir.IntType(32)
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


@inner
def padded(lanes: int) -> int:
    """The row length that `load` and `store` need for this many lanes.

    >>> padded(8), padded(9)
    (8, 16)
    """
    return (lanes + WIDTH - 1) // WIDTH * WIDTH


@intrinsic  # type: ignore[untyped-decorator]
def load(_: Any, array: Any, row: Any, column: Any) -> Any:
    """`array[row, column : column + WIDTH]`"""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, array, *arguments), typ=_VECTOR, align=8)

    return _LANES(array, types.intp, types.intp), generate


@intrinsic  # type: ignore[untyped-decorator]
def store(_: Any, array: Any, row: Any, column: Any, value: Any) -> Any:
    """`array[row, column : column + WIDTH] = value`"""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        builder.store(arguments[3], _address(context, builder, array, *arguments[:3]), align=8)

    return types.void(array, types.intp, types.intp, _LANES), generate


@intrinsic  # type: ignore[untyped-decorator]
def spread(_: Any, value: Any) -> Any:
    """A number in every lane."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _as_vector(context, builder, arguments[0], value)

    return _LANES(value), generate


@intrinsic  # type: ignore[untyped-decorator]
def lowest(_: Any, value: Any) -> Any:
    """The least of the lanes."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        lanes = [builder.extract_element(arguments[0], _LANE(lane)) for lane in range(WIDTH)]
        return reduce(partial(_lesser, builder), lanes)

    return types.float64(_LANES), generate


def _lesser(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", b, a), b, a)


def _address(context: Any, builder: Any, kind: Any, array: Any, *indices: Any) -> Any:
    view = context.make_array(kind)(context, builder, array)
    return builder.bitcast(
        cgutils.get_item_pointer(context, builder, kind, view, indices), _VECTOR.as_pointer()
    )


def _as_vector(context: Any, builder: Any, value: Any, kind: Any) -> Any:
    if kind == _LANES:
        return value
    number, vector = context.cast(builder, value, kind, types.float64), _VECTOR(None)
    for lane in range(WIDTH):
        vector = builder.insert_element(vector, number, _LANE(lane))
    return vector


def _define(operation: Callable[..., Any], instruction: Callable[[Any, Any, Any], Any]) -> None:
    """Teaches numba a binary operation on two vectors, or on a vector and a number."""

    def lower(_: Any, left: Any, right: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            pairs = zip(arguments, signature.args, strict=True)
            return instruction(builder, *(_as_vector(context, builder, *pair) for pair in pairs))

        return _LANES(left, right), generate

    apply = intrinsic(lower)
    overload(operation)(lambda a, b: (lambda a, b: apply(a, b)) if _LANES in (a, b) else None)


_define(operator.add, ir.IRBuilder.fadd)
_define(operator.iadd, ir.IRBuilder.fadd)
_define(operator.sub, ir.IRBuilder.fsub)
_define(operator.mul, ir.IRBuilder.fmul)
_define(operator.truediv, ir.IRBuilder.fdiv)
_define(min, _lesser)
_define(max, lambda builder, a, b: builder.select(builder.fcmp_ordered(">", b, a), b, a))
