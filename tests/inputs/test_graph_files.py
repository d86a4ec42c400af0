import random

import networkx as nx
import pytest

from plurality.graphs.files import read_graph
from plurality.graphs.ties import Ties, ties_of
from plurality.settings import InputError

NAMES = ("Ada", "Ben", "Cy", "Zoë")
PLAIN = Ties(NAMES, ((0, 1, 1), (0, 2, 1), (1, 2, 1), (2, 3, 1)))
WEIGHTED = Ties(NAMES, ((0, 1, 0.5), (0, 2, 2), (1, 2, 1), (2, 3, 3)))
EDGES = "Ada,Ben\nAda,Cy\nBen,Cy\nCy,Zoë\n"
WEIGHTS = "Ada,Ben,0.5\nAda,Cy,2\nBen,Cy,1\nCy,Zoë,3\n"


@pytest.fixture
def read(tmp_path_factory):
    def read(text):
        path = tmp_path_factory.mktemp("graph") / "club.txt"
        path.write_bytes(text.encode())
        return read_graph(path)

    return read


@pytest.mark.parametrize(
    "text",
    [
        EDGES,
        EDGES.replace(",", " "),
        EDGES.replace(",", "\t"),
        EDGES.replace("ë", "e\u0308"),
        EDGES.replace(",", " ").replace("\n", " {}\n"),
        EDGES + "Ben,Ada\nAda,Ben\nCy,Cy\n",
        EDGES + "\ufeff" + EDGES.replace("Cy", "Cy\u200b"),
        "source,target\n" + EDGES,
        " FROM , To \n" + EDGES,
        "node_1,node_2\n" + EDGES,
        "Our club\n\n" + EDGES,
        "Club,2024\nSource,Target\n" + EDGES,
        ",person,friend\n0,Ada,Ben\n1,Ada,Cy\n2,Ben,Cy\n3,Cy,Zoë\n",
    ],
)
def test_edge_lists(read, text):
    assert read(text) == PLAIN


@pytest.mark.parametrize(
    "text",
    [
        WEIGHTS,
        "who,whom,weight\n" + WEIGHTS,
        "\ufeffSource;Target;Weight\r\n" + WEIGHTS.replace(",", ";").replace(".", ",").replace("\n", "\r\n"),
        WEIGHTS.replace(",", " ").replace(".", ","),
        WEIGHTS + "Ada,Zoë,0\nBen,Ada,0.50\nBen,Ben\n",
        "Ada Ben {'weight': 0.5, 'kind': 'kin'}\nAda Cy {'weight': 2}\n"
        "Ben Cy {'weight': 1}\nCy Zoë {'weight': 3}",
        "Source,Target,Type,Id,Label,timeset,Weight\nAda,Ben,Undirected,0,,,0.5\nAda,Cy,Undirected,1,,,2\n"
        "Ben,Cy,Undirected,2,,,1\nCy,Zoë,Undirected,3,,,3\n",
        "weight,target,source\n0.5,Ada,Ben\n2,Ada,Cy\n1,Ben,Cy\n3,Cy,Zoë\n",
    ],
)
def test_weighted_edge_lists(read, text):
    assert read(text) == WEIGHTED


@pytest.mark.parametrize(
    "top", ["", "u\tv\n", "# Directed graph: a, b\n# Nodes: 3\n# FromNodeId\tToNodeId\n"]
)
def test_numbered_nodes_sort_as_numbers(read, top):
    assert read(top + "10\t2\n2\t10\n2\t1\n") == Ties(("1", "2", "10"), ((0, 1, 1), (1, 2, 1)))


def test_names_are_text(read):
    assert read("1,01\n01,1.0\nNA,1\n=A1,1\n").names == ("01", "1", "1.0", "=A1", "NA")


def test_a_self_loop_declares_an_isolated_agent(read):
    assert read("Zz,Zz\n" + EDGES) == read(EDGES + "Zz,Zz\n") == Ties((*NAMES, "Zz"), PLAIN.edges)


