"""Counts and lists in English."""

from collections.abc import Iterable


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def listed(words: Iterable[str]) -> str:
    """
    >>> listed(["ER", "WS", "BA"]), listed(["ER"])
    ('ER, WS and BA', 'ER')
    """
    *others, last = words
    return f"{', '.join(others)} and {last}" if others else last
