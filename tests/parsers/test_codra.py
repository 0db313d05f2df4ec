"""Our real Dockerfile, driver and pool, on real containers, over a stand-in for CODRA's image."""

import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
import threading
import time
from contextlib import closing
from pathlib import Path

import pytest
from docker.client import DockerClient

from pipeline import ingest, punctuation
from pipeline.paths import Paths
from rst_coherence import Node, RstCoherenceError, read_tree
from rst_coherence.errors import WorkerLostError
from rst_coherence.parsers.codra.backend import BACKEND, CodraParser
from rst_coherence.parsers.codra.text import letters, prepare
from rst_coherence.parsers.interface import Opening, Request
from rst_coherence.parsers.settings import CodraSettings, ParserSettings
from rst_coherence.parsers.table import PARSES
from tests.samples import make_settings, parse, write_csv

CONFIGURATION = """[containers]
default_ulimits = ["nofile=1024:1024", "nproc=1024:1024"]
[engine]
runtime = "runc"
cgroup_manager = "cgroupfs"
events_logger = "file"
"""
SETTINGS = CodraSettings(base_image="localhost/stand-in:1", timeout_seconds=60, memory_mb=64)
GOOD = Request("If it rains, we stay.")


def check(settings):
    BACKEND.check(settings, Opening())


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


@pytest.fixture(scope="module")
def service(need_tools):
    need_tools("podman", "runc", "busybox")
    folder = Path(tempfile.mkdtemp())  # short, as a socket's path must be
    (folder / "containers.conf").write_text(CONFIGURATION)
    podman = [
        "podman",
        "--root",
        folder / "root",
        "--runroot",
        folder / "run",
        "--tmpdir",
        folder / "tmp",
    ]
    address = f"unix://{folder}/socket"
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CONTAINERS_CONF", str(folder / "containers.conf"))
        patch.setenv("DOCKER_HOST", address)
        command = [*podman, "system", "service", "--time", "0", address]
        # Podman marks a kill for want of memory with a file in its working folder.
        with subprocess.Popen(command, cwd=folder) as process:
            try:
                wait_for((folder / "socket").exists)
                yield podman
            finally:
                process.terminate()
        subprocess.run([*podman, "rm", "--all", "--force", "--time", "0"], check=False)
    shutil.rmtree(folder, ignore_errors=True)


def import_base(podman, folder, name, **replaced):
    home, scripts = folder / "opt/codra-rst-parser", Path(__file__).with_name("stand_in")
    home.mkdir(parents=True)
    (folder / "bin").mkdir()
    shutil.copy(shutil.which("busybox"), folder / "bin")
    for tool in ("sh", "sleep", "rm", "cat", "cp", "grep", "tr", "sed", "awk", "tail", "ls"):
        (folder / "bin" / tool).symlink_to("busybox")
    (folder / "bin/python").write_text('#!/bin/sh\nexec sh "$@"\n')
    (folder / "bin/python").chmod(0o755)
    shutil.copy(
        replaced.get("segmenter", scripts / "segmenter.sh"), home / "Discourse_Segmenter.py"
    )
    shutil.copy(scripts / "parser.sh", home / "Discourse_Parser.py")
    shutil.copy(replaced.get("recorded", os.devnull), home / "recorded.dis")
    with tarfile.open(folder.with_suffix(".tar"), "w") as archive:
        archive.add(folder, ".")
    subprocess.run(
        [*podman, "import", "--change", "ENV PATH=/bin", folder.with_suffix(".tar"), name],
        check=True,
        capture_output=True,
    )
    return SETTINGS.model_copy(update={"base_image": name})


@pytest.fixture
def containers(service, base):
    with closing(DockerClient.from_env()) as client:
        yield lambda: client.api.containers(all=True)
        wait_for(lambda: not client.api.containers(all=True))  # nothing is left behind


@pytest.fixture(scope="module")
def base(service, tmp_path_factory):
    return import_base(service, tmp_path_factory.mktemp("base"), SETTINGS.base_image)


