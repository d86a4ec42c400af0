"""The files of a report."""

import csv
import json
import subprocess
import sys
from dataclasses import replace
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pytest
from matplotlib.text import Text
from safetensors.numpy import save_file

from plurality.report.files import without_apostrophes, write_table
from plurality.report.signalling.chapter import chapter
from plurality.report.signalling.comparisons import with_references
from plurality.report.signalling.design import Design
from plurality.report.signalling.figures.graphs import graphs_and_crossplay
from plurality.report.signalling.messages import write_messages
from plurality.report.signalling.methods import methods, scope
from plurality.report.write import write_report
from plurality.saved import SavedStudy
from tests.report import simulated

HOSTILE = "=1+1 <script>alert(1)</script> $\\frac$ ../x"
SMALL = {"seeds": 2, "centralities": ["degree"], "agents": 8, "edges": 12, "pairings": 4}

pytestmark = pytest.mark.filterwarnings("error")


class Page(HTMLParser):
    def __init__(self, folder):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed((folder / "report.html").read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))

    def handle_data(self, data):
        self.text += data


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def written(study, folder):
    write_report(study, folder)
    return folder


@pytest.fixture(scope="module")
def paper(tmp_path_factory):
    return written(simulated.study(**SMALL), tmp_path_factory.mktemp("paper"))


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    """A user's own graph, factor, sweep and extra arm, all with hostile names."""
    graph = {"name": HOSTILE, "family": "stochastic-block", "blocks": [3, 3], "bridges": 0}
    study = simulated.study(
        lambda population, batches: 0.2 * (population.topology == HOSTILE),
        factors={HOSTILE: ["a", "b"]},
        **SMALL | {"seeds": 5},
        topologies=[graph],
        controls=["random-pairing", "rewired"],
        sweep={"evaluation.games": [640, 320]},
        extra_arms=[{"name": "@extra", "topology": "ring", "centrality": "uniform", "edges": 9}],
    )
    study = replace(study, name=HOSTILE, outdated_stages=["train"])
    return written(study, tmp_path_factory.mktemp("own"))


