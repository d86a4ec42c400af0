"""The signalling chapter, section by section."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd

from plurality.prose import listed
from plurality.report.parts import Chapter, Section
from plurality.report.signalling import comparisons
from plurality.report.signalling.checks import checks, hardware, platforms
from plurality.report.signalling.claims import Answer, answer
from plurality.report.signalling.comparisons import Comparison
from plurality.report.signalling.curves import STATISTICS, Statistic
from plurality.report.signalling.design import CENTRALITIES, Arm, Design, grouped, populations_of
from plurality.report.signalling.figures import differences, graphs, language, pictures, rewards
from plurality.report.signalling.methods import leading_arm, methods, scope
from plurality.report.signalling.population import Population
from plurality.report.signalling.statistics import Difference, mean_of_known
from plurality.report.signalling.tables import tables
from plurality.report.signalling.wording import estimate
from plurality.saved import RANDOM_PAIRING, UNTRAINED, SavedStudy

TITLE = "Signalling on graphs"

AUTHORS_BATCH = 1000
AUTHORS_REWARDS = {"ER": (0.371, 0.387, 0.352), "WS": (0.397, 0.347, 0.419), "BA": (0.386, 0.358, 0.512)}
"""The preliminary numbers that the authors published with their code, in the order of CENTRALITIES."""


def chapter(study: SavedStudy) -> Chapter:
    design = Design(study)
    answers = answer(design)
    claims = [each.claim for each in answers]
    if not design.arms:
        return Chapter(TITLE, "This study leaves the signalling half out.", claims, [], "", {}, {})
    own_question = _asks_its_own_question(design)
    compared = _compared(design, "Your comparisons" if own_question else "Each arm against random pairing")
    sections = [
        *_behind_the_verdicts(answers),
        _learning(design),
        *([] if own_question else compared),
        *_extra_arms(design),
        *checks(design),
        _language(design),
        *_crossplay(design),
        Section(
            "Materials",
            plates=[pictures.sample_pictures(leading_arm(design)), *graphs.degree_distributions(design)],
        ),
    ]
    mixed = any(len(used) > 1 for used in platforms(design).values())
    return Chapter(
        TITLE,
        f"{scope(design)} {hardware(design)}" if mixed else scope(design),
        claims,
        sections,
        methods(design),
        tables(design) | {"comparisons": comparisons.table(comparisons.between_all(design))},
        _metrics(design),
        opening=compared[0] if own_question and compared else None,
        preview=leading_arm(design).populations[0].evaluation.preview,
    )


def _asks_its_own_question(design: Design) -> bool:
    paper = {arm for arms in design.paper.values() for arm in arms}
    beyond_the_paper = any(not arm.control and arm not in paper for arm in design.grid)
    return beyond_the_paper or not all(design.paper.values())


def _behind_the_verdicts(answers: Sequence[Answer]) -> list[Section]:
    plates = differences.claim_differences(answers)
    return [Section("Behind the verdicts", plates=plates)] if plates else []


def _compared(design: Design, title: str) -> list[Section]:
    found = comparisons.with_references(design, design.grid)
    plates = differences.arm_differences("arm-differences", found)
    return [Section(title, plates=plates, tables=_readings(found))] if found else []


def _extra_arms(design: Design) -> list[Section]:
    if not design.extras:
        return []
    lead = "Evaluation reward of the extra arms."
    found = comparisons.with_references(design, design.extras)
    plates = [
        rewards.reward_by_topology(design, design.extras, "extra-arms-reward", lead),
        *differences.arm_differences("extra-arms-differences", found),
    ]
    return [Section("Extra arms", ["These arms take no part in the verdicts."], plates, _readings(found))]


def _readings(found: Sequence[Comparison]) -> dict[str, pd.DataFrame]:
    rows = [
        (each.arm.label, each.against.label, estimate(each.difference), each.reading + _seeds_needed(each))
        for each in found
        if each.statistic == "overall"
    ]
    caption = (
        "Differences in overall reward with 95% intervals. Readings are Holm-corrected across these rows; "
        "tables/comparisons.csv compares the other arms too"
    )
    return {caption: pd.DataFrame(rows, columns=["Arm", "Against", "Difference", "Reading"])} if rows else {}


def _seeds_needed(comparison: Comparison) -> str:
    seeds = comparison.ruling.seeds_needed
    return f": about {seeds:,} seeds might settle it" if seeds and comparison.same_chance else ""


def _learning(design: Design) -> Section:
    lead = "Evaluation reward by topology, as in the paper's figure 5."
    plates = (
        [rewards.reward_by_topology(design, design.grid, "reward-by-topology", lead)] if design.grid else []
    )
    plates += [
        *rewards.reward_by_centrality(design),
        *rewards.training_by_rank(design),
    ]
    rows = [
        (name, *(estimate(_level(design, arms, each), sign=False) for each in STATISTICS))
        for name, arms in grouped(design.arms).items()
    ]
    levels = pd.DataFrame(rows, columns=["Topology", *map(str.capitalize, STATISTICS)])
    return Section(
        "Learning",
        [],
        plates,
        {"Evaluation reward, with 95% intervals over seeds": levels} | _beside_the_authors(design),
    )


def _level(design: Design, arms: Sequence[Arm], statistic: Statistic) -> Difference:
    """Scored arm by arm: a pooled curve is smoother, so its peak would not compare with a control's."""
    return Difference(np.mean([design.score([arm], statistic) for arm in arms], axis=0))