def test_the_order_of_lines_and_ends_changes_nothing(read):
    graph = nx.les_miserables_graph()
    edges = list(graph.edges(data="weight"))
    shuffler = random.Random(0)
    for _ in range(5):
        shuffler.shuffle(edges)
        lines = [",".join([*shuffler.sample(ends, 2), str(weight)]) for *ends, weight in edges]
        assert read("\n".join(lines)) == ties_of(graph)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("person,friend\n" + EDGES, "line 1: .* could be a header or an edge"),
        ("0,1\n" + EDGES, "line 1: .* could be a header or an edge"),
        ("come,from\nfrom,to\ncome,to\n", "line 1: this looks like an edge"),
        ("1,2.0\n2,3.0\n", "line 2: '2' and '2.0' .* may be one node"),
        ("Dan\n" + EDGES, "line 1: 'Dan' could be a title or a node"),
        (EDGES + "Dan\n", "line 5: an edge needs two nodes"),
        (EDGES + "ADA,Zoë\n", "line 5: 'ADA' and 'Ada' .* may be one node"),
        (WEIGHTS + "Ben,Ada,7\n", "line 5: .* the weights 0.5 and 7"),
        (WEIGHTS + "Ben,Zoë,-1\n", "line 5: .* the weight -1"),
        (WEIGHTS + "Ben,Zoë\n", "line 5: this edge has no weight"),
        (WEIGHTS + "Ben,Zoë,much\n", "line 5: 'much' is not a number"),
        (WEIGHTS.replace(".", ","), "line 1: 4 cells"),
        ("source,target,weight\n" + WEIGHTS.replace(".", ","), "line 2: 4 cells under 3 headings"),
        ("source,target,year\n" + WEIGHTS, "line 1: the numbers under 'year' may be weights"),
        (",a,b,c\na,0,1,1\nb,1,0,0\nc,1,0,0\n", "adjacency matrix"),
        ("0,1,1\n1,0,0\n1,0,0\n", "adjacency matrix"),
        ("source,target\n", "no edge"),
        ("source,target\na,a\n", "no edge"),
        ("".join(f"{n},{n + 1}\n" for n in range(1000)), "line 1000: more than the limit of 1,000 nodes"),
        ("<graphml><graph>", "not valid GraphML"),
        ("graph [ node [ id 0 ] edge [ source 0 target 1 ] ]", "not valid GML"),
    ],
    ids=lambda value: value[:30],
)
def test_doubtful_files_name_the_cause(read, text, message):
    with pytest.raises(InputError, match=rf"club\.txt.*{message}"):
        read(text)


@pytest.mark.parametrize("write", [nx.generate_graphml, nx.generate_gml, nx.generate_edgelist])
@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph, nx.MultiGraph])
def test_reads_what_networkx_writes(read, write, kind):
    graph = kind()
    graph.add_weighted_edges_from((NAMES[a], NAMES[b], float(weight)) for a, b, weight in WEIGHTED.edges)
    graph.add_edge("Ben", "Ada", weight=0.5)
    assert read("\ufeff" + "\r\n".join(write(graph))) == WEIGHTED


def test_gml_with_repeated_edges_values_and_no_labels(read):
    edge = "edge [ source 1 target 2 value 4 ]\n"
    text = f'Creator "someone"\ngraph\n[\nnode [ id 1 ]\nnode [ id 2 ]\nnode [ id 3 ]\n{edge * 2}]'
    assert read(text) == Ties(("1", "2", "3"), ((0, 1, 4),))


def test_graphml_with_labels_and_a_default_weight(read):
    text = """<graphml xmlns="http://graphml.graphdrawing.org/xmlns">
    <key id="l" for="node" attr.name="label" attr.type="string"/>
    <key id="w" for="edge" attr.name="Weight" attr.type="double"><default>2</default></key>
    <graph edgedefault="undirected">
    <node id="0"><data key="l">Zoë</data></node><node id="1"><data key="l">Ada</data></node>
    <node id="2"><data key="l">Ben</data></node>
    <edge source="0" target="1"/><edge source="1" target="2"><data key="w">5</data></edge>
    </graph></graphml>"""
    assert read(text) == Ties(("Ada", "Ben", "Zoë"), ((0, 1, 5), (0, 2, 2)))


def test_gml_with_accents_as_typed(read):
    text = 'graph [ node [ id 0 label "Zoë" ] node [ id 1 label "Ada" ] edge [ source 0 target 1 ] ]'
    assert read(text) == Ties(("Ada", "Zoë"), ((0, 1, 1),))


def test_an_edited_file_is_read_again(tmp_path):
    path = tmp_path / "club.csv"
    path.write_bytes(EDGES.encode())
    assert read_graph(path) is read_graph(path)
    path.write_bytes(WEIGHTS.encode())
    assert read_graph(path) == WEIGHTED


def test_a_missing_file_or_a_folder(tmp_path):
    for path in (tmp_path / "absent.csv", tmp_path):
        with pytest.raises(InputError, match="Cannot read"):
            read_graph(path)
