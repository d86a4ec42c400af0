"""Edge lists, with or without a header."""

import re
from dataclasses import dataclass
from pathlib import Path

from plurality.graphs.ties import TieCollector, Ties
from plurality.settings import InputError
from plurality.tabular import Row, Table, fold, is_number, read_table

_NODE = "(node|vertex|agent|person|user|actor|character|name|id)"
_END_HEADINGS = (
    re.compile(f"{_NODE}?(source|src|from|sender|ego){_NODE}*"),
    re.compile(f"{_NODE}?(target|dst|dest|destination|to|receiver|alter){_NODE}*"),
)
_WEIGHT_HEADINGS = ("weight", "weights", "edgeweight", "w", "value", "strength", "count")
_NETWORKX_WEIGHT = re.compile(r"""['"]weight['"]: *(?:np\.\w+\()?([^,)}]+)""")
_ADD_HEADER = "Start the edges with the header `source,target` or `source,target,weight`."


@dataclass(frozen=True)
class _Layout:
    edges: list[Row]
    first: int = 0
    second: int = 1
    weight: int | None = None

    def ends(self, row: Row) -> tuple[str, str]:
        return row.cell(self.first), row.cell(self.second)


def read_edge_list(path: Path) -> Ties:
    table = read_table(path)
    layout = _find_layout(table)
    _check_names(table, layout)
    collector = TieCollector()
    for row, weight in zip(layout.edges, _weights(table, layout), strict=True):
        try:
            collector.add_edge(*layout.ends(row), weight)
        except InputError as error:
            raise table.error(row, str(error)) from None
    try:
        return collector.ties()
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _find_layout(table: Table) -> _Layout:
    if header := table.find_header(lambda row: bool(_end_columns(row))):
        layout = _layout_under(table, header, *_end_columns(header))
        _refuse_edges_above(table, header, layout)
        return layout
    if _is_adjacency_matrix(table.rows):
        raise table.error(
            table.rows[0], f"this looks like an adjacency matrix. List one edge a line. {_ADD_HEADER}"
        )
    rows = _without_titles(table)
    if _is_header(table, rows[0], rows[1:]):
        start = 0 if rows[0].cells[0] else 1  # pandas and R leave the heading of their row index empty
        return _layout_under(table, rows[0], start, start + 1)
    for row in rows:
        if len(row.cells) > 3:
            raise table.error(
                row, f"{len(row.cells)} cells, and no header to say what they are. {_ADD_HEADER}"
            )
    return _Layout(rows, weight=2)


def _words(row: Row) -> list[str]:
    return [re.sub(r"[\W_]", "", heading) for heading in row.headings]


def _end_columns(row: Row) -> list[int]:
    """The columns headed `source` and `target` or the like, if the row has both."""
    words = _words(row)
    found = [
        sorted(
            (column for column, word in enumerate(words) if end.fullmatch(word)), key=lambda c: len(words[c])
        )
        for end in _END_HEADINGS
    ]
    return [columns[0] for columns in found] if all(found) else []


def _layout_under(table: Table, header: Row, first: int, second: int) -> _Layout:
    edges = table.below(header)
    table.check_columns(header, edges)
    words = _words(header)
    weight = next((words.index(word) for word in _WEIGHT_HEADINGS if word in words), None)
    others = [column for column, word in enumerate(words) if word and column not in (first, second)]
    if weight is None and len(others) == 1 and words[others[0]] != "id":
        (column,) = others
        if edges and all(is_number(row.cell(column)) for row in edges):
            raise table.error(
                header,
                f"the numbers under {header.cells[column]!r} may be weights. "
                "Call the column `weight` if they are, or remove it.",
            )
    return _Layout(edges, first, second, weight)


def _refuse_edges_above(table: Table, header: Row, layout: _Layout) -> None:
    """In a graph of words, `from,to` may be one edge among others, which are then no titles."""
    names = {name for row in layout.edges for name in layout.ends(row)}
    for row in table.rows[: table.rows.index(header)]:
        if len(row.cells) == len(header.cells) and row.cell(layout.first) in names:
            raise table.error(
                row, f"this looks like an edge, but line {header.line} like the header. {_ADD_HEADER}"
            )


