"""Makes PyTorch's compiler write a stack's matrix products straight into the CPU library.

Through `torch.bmm`, each product spends 15 to 30 µs on finding its kernel, which is more than most of ours
need for their arithmetic. Inductor has a template that calls oneDNN's kernel directly, but offers it
only for float16 on AMX. This module uses it for most products. It changes no formula of the game.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from unittest.mock import patch

import torch
from torch._inductor import ir, lowering
from torch._inductor.codegen import cpp_gemm_template
from torch._inductor.codegen.cpp_bmm_template import CppBmmTemplate
from torch._inductor.codegen.cpp_micro_gemm import CppMicroBrgemm
from torch._inductor.codegen.cpp_utils import GemmBlocking
from torch._inductor.kernel.mm_common import mm_args

Matrices = Any
"""A stack of matrices as the compiler holds it: a recipe, a buffer or a view of one."""

BMM = torch.ops.aten.bmm.default
MOST_ROWS, MOST_DEPTH = 128, 256
"""Of one call of the kernel, so that its operands stay in the nearest cache."""


class _Kernel(CppMicroBrgemm):
    def use_local_vnni_blocking(self, should_block_weight: bool) -> None:
        self.pack_vnni_B_locally = self.input_dtype == torch.bfloat16  # read as pairs of rows


class _Template(CppBmmTemplate):
    def _cache_blocking(self, num_threads: int) -> GemmBlocking:
        return GemmBlocking(1, 1, 1)


def _block(rows: int, columns: int, depth: int) -> GemmBlocking:
    return GemmBlocking(min(int(rows), MOST_ROWS), int(columns), min(int(depth), MOST_DEPTH))


def _kernel(name: str, rows: int, columns: int, depth: int, input_dtype: torch.dtype, **_: Any) -> _Kernel:
    return _Kernel(name, input_dtype, input_dtype, torch.float32, torch.float32, _block(rows, columns, depth))


def _stored(matrices: Matrices) -> Matrices:
    matrices = ir.ExternKernel.realize_input(matrices)
    ir.as_storage_and_layout(matrices, freeze=True)
    return matrices


def _transposed(matrices: Matrices) -> Matrices:
    return _stored(lowering.permute(matrices, (0, 2, 1)))


def _misplaced(*operands: Matrices) -> int:
    """How many entries must move, since the kernel reads along rows."""
    return sum(int(own.get_numel()) for own in operands if own.get_stride()[-1] != 1)


class _Products:
    """Stands in for Inductor's own translation of `bmm` while one graph is compiled."""

    def __init__(self) -> None:
        self.stock = lowering.lowerings[BMM]
        self.copies: dict[tuple[str, str], Matrices] = {}

    def __call__(self, left: Matrices, right: Matrices) -> Matrices:
        stack, rows, depth = map(int, left.get_size())
        columns = int(right.get_size()[-1])
        if depth % 2 or 1 in (rows, columns):  # no pairs of rows, or no strides to go by
            return self.stock(left, right)
        direct, flipped = (_stored(left), _stored(right)), (_transposed(right), _transposed(left))
        if _misplaced(*direct) <= _misplaced(*flipped) + stack * rows * columns:
            return self._multiply(*direct)
        return ir.ExternKernel.require_contiguous(_transposed(self._multiply(*flipped)))

    def _multiply(self, left: Matrices, right: Matrices) -> Matrices:
        rows, columns, depth, layout, *operands = mm_args(self._in_rows(left), self._in_rows(right))
        return _Template(operands, layout, 1, _block(rows, columns, depth)).generate().output_node()

    def _in_rows(self, matrices: Matrices) -> Matrices:
        if not _misplaced(matrices):
            return ir.ExternKernel.require_contiguous(matrices)
        key = matrices.get_name(), str(matrices.get_layout())  # each LSTM step asks for the same weights
        if key not in self.copies:
            _, rows, columns = map(int, matrices.get_size())
            pitch = columns if columns < 512 else columns + 32  # or all rows would share one cache set
            self.copies[key] = ir.ExternKernel.require_exact_strides(matrices, [rows * pitch, pitch, 1])
        return self.copies[key]


@contextmanager
def direct_products() -> Iterator[None]:
    """For CPUs with AVX-512 and native bfloat16. The kernel's other paths are slow or missing."""
    with (
        patch.dict(lowering.lowerings, {BMM: _Products()}),
        patch.object(cpp_gemm_template, "create_micro_gemm", _kernel),
    ):
        yield
