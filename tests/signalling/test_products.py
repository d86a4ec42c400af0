"""The compiled matrix products, at the shapes and layouts that take different ways through them."""

import itertools

import pytest
import torch
from torch.fx.experimental.proxy_tensor import make_fx

from plurality.signalling import native
from plurality.signalling.compiler import can_compile

SHAPES = [(32, 64, 256), (48, 2048, 32), (131, 522, 21), (3, 2, 600), (5, 7, 9), (1, 64, 20), (20, 64, 1)]
"""Rows, depth and columns: whole blocks, long sums, ragged blocks, and what is left to `torch.bmm`."""


def operand(rows, columns, transposed, dtype, random):
    """Small whole numbers, so that every sum is exact in any order."""
    shape = (3, columns, rows) if transposed else (3, rows, columns)
    values = torch.randint(-2, 3, shape, generator=random).to(dtype)
    return values.mT if transposed else values


@pytest.mark.parametrize("dtype", [torch.bfloat16, pytest.param(torch.float32, marks=pytest.mark.slow)])
def test_products_are_exact(dtype, monkeypatch, tmp_path):
    monkeypatch.delenv("PLURALITY_COMPILE")
    if not can_compile():
        pytest.skip("needs a C++ compiler")
    random = torch.Generator().manual_seed(0)
    operands = []
    for (rows, depth, columns), left, right in itertools.product(SHAPES, (False, True), (False, True)):
        operands += [operand(rows, depth, left, dtype, random), operand(depth, columns, right, dtype, random)]

    def products(*operands):
        return tuple(left @ right for left, right in zip(operands[::2], operands[1::2], strict=True))

    library = tmp_path / "products.so"
    native._build(make_fx(products, tracing_mode="fake")(*operands), operands, library)
    found = torch._C._aoti.AOTIModelContainerRunnerCpu(str(library), 1).run(operands)
    for product, exact in zip(found, products(*(own.double() for own in operands)), strict=True):
        assert product.equal(exact.to(dtype))
