"""What could explain the verdicts: sampling, edges, exposure and hardware."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd

from plurality.prose import counted, listed
from plurality.report.parts import Section
from plurality.report.signalling.design import Arm, Design, grouped, populations_of
from plurality.report.signalling.figures.exposure import reward_by_exposure
from plurality.report.signalling.population import Population
from plurality.report.signalling.statistics import Difference, Floats, mean_of_known
from plurality.report.signalling.wording import estimate


def checks(design: Design) -> list[Section]:
    if not any(arm.trained for arm in design.main):
        return []
    shifts = sampling_shifts(design)
    tables = {
        "Edges and exposure, as means over populations": exposure(design),
        "Overall reward of pairs that had met in training, and of pairs that had not": _by_meeting(design),
    }
    paragraphs = [*_meeting_sentence(design), *partner_sentence(design), hardware(design)]
    if not shifts.empty:
        tables["Total variation between the chances of being drawn"] = shifts.map(
            lambda cell: cell if isinstance(cell, str) else "" if math.isnan(cell) else f"{cell:.1%}"
        )
    if not all(arm.control for arm in design.main):
        paragraphs.insert(0, _sampling_sentence(design))
    return [Section("What could explain the results", paragraphs, [reward_by_exposure(design)], tables)]


def sampling_shifts(design: Design) -> pd.DataFrame:
    """How far each arm's sampling lies from uniform, and from the other centralities on its graph."""
    rows = []
    for arms in grouped(arm for arm in design.arms if not arm.control).values():
        for arm in arms:
            others = {f"From {other.centrality}": _shift(arm, other) for other in arms if other is not arm}
            rows.append({"Arm": arm.label, **others, "From uniform": _shift(arm)})
    columns = dict.fromkeys(["Arm", *(f"From {name}" for name in ("uniform", *design.centralities))])
    return pd.DataFrame(rows, columns=list(columns)).dropna(axis="columns", how="all")


def _shift(arm: Arm, other: Arm | None = None) -> float:
    """Mean total variation over seeds. Uniform is over the agents that have a neighbour to play."""
    if other:
        theirs = {each.seed: np.array(each.graph["probabilities"]) for each in other.populations}
    else:
        theirs = {each.seed: (each.degrees > 0) / np.count_nonzero(each.degrees) for each in arm.populations}
    gaps = [
        np.abs(each.graph["probabilities"] - theirs[each.seed]).sum() / 2
        for each in arm.populations
        if each.seed in theirs
    ]
    return float(mean_of_known(np.array(gaps)))


def _sampling_sentence(design: Design) -> str:
    groups = grouped(arm for arm in design.main if not arm.control).values()
    from_uniform = max(_shift(arm) for arms in groups for arm in arms)
    sentence = f"In total variation, centrality moves the sampling at most {from_uniform:.1%} from uniform"
    shifts = [
        (_shift(arm, other), arm) for arms in groups for arm in arms for other in arms if other is not arm
    ]
    if not shifts:
        return f"{sentence}."
    widest, arm = max(shifts, key=lambda shift: shift[0])
    pairings = arm.settings["pairings"]
    draws = widest * pairings
    moral = " So a finding that centrality does not matter is nearly built in." * (widest < 0.1)
    return (
        f"{sentence}, and one centrality differs from another by at most {widest:.1%}: about {draws:.1f} of "
        f"{counted(pairings, 'draw')}.{moral}"
    )


def exposure(design: Design) -> pd.DataFrame:
    rows = []
    for name, arms in grouped(arm for arm in design.arms if arm.trained).items():
        populations = populations_of(arms)
        edges = np.array([len(each.edges) for each in populations])
        spread = f" ({edges.min()}–{edges.max()})" * int(edges.min() < edges.max())
        idle = np.array([np.count_nonzero(each.games_played == 0) for each in populations])
        busiest = np.mean([each.meetings.sum(axis=1).max() for each in populations])
        rows.append(
            {
                "Topology": name,
                "Edges": f"{edges.mean():.1f}{spread}" if arms[0].family else "",
                "Populations with an agent that never played": f"{np.mean(idle > 0):.0%}",
                "Agents that never played": f"{idle.mean():.1f}",
                "Pairings of the busiest agent": f"{busiest:.1f}",
            }
        )
    return pd.DataFrame(rows)