def _is_adjacency_matrix(rows: list[Row]) -> bool:
    """Square, with or without labels, and with zeros on its diagonal."""
    return any(
        size >= 3
        and all(
            len(row.cells) in (size, size + 1) and row.cells[column - size] in ("0", "0.0")
            for column, row in enumerate(rows[-size:])
        )
        for size in (len(rows), len(rows) - 1)
    )


def _without_titles(table: Table) -> list[Row]:
    """Skips the lone cells at the top, unless one could be a node that lacks its partner."""
    start = next((index for index, row in enumerate(table.rows) if sum(map(bool, row.cells)) > 1), 0)
    titles, rows = table.rows[:start], table.rows[start:]
    kinds = {_kind(name) for row in rows[1:] for name in row.cells[:2]}
    for title in titles:
        if _kind(title.cells[-1]) in kinds:
            raise table.error(
                title,
                f"{title.cells[-1]!r} could be a title or a node. "
                "Start a title with `# `. For a node without edges, write its name twice.",
            )
    return rows


def _kind(name: str) -> str:
    return "number" if is_number(name) else "words" if " " in name else "word"


def _is_header(table: Table, top: Row, rest: list[Row]) -> bool:
    """Decides for a first row that does not say `source` and `target`."""
    if len(top.cells) < 2:
        return False
    ends, third = top.cells[:2], top.cell(2)
    if not ends[0] or third.casefold() in _WEIGHT_HEADINGS:
        return True
    names = {name for row in rest for name in row.cells[:2]}
    # Headings differ from each other, are no weights, and never come back as nodes.
    if ends[0] == ends[1] or is_number(third) or third.startswith("{") or names.intersection(ends):
        return False
    if all(map(is_number, [*names, *ends])):
        return False
    if rest and all(map(is_number, names)) and not any(map(is_number, ends)):
        return True
    generic = re.compile(f"{_NODE}[ _]?[12ab]", re.IGNORECASE)
    if all(map(generic.fullmatch, ends)) and not any(re.match(_NODE, name.casefold()) for name in names):
        return True
    raise table.error(
        top,
        f"{ends[0]!r} and {ends[1]!r} appear nowhere else, so this could be a header or an edge. "
        + _ADD_HEADER,
    )


def _check_names(table: Table, layout: _Layout) -> None:
    """Refuses a missing name, and two names that are probably one node's."""
    spellings: dict[str, tuple[str, int]] = {}
    # pandas may write node 1 as `1` in one column and as `1.0` in the other.
    decimals = any(
        all(row.cell(end).endswith(".0") for row in layout.edges) for end in (layout.first, layout.second)
    )
    for row in layout.edges:
        for name in layout.ends(row):
            if not name:
                raise table.error(
                    row, "an edge needs two nodes. For a node without edges, write its name twice."
                )
            key = fold(name.removesuffix(".0") if decimals else name)
            earlier, line = spellings.setdefault(key, (name, row.line))
            if earlier != name:
                cause = f"{name!r} and {earlier!r} (line {line}) may be one node."
                raise table.error(row, f"{cause} Spell them alike, or rename one.")


def _weights(table: Table, layout: _Layout) -> list[float]:
    """Weights come on every edge or on none. Self-loops need none."""
    if layout.weight is None:
        return [1.0] * len(layout.edges)
    weights = [_weight(table, row, layout.weight) for row in layout.edges]
    if any(weight is not None for weight in weights):
        for row, weight in zip(layout.edges, weights, strict=True):
            if weight is None and row.cell(layout.first) != row.cell(layout.second):
                raise table.error(row, "this edge has no weight, but others do.")
    return [1.0 if weight is None else weight for weight in weights]


def _weight(table: Table, row: Row, column: int) -> float | None:
    if row.cell(column).startswith("{"):  # networkx's write_edgelist
        found = _NETWORKX_WEIGHT.search(row.cell(column))
        return table.number(Row(row.line, (found[1],)), 0) if found else None
    return table.number(row, column)
