import io
import re
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from plurality.report.parity.chapter import chapter
from plurality.report.parity.niches import census
from plurality.report.parity.pareto import pooled_front
from plurality.report.parity.runs import run_table
from plurality.report.parity.streams import long_streams, proofs
from plurality.saved import SavedStudy
from tests.parity_report.simulation import World

pytestmark = pytest.mark.filterwarnings("error")

EXPERIMENTS = ["feed_forward", "final_bit", "crowding", "niches", "pareto", "lengths", "units"]
ONE_RUN_EACH = {name: {"runs": 1} for name in EXPERIMENTS}
ONE_ARM_EACH = {
    "crowding": {f"{name}_coefficient": [] for name in ("excess", "disjoint", "weight")}
    | {"compatibility_threshold": [3]},
    "lengths": {"bits": [4]},
    "units": {"unit": ["gru"]},
}


@pytest.fixture(scope="module")
def study():
    return World().study()


@pytest.fixture(scope="module")
def whole(study):
    return chapter(study)


def prose(written):
    texts = [written.scope, written.methods, *(claim.finding for claim in written.claims)]
    for section in written.sections:
        texts += [*section.paragraphs, *(plate.caption for plate in section.plates)]
        texts += [table.to_string() for table in section.tables.values()]
    return "\n".join(texts)


def test_the_main_table_holds_the_grid_alone(whole):
    table = whole.tables["parity"]
    expected = ["add_connection", "add_node", "run", "solved", "generations", "evaluations", "seconds"]
    assert list(table.columns[:7]) == expected
    assert len(table) == 90
    assert whole.metrics["share_solved"] == table["solved"].mean()
    assert whole.metrics["evaluations_per_success"] == pytest.approx(
        table["evaluations"].sum() / table["solved"].sum()
    )


def test_each_open_question_has_a_sentence_a_figure_and_a_table(whole):
    questions = [section for section in whole.sections if section.title.startswith("Open question")]
    assert len(questions) == 6
    assert all(section.paragraphs and section.plates and section.tables for section in questions)


def test_the_docs_name_every_claim_column_and_metric(whole):
    page = (Path(__file__).parents[2] / "docs/parity-claims.md").read_text(encoding="utf-8")
    columns = {column for table in whole.tables.values() for column in table}
    names = {*columns, *whole.metrics, *(claim.id for claim in whole.claims)}
    assert {name for name in names if f"`{name}`" not in page} == set()


def test_timings_reach_no_metric_and_only_their_own_claim(whole):
    slower = World().study()
    for index, run in enumerate(slower.runs):
        run.record["data"]["seconds"] *= 1 + index
    other = chapter(slower)
    assert other.metrics == whole.metrics
    assert [claim.id for claim in other.claims if claim not in whole.claims] == ["post-shorter-runtime"]


@pytest.mark.parametrize(
    ("solved", "parity"),
    [
        (0.6, {}),
        (0, {"runs": 2, "experiments": ONE_RUN_EACH}),
        (1, {"runs": 1, "add_connection": [0.035], "add_node": [0], "experiments": ONE_RUN_EACH}),
        (0.5, {"runs": 2, "add_node": [0.015], "experiments": ONE_ARM_EACH}),
        (0.3, {"runs": 1, "task": {"scored": "final"}, "neat": {"patience": None}, "experiments": None}),
    ],
    ids=["whole", "no solution", "one run", "one arm", "grid alone"],
)
def test_any_study_is_drawn_and_worded_without_gaps(solved, parity):
    written = chapter(World(solved=solved).study(**parity))
    assert len(written.claims) == 8
    assert not re.search(r"\b(nan|NaN|inf)\b", prose(written))
    for section in written.sections:
        assert section.paragraphs or section.plates
        for plate in section.plates:
            plate.figure.savefig(io.BytesIO(), format="raw", dpi=30)


def test_a_study_without_the_parity_half_tests_nothing():
    written = chapter(SavedStudy("signalling only", {"parity": None}, [], [], []))
    assert [claim.verdict for claim in written.claims] == ["not tested"] * 8
    assert (written.sections, written.tables, written.metrics) == ([], {}, {})


def test_the_scope_names_the_experiments_that_leave_the_posts_settings():
    experiments = dict.fromkeys(EXPERIMENTS) | {
        "final_bit": {"preset": "tuned"},
        "lengths": {"preset": "post"},
    }
    study = World().study(runs=1, experiments=experiments)
    scope = chapter(study).scope
    assert "The final-bit runs use our tuned preset" in scope
    assert "lengths" not in scope


def test_the_scope_names_what_the_study_changed():
    study = World().study(runs=1, neat={"population": 40}, task={"bits": 6}, experiments=None)
    assert "population to 40 and bits to 6" in chapter(study).scope


def test_one_mistake_on_one_kind_of_stream_counts_and_exposes_a_false_proof():
    study = World(solved=1).study(runs=4, add_connection=[0.1], add_node=[0.1], experiments=None)
    for run, last in zip(study.runs, [1, 1, 1, 0.999997], strict=True):
        streams = {"lengths": [4, 10_000], "fair": [1, 1], "biased": [1, last], "periodic": [1, 1]}
        run.record["data"] |= {"streams": streams, "proof": {"verdict": "proved", "stream": None}}
    runs = run_table(study.runs)
    assert long_streams(runs).metrics == {"share_flawless": 0.75}
    assert proofs(runs).metrics == {"proved": 4, "refuted": 0, "unknown": 0}
    assert "1 of the proved erred" in proofs(runs).section.paragraphs[-1]


def test_the_pooled_front_keeps_what_no_run_matched():
    rows = [
        (2, 500, False),
        (3, 500, False),
        (2, 480, False),
        (6, 796, False),
        (7, 791, True),
        (8, 790, True),
    ]
    front = pooled_front(pd.DataFrame(rows, columns=["links", "fitness", "solved"]))
    assert list(front.itertuples(index=False)) == [(2, 500, False), (6, 796, False), (7, 791, True)]


def test_a_census_sums_up_the_species():
    species = pd.DataFrame({"run": 0, "generation": 5, "size": [10, 30, 60], "fitness": [700, 400, 450]})
    assert census(species).iloc[0].tolist() == [0, 5, 3, 0.6, 700, 450]


@pytest.mark.parametrize(
    ("module", "unwanted"),
    [("parity.chapter", {"torch", "numba"}), ("network", {"torch", "numba", "pandas", "scipy"})],
)
def test_imports_stay_light(module, unwanted):
    script = f"import sys, plurality.report.{module}; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert not unwanted & set(loaded.split())
