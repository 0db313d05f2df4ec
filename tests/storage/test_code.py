"""What an edit reaches, on a copy of the real code."""

import shutil

import grimp
import pytest

from rst_coherence.models.family import run_modules
from rst_coherence.storage import code
from rst_coherence.storage.code import code_fingerprint, reach
from rst_coherence.storage.template import TEMPLATE_ROOT
from rst_coherence.workspace.dependencies import Dependencies
from tests.flows.workspaces import edit
from tests.samples import make_settings, only

SETTINGS = make_settings(*only("length", "rst_t", "encoder"), "parser.backend=codra")


@pytest.fixture
def root(tmp_path, monkeypatch):
    for name in ("src", "pipeline", "flows"):
        shutil.copytree(
            TEMPLATE_ROOT / name, tmp_path / name, ignore=shutil.ignore_patterns("__pycache__")
        )
    monkeypatch.setattr(code, "LIBRARY_ROOT", tmp_path / "src/rst_coherence")
    return tmp_path


def keys(root):
    """Each stage's hash, and the code in the keys of the parses and of each row's seeds."""
    content = Dependencies(SETTINGS, root).content
    found = content["stages"] | {
        f"train@{name}": entry for name, entry in content["variants"].items()
    }
    for name in SETTINGS.variants:
        found[f"seeds of {name}"] = code_fingerprint(*run_modules(SETTINGS.variant(name)))
    return found | {"parses": code_fingerprint("rst_coherence.parsers.codra.backend")}


def changed_by(root, path, old, new):
    before = keys(root)
    edit(root / "src/rst_coherence" / path, old, new)
    return {name for name, key in keys(root).items() if key != before[name]}


def test_comments_docstrings_and_layout_change_nothing(root):
    assert not changed_by(root, "models/losses.py", "import numpy", "# why\n\n\nimport  numpy")
    assert not changed_by(root, "models/losses.py", "The four losses", "Four losses")


@pytest.mark.parametrize(
    ("path", "old", "new", "reached"),
    [
        ("trees/relations.toml", "preference", "liking", {"parse", "parses", "export"}),
        (
            "features/vectors/table.py",
            "table.num_rows, -1",
            "-1, 3",
            {"vectors", "train@rst_t", "seeds of rst_t", "export", "aggregate", "report"},
        ),
        ("models/extended/ridge.py", "5.5", "6.5", {"train@encoder", "seeds of encoder"}),
        ("report/page.css", "15px", "16px", {"report"}),
    ],
)
def test_an_edit_changes_exactly_what_it_reaches(root, path, old, new, reached):
    assert changed_by(root, path, old, new) == reached


def test_an_edit_to_the_settings_reruns_training_but_keeps_its_seeds(root):
    changed = changed_by(root, "settings/schema.py", "at least one", "one")
    assert "train@rst_t" in changed and "seeds of rst_t" not in changed


def test_it_finds_all_that_grimp_does():
    graph = grimp.build_graph(
        "flows", "pipeline", "rst_coherence", cache_dir=None, exclude_type_checking_imports=True
    )
    for module in ("flows.train", "flows.report", "rst_coherence.parsers.builtin.backend"):
        ours = {
            key.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
            for key in reach(module, root=TEMPLATE_ROOT).files
        }
        assert ours >= graph.find_upstream_modules(module)


def test_a_users_package_is_followed_with_its_libraries(tmp_path):
    (tmp_path / "mine").mkdir()
    files = {
        "__init__": "",
        "model": "from . import helper\nfrom rst_coherence import Tree",
        "helper": "def f():\n import pandas, sklearn",
        "unused": "",
    }
    for name, text in files.items():
        (tmp_path / f"mine/{name}.py").write_text(text)
    found = reach("mine.model:Mine", root=tmp_path)
    assert {"mine/helper.py", "rst_coherence/trees/tree.py"} <= set(
        found.files
    ) and "mine/unused.py" not in found.files
    assert set(found.versions) == {"pandas", "scikit-learn"}
