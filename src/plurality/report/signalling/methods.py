"""What was run, in words made from the settings."""

from plurality.prose import counted, listed
from plurality.report.signalling.design import Arm, Design, join
from plurality.report.signalling.statistics import MARGIN
from plurality.saved import RANDOM_PAIRING, UNTRAINED
from plurality.settings import Json

PAPER: Json = {
    "games_per_pairing": 1_024_000,
    "evaluation.games": 320_000,
    "evaluation.pairs": 10,
    "encoder": "authors",
    "initialisation": "authors",
    "distractors": "independent",
    "recipe": "reinforce",
    "agents": 16,
    "edges": 32,
    "edge_count": "formula",
    "pairings": 32,
    "sampling": "softmax",
    "temperature": 1,
    "vocabulary": 20,
    "message_length": 5,
    "candidates": 4,
    "batch_size": 32,
    "learning_rate": 0.001,
}
"""The paper's settings, as we read them."""
PAPER_SEEDS = 3
PAPER_GRAPHS: Json = {"edges": PAPER["edges"], "rewiring": 0.15}

DEPARTURES = {
    "games_per_pairing": "{ours} games a pairing (paper: {theirs})",
    "evaluation.games": "{ours} evaluation games (paper: {theirs})",
    "evaluation.pairs": "{ours} evaluation pairs (paper: {theirs})",
    "agents": "{ours} agents (paper: {theirs})",
    "pairings": "{ours} pairings (paper: {theirs})",
    "encoder": "a smaller encoder",
    "initialisation": "a tuned initialisation",
    "distractors": "distractors shared within a batch",
    "recipe": "a contrastive loss",
    "edge_count": "exact edge counts",
    "sampling": "sampling in proportion to centrality",
}
ENCODERS = {
    "compact": "a compact four-layer convolutional encoder",
    "authors": "the authors' four-layer convolutional encoder",
}
INITIALISATIONS = {"tuned": "tuned", "authors": "PyTorch's default"}
DISTRACTORS = {"shared": "the batch's other targets", "independent": "drawn afresh for each game"}
RECIPES = {"reinforce": "REINFORCE with an entropy bonus", "contrastive": "a contrastive loss"}


def leading_arm(design: Design) -> Arm:
    """The arm whose settings stand for the study's."""
    paper = [arm for arms in design.paper.values() for arm in arms]
    return next(iter(paper or design.main or design.arms))


def scope(design: Design) -> str:
    """How this study's budget and model differ from the paper's."""
    arm = leading_arm(design)
    ours = arm.settings | {f"evaluation.{key}": value for key, value in arm.settings["evaluation"].items()}
    changes = [
        DEPARTURES.get(key, key + " {ours} (paper: {theirs})").format(
            ours=_shown(ours[key]), theirs=_shown(theirs)
        )
        for key, theirs in PAPER.items()
        if ours[key] != theirs
    ]
    changes += [
        f"{key} {_shown(value)} in {arms[0].topology} (paper: {theirs})"
        for arms in design.paper.values()
        if arms
        for key, theirs in PAPER_GRAPHS.items()
        if (value := design.topologies[arms[0].topology].get(key, theirs)) != theirs
    ]
    if arm.populations[0].pictures["source"] != "mujoco":
        changes.append("your own pictures")
    variant = (
        f"It departs from the paper with {listed(changes)}, and the verdicts hold for that variant."
        if changes
        else "It keeps to the paper's settings, as we read them."
    )
    sentences = [f"This study has {counted(len(design.seeds), 'seed')} (paper: {PAPER_SEEDS}).", variant]
    if design.sweep:
        firsts = listed(f"{key} {_shown(values[0])}" for key, values in design.sweep.items())
        sentences.append(f"The verdicts use the first value of each swept setting: {firsts}.")
    if design.extras:
        sentences.append("Extra arms are reported apart.")
    if (curves := arm.populations[0].evaluation).preview:
        sentences.append(f"With only {curves.length:,} evaluation batches, the verdicts are a preview.")
    sentences.append(f"Reward is the share of games won; chance is {1 / ours['candidates']:.2g}.")
    return " ".join(sentences)


def methods(design: Design) -> str:
    arm = leading_arm(design)
    parts = (_pictures, _game, _training, _evaluation, _statistics, _variations)
    return " ".join(filter(None, (part(design, arm) for part in parts)))


