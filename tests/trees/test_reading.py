"""Files as editors, corpora and other parsers write them."""

import json
import os
import re

import pytest
from typer.testing import CliRunner

from rst_coherence import Node, RstCoherenceError, format_tree, read_tree
from rst_coherence.cli.main import app
from rst_coherence.trees.dis import read_dis
from rst_coherence.trees.feng_hirst import read_feng_hirst
from rst_coherence.trees.relations import relation_class
from rst_coherence.trees.rs3 import read_rs3
from rst_coherence.trees.rsd import read_rsd
from rst_coherence.trees.tree import RELATIONS, TreeError
from tests.samples import chain


def rs3(segments, groups="", header=""):
    """Segments are "parent:relation" or "-", groups "id:type[:parent:relation]"."""

    def link(parent=None, name=None):
        return f' parent="{parent}" relname="{name}"' if name else ""

    declared = ['<rel name="{}" type="{}"/>'.format(*pair.split(":")) for pair in header.split()]
    body = [
        f'<segment id="{n}"{link(*segment.split(":"))}>unit {n}</segment>'
        for n, segment in enumerate(segments.split(), 1)
    ]
    for group in groups.split():
        name, kind, *parent = group.split(":")
        body.append(f'<group id="{name}" type="{kind}"{link(*parent)}/>')
    return f"<rst><header><relations>{''.join(declared)}</relations></header>\n<body>{''.join(body)}</body></rst>"


def rsd(*units):
    return "".join(
        f"{n}\tunit {n}\t{height}\t_\t_\t_\t{head}\t{name}\t_\t_\n"
        for n, (head, name, height) in enumerate(units, 1)
    )


def shape(tree):
    """As in "Cause:SN(1 2)"."""
    parts = [str(n + 1) for n in range(len(tree.edus))]
    for node, (left, right) in zip(tree.nodes, tree.children, strict=True):
        parts.append(f"{node.relation}:{node.nuclearity}({parts[left]} {parts[right]})")
    return parts[-1]


HEADERS = ["", "cause:rst", "cause:multinuc", "cause:rst cause:multinuc"]


@pytest.mark.parametrize("header", HEADERS)
@pytest.mark.parametrize(
    ("segments", "groups", "expected"),
    [
        ("g:cause g:span", "g:span", "Cause:SN(1 2)"),
        ("g:cause g:span g:cause", "g:span", "Cause:SN(1 Cause:NS(2 3))"),
        ("g:span 1:cause", "g:span", "Cause:NS(1 2)"),
        ("g:cause g:Cause", "g:multinuc", "Cause:NN(1 2)"),
        ("g:list g:list g:cause", "g:multinuc", "Cause:NS(Joint:NN(1 2) 3)"),
        ("g:cause g:list g:list", "g:span", "Cause:SN(1 Joint:NN(2 3))"),
        ("g:cause g:list g:list g:cause", "g:multinuc", "Cause:SN(1 Cause:NS(Joint:NN(2 3) 4))"),
    ],
)
def test_structure_tells_satellites_whatever_the_header_says(segments, groups, expected, header):
    assert shape(read_rs3(rs3(segments, groups, header + " list:multinuc"))) == expected


def test_undeclared_relations():
    assert shape(read_rs3(rs3("g:sequence g:sequence", "g:span"))) == "Temporal:NN(1 2)"
    with pytest.raises(TreeError, match=r"group g: .* does not declare 'reason'"):
        read_rs3(rs3("g:reason g:reason", "g:span", "reason:rst"))
    with pytest.raises(TreeError, match="either 'cause' or 'contrast'"):
        read_rs3(rs3("g:cause g:cause g:contrast g:contrast", "g:multinuc"))


def test_a_satellite_that_cannot_be_told_from_a_nucleus_is_warned_of(caplog):
    groups = "g:multinuc:top:span top:span"
    read_rs3(rs3("g:list g:list g:list", groups, "list:multinuc"))
    assert not caplog.text
    read_rs3(rs3("g:contrast g:contrast g:contrast", groups, "contrast:multinuc"))
    assert "group g" in caplog.text


def test_headlines_are_joined_on_and_other_loose_parts_named(caplog):
    tree = read_rs3(rs3("- - - 3:reason"), source="news.rs3")
    assert shape(tree) == "TextualOrganization:SN(1 TextualOrganization:SN(2 Explanation:NS(3 4)))"
    assert "news.rs3: the unattached headline (ids 1, 2)" in caplog.text
    for segments, ids in [("- 1:reason -", "1, 3"), ("- 1:reason - 3:reason", "1, 3")]:
        with pytest.raises(TreeError, match=f"not attached.*ids {ids}"):
            read_rs3(rs3(segments))


def test_blank_leftovers_are_ignored():
    text = rs3("- 1:cause", "spare:span").replace("</body>", '<segment id="9"> </segment></body>')
    assert shape(read_rs3(text)) == "Cause:NS(1 2)"


