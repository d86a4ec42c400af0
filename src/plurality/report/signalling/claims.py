"""The twelve claims about signalling: what each one compares, and its row of claims.csv."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from plurality.report.parts import Claim, UntestableError
from plurality.report.signalling.curves import Statistic
from plurality.report.signalling.design import CENTRALITIES, FAMILIES, Arm, Design
from plurality.report.signalling.hypotheses import (
    Alike,
    Contrast,
    Differ,
    Exceeds,
    Hypothesis,
    Ruling,
    rule_on,
)
from plurality.report.signalling.population import Population
from plurality.report.signalling.statistics import Difference, Floats, mean_of_known
from plurality.report.signalling.wording import explain
from plurality.saved import RANDOM_PAIRING, UNTRAINED

HUBS = 4
RIVALS = ("ER", "WS")


def lacking(what: str) -> UntestableError:
    return UntestableError(f"This study has no {what}.")


def arms_of(design: Design, name: str, centrality: str | None = None) -> list[Arm]:
    arms = [arm for arm in design.paper[name] if centrality in (None, arm.centrality)]
    if not arms:
        sampling = centrality or "one of the paper's centralities"
        raise lacking(f"{FAMILIES[name]} graph sampled by {sampling}")
    return arms


def control_of(design: Design, arm: Arm, name: str = RANDOM_PAIRING) -> Arm:
    if control := design.control(arm, name):
        return control
    raise lacking(f"{name} control")


def colour_of(design: Design, name: str) -> str:
    return design.colours[arms_of(design, name)[0].topology]


def beats_random(name: str, design: Design) -> Hypothesis:
    arms = arms_of(design, name)
    lead = design.score(arms) - design.score([control_of(design, arm) for arm in arms])
    return Exceeds(Contrast(name, "random pairing", Difference(lead), colour_of(design, name)))


def topologies_differ(design: Design) -> Hypothesis:
    return Differ({name: design.score(arms_of(design, name)) for name in FAMILIES})


def centralities_differ(design: Design) -> Hypothesis:
    present = [name for name in FAMILIES if design.paper[name]] or list(FAMILIES)
    return Differ(
        {
            centrality: design.score([arm for name in present for arm in arms_of(design, name, centrality)])
            for centrality in CENTRALITIES
        }
    )


def lead_over(design: Design, rival: str, statistic: Statistic, centrality: str | None = None) -> Floats:
    own, theirs = (design.score(arms_of(design, name, centrality), statistic) for name in ("BA", rival))
    return own - theirs


def of_ba(design: Design, subject: str, against: str, by_seed: Floats) -> Contrast:
    return Contrast(subject, against, Difference(by_seed), colour_of(design, "BA"))


def ba_leads(statistic: Statistic, design: Design) -> Hypothesis:
    return Exceeds(*(of_ba(design, "BA", rival, lead_over(design, rival, statistic)) for rival in RIVALS))


def ba_leads_everywhere(design: Design) -> Hypothesis:
    leads = {
        f"{rival} under {centrality}": lead_over(design, rival, "overall", centrality)
        for centrality in CENTRALITIES
        for rival in RIVALS
    }
    return Exceeds(*(of_ba(design, "BA", against, lead) for against, lead in leads.items()))


def betweenness_widest(design: Design) -> Hypothesis:
    leads = {
        centrality: np.mean([lead_over(design, rival, "overall", centrality) for rival in RIVALS], axis=0)
        for centrality in CENTRALITIES
    }
    widest = leads.pop("betweenness")
    subject = "BA's lead under betweenness"
    return Exceeds(
        *(of_ba(design, subject, f"that under {other}", widest - lead) for other, lead in leads.items())
    )


def central_advantage(population: Population) -> float:
    """Training reward of the most central agent less the least central's, over the batches both have."""
    least, _, most = population.ranked_careers()
    common = list(range(min(len(least.pairs), len(most.pairs))))
    return most.only(common).score("overall") - least.only(common).score("overall")


def agents_alike(design: Design) -> Hypothesis:
    gaps = design.by_seed(arms_of(design, "BA"), central_advantage).mean(axis=0)
    return Alike(of_ba(design, "BA's most central agent", "its least central", gaps))


def periphery_lead(control: Arm, population: Population) -> float:
    """Over the pairs that hold no hub, and the very same pairs after random pairing."""
    hubs = set(population.ranking[-HUBS:])
    remote = [index for index, pair in enumerate(population.evaluation.pairs) if hubs.isdisjoint(pair)]
    twin = next((each for each in control.populations if each.seed == population.seed), None)
    if twin is None or not remote:
        return math.nan
    own, theirs = (each.evaluation.only(remote).score("overall") for each in (population, twin))
    return own - theirs


