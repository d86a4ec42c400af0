"""Makes the CPU library keep a step's intermediate values in one block of memory.

By default each of its several hundred buffers and views is a tensor, made and freed at every step. Inductor
can plan them into one block, and it has plain views that cost nothing. This module joins the two.
"""

from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any
from unittest.mock import patch

import torch
from torch._inductor import config
from torch._inductor.codegen import common
from torch._inductor.codegen.cpp_utils import DTYPE_TO_CPP
from torch._inductor.codegen.cpp_wrapper_cpu_array_ref import CppWrapperCpuArrayRef


class _Wrapper(CppWrapperCpuArrayRef):
    @staticmethod
    def create(*_: Any, **__: Any) -> "_Wrapper":
        return _Wrapper()

    def codegen_alloc_from_pool(
        self, name: str, offset: int, dtype: torch.dtype, shape: Sequence[int], stride: Sequence[int]
    ) -> tuple[str, list[str]]:
        entry = DTYPE_TO_CPP[dtype]
        start = f"({entry}*)((char*){name}.data_ptr() + {offset})"
        extent = 1 + sum((size - 1) * step for size, step in zip(shape, stride, strict=True))
        layout = f"{self._constants(shape)}, {self._constants(stride)}, cached_torch_device_type_cpu, 0"
        return f"ArrayRefTensor<{entry}>(MiniArrayRef<{entry}>({start}, {extent}), {layout})", []

    def codegen_reinterpret_view(self, data: Any, size: Sequence[int], *others: Any, **named: Any) -> str:
        # A view of unchanged size takes a shortcut that only tensors have. No list or tuple equals a deque.
        return super().codegen_reinterpret_view(data, deque(size), *others, **named)

    def _constants(self, values: Sequence[int]) -> str:
        array = self.codegen_shape_tuple(values)
        return str(self.codegen_int_array_var(array, self.wrapper_call.writeline, known_statically=True))


@contextmanager
def one_arena() -> Iterator[None]:
    """A library compiled under this returns the same tensor at every call, so copy its result."""
    common.init_backend_registration()
    with (
        patch.object(common.device_codegens["cpu"], "cpp_wrapper_codegen", _Wrapper),
        config.patch({"memory_planning": True, "aot_inductor.allow_stack_allocation": True}),
    ):
        yield