def test_coarse_names():
    expected = {
        "Causal": "Cause",
        "adversative_m": "Contrast",
        "context": "Background",
        "mode": "Manner-Means",
        "organization": "TextualOrganization",
        "topic": "Topic-Comment",
        "Interpretation_Evaluation": "Evaluation",
        "joint_NN": "Joint",
    }
    assert {name: relation_class(name) for name in expected} == expected


@pytest.mark.parametrize(
    ("word", "written", "declared", "named"),
    [
        ("Größe", "latin-1", "ISO-8859-1", "utf-8"),
        ("слово", "cp1251", "windows-1251", "UTF8"),
        ("文本", "gbk", "GBK", "utf-8"),
        ("Größe", "utf-16", None, "utf-8"),
        ("Größe", "utf-16-be", "UTF-16", "utf-8"),
        ("Größe", "utf-8-sig", "UTF-8", "utf-8"),
        ("Größe", "utf-8", "ISO-8859-1", "utf-8"),
        ("size", "ascii", "UTF-16", "utf-8"),
        ("Größe", "cp1252", None, "cp1252"),
        ("Größe", "cp1252", "UTF-8", "cp1252"),
    ],
)
def test_encodings(tmp_path, word, written, declared, named):
    declaration = f"<?xml version='1.0' encoding='{declared}'?>\n" if declared else ""
    path = tmp_path / "a.rs3"
    path.write_bytes((declaration + rs3("-").replace("unit 1", word)).encode(written))
    assert read_tree(path, encoding=named).edus[0].text == word


@pytest.mark.parametrize("declared", ["klingon", "base64"])
def test_an_unknown_declared_encoding_is_named(tmp_path, declared):
    (path := tmp_path / "a.rs3").write_text(f'<?xml version="1.0" encoding="{declared}"?><rst/>')
    with pytest.raises(TreeError, match=declared):
        read_tree(path)


@pytest.mark.parametrize("text", ["é & b", "R&D costs", "R&D", "?a=1&b=2", "a&nbsp;b", "a &\nb"])
def test_a_bare_ampersand_is_named(text):
    with pytest.raises(TreeError, match=r"line 3, .*bare &"):
        read_rs3("\n" + rs3("-").replace("unit 1", text))


@pytest.mark.parametrize(
    ("right", "wrong", "line"),
    [
        ("(span 1 3)", "(span 1 4)", 1),
        ("(span 2 3)", "(span 2 2)", 3),
        ("(leaf 3)", "(leaf 7)", 5),
        ("3) (rel2par Elaboration)\n", "3) (rel2par aside)\n", 3),
    ],
)
def test_dis_errors_point_at_the_line_that_is_wrong(right, wrong, line):
    with pytest.raises(TreeError, match=f"^line {line},"):
        read_dis(format_tree(chain("abc"), "dis").replace(right, wrong))


FENG_HIRST = """Parsing...
(Elaboration[N][S]
  (same-unit[N][N] _!The mill ( old :)!_ _!shut . <s>!_)
  _!Wow!_ it did ! <P>!_)
"""


def test_feng_hirst():
    tree = read_feng_hirst(FENG_HIRST)
    assert shape(tree) == "Elaboration:NS(Same-Unit:NN(1 2) 3)"
    assert [edu.text for edu in tree.edus] == ["The mill ( old :)", "shut .", "Wow!_ it did !"]
    assert read_feng_hirst("_!Alone . <P>!_") == chain(["Alone ."])
    deep = "(Elaboration[N][S] _!a!_ " * 3000 + "_!a!_" + ")" * 3000
    assert read_feng_hirst(deep) == chain("a" * 3001)


def test_damaged_feng_hirst_gives_a_position():
    for length in range(len(FENG_HIRST.strip())):
        with pytest.raises(TreeError, match=r"^line \d"):
            read_feng_hirst(FENG_HIRST[:length])


@pytest.mark.parametrize(
    ("left", "right", "expected"),
    [
        (0, 1, "Summary:NS(Cause:SN(1 2) 3)"),
        (1, 0, "Cause:SN(1 Summary:NS(2 3))"),
        ("_", "_", "Cause:SN(1 Summary:NS(2 3))"),
    ],
)
def test_rsd_attaches_the_lower_satellite_first(left, right, expected):
    text = rsd((2, "cause_r", left), (0, "ROOT", 0), (2, "summary_r", right))
    assert shape(read_rsd(text)) == expected


