"""Whether the game's step can be compiled here. Quick to import: no torch."""

import os
import shutil
import sys


def can_compile() -> bool:
    """True when PyTorch will find its C++ compiler and PLURALITY_COMPILE is not 0."""
    compiler = os.environ.get("CXX", "clang++" if sys.platform == "darwin" else "g++")
    return os.environ.get("PLURALITY_COMPILE") != "0" and shutil.which(compiler) is not None