def test_trees_and_each_kind_of_failure_in_one_container(containers):
    texts = [
        'If $(reboot) "naïve" `x`, go 😀 on.',
        "SILENT one.",
        "STALE one.",
        "CRASH now.",
        "KEYPRESS now.",
        "EMPTY one.",
        "--",
        "Just one.",
    ]
    with closing(CodraParser(SETTINGS)) as parser:
        first, *failures, last = parser.parse([Request(text) for text in texts])
        (container,) = containers()
        host = parser._client.api.inspect_container(container["Id"])
        assert parser.identity["image"].endswith(host["Image"].removeprefix("sha256:"))
    assert [edu.text for edu in first.edus] == ['If $(reboot) "naive" `x` ,', "go on ."]
    assert first.nodes == (Node(0, 1, 2, "SN", "Condition"),) and len(last.edus) == 1
    assert [failure.reason for failure in failures] == [
        *("empty tree", "the tree is of another text", "segmenter crashed"),
        *("segmenter check failed", "empty tree", "empty text"),
    ]
    assert "JAVA_TOOL_OPTIONS=-Xmx48m" in host["Config"]["Env"]
    assert (host["HostConfig"]["Memory"], host["Mounts"], host["Config"]["OpenStdin"]) == (
        2**26,
        [],
        False,
    )


def test_want_of_memory_is_told_from_a_crash(containers):
    texts = ["SIGNALLED now.", "GREEDY now.", "HEAP now.", "CRASH now.", "Well.\n\n!!!\n\nGo on."]
    with closing(CodraParser(SETTINGS)) as parser:
        *failures, tree = parser.parse([Request(text) for text in texts])
    assert [failure.reason for failure in failures] == [*["out of memory"] * 3, "segmenter crashed"]
    assert "Java heap space" in failures[2].detail
    assert tree.edus[0].text == "Well . Go on ."


def test_hung_and_dead_containers_are_replaced(containers):
    with closing(CodraParser(SETTINGS.model_copy(update={"timeout_seconds": 8}))) as parser:
        hung, after = parser.parse([Request("HANG here."), GOOD])
        assert hung.reason == "timed out" and len(after.edus) == 2
        current = parser._container._container.id
        wait_for(lambda: [container["Id"] for container in containers()] == [current])
        parser._client.api.kill(current)
        assert parser.parse([GOOD]) == [after]


def test_a_container_that_dies_is_no_documents_failure_and_the_next_call_has_a_new_one(containers):
    with closing(CodraParser(SETTINGS, attempts=1)) as parser:
        parser.self_test()
        threading.Timer(1, parser._client.api.kill, [containers()[0]["Id"]]).start()
        with pytest.raises(WorkerLostError, match="A container failed"):
            parser.parse([Request("HANG here.")])
        assert len(parser.parse([GOOD])[0].edus) == 2


