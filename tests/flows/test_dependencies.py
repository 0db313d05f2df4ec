"""dvc.yaml lists all the code that each stage can reach."""

import grimp
import pytest
from ruamel.yaml import YAML

from rst_coherence.storage.template import TEMPLATE_ROOT

STAGES = YAML().load(TEMPLATE_ROOT / "dvc.yaml")["stages"]
CHOICES = {
    "parse": (
        "${parser.backend}",
        "rst_coherence.parsers.{}.backend",
        ["builtin", "codra", "files"],
    ),
    "train": ("${item.family}", "rst_coherence.models.{}.learner", ["paper", "extended"]),
}


@pytest.fixture(scope="module")
def graph():
    return grimp.build_graph("flows", "pipeline", "rst_coherence", cache_dir=None)


def reachable(graph, pending):
    seen = set()
    while pending:
        module = pending.pop()
        # The schema imports every section, but a stage uses only those that it imports itself.
        if module not in seen and not module.startswith("rst_coherence.settings"):
            seen.add(module)
            pending += graph.find_modules_directly_imported_by(module)
    return {("src/" * m.startswith("rst_coherence") + m).replace(".", "/") for m in seen}


# Preflight's output is a constant, so no code can make it stale.
@pytest.mark.parametrize("name", [name for name in STAGES if name != "preflight"])
def test_a_stage_depends_on_what_it_imports(graph, name):
    variable, module, values = CHOICES.get(name, ("${none}", f"flows.{name}", [""]))
    for value in values:
        listed = [d.replace(variable, value) for d in STAGES[name].get("do", STAGES[name])["deps"]]
        missing = {
            path
            for path in reachable(graph, [f"flows.{name}", module.format(value)])
            if not any(
                d in (f"{path}.py", f"{path}/__init__.py") or f"{path}/".startswith(f"{d}/")
                for d in listed
            )
        }
        assert not missing
