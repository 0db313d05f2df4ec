import pytest

from rst_coherence import RstCoherenceError, format_tree
from rst_coherence.parsers.files.backend import FilesParser
from rst_coherence.parsers.interface import Failure, Request
from rst_coherence.parsers.settings import FilesSettings
from tests.samples import chain

TREE, OTHER = chain(["We left early ,", "as it rained ."]), chain(["Something else entirely ."])
TEXT = "We left early, as it rained"


def parser(folder, files, **settings):
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(text.encode())
    return FilesParser(FilesSettings(path=str(folder), **settings))


def test_the_authors_folder(tmp_path):
    files = {
        "Yelp_test/F-a_1_tree.txt": "Found Unknown relation\r\n"
        + format_tree(TREE, "dis").replace("\n", "\r\n"),
        "Yelp_test/F-a_1.txt": TEXT,
        "Enron_test/F-a_1_tree.txt": format_tree(OTHER, "dis"),
        "Yelp_test/F2_tree.txt": "",
        "Yelp_test/F3_tree.txt": "Traceback (most recent call last):",
    }
    keys = [("-a_1", "Yelp"), ("-a_1", "Enron"), ("-a_1", "Yahoo"), ("2", "Yelp"), ("3", "Yelp")]
    first, *rest = parser(tmp_path, files).parse([Request(TEXT, *key, "test") for key in keys])
    assert first == TREE
    assert [r.reason for r in rest] == [
        "the tree is of another text",
        "no tree file",
        *["no tree in the file"] * 2,
    ]


def test_a_folder_from_another_parser(tmp_path):
    files = {
        "a.rs3": format_tree(TREE, "rs3"),
        "b.dis": format_tree(TREE, "dis").replace("Elaboration", "aside"),
    }
    with pytest.raises(RstCoherenceError, match=r"b\.dis.*parser.files.relations"):
        parser(tmp_path, files).parse([Request(TEXT, "b")])
    mapped = parser(tmp_path, files, relations={"aside": "Elaboration"})
    assert mapped.parse([Request(TEXT, name) for name in ("a", "b", "./a")]) == [
        TREE,
        TREE,
        Failure("no tree file"),
    ]


def test_an_id_that_only_other_domains_have_trees_for(tmp_path):
    files = {f"{domain}/1.dis": format_tree(TREE, "dis") for domain in "AB"}
    found, missing = parser(tmp_path, files).parse([Request(TEXT, "1", name) for name in "AC"])
    assert found == TREE and missing == Failure("no tree file", "Put it in a folder named C.")