def test_the_same_records_give_the_same_bytes_in_another_process_without_the_engines(paper, tmp_path):
    (tmp_path / "matplotlibrc").write_text("lines.marker: x\naxes.grid: True\n")
    script = (
        "import sys, pathlib; from plurality.report.write import write_report\n"
        "assert not {'torch', 'numba', 'mujoco'} & set(sys.modules)\n"
        f"sys.path[:0] = {sys.path!r}; from tests.report import simulated\n"
        f"write_report(simulated.study(**{SMALL!r}), pathlib.Path('again'))\n"
        "assert not {'torch', 'numba', 'mujoco'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    assert contents(tmp_path / "again") == contents(paper)


def test_the_page_needs_nothing_else_and_shows_every_figure(paper):
    page = Page(paper)
    links = [attrs[name] for _, attrs in page.tags for name in ("src", "href") if name in attrs]
    ids = {attrs.get("id") for _, attrs in page.tags}
    assert all(link.startswith("data:image/") or link[1:] in ids for link in links)
    figures = {path.stem for path in paper.glob("figures/*.png")}
    assert figures == {path.stem for path in paper.glob("figures/*.pdf")} <= ids
    assert {
        "reward-by-topology",
        "reward-by-centrality",
        "training-by-centrality-rank",
        "pictures",
    } <= figures
    assert "older code" not in page.text
    assert "Your comparisons" not in page.text
    assert "0.358" in page.text  # the authors' BA under degree


def test_shared_cells_are_paid_for_once(paper):
    seconds = json.loads((paper / "metrics.json").read_text())["cpu_seconds"]
    assert (seconds["render"], seconds["train"], seconds["total"]) == (2, 16, 74)


def test_a_users_study_leads_with_its_own_comparisons(own):
    text = Page(own).text
    opening = text[text.index("Your comparisons") : text.index("Verdicts on the claims")]
    assert f"{HOSTILE}-rewired / degree / evaluation.games=640" in opening
    assert "higher" in opening
    assert "first value of each swept setting: evaluation.games 640" in text
    assert "The code of these stages has changed since: train." in text
    assert {"crossplay-by-community.png", "extra-arms-reward.png"} <= {
        path.name for path in own.glob("figures/*")
    }


def test_names_stay_text(own):
    assert HOSTILE in Page(own).text
    assert "script" not in {tag for tag, _ in Page(own).tags}
    cells = {
        cell
        for path in own.rglob("*.csv")
        for row in csv.reader(path.read_text("utf-8").splitlines())
        for cell in row
    }
    assert {f"'{HOSTILE}", "'@extra"} <= cells
    assert not [cell for cell in cells if cell.startswith(("=", "@"))]


def test_only_formulas_are_escaped(tmp_path):
    names = ["=A1", "+x", "-2+3", " @a", "\tb", "-1", "-0.5", "a=b", None]
    write_table(pd.DataFrame({"=name": names, "value": -1.5}), tmp_path / "table.csv")
    table = pd.read_csv(tmp_path / "table.csv", keep_default_na=False)
    assert list(table["'=name"]) == ["'=A1", "'+x", "'-2+3", "' @a", "'\tb", "-1", "-0.5", "a=b", ""]
    assert set(table["value"]) == {-1.5}
    assert list(without_apostrophes(table)["=name"]) == [name or "" for name in names]


def test_a_sweep_over_mappings_names_only_what_it_changes():
    sweep = {"pairings": [4, {"per_agent": 1}], "evaluation": [{"games": 64}]}
    design = Design(simulated.study(**SMALL, topologies=["ring"], controls=[], sweep=sweep))
    assert [arm.label for arm in design.arms] == [
        "ring / degree / pairings=4 / evaluation.games=64",
        "ring / degree / pairings.per_agent=1.0 / evaluation.games=64",
    ]
    assert design.main == design.arms[:1]
    assert "We swept pairings over 4 and (per_agent 1)." in methods(design)


def test_a_sweep_without_graphs_compares_its_values():
    design = Design(simulated.study(**SMALL, topologies=[], sweep={"vocabulary": [20, 5]}))
    compared = {(each.arm.label, each.against.label) for each in with_references(design, design.grid)}
    assert compared == {("random-pairing / vocabulary=5", "random-pairing / vocabulary=20")}


def test_fewer_candidates_are_not_presented_as_an_effect():
    study = simulated.study(
        lambda population, batches: 0.2 * (population.variant["candidates"] == 2),
        **SMALL | {"seeds": 5},
        topologies=["ring"],
        sweep={"candidates": [4, 2]},
    )
    opening = chapter(study).opening
    (table,) = opening.tables.values()
    readings = table.set_index(["Arm", "Against"])["Reading"]["ring / degree / candidates=2"]
    assert readings["ring / degree / candidates=4"] == "not comparable: chance differs"
    assert "chance" not in readings["random-pairing / candidates=2"]
    (plate,) = opening.plates
    assert len(plate.figure.axes[0].get_yticklabels()) == len(table) - 1


def test_a_three_way_sweep_keeps_its_labels_whole():
    sweep = {"games_per_pairing": [64], "initialisation": ["tuned", "authors"], "learning_rate": [0.001]}
    graph = {"name": "two-large-communities", "family": "stochastic-block", "blocks": [3, 3], "bridges": 1}
    plates = chapter(simulated.study(**SMALL, topologies=[graph], sweep=sweep)).plates
    texts = [text.get_text() for plate in plates for text in plate.figure.findobj(Text)]
    assert any("learning_rate" in text for text in texts)
    assert not [text for text in texts if "…" in text]


def test_equal_success_has_one_colour_in_every_matrix():
    study = simulated.edited(simulated.study(**SMALL), "language", lambda *_: {"success": [[0.25] * 8] * 8})
    (plate,) = graphs_and_crossplay(Design(study))
    assert len({image.to_rgba(0.25) for axes in plate.figure.axes for image in axes.images}) == 1


def test_the_page_says_when_a_graph_is_not_the_papers():
    graphs = ["erdos-renyi", {"name": "tangled", "family": "watts-strogatz", "rewiring": 0.9}]
    design = Design(simulated.study(**SMALL, topologies=graphs))
    assert "rewiring 0.9 in tangled (paper: 0.15)" in scope(design)
    assert "erdos-renyi and tangled (family watts-strogatz, rewiring 0.9)" in methods(design)


def test_a_study_without_signalling_still_has_the_fixed_files(tmp_path):
    claims = write_report(SavedStudy("empty", {"signalling": None, "parity": None}, [], [], []), tmp_path)
    assert [claim.verdict for claim in claims] == ["not tested"] * 20
    table = pd.read_csv(tmp_path / "tables/claims.csv")
    assert list(table.columns[:7]) == ["id", "claim", "estimate", "low", "high", "verdict", "finding"]
    assert list(table["id"]) == [claim.id for claim in claims]
    assert (tmp_path / "tables/evaluation.csv").read_text() == "topology,centrality,seed,pair,games,reward\n"
    assert (tmp_path / "tables/curves.csv").read_text() == "games,mean\n"
    assert pd.read_csv(tmp_path / "tables/parity.csv").empty
    assert (tmp_path / "messages").is_dir()


@pytest.mark.parametrize(
    "settings",
    [
        {"topologies": ["star"], "centralities": ["uniform"], "controls": [], "agents": 2, "pairings": 1},
        {"topologies": [], "controls": ["untrained"]},
        {"topologies": [], "controls": [], "extra_arms": [{"name": "x", "topology": "random-pairing"}]},
        {"topologies": [], "extra_arms": [{"name": "x", "topology": "ring", "centrality": "degree"}]},
    ],
)
def test_the_smallest_studies_get_a_report(settings, tmp_path):
    study = simulated.study(
        factors={}, seeds=1, games_per_pairing=32, evaluation={"pairs": 1, "games": 32}, **settings
    )
    assert "These pictures have no factors" in Page(written(study, tmp_path)).text
    assert "nan" not in (tmp_path / "metrics.json").read_text().lower()
    assert "nan" not in Page(tmp_path).text.split()


def test_the_page_says_when_only_some_arms_lack_factors(tmp_path):
    def without_factors(population, data):
        return {"factors": {}, "levels": {}} if population.family else {}

    study = simulated.study(**SMALL, topologies=["ring"], controls=["untrained"])
    page = Page(written(simulated.edited(study, "language", without_factors), tmp_path))
    assert "Some arms' pictures have no factors" in page.text


def test_messages_are_json_lines_in_safe_and_distinct_folders(tmp_path):
    artifact = tmp_path / "language.safetensors"
    save_file(
        {"messages": np.array([[[3, 255, 7], [0, 0, 0], [10, 0, 0]], [[1, 2, 0]] * 3], np.uint8)}, artifact
    )
    names = ["../A", "..\\a", "日本"]
    study = simulated.study(
        seeds=1, centralities=["degree"], topologies=[{"name": name, "family": "ring"} for name in names]
    )
    at_hand = [
        replace(each, artifacts={"language": artifact}) if each.family else each for each in study.populations
    ]
    write_messages(replace(study, populations=at_hand), tmp_path / "messages")
    index = pd.read_csv(tmp_path / "messages/index.csv")
    assert list(index["folder"]) == ["00-a-degree/seed-0", "01-a-degree/seed-0", "02-degree/seed-0"]
    assert list(index["arm"]) == [f"{name} / degree" for name in names]
    assert (tmp_path / "messages/02-degree/seed-0/agent-00.jsonl").read_text() == "[3, 255, 7]\n[]\n[10]\n"
    assert len(list(tmp_path.rglob("*.jsonl"))) == 6


@pytest.mark.slow
def test_a_study_of_the_replications_size_stays_small_enough_to_commit(tmp_path):
    extras = [{"name": name, "topology": "random-pairing", "initialisation": "authors"} for name in "abc"]
    study = simulated.study(
        seeds=10, games_per_pairing=102_400, evaluation={"games": 320_000}, extra_arms=extras
    )
    write_report(study, tmp_path)
    for pattern, megabytes in (("tables/*", 7.5), ("figures/*", 1.5), ("report.html", 1)):
        assert sum(path.stat().st_size for path in tmp_path.glob(pattern)) < megabytes * 1e6
