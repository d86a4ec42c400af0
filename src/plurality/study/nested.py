"""Nested settings and their dotted names."""

from collections.abc import Mapping
from typing import Any

from plurality.settings import Json


def flatten(settings: Mapping[str, Any]) -> Json:
    """
    >>> flatten({"seeds": 3, "evaluation": {"pairs": 10}})
    {'seeds': 3, 'evaluation.pairs': 10}
    """
    flat: Json = {}
    for name, value in settings.items():
        if isinstance(value, Mapping) and value:
            flat |= {f"{name}.{inner}": leaf for inner, leaf in flatten(value).items()}
        else:
            flat[name] = value
    return flat


def nest(dotted: Mapping[str, Any]) -> Json:
    """
    >>> nest({"evaluation.pairs": 10, "evaluation.games": 64})
    {'evaluation': {'pairs': 10, 'games': 64}}
    """
    nested: Json = {}
    for name, value in dotted.items():
        for part in reversed(name.split(".")):
            value = {part: value}
        nested = merge(nested, value)
    return nested


def merge(base: Mapping[str, Any], changes: Mapping[str, Any]) -> Json:
    """Mappings merge key by key. Anything else, a list too, replaces what was there.

    >>> merge({"a": {"x": 1, "y": [2]}}, {"a": {"y": [3]}})
    {'a': {'x': 1, 'y': [3]}}
    """
    merged = dict(base)
    for name, value in changes.items():
        both_mappings = isinstance(value, Mapping) and isinstance(base.get(name), Mapping)
        merged[name] = merge(base[name], value) if both_mappings else value
    return merged
