"""Measures of what agents say. docs/language.md states their conventions."""

from plurality.language.disentanglement import bosdis, posdis
from plurality.language.topography import topsim

__all__ = ["bosdis", "posdis", "topsim"]
