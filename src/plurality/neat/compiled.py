"""How the engine's loops are compiled, and where the machine code is kept."""

import hashlib
import os
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from llvmlite import binding  # type: ignore[import-untyped]
from numba.extending import register_jitable
from platformdirs import user_cache_path

from plurality.fingerprint import fingerprint
from plurality.neat.settings import NeatSettings

Function = TypeVar("Function", bound=Callable[..., Any])

Rules = NeatSettings
"""The settings as compiled code sees them: a numpy record with the same numbers and switches."""

# No fastmath: every sum is taken in the order written, so results do not depend on the vector width.
_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """Compiles a function that Python calls, and keeps the result on disk.

    Call a kernel with one set of argument types only. numba writes its files atomically but numbers
    them without a lock, so two processes compiling for different types could swap them.
    """
    folder = _cache_folder(function.__module__)
    usual, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
    try:
        return cast(Function, numba.njit(cache=folder is not None, **_OPTIONS)(function))
    finally:
        numba.config.CACHE_DIR = usual


def jitable(function: Function) -> Function:
    """Lets kernels call a function. Called from Python, it runs as written."""
    return cast(Function, register_jitable(**_OPTIONS)(function))


def inner(function: Function) -> Function:
    """As `jitable`, but inlined and without counting references. It must not make or return an array."""
    return cast(Function, register_jitable(_nrt=False, forceinline=True, **_OPTIONS)(function))


def as_rules(settings: NeatSettings) -> Rules:
    fields = NeatSettings.model_fields.items()
    types = {name: field.annotation for name, field in fields if field.annotation in (bool, int, float)}
    types["weights_per_link"] = int
    record = tuple(getattr(settings, name) for name in types)
    return cast(Rules, np.rec.array([record], np.dtype(list(types.items()), align=True))[0])


@cache
def _cache_folder(module: str) -> Path | None:
    """Named after all that decides the machine code, since numba misses an edit to an imported module."""
    compiler = (
        f"{numba.__version__} {binding.get_host_cpu_name()} {binding.get_host_cpu_features().flatten()}"
    )
    name = f"{fingerprint(module)}-{hashlib.sha256(compiler.encode()).hexdigest()[:8]}"
    folder = user_cache_path("plurality") / "numba" / name
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    # Given a folder that it cannot write, numba would fall back on one that is not named after the code.
    return folder if os.access(folder, os.W_OK) else None