def _by_meeting(design: Design) -> pd.DataFrame:
    rows = []
    for name, arms in grouped(arm for arm in design.main if arm.trained).items():
        met, strangers = (_pooled_reward(design, arms, had_met) for had_met in (True, False))
        rows.append(
            {
                "Topology": name,
                "Pairs that had met": f"{_share_that_met(arms):.0%}",
                "Met": estimate(Difference(met), sign=False),
                "Never met": estimate(Difference(strangers), sign=False),
                "Difference": estimate(Difference(met - strangers)),
            }
        )
    return pd.DataFrame(rows)


def _meeting_sentence(design: Design) -> list[str]:
    trained = [arm for arm in design.main if arm.trained]
    gain = Difference(_pooled_reward(design, trained, True) - _pooled_reward(design, trained, False))
    shares = [_share_that_met(arms) for arms in grouped(trained).values()]
    if not gain.seeds or min(shares) == max(shares):
        return []
    return [
        f"Evaluation pairs that had met in training score {estimate(gain)} against those that had not. Their "
        f"share runs from {min(shares):.0%} to {max(shares):.0%} between topologies, which is part of any "
        "difference between them."
    ]


def _share_that_met(arms: Sequence[Arm]) -> float:
    return float(np.mean([each.had_met.mean() for each in populations_of(arms)]))


def _pooled_reward(design: Design, arms: Sequence[Arm], had_met: bool) -> Floats:
    return mean_of_known(design.by_seed(arms, partial(_reward, had_met)))


def _reward(had_met: bool, population: Population) -> float:
    return float(mean_of_known(population.evaluation.overall[population.had_met == had_met]))


def partner_sentence(design: Design) -> list[str]:
    populations = populations_of(design.paper["BA"])
    if not populations:
        return []
    least, most = np.mean([_practice_met(each) for each in populations], axis=0)
    return [
        "Over the pairings on which they are compared, BA's least central agent meets partners that have "
        f"already played {least:.1f} pairings on average, and its most central agent {most:.1f}. A "
        "difference between the two may come from their partners rather than from their centrality."
    ]


def _practice_met(population: Population) -> Floats:
    """By the least and by the most central agent, over as many pairings as both have."""
    least, _, most = map(population.partners_practice, population.ranked_agents())
    return np.asarray(np.mean(list(zip(least, most, strict=False)), axis=0))


def platforms(design: Design) -> dict[int, set[str]]:
    """By seed, all the ways in which its training and evaluation were computed."""
    found: dict[int, set[str]] = {}
    for population in populations_of(design.arms):
        for stage in population.saved.records.keys() & {"train", "evaluate"}:
            ran = population.saved.records[stage]["provenance"]
            mode = "compiled" if ran.get("compiled") else "uncompiled"
            platform = f"{ran['device']} ({ran['processor']}, {ran['precision']}, {mode})"
            found.setdefault(population.seed, set()).add(platform)
    return found


def hardware(design: Design) -> str:
    by_seed = platforms(design)
    every = sorted(set().union(*by_seed.values()))
    if len(every) == 1:
        return f"Every compared cell ran on the same device and precision: {every[0]}."
    mixed = [str(seed) for seed, used in sorted(by_seed.items()) if len(used) > 1]
    effect = (
        f"They are mixed within {'seeds' if mixed[1:] else 'seed'} {listed(mixed)}, which may account for "
        "part of a difference between arms."
        if mixed
        else "Each seed kept to one of them, so no paired difference mixes two."
    )
    return f"The cells ran on different devices or precisions: {'; '.join(every)}. {effect}"
