"""Numbers and rulings in plain words."""

from plurality.report.signalling.hypotheses import Alike, Differ, Ruling
from plurality.report.signalling.statistics import ALPHA, MARGIN, MOST_SEEDS, Difference


def signed(value: float) -> str:
    """
    >>> signed(-0.0123), signed(-0.0001)
    ('−0.012', '−0.0001')
    """
    decimals = 4 if abs(value) < 0.001 else 3
    return f"{value:+z.{decimals}f}".replace("-", "−")


def estimate(value: Difference, sign: bool = True) -> str:
    """The mean with its interval, as far as there are seeds for them."""
    mean, low, high = (signed(number).lstrip("" if sign else "+") for number in (value.mean, *value.interval))
    return f"{mean} ({low} to {high})" if value.seeds > 1 else mean if value.seeds else ""


def explain(ruling: Ruling, measure: str) -> str:
    """What was measured, and why that gives the verdict."""
    contrast, parts = ruling.contrast, len(ruling.hypothesis.contrasts)
    difference = contrast.difference
    standing = f"{signed(difference.mean)[1:]} {'behind' if difference.mean < 0 else 'ahead of'}"
    measured = f"{contrast.subject} is {standing} {contrast.against} in {measure}"
    if parts > 1:
        role = "weakest" if ruling.verdict in ("supported", "inconclusive") else "deciding one"
        role = "widest" if isinstance(ruling.hypothesis, Differ) else role
        measured = f"In the {role} of {parts} comparisons, {measured}"
    if difference.seeds < 2:
        return f"{measured}, but one seed gives no interval: that takes at least two."
    interval = " to ".join(map(signed, difference.interval))
    return f"{measured} (95% interval {interval}, {difference.seeds} seeds), {_reason(ruling)}."


def _reason(ruling: Ruling) -> str:
    margin = f"the margin of ±{MARGIN}"
    p = "p < 0.001" if ruling.p_difference < 0.001 else f"p = {ruling.p_difference:.3f}"
    alike = isinstance(ruling.hypothesis, Alike)
    match ruling.verdict:
        case "supported" if not alike:
            slight = abs(ruling.contrast.difference.mean) < MARGIN
            return f"more than chance explains ({p})" + (", though perhaps too small to matter" * slight)
        case "contradicted":
            return f"which is beyond {margin} ({p})" if alike else f"the opposite of the claim ({p})"
        case "inconclusive":
            difference = ruling.contrast.difference
            looks_settled = min(difference.p_nonzero, difference.p_inside) < ALPHA and ruling.family_size > 1
            corrected = f" with {ruling.family_size} claims tested at once" * looks_settled
            needed = ruling.seeds_needed
            seeds = f"about {needed:,}" if needed else f"over {MOST_SEEDS:,}"
            return f"too uncertain to call{corrected}; {seeds} seeds might settle it"
        case _:
            return f"which is within {margin}"
