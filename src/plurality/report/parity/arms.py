"""Sets of runs that differ in one setting: their table, their comparison in words, and their plots."""

from dataclasses import astuple
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.ticker import EngFormatter, LogLocator, NullLocator

from plurality.report.parity.estimates import (
    ALPHA,
    FEWEST_SUCCESSES,
    Interval,
    log_cost,
    share,
    shares_differ,
)
from plurality.report.parity.runs import solved_count
from plurality.report.style import INK

Arms = dict[str, pd.DataFrame]
"""By the setting's value, as text."""

COST_CAPTION = (
    "Each dot is a run, hollow if it stopped unsolved. A black bar is the cost per success, unsolved runs "
    f"included, with its 95% interval where at least {FEWEST_SUCCESSES} runs solved the task."
)


def split(runs: pd.DataFrame, setting: str) -> Arms:
    return {
        f"{value:g}" if isinstance(value, float) else str(value): arm for value, arm in runs.groupby(setting)
    }


def summary(arms: Arms, setting: str) -> pd.DataFrame:
    """Success and cost, to show on the page."""
    rows = [
        {
            setting: label,
            "solved": solved_count(arm),
            "share (95% interval)": share(arm["solved"]).text("{:.0%}"),
            "evaluations per success (95% interval)": log_cost(arm).interval.exp().text("{:,.0f}"),
            "CPU seconds per success": Interval(log_cost(arm, "seconds").value).exp().text("{:.3g}"),
        }
        for label, arm in arms.items()
    ]
    return pd.DataFrame(rows)


def differences(first: pd.DataFrame, second: pd.DataFrame, comparisons: int = 1) -> list[str]:
    """What chance does not explain of how the second set of runs differs from the first, as clauses."""
    level = ALPHA / 2 / comparisons  # each comparison tests both success and cost
    found = []
    if shares_differ(first["solved"], second["solved"]) < level:
        found.append(f"solves {'more' if second['solved'].mean() > first['solved'].mean() else 'less'} often")
    cost = log_cost(second) - log_cost(first)
    if cost.p_value < level:
        found.append(f"costs {'more' if cost.value > 0 else 'less'} per success")
    return found


def cost_ratio(first: pd.DataFrame, second: pd.DataFrame, cost: str = "evaluations") -> str:
    return (log_cost(second, cost) - log_cost(first, cost)).interval.exp().text("{:,.2f}")


def shades(count: int) -> list[Any]:
    """From dark to light, for the values of one setting in order."""
    return list(colormaps["viridis"](np.linspace(0.1, 0.8, count)))


def label_logarithmic(axis: Axis) -> None:
    """Plain labels such as 10k, and no minor ticks, which are slow to draw."""
    low, high = axis.get_view_interval()
    axis.set_major_locator(
        LogLocator(subs=(1,) if high > 300 * low else (1, 3) if high > 15 * low else (1, 2, 5))
    )
    axis.set_major_formatter(EngFormatter(sep="") if high > 1000 else "{x:g}")
    axis.set_minor_locator(NullLocator())


def draw_progress(axes: Axes, arms: Arms, setting: str) -> None:
    """Share solved against evaluations.

    An unsolved run stays in the denominator. Kaplan and Meier's estimate would assume that a run stopped for
    stagnation had the same prospects as one still improving.
    """
    spent = pd.concat(arms.values())["evaluations"]
    start, end = spent.min() / 2, spent.max() * 1.2
    for (label, arm), colour in zip(arms.items(), shades(len(arms)), strict=True):
        arm = arm.sort_values("evaluations")
        reached, stopped = arm["solved"].cumsum() / len(arm), ~arm["solved"]
        x, y = [start, *arm["evaluations"], end], [0, *reached, reached.iloc[-1]]
        axes.step(x, y, where="post", color=colour, label=label)
        axes.plot(arm["evaluations"][stopped], reached[stopped], "|", color=colour, markersize=4, mew=0.6)
    axes.set(xscale="log", xlim=(start, end), ylim=(-0.03, 1.03), xlabel="evaluations", ylabel="share solved")
    label_logarithmic(axes.xaxis)
    axes.legend(title=setting, handlelength=1.2, labelspacing=0.2)


def draw_costs(axes: Axes, arms: Arms, setting: str, cost: str = "evaluations") -> None:
    """Each run's cost, and the cost per success."""
    for place, (arm, colour) in enumerate(zip(arms.values(), shades(len(arms)), strict=True)):
        x = place + np.linspace(-0.3, 0.1, len(arm) + 2)[1:-1]
        style = {"color": colour, "markersize": 3.5 if len(arm) <= 30 else 2, "mew": 0.6}
        for solved, face in ((True, colour), (False, "none")):
            chosen = arm["solved"].to_numpy() == solved
            axes.plot(x[chosen], arm[cost][chosen], "o", markerfacecolor=face, **style)
        value, low, high = astuple(log_cost(arm, cost).interval.exp())
        axes.plot([place + 0.25] * 2, [low, high], color=INK, linewidth=0.8)
        axes.plot(place + 0.25, value, "_", color=INK, markersize=8, mew=1.6)
    axes.set_xticks(range(len(arms)), list(arms))
    axes.set(yscale="log", xlim=(-0.6, len(arms) - 0.4), xlabel=setting)
    axes.set_ylabel("CPU seconds" if cost == "seconds" else cost)
    label_logarithmic(axes.yaxis)
