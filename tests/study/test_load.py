import pytest

from plurality.settings import InputError
from plurality.study.load import load_study

CLEAN = "extends: quick\nsignalling:\n  learning_rate: 0.002\n  games_per_pairing: 1000\n  encoder: authors\n"


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def load(text, *assignments):
        (tmp_path / "s.yaml").write_bytes(text if isinstance(text, bytes) else text.encode())
        return load_study("s.yaml", assignments).settings

    return load


def test_a_study_states_only_what_differs(load):
    settings = load(CLEAN, "signalling.evaluation.pairs=3", "parity=null")
    assert settings.signalling.learning_rate == 0.002
    assert (settings.signalling.evaluation.pairs, settings.signalling.evaluation.games) == (3, 6400)
    assert settings.parity is None


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        "# My study\n\n" + CLEAN.replace("\n", "  \n\n"),
        CLEAN.upper(),
        CLEAN.replace("0.002", "2e-3").replace("1000", "1e3"),
        CLEAN.replace("0.002", "0,002"),
        CLEAN.replace("0.002", "'0.002'").replace("authors", "' authors '"),
    ],
)
def test_a_file_as_people_save_it_gives_the_clean_result(load, text):
    assert load(text) == load(CLEAN)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            CLEAN + "  topologys: [ring]",
            "line 6: signalling.topologys: unknown setting. Did you mean topologies?",
        ),
        (CLEAN + "seeds: 2", "line 6: seeds: unknown setting. Did you mean signalling.seeds?"),
        (CLEAN + "  seeds: many", "line 6: signalling.seeds: should be a whole number, not 'many'"),
        (CLEAN + "  seeds: true", "line 6: signalling.seeds: should be a number, not true"),
        (CLEAN + "  seeds: 0", "greater than or equal to 1, not 0"),
        (CLEAN + "  centralities: degree", "should be a list"),
        (CLEAN + "  topologies: [ring, ring]", "ring appears twice"),
        (CLEAN + "  encoder: compact", 'line 6: not valid YAML: found duplicate key "encoder"'),
        (CLEAN + "  Encoder: compact", "line 6: encoder is set twice"),
        (CLEAN + "signalling.encoder: compact", "line 6: signalling.encoder is set twice"),
        (CLEAN + "  pairings: 6,400", "line 6: 6,400 could hold a decimal comma"),
        (CLEAN + "parity: {add_node: [0,01, 0,1]}", "line 6: 0,01 could be one number or two"),
        (CLEAN + "\tseeds: 2", "line 6: not valid YAML"),
        ("My study\n" + CLEAN, "line 2: not valid YAML"),
        ("extends: s.yaml", "circle: s.yaml → s.yaml"),
        ("extends: quik", "line 1: There is no study 'quik'. Did you mean quick?"),
        ("signalling: null", "neither `signalling` nor `parity`"),
        ("", "holds no settings"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_fault_gets_one_line_naming_its_place_and_cause(load, text, message):
    with pytest.raises(InputError) as raised:
        load(text)
    assert message in str(raised.value)
    assert "\n" not in str(raised.value)


def test_paths_are_relative_to_the_file_that_names_them_and_names_keep_their_case(load, tmp_path):
    (tmp_path / "base").mkdir()
    (tmp_path / "base" / "b.yaml").write_text(
        "signalling: {topologies: [{name: My Club, file: Data\\Club.csv}]}"
    )
    (topology,) = load("extends: base/b.yaml").signalling.topologies
    assert (topology.name, topology.file) == ("My Club", tmp_path / "base" / "Data" / "Club.csv")


@pytest.mark.parametrize(
    ("assignment", "left_out"),
    [("signalling.seeds=4", 6), ("signalling.seeds=12", 0), ("signalling=null", 0)],
)
def test_a_study_knows_how_many_of_its_stated_seeds_are_left_out(assignment, left_out):
    assert load_study("replication", [assignment]).seeds_left_out == left_out
