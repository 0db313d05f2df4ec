import html
import re
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rst_coherence import Edu, Node, Tree, format_tree
from rst_coherence.bench.synthetic import random_tree
from rst_coherence.trees.brackets import MAX_LEVELS, Stroke, strokes_and_units
from rst_coherence.trees.lettering import width_in_ems, wrap_to_width
from rst_coherence.trees.outline import TREE_CSS, TREE_KEY, tree_html
from rst_coherence.trees.tree import RELATIONS
from tests.samples import chain

DRAWINGS = ["text", "html", "svg", "classic"]
TREE = Tree(
    tuple(map(Edu, ["If it thaws,", "we dig", "and sow,", "as ever."])),
    (
        Node(1, 2, 3, "NN", "Joint"),
        Node(0, 1, 3, "SN", "Condition"),
        Node(0, 3, 4, "NS", "Comparison"),
    ),
)


def deepest(tree):
    level = most = 0
    for row in strokes_and_units(tree):
        if isinstance(row, Stroke):
            level += {"open": 1, "close": -1}.get(row.kind, 0)
            most = max(most, level)
    assert level == 0
    return most


def test_brackets_name_the_units_that_they_join():
    listed = [
        r if isinstance(r, int) else f"{r.kind} {r.bracket.units}" for r in strokes_and_units(TREE)
    ]
    assert listed == [
        *("open 1 → 2–3", 0, "close 1 → 2–3"),
        *("open 2 + 3", 1, "divide 2 + 3", 2, "close 2 + 3"),
        *("open 4 → 1–3", 3, "close 4 → 1–3"),
    ]


@given(st.integers(1, 200), st.integers(0, 99))
def test_every_unit_and_satellite_is_drawn_once_in_order(count, seed):
    tree = random_tree(np.random.default_rng(seed), count)
    fragment = tree_html(tree, "t")
    assert re.findall(r'id="t-(\d+)"', fragment) == [str(n) for n in range(count)]
    assert fragment.count("→") == sum(node.nuclearity != "NN" for node in tree.nodes)
    assert fragment.count("<details") == fragment.count("</details>")
    assert deepest(tree) <= MAX_LEVELS


@pytest.mark.parametrize("nuclearity", ["NS", "SN", "NN"])
@pytest.mark.parametrize("branching", ["left", "right"])
def test_deep_chains_stay_shallow_and_compact(nuclearity, branching):
    count = 2000
    nodes = [
        Node(0, n, n + 1, nuclearity, RELATIONS[n % 18])
        if branching == "left"
        else Node(n - 1, n, count, nuclearity, RELATIONS[n % 18])
        for n in range(1, count)
    ]
    tree = Tree((Edu(""),) * count, nodes)
    assert deepest(tree) <= MAX_LEVELS
    assert len(tree_html(tree, "mistake-100").encode()) < 150 * count


def test_text_stays_text():
    text = '<script>alert("x")</script> &amp; </p>'
    tree = chain([text, "\x1b[2J\u202e"])
    fragment = tree_html(tree, '"><img>')
    assert "<script" not in fragment and "<img" not in fragment and "<style" not in fragment
    assert text in html.unescape(fragment) and " id=" not in tree_html(tree)
    for format in DRAWINGS:
        assert not {"\x1b", "\u202e"} & set(format_tree(tree, format))
    for format in ("svg", "classic"):
        assert not ElementTree.fromstring(format_tree(tree, format)).findall(".//{*}script")


@pytest.mark.parametrize("format", DRAWINGS)
@pytest.mark.parametrize(
    "symbol",
    [
        "👩\u200d👩\u200d👧",
        "🇳🇿",
        "👍🏽",
        "🏴\U000e0067\U000e0062\U000e0077\U000e006c\U000e0073\U000e007f",
        "\U0001fae8",
        "e\u0301",
    ],
)
def test_no_drawing_splits_a_character(format, symbol):
    assert format_tree(chain(["a" + symbol * 70]), format).count(symbol) == 70


@pytest.mark.parametrize("text", ["plain words " * 20, "W" * 99, "文" * 99])
def test_lines_fit_their_width(text):
    lines = wrap_to_width(text, 20)
    assert max(map(width_in_ems, lines)) <= 20
    assert "".join(lines).replace(" ", "") == text.replace(" ", "")


def test_only_the_classic_diagram_grows_sideways():
    def width(count, format):
        return int(ElementTree.fromstring(format_tree(chain("a" * count), format)).get("width"))

    assert width(2, "svg") == width(200, "svg") < 500 < width(200, "classic")


def test_a_page_and_a_notebook_carry_the_style_and_key():
    for drawn in (format_tree(TREE, "html"), TREE._repr_html_()):
        assert drawn.count(TREE_CSS) == drawn.count(TREE_KEY) == 1 and "and sow," in drawn