def _pictures(design: Design, arm: Arm) -> str:
    pictures = arm.populations[0].pictures
    origin = "rendered with MuJoCo" if pictures["source"] == "mujoco" else "from a folder"
    factors = [f"{name} ({counted(len(values), 'value')})" for name, values in pictures["factors"].items()]
    return (
        f"We used {pictures['train']:,} training and {pictures['held_out']:,} held-out pictures {origin}, at "
        f"{pictures['size']}×{pictures['size']} pixels{f', varying in {listed(factors)}' if factors else ''}."
    )


def _game(design: Design, arm: Arm) -> str:
    game = arm.settings
    return (
        f"Each agent had {ENCODERS[game['encoder']]} and LSTM sender and receiver heads, with "
        f"{INITIALISATIONS[game['initialisation']]} initialisation. The sender described a picture in up to "
        f"{counted(game['message_length'], 'symbol')} from a vocabulary of {game['vocabulary']}, end marker "
        f"included, and the receiver chose among {game['candidates']} candidates; distractors were "
        f"{DISTRACTORS[game['distractors']]}. Pairs learned by {RECIPES[game['recipe']]}, using Adam at "
        f"{game['learning_rate']:g} on batches of {game['batch_size']} games."
    )


def _training(design: Design, arm: Arm) -> str:
    graphs = [each for each in design.main if not each.control]
    trained = graphs or [each for each in design.main if each.trained]
    if not trained:
        return ""
    sizes, pairings = (
        " or ".join(f"{value:,}" for value in sorted({each.settings[key] for each in trained}))
        for key in ("agents", "pairings")
    )
    text = (
        f"Populations of {sizes} agents trained through {pairings} pairings of "
        f"{trained[0].populations[0].games_per_pairing:,} games."
    )
    if graphs:
        centralities = listed(dict.fromkeys(str(each.centrality) for each in graphs))
        names = dict.fromkeys(_described(design.topologies[each.topology]) for each in graphs)
        rule = (
            f"from a softmax, at temperature {arm.settings['temperature']:g}, over"
            if arm.settings["sampling"] == "softmax"
            else "in proportion to"
        )
        text += (
            f" One agent was drawn {rule} its centrality ({centralities}), and its partner from among its "
            f"neighbours, on {counted(len(names), 'graph')}: {listed(names)}."
        )
    words = {RANDOM_PAIRING: "random pairing", UNTRAINED: "untrained agents"}
    controls = dict.fromkeys(
        words.get(each.topology, "degree-preserving rewirings") for each in design.main if each.control
    )
    return f"{text} For comparison we ran {listed(controls)}." if controls else text


def _described(topology: Json) -> str:
    """
    >>> _described({"name": "wide", "family": "ring", "degree": 4})
    'wide (family ring, degree 4)'
    """
    details = {key: value for key, value in topology.items() if value not in (topology["name"], "file")}
    return f"{topology['name']} {_shown(details)}" if details else str(topology["name"])


def _evaluation(design: Design, arm: Arm) -> str:
    curves = arm.populations[0].evaluation
    return (
        f"To evaluate a population, {counted(len(curves.pairs), 'random pair')} each played "
        f"{curves.games[-1]:,} further games on held-out pictures, learning from its own copy of the "
        f"weights. From their mean curve we took the early reward (batches 1–{curves.early_batches:,}), the "
        f"peak (the best window of {curves.peak_batches:,}) and the overall mean."
    )


def _statistics(design: Design, arm: Arm) -> str:
    return (
        f"The unit of analysis was the seed (n = {len(design.seeds)}), which fixed the initial weights, the "
        "evaluation pairs and the games alike in every arm. We compared arms by paired t-tests with Holm's "
        f"correction, and tested equivalence within ±{MARGIN} reward by two one-sided tests."
    )


def _variations(design: Design, arm: Arm) -> str:
    sentences = [
        f"We swept {key} over {listed(map(_shown, values))}." for key, values in design.sweep.items()
    ]
    for name in dict.fromkeys(extra.extra for extra in design.extras):
        extra = next(each for each in design.extras if each.extra == name)
        changed = [
            f"{key} {_shown(value)}" for key, value in extra.variant.items() if value != arm.variant[key]
        ]
        ran = join(extra.topology, extra.centrality) + (f" with {listed(changed)}" if changed else "")
        sentences.append(f"The extra arm {name} ran {ran}.")
    return " ".join(sentences)


def _shown(value: object) -> str:
    if isinstance(value, dict):
        return f"({', '.join(f'{key} {_shown(each)}' for key, each in value.items()) or 'unchanged'})"
    return f"{value:,.10g}" if type(value) in (int, float) else "none" if value is None else str(value)
