import io
from itertools import combinations

import numpy as np
import pytest
from matplotlib.text import Text

from plurality.report.network import RADIUS, Drawing, draw_champion
from tests.parity_report.networks import PARITY, PARITY_WITH_REMNANTS, random_pair

pytestmark = pytest.mark.filterwarnings("error")


def texts(figure):
    return [text.get_text() for text in figure.findobj(Text)]


def test_back_links_are_those_that_read_the_previous_step():
    links = [*PARITY_WITH_REMNANTS["links"], [4, 4, 1.0, True], [4, 3, 1.0, False], [3, 4, 1.0, True]]
    drawing = Drawing(PARITY | {"links": links})
    assert {(link.source, link.target) for link in drawing.links if link.back} == {(2, 3), (2, 4), (4, 4)}


def test_only_disabled_links_are_dashed():
    figure = draw_champion(PARITY_WITH_REMNANTS, PARITY)
    whole = figure.axes[0].collections[0]
    assert len(whole.get_segments()) == 11
    assert sum(dashes is not None for _, dashes in whole.get_linestyle()) == 1
    assert "Simplified\nnodes: 5, links: 9, back-links: 2" in texts(figure)


@pytest.mark.parametrize(("nodes", "inputs", "outputs"), [(3, 2, 1), (12, 4, 3), (40, 25, 2), (100, 2, 1)])
def test_nodes_never_overlap_and_nothing_leaves_the_figure(nodes, inputs, outputs):
    figure = draw_champion(*random_pair(nodes, inputs, outputs))
    whole_links, _, whole_nodes, simple_links, _, simple_nodes = figure.axes[0].collections
    assert len(whole_nodes.get_offsets()) == nodes
    centres = np.vstack([whole_nodes.get_offsets(), simple_nodes.get_offsets()])
    assert min(np.hypot(*(one - other)) for one, other in combinations(centres, 2)) > 2 * RADIUS
    points = np.vstack([centres, *whole_links.get_segments(), *simple_links.get_segments()])
    assert ((points > 0) & (points < figure.get_size_inches())).all()


def test_names_stay_text_and_gates_and_bare_networks_are_drawn():
    gated = PARITY | {"unit": "gru", "links": [[*link, 0.1, 0.2] for link in PARITY["links"]]}
    figure = draw_champion(gated, gated | {"links": [], "order": [2]}, [r"$\oops{$"], ["a name far too long"])
    figure.savefig(io.BytesIO(), format="pdf")
    assert {r"$\oops{$", "bias", "a name far to…"} <= set(texts(figure))


def test_opposite_links_do_not_cover_each_other():
    whole, simplified = random_pair(30)
    pairs = sorted({tuple(sorted(link[:2])) for link in whole["links"] if link[0] != link[1]})
    links = [[*ends, 1.0, False] for pair in pairs for ends in (pair, pair[::-1])]
    paths = draw_champion(whole | {"links": links}, simplified).axes[0].collections[0].get_segments()
    middles = np.array([path[len(path) // 2] for path in paths])
    assert np.hypot(*(middles[::2] - middles[1::2]).T).min() > 0.04
