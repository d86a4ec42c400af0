"""Counts, lists and durations in English."""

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


def duration(seconds: float) -> str:
    """
    >>> duration(41.6), duration(600), duration(3 * 3600 + 1800), duration(4e5)
    ('42 s', '10 min', '3.5 h', '4.6 days')
    """
    if seconds < 100:
        return f"{seconds:.0f} s"
    if seconds < 6000:
        return f"{seconds / 60:.0f} min"
    return f"{seconds / 3600:.1f} h" if seconds < 3 * 86400 else f"{seconds / 86400:.1f} days"
