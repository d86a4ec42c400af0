import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from plurality import tabular
from plurality.settings import InputError
from plurality.tabular import read_table


@pytest.fixture
def table_of(tmp_path):
    def read(content):
        path = tmp_path / "table.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(path)

    return read


@pytest.mark.parametrize(
    "text",
    [
        "name,x\na,0.5\nb,1500\n",
        "name;x\r\na;0,5\r\nb;1500\r\n",
        "name,x\ra,.5\rb,1.5e3",
        "\ufeffsep=;\nNAME;X\na;0,5\nb;1.500,0\n",
        "name\tx\na\t0,5\nb\t1 500\n",
        "name | x\na | 0.5\nb | +1500\n",
        'name   x\n  "a" 0.5 # half\nb 1500\n',
        '"name" , "x"\n"a", "0,5" \n b\u00a0,1500\n',
        'name,x\na,0.5\nb,"1,500"\n',
        '# a "comment; with, marks\n#tight\n% another\nname,x\n\n,,\na,0.5,,\nb,1500\n',
        "Results, spring;\n;\nname;x\na;0,5\nname;x\nb;1500\n",
        ",name,x\n,a,0.5\n,b,1500\n",
    ],
)
def test_every_way_of_saving_gives_the_same_table(table_of, text):
    table = table_of(text)
    header = table.find_header(lambda row: row.headings == ["name", "x"])
    assert [(row.cell(0), table.number(row, 1)) for row in table.below(header)] == [("a", 0.5), ("b", 1500)]


def test_rows_know_their_lines(table_of):
    assert [row.line for row in table_of('sep=,\n# note\na,"two\nlines"\n\nb,c\n').rows] == [3, 6]


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("a,1.234", 1.234),
        ("a\t1.234", 1.234),
        ("a;1,234\nb;0,5", 1.234),
        ("a;1.234\nb;0,5", 1234),
        ("a;1.234\nb;0.5", 1.234),
        ("a;0,234", 0.234),
        ("a,−2", -2),
        ("a\t1.234\nb\t−0,5", 1234),
        ("a,1e-3", 0.001),
        ("a,1.775E+01", 17.75),
        ("a;1,775E+01", 17.75),
        ("a;1'234.5", 1234.5),
        ("a,\nb,1", None),
    ],
)
def test_numbers(table_of, text, value):
    table = table_of(text)
    assert table.number(table.rows[0], 1) == value


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a;1,234", "ambiguous"),
        ("a;1.234", "ambiguous"),
        ('a,"1,234"', "ambiguous"),
        ("a;1,234\nb;0,5\nc;0.5", "ambiguous"),
        ("a,nan", "not a number"),
        ("a,1_0", "not a number"),
        ("a,01.02.2024", "not a number"),
        ("a,1e999", "too large"),
    ],
)
def test_doubtful_numbers_are_refused(table_of, text, cause):
    table = table_of(text)
    with pytest.raises(InputError, match=rf"table\.csv, line 1: .*{cause}"):
        table.number(table.rows[0], 1)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a,b\nZoë,c\n".encode("cp1252"), "line 2: not UTF-8"),
        ("a,b\n".encode("utf-16"), "line 1: not UTF-8"),
        ('a,b\n"c,d\ne,f\n', "line 2: check the double quotes"),
        ("a,b\n#python,b\n", "line 2: '#python' could start a comment"),
        ("\n# nothing\n,,\n", "is empty"),
    ],
)
def test_unreadable_files_name_the_cause(table_of, content, message):
    with pytest.raises(InputError, match=message):
        table_of(content)


def test_limits(table_of, monkeypatch):
    monkeypatch.setattr(tabular, "MAX_ROWS", 3)
    with pytest.raises(InputError, match="limit of 3 lines"):
        table_of("a,b\n" * 4)
    monkeypatch.setattr(tabular, "MAX_BYTES", 4)
    with pytest.raises(InputError, match="larger than the limit"):
        table_of("a,b\n" * 2)


CELLS = st.text("ab1é ,;|\"'", min_size=1, max_size=6).map(tabular.tidy).filter(bool)


@settings(max_examples=200, derandomize=True, deadline=None, database=None)
@given(st.lists(st.tuples(CELLS, CELLS), max_size=4), st.sampled_from(",;\t"), st.booleans())
def test_reads_back_what_the_csv_module_writes(tmp_path_factory, rows, separator, quote_all):
    rows = [("first", "second"), *rows]
    text = io.StringIO()
    csv.writer(
        text, delimiter=separator, quoting=csv.QUOTE_ALL if quote_all else csv.QUOTE_MINIMAL
    ).writerows(rows)
    path = tmp_path_factory.getbasetemp() / "written.csv"
    path.write_bytes(text.getvalue().encode())
    assert [row.cells for row in read_table(path).rows] == rows