def hubs_spread(design: Design) -> Hypothesis:
    arms = arms_of(design, "BA")
    leads = np.vstack(
        [design.by_seed([arm], partial(periphery_lead, control_of(design, arm))) for arm in arms]
    )
    if np.isnan(leads).all():
        raise lacking(f"evaluation pair without one of the {HUBS} most central agents")
    return Exceeds(of_ba(design, "BA's periphery", "random pairing", mean_of_known(leads)))


def training_helps(design: Design) -> Hypothesis:
    trained = [arm for arm in design.main if arm.trained]
    if not trained:
        raise lacking("trained population")
    untrained = [control_of(design, arm, UNTRAINED) for arm in trained]
    lead = design.score(trained, "early") - design.score(untrained, "early")
    return Exceeds(Contrast("A trained population", "an untrained one", Difference(lead)))


@dataclass(frozen=True)
class Question:
    id: str
    claim: str
    measure: str
    hypothesis: Callable[[Design], Hypothesis]


PAPER_QUESTIONS = (
    *(
        Question(
            f"paper-{name.lower()}-beats-random",
            f"{authors} ({name}) graphs beat random pairing",
            "overall",
            partial(beats_random, name),
        )
        for name, authors in (("ER", "Erdős–Rényi"), ("WS", "Watts–Strogatz"), ("BA", "Barabási–Albert"))
    ),
    Question("paper-topology-matters", "The topologies differ", "overall", topologies_differ),
    Question("paper-ba-highest", "BA peaks above ER and WS", "peak", partial(ba_leads, "peak")),
    Question("paper-ba-fastest", "BA learns faster than ER and WS", "early", partial(ba_leads, "early")),
    Question("paper-ba-every-centrality", "BA is best under each centrality", "overall", ba_leads_everywhere),
    Question(
        "paper-betweenness-widest", "BA's lead is largest under betweenness", "overall", betweenness_widest
    ),
    Question("paper-centrality-matters", "The centralities differ", "overall", centralities_differ),
    Question(
        "paper-agents-alike", "BA's least and most central agents learn alike", "training", agents_alike
    ),
    Question(
        "paper-hubs-spread", "BA's advantage reaches its periphery, not only its hubs", "overall", hubs_spread
    ),
)
OUR_QUESTIONS = (
    Question(
        "ours-training-helps", "Population training beats the untrained control", "early", training_helps
    ),
)


@dataclass(frozen=True)
class Answer:
    question: Question
    claim: Claim
    contrasts: Sequence[Contrast] = ()


def answer(design: Design) -> list[Answer]:
    return [*_answer_family(design, PAPER_QUESTIONS), *_answer_family(design, OUR_QUESTIONS)]


def _answer_family(design: Design, questions: Sequence[Question]) -> list[Answer]:
    hypotheses: dict[Question, Hypothesis] = {}
    answers: dict[Question, Answer] = {}
    for question in questions:
        try:
            hypotheses[question] = _pose(design, question)
        except UntestableError as lack:
            claim = Claim(question.id, question.claim, "not tested", str(lack))
            answers[question] = Answer(question, claim)
    for question, ruling in zip(hypotheses, rule_on(list(hypotheses.values())), strict=True):
        answers[question] = Answer(question, _claim(design, question, ruling), ruling.hypothesis.contrasts)
    return [answers[question] for question in questions]


def _pose(design: Design, question: Question) -> Hypothesis:
    if not design.arms:
        raise lacking("signalling half")
    hypothesis = question.hypothesis(design)
    if not all(contrast.difference.seeds for contrast in hypothesis.contrasts):
        raise lacking("seed in which all the compared arms ran")
    return hypothesis


def _claim(design: Design, question: Question, ruling: Ruling) -> Claim:
    difference = ruling.contrast.difference
    finding = explain(ruling, f"{question.measure} reward")
    if design.main[0].populations[0].evaluation.preview:
        finding = f"Preview: {finding}"
    if difference.seeds < 2:
        return Claim(question.id, question.claim, ruling.verdict, finding, difference.mean)
    return Claim(
        question.id,
        question.claim,
        ruling.verdict,
        finding,
        difference.mean,
        *difference.interval,
        p_value=ruling.p_difference,
        seeds_needed=ruling.seeds_needed,
        p_equivalence=ruling.p_equivalence,
    )
