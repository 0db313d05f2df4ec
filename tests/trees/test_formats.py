import re
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from rst_coherence import Edu, Node, Tree, format_tree, read_tree
from rst_coherence.bench.synthetic import random_tree
from rst_coherence.trees.dis import read_dis, write_dis
from rst_coherence.trees.json_format import read_json, write_json
from rst_coherence.trees.relations import relation_class
from rst_coherence.trees.rs3 import read_rs3, write_rs3
from rst_coherence.trees.tree import TreeError
from tests.samples import chain

CODRA = r"""Found Unknown relation x
( Root (span 1 3)
  ( Satellite (leaf 1) (rel2par Condition) (text _!If it snows ( a lot ,_!) )
  ( Nucleus (span 2 3) (rel2par span)
    ( Nucleus (leaf 2) (rel2par Joint) (text _!we say \\\" no \\\" : )_!) )
    ( Nucleus (leaf 3) (rel2par Joint) (text _!and stay _!) home ._!) )
   )
)
"""
PAIRS = [(write_dis, read_dis), (write_rs3, read_rs3), (write_json, read_json)]
PIECES = [
    "_!",
    ")",
    "(",
    " ",
    '"',
    "\\",
    "é",
    "<a>",
    "&",
    "<P>",
    "word",
    "( Root (span 1 1)",
    "!",
    "_",
]
texts = st.lists(st.sampled_from(PIECES), max_size=8).map(lambda p: " ".join("".join(p).split()))


def rs3(body, relations=""):
    return f"<rst><header><relations>{relations}</relations></header><body>{body}</body></rst>"


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_codras_output_is_read(newline):
    tree = read_dis(CODRA.replace("\n", newline))
    assert [e.text for e in tree.edus] == [
        "If it snows ( a lot ,",
        'we say " no " : )',
        "and stay _!) home .",
    ]
    assert tree.nodes == (Node(1, 2, 3, "NN", "Joint"), Node(0, 1, 3, "SN", "Condition"))


def test_codras_one_edu_tree():
    text = "( Root (span 1 1)\n ( DUMMY (leaf 1) (rel2par DUMMY) (text _!Hi ._!) )\n)"
    assert read_dis(text) == chain(["Hi ."])


@given(st.lists(texts, min_size=1, max_size=9), st.integers(0, 99))
@example(["a _!) ) ( Nucleus (leaf 2)", "_!) )"], 0)
def test_round_trips_keep_the_tree(edus, seed):
    tree = Tree(tuple(map(Edu, edus)), random_tree(np.random.default_rng(seed), len(edus)).nodes)
    for write, read in PAIRS:
        assert read(write(tree)) == tree
    drawn = "".join(ElementTree.fromstring(format_tree(tree, "svg")).itertext())
    assert all("".join(edu.split()) in "".join(drawn.split()) for edu in edus)


def test_a_chain_of_5000_edus():
    tree = chain([f"unit {n}" for n in range(5000)])
    assert all(read(write(tree)) == tree for write, read in PAIRS)
    assert tree.depth == 4999
    assert "unit 4999" in format_tree(tree, "svg") and "[5000]" in format_tree(tree)


@given(
    st.integers(0, len(CODRA)),
    st.integers(0, 30),
    st.text("()_! \n1R", max_size=4) | st.text(max_size=4),
)
def test_damaged_dis_gives_a_tree_or_a_position(start, length, inserted):
    try:
        assert read_dis(CODRA[:start] + inserted + CODRA[start + length :]).edus
    except TreeError as error:
        assert re.match(r"line \d+, column \d+: ", str(error))


def test_wide_nodes_are_binarised():
    segments = "".join(
        f'<segment id="{n}" parent="9" relname="{name}">{n}</segment>'
        for n, name in enumerate(["Preparation", "list", "list", "list", "evidence"])
    )
    declared = '<rel name="list" type="multinuc"/><rel name="preparation" type="rst"/><rel name="evidence" type="rst"/>'
    assert read_rs3(rs3(segments + '<group id="9" type="multinuc"/>', declared)).nodes == (
        Node(2, 3, 4, "NN", "Joint"),
        Node(1, 2, 4, "NN", "Joint"),
        Node(1, 4, 5, "NS", "Explanation"),
        Node(0, 1, 5, "SN", "TextualOrganization"),
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (rs3(""), "no segment"),
        (rs3('<segment id="1">a</segment><segment id="2">b</segment>'), "not attached"),
        (rs3('<segment id="1" parent="1" relname="cause">a</segment>'), "own ancestors"),
        (
            rs3(
                '<segment id="1">a</segment><segment id="2" parent="1" relname="aside">b</segment>'
            ),
            "--relation aside=",
        ),
        ('<!DOCTYPE r [<!ENTITY a "b">]><rst>&a;</rst>', "entity"),
        ("<rst>", "well-formed"),
    ],
)
def test_rs3_without_a_single_tree_is_refused(text, cause):
    with pytest.raises(TreeError, match=cause):
        read_rs3(text)


def test_relation_names():
    names = [
        "SAME_UNIT",
        "consequence-n-e",
        "Problem-Solution-S",
        "textual organization",
        "causal-result_r",
    ]
    assert list(map(relation_class, names)) == [
        "Same-Unit",
        "Cause",
        "Topic-Comment",
        "TextualOrganization",
        "Cause",
    ]
    assert relation_class("Aside", {"aside": "elaboration"}) == "Elaboration"


def test_every_reference_tree(reference_data):
    refused = set()
    for path in [*reference_data.rglob("*.dis"), *reference_data.rglob("*.rs3")]:
        try:
            tree = read_tree(path)
        except TreeError:
            refused.add(path.name)
            continue
        assert len(tree.edus) == len(re.findall(r"\(leaf |<segment ", path.read_text()))
        assert all(read(write(tree)) == tree for write, read in PAIRS)
    assert refused == {"empty.rs3", "foo-bar-only-segments.rs3"}
    for line in (reference_data / "gum/gum_to_rstdt.tsv").read_text().splitlines()[1:]:
        fine, coarse = line.split("\t")
        assert relation_class(fine) == coarse
