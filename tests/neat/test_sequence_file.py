import numpy as np
import pytest

from plurality.neat import sequence_file
from plurality.neat.columns import Column
from plurality.neat.dataset import Dataset
from plurality.neat.genome import Ports
from plurality.neat.network import Network
from plurality.neat.sequence_file import read_sequences
from plurality.settings import InputError
from tests.neat.plain import genome_of


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "data.csv").write_text(text, encoding="utf-8")
        return read_sequences(tmp_path / "data.csv")

    return read


def table(rows):
    return "sequence,x,target\n" + "".join(f"{name},{x},{target}\n" for name, x, target in rows)


@pytest.mark.parametrize(
    "text",
    [
        "sequence,x,target\na,0.5,\na,1,0\nb,-2,1\n",
        "\ufeffMy data\r\n\r\nSequence;x;Target\r\na;0,5;\r\na;1;0\r\n;;\r\nb;−2;1\r\n",
        "target,x,sequence\nNA,.5,a\nTRUE,-2,b\nfalse,1e0,a\n",
        ",sequence,x,target\n0,a,0.5,nan\n1,a,1,0\n2,b,-2,1\n",
    ],
)
def test_one_table_as_people_save_it(read, text):
    file = read(text)
    assert file.input_names == ["x"]
    np.testing.assert_equal(file.sequences, [([[0.5], [1]], [[np.nan], [0]]), ([[-2]], [[1]])])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("id,x,target\na,1,1\n", "no column called sequence"),
        ("sequence,x,y\na,1,1\n", "line 1: no column's name starts with target"),
        ("sequence,target\na,1\n", "line 1: there is no input"),
        ("sequence,x,target\n", "no rows"),
        ("sequence,x,x,target\na,1,1,1\n", "2 columns are called 'x'"),
        ("sequence,x,,target\na,1,1,1\n", "column 3 holds values but has no name"),
        (table([("a", 1, 1), ("a", "", 1)]), "line 3: the input 'x' has no value"),
        (table([("a", 1, 1), ("", 1, 1)]), "line 3: the sequence is empty"),
        (table([("a", 1, 1), ("A", 1, 1)]), "line 3: is 'A' the sequence 'a'"),
        (table([("a", 1, 1), ("Total", 1, 1)]), "line 3: this looks like a row of totals"),
        (table([("a", "high", 1)]), "line 2: 'high' under 'x' is not a number"),
        (table([("a", 1, "inf")]), "line 2: 'inf' under 'target' is not a number"),
        (table([("a", 1, "")]), "every target is empty"),
        ("sequence,x,target,target2\na,1,1,\n", "'target2' has no value to train on"),
        ("sequence,target," + ",".join(f"x{i}" for i in range(101)), "limits are 100 input"),
    ],
)
def test_refusals_name_the_cause(read, text, cause):
    with pytest.raises(InputError, match=cause):
        Dataset(read(text))


def test_too_many_rows_are_refused(read, monkeypatch):
    monkeypatch.setattr(sequence_file, "MAX_ROWS", 2)
    with pytest.raises(InputError, match="limit of 2 rows"):
        read(table([("a", 1, 1)] * 3))


def test_held_out_sequences_reach_neither_training_nor_scaling(read):
    file = read(table((name, name, name) for name in range(10)))
    for seed in range(10):
        dataset = Dataset(file, seed=seed)
        training, held_out = ([x.item() for x, _ in part] for part in (dataset.training, dataset.held_out))
        assert (len(held_out), sorted(training + held_out)) == (2, list(range(10)))
        assert dataset.inputs[0].centre == (min(training) + max(training)) / 2
        assert dataset.outputs[0].levels == tuple(training)
        assert dataset.problem().max_fitness == 2 * 8 * 7


def test_of_few_sequences_the_ends_are_held_out(read):
    dataset = Dataset(read(table(("a", step, step) for step in range(10))))
    [training], [held_out] = dataset.training, dataset.held_out
    assert training.targets.ravel().tolist() == list(range(8))
    np.testing.assert_equal(held_out.targets.ravel(), [np.nan] * 8 + [8, 9])
    assert len(held_out.inputs) == 10


def test_scores_against_known_values(read):
    rows = "".join(f"{n},5,{10 * n},{(1, 2, 2, 9)[n % 4]}\n" for n in range(11))
    dataset = Dataset(read("sequence,x,target_smooth,target_gear\n" + rows), held_out=0)
    assert dataset.inputs == [Column("x", 5, 1)]
    assert dataset.outputs == [Column("target_smooth", 50, 62.5), Column("target_gear", levels=(1, 2, 9))]
    always_26_and_9 = Network(
        genome_of([(1, 2, np.arctanh(-24 / 62.5)), (1, 3, 0.1), (1, 4, 0.1)]), Ports(2, 3)
    )
    scores = dataset.assess(always_26_and_9)
    assert scores["held_out"] is None
    assert scores["training"] == {
        "answers": 22,
        "share_right": (1 + 2) / 22,
        "mean_error": pytest.approx({"target_smooth": 360 / 11, "target_gear": (3 * 8 + 6 * 7) / 11}),
        "constant": {
            "share_right": (1 + 6) / 22,
            "mean_error": pytest.approx({"target_smooth": 300 / 11, "target_gear": (3 * 1 + 2 * 7) / 11}),
        },
    }