@pytest.mark.parametrize("third_head", [1, 2])
def test_rsd_lists_branch_to_the_right(third_head):
    text = rsd((0, "ROOT", 0), (1, "joint-list_m", 0), (third_head, "joint-list_m", 0))
    assert read_rsd(text).nodes == (Node(1, 2, 3, "NN", "Joint"), Node(0, 1, 3, "NN", "Joint"))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no unit"),
        ("1\tshort", "line 1: .* columns"),
        (rsd((0, "ROOT", 0), (5, "cause_r", 0)), "line 2: .* missing"),
        (rsd((0, "ROOT", 0), (1, "aside_r", 0)), "line 2: unknown relation"),
        (rsd((2, "cause_r", 0), (1, "cause_r", 0)), "own ancestors"),
        (rsd((3, "cause_r", 0), (0, "ROOT", 0), (2, "cause_r", 0)), "cross"),
    ],
)
def test_rsd_without_a_tree_is_refused(text, cause):
    with pytest.raises(TreeError, match=cause):
        read_rsd(text)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.tree", "ParseTree('S', ['one', 'two'])"),
        ("a.dis", "(NN-list (EDU _!one!_) (EDU _!two!_))"),
        ("a.merge", "0\t1\tGo\t (ROOT (S (VP (VB Go))))\t1"),
        ("a.json", '{"scored_rst_trees": []}'),
        ("a.json", "[1]"),
        ("a.txt", "(1:Nucleus=Joint:1,2:Nucleus=Joint:2)"),
    ],
)
def test_other_formats_get_the_list_of_those_that_are_read(tmp_path, name, content):
    (tmp_path / name).write_text(content)
    with pytest.raises(TreeError, match=r"\.dis.*\.rs3.*\.rsd.*\.tree.*\.json"):
        read_tree(tmp_path / name)


def test_a_dis_tree_is_read_under_any_name(tmp_path):
    tree = chain(["(Joint[N][N] _!a!_", "b"])
    (tmp_path / "a.tree").write_text(format_tree(tree, "dis"))
    assert read_tree(tmp_path / "a.tree") == tree


def test_our_rs3_declares_every_relation():
    written = format_tree(chain(["one"]), "rs3")
    assert tuple(re.findall(r'name="(\S+)" type="rst"', written)) == RELATIONS


def test_no_bad_file_stops_a_folder(tmp_path):
    good = format_tree(chain(["one", "two"]), "json")
    bad = {
        "binary.dis": b"\xff\x00\x81",
        "empty.rs3": b"",
        "fraction.json": good.replace('"split": 1', '"split": 1.0').encode(),
        "half.json": good.replace("one", "\\ud83d").encode(),
        "nested.json": b"[" * 100_000,
        "blocked.json": good.encode(),
    }
    for name, content in bad.items():
        (tmp_path / name).write_bytes(content)
    (tmp_path / "folder.dis").mkdir()
    (tmp_path / "loop.dis").symlink_to("loop.dis")
    os.mkfifo(tmp_path / "pipe.dis")
    (tmp_path / "out/blocked.svg").mkdir(parents=True)
    (tmp_path / "x.tree").write_text(FENG_HIRST)
    (tmp_path / "y.rsd").write_text(rsd((0, "ROOT", 0)))
    (tmp_path / "z.rs3").write_text(rs3("- - 2:cause"))
    arguments = ["convert", str(tmp_path), "--format", "classic", "--out", str(tmp_path / "out")]
    done = CliRunner().invoke(app, arguments, catch_exceptions=False)
    assert done.exit_code == 1 and done.stderr.count("Error: ") == len(bad) + 1
    assert "passed over 3 items" in done.stderr and "folder.dis/, out/, pipe.dis" in done.stderr
    assert done.stderr.count("headline") == 1 and f"Warning: {tmp_path}/z.rs3" in done.stderr
    saved = {path.name for path in (tmp_path / "out").iterdir() if path.is_file()}
    assert saved == {"x.svg", "y.svg", "z.svg"}


def test_files_that_would_share_a_name_stop_no_other(tmp_path):
    for name in ("a.dis", "a.rs3", "b.dis"):
        (tmp_path / name).write_text(format_tree(chain(["one"]), name[2:]))
    arguments = ["convert", str(tmp_path), "--format", "json", "--out", str(tmp_path / "out")]
    with pytest.raises(RstCoherenceError, match="both be saved"):
        CliRunner().invoke(app, arguments, catch_exceptions=False)
    (saved,) = (tmp_path / "out").iterdir()
    assert saved.name == "b.json" and json.loads(saved.read_text())["edus"]


PRINTED = r"""Done.
ParseTree('Elaboration[N][S]', [ParseTree(u'same-unit[N][N]', ["It's a caf\xc3\xa9 ]) ,",
  u'\'na\xefve\' <s>']), '_!Wow ! <P>!_'])
"""


def test_feng_hirsts_printed_tree(tmp_path):
    (tmp_path / "a.txt").write_text(PRINTED)
    tree = read_tree(tmp_path / "a.txt")
    assert shape(tree) == "Elaboration:NS(Same-Unit:NN(1 2) 3)"
    assert [edu.text for edu in tree.edus] == ["It's a café ]) ,", "'naïve'", "Wow !"]
    deep = "ParseTree('Elaboration[N][S]', ['a', " * 3000 + "'a'" + "])" * 3000
    assert read_feng_hirst(deep) == chain("a" * 3001)


def test_a_damaged_printed_tree_gives_a_position():
    cut = [PRINTED[:length] for length in range(len(PRINTED.strip()))]
    leaves = ["print(1)", r"'\x'", r"'\ud800'", "'a', 'b'"]
    for text in cut + [f"ParseTree('Joint[N][N]', ['one', {leaf}])" for leaf in leaves]:
        with pytest.raises(TreeError, match=r"^line \d"):
            read_feng_hirst(text)