def _beside_the_authors(design: Design) -> dict[str, pd.DataFrame]:
    arms = {(name, arm.centrality): arm for name, arms in design.paper.items() for arm in arms}
    if not arms:
        return {}
    batch = min(AUTHORS_BATCH, leading_arm(design).populations[0].evaluation.length)
    rows = [
        (
            arm.label,
            estimate(Difference(design.by_seed([arm], partial(_reward_at, batch))[0]), sign=False),
            f"{AUTHORS_REWARDS[name][CENTRALITIES.index(str(centrality))]:.3f}",
        )
        for (name, centrality), arm in arms.items()
    ]
    caption = (
        "Evaluation reward beside the preliminary numbers that the authors published with their code (two or "
        "three seeds, no baseline). Where budget or model differ, compare the order and not the level"
    )
    columns = ["Arm", f"Here, at batch {batch:,}", f"Authors, at batch {AUTHORS_BATCH:,}"]
    return {caption: pd.DataFrame(rows, columns=columns)}


def _reward_at(batch: int, population: Population) -> float:
    curves = population.evaluation
    return float(curves.rewards[:, np.searchsorted(curves.batches, batch)].mean())


def _language(design: Design) -> Section:
    factors = language.factor_measures(design)
    speaker = next((arm for arm in reversed(design.main) if not arm.control), leading_arm(design))
    paragraphs = ["All measures are of greedy messages for held-out pictures, before any fine-tuning."]
    if speaker.populations[0].language["factors"]:
        paragraphs.append(_what_is_named(speaker))
    if not all(arm.populations[0].language["factors"] for arm in design.arms):
        which = "Some arms'" if factors else "These"
        paragraphs.append(
            f"{which} pictures have no factors, so their topographic similarity, disentanglement, mutual "
            "information, accuracy by factor and probes are left out."
        )
    plates = [pictures.lexicon(speaker), *factors, language.language_measures(design)]
    return Section("What the agents say", paragraphs, plates)


def _what_is_named(arm: Arm) -> str:
    def mean(factor: str, measure: str) -> float:
        return float(np.mean([each.factor_mean(factor, measure) for each in arm.populations]))

    amounts = [
        f"{mean(factor, 'information') - mean(factor, 'shuffled_information'):z.2f} of the "
        f"{mean(factor, 'entropy'):.2f} bits in {factor}"
        for factor in arm.populations[0].language["factors"]
    ]
    return f"Beyond chance, a message in {arm.label} carries on average {listed(amounts)}."


def _crossplay(design: Design) -> list[Section]:
    plates = [
        *graphs.graphs_and_crossplay(design),
        *language.by_distance(design),
        *language.by_community(design),
    ]
    rows = [
        (name, *(estimate(_community_gap(design, arms, matrix)) for matrix in ("success", "agreement")))
        for name, arms in grouped(design.arms).items()
        if arms[0].populations[0].graph.get("communities")
    ]
    gaps = pd.DataFrame(rows, columns=["Topology", "Success", "Agreement"])
    shown = {"Within communities less across them, with 95% intervals": gaps} if rows else {}
    return [Section("Who understands whom", [], plates, shown)] if plates else []


def _community_gap(design: Design, arms: Sequence[Arm], matrix: str) -> Difference:
    gaps = design.by_seed(
        arms, lambda each: each.community_mean(matrix, True) - each.community_mean(matrix, False)
    )
    return Difference(mean_of_known(gaps))


def _metrics(design: Design) -> dict[str, float]:
    """Means over the main arms. The names hold no word of the user's, so any two studies compare."""
    trained = [arm for arm in design.main if arm.trained]
    groups = {
        "trained": trained,
        **{name.lower(): arms for name, arms in design.paper.items()},
        "random_pairing": [arm for arm in design.main if arm.topology == RANDOM_PAIRING],
        "untrained": [arm for arm in design.main if arm.topology == UNTRAINED],
    }
    metrics = {
        f"{name}_{statistic}": _level(design, arms, statistic).mean
        for name, arms in groups.items()
        for statistic in STATISTICS
        if arms
    }
    populations = populations_of(trained)
    others = {
        "trained_final": [each.evaluation.final for each in populations],
        "crossplay_success": [
            each.matrix("success")[~np.eye(each.size, dtype=bool)].mean() for each in populations
        ],
        "topsim": [mean_of_known(each.measure("topsim")) for each in populations],
    }
    return metrics | {name: float(mean_of_known(np.array(values))) for name, values in others.items()}