def test_a_killed_runs_containers_are_cleared_but_not_a_living_ones(containers):
    program = (
        "from rst_coherence.parsers.codra.backend import *\n"
        f"CodraParser({SETTINGS!r}).self_test(); print(flush=True); input()"
    )
    with subprocess.Popen(
        [sys.executable, "-c", program], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as other:
        other.stdout.readline()
        CodraParser(SETTINGS).close()
        assert len(containers()) == 1
        other.kill()
    CodraParser(SETTINGS).close()
    assert not containers()


def test_a_missing_or_broken_image_is_named(service, containers, tmp_path):
    with pytest.raises(RstCoherenceError, match="docker pull localhost/absent:1"):
        check(ParserSettings(codra={"base_image": "localhost/absent:1"}))
    (broken := tmp_path / "broken.sh").write_text("echo no java >&2; exit 1")
    settings = import_base(service, tmp_path / "image", "localhost/broken:1", segmenter=broken)
    with pytest.raises(RstCoherenceError, match=r"is not working.*no java"):
        check(ParserSettings(codra=settings))


def test_real_recorded_output_is_accepted(service, containers, reference_data, tmp_path):
    recorded = reference_data / "trees/codra/output_long_crlf.dis"
    settings = import_base(service, tmp_path / "image", "localhost/recorded:1", recorded=recorded)
    with closing(CodraParser(settings)) as parser:
        text = recorded.with_name("input_long.txt").read_text()
        assert parser.parse([Request(text)]) == [read_tree(recorded)]


def test_the_stage_counts_trees_before_repair_and_stops_at_too_many_failures(containers, tmp_path):
    texts = ["If so, go.\n\nThanks", "All is well.", "CRASH now.", "If not, stay."]
    corpus = write_csv(
        tmp_path / "a.csv",
        [
            ["text", "label", "split"],
            *([t, 1, s] for t, s in zip(texts, ["train", "test"] * 2, strict=True)),
        ],
    )
    chosen = [
        f"corpus.path={corpus}",
        "parser.backend=codra",
        "parser.also_unrepaired=true",
        f"parser.codra.base_image={SETTINGS.base_image}",
    ]
    settings, paths = make_settings(*chosen), Paths(tmp_path)
    ingest.ingest(settings, paths)
    punctuation.punctuation(settings, paths)
    with pytest.raises(RstCoherenceError, match=r"1 of 4 .* segmenter crashed \(1\)"):
        parse(settings, paths)
    assert parse(make_settings(*chosen, "parser.max_failure_rate=0.3"), paths)["parsed anew"] == 0
    table = PARSES.read(paths.parses).to_pydict()
    assert table["parsed_unrepaired"] == [False, True, False, True]
    assert table["failure"] == [None, None, "segmenter crashed", None]


def test_an_unreachable_engine_is_named(monkeypatch, tmp_path):
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/none")
    with pytest.raises(RstCoherenceError, match="No container engine answers"):
        check(ParserSettings())


def test_codras_own_limits_are_met():
    assert prepare("Més “sí” — EDU_BREAK\x00") == 'Mes "si" - EDU BREAK\n'
    assert max(map(len, prepare("a" * 250).split())) < 100


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("We won.\n\n...\n\n?\n \n!!!\n\n🎉\n\nThey lost.", "We won.\n\nThey lost."),
        ("We won.\r\n\r\n…\r\n\r\nThey lost.", "We won.\n\nThey lost."),
        ("Figs, plums, etc... . We ate.", "Figs, plums, etc... We ate."),
        ('... He said "go!" . We went. ? ! Fine.', 'He said "go!" We went. Fine.'),
        ("We won! 🎉", "We won!"),
        ("We won! 🎉 .", "We won!"),
        ("We won! *", "We won * !"),
        ("We won (in Feb. ).", "We won (in Feb ) ."),
        ("U.K.\n\nInc.\n\nwww.a.org.", "U.K .\n\nInc .\n\nwww.a.org ."),
        ('Well ... we won .\nThey said "no."', 'Well ... we won .\nThey said "no."'),
    ],
)
def test_punctuation_never_stands_as_a_sentence(text, expected):
    assert prepare(text) == expected + "\n"


@pytest.mark.parametrize("unit", [". ", ".", " ", " \n", "a.", "*", '."'])
def test_long_repetitions_keep_their_letters(unit):
    """At this length a quadratic pattern would not finish."""
    text = "a" + unit * 100_000 + "b" + unit * 100_000
    assert letters(prepare(text)) == letters(text)


@pytest.mark.skipif(
    "RST_COHERENCE_REAL_CODRA" not in os.environ,
    reason="set RST_COHERENCE_REAL_CODRA to the DOCKER_HOST that has CODRA's image",
)
def test_the_real_image(monkeypatch):
    monkeypatch.setenv("DOCKER_HOST", os.environ["RST_COHERENCE_REAL_CODRA"])
    with closing(CodraParser(CodraSettings(), 1)) as parser:
        (tree,) = parser.parse([Request("Although it was late, they kept working. Nobody left.")])
    assert len(tree.edus) >= 2
