"""`score` on many texts, with a rater that loads no network."""

import csv
import errno
import json
import sys
import tracemalloc

import pandas as pd
import pytest
from typer.testing import CliRunner

from rst_coherence import RstCoherenceError
from rst_coherence.cli import score_lines
from rst_coherence.cli.main import app
from rst_coherence.cli.named_texts import Choices, TextSource
from tests.samples import write_csv
from tests.scoring.fakes import FakeRater
from tests.text.pdfs import SCAN, write_pdf

TWO = "The ferry left at six. Nobody was on it."
REPEATING = "The ferry left.\nIt was empty. The ferry left."


@pytest.fixture(autouse=True)
def fake(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rater = FakeRater()
    monkeypatch.setattr("rst_coherence.scoring.scorer.open_rater", lambda *_: rater)
    return rater


def run(*arguments, **options):
    arguments = ["score", "--model", "fake", *map(str, arguments)]
    return CliRunner().invoke(app, arguments, catch_exceptions=False, **options)


def scores(done):
    return {line["id"]: line["score"] for line in map(json.loads, done.stdout.splitlines())}


def write_lines(path, *records):
    lines = (r if isinstance(r, str) else json.dumps(r) for r in records)
    path.write_text("\n".join(lines) + "\n")
    return path.name


def test_a_folder_is_scored_past_its_bad_files_and_the_rest_are_counted(tmp_path):
    (folder := tmp_path / "in/deeper").mkdir(parents=True)
    files = {
        "a.txt": TWO,
        "a.md": f"# Title\n\n{TWO}",
        "bom.txt": "\ufeff",
        "old.rtf": "",
        "z.txt": TWO,
    }
    for name, text in (files | {"marks.csv": "id,mark\n1,2", "lying.txt": r"{\rtf1 Hi}"}).items():
        (folder.parent / name).write_text(text)
    (tmp_path / "in/b.txt").write_bytes(b"caf\xe9")
    done = run("in", "missing.txt", "--json")
    assert scores(done) == {"in/a.md": 2, "in/a.txt": 2, "z": 2} and done.exit_code == 1
    expected = [
        "2 items in in: deeper/, old.rtf",
        "1 table with no column 'text'",
        "bom: empty text",
    ]
    expected += [
        "b.txt, line 1: not valid utf-8",
        "Rich Text",
        "no such file",
        "3 texts, with 4 errors",
    ]
    assert [words for words in expected if words not in done.stderr] == []


def test_scanned_pages_are_named_however_the_pdf_is_scored(tmp_path):
    write_pdf(tmp_path / "a.pdf", [(0.9, 11, TWO)], [SCAN])
    write_pdf(tmp_path / "title.pdf", [(0.9, 11, "# A report on the ferry")], [SCAN])
    assert "on page 2" in json.loads(run("a.pdf", "--json").stdout)["warnings"][0]
    for arguments in (["a.pdf"], ["a.pdf", "--lines"], ["title.pdf"]):
        assert run(*arguments).stderr.count("on page 2. If they are scans") == 1


@pytest.mark.parametrize("options", [[], ["--json"]])
def test_a_cached_score_prints_as_a_fresh_one(tmp_path, fake, options):
    def printed():
        done = run(*options, "--out", "out.jsonl", input=REPEATING)
        return done.stdout, (tmp_path / "out.jsonl").read_text()

    fresh, cached = printed(), printed()
    assert cached == fresh and len(fake.asked) == 1
    assert ('"scale": [1, 5]' if options else "scale of 1 to 5") in cached[0]


def test_each_line_can_be_a_text_and_is_named_by_its_number(tmp_path):
    (tmp_path / "out.hyp").write_bytes(b"\xef\xbb\xbfOne.<n>Two\r\n\r\ncaf\xe9\r\nThree.")
    done = run("out.hyp", "--lines", "--json")
    assert scores(done) == {"1": 2, "4": 1}
    assert "out.hyp, line 3: not valid" in done.stderr and "1 blank line" in done.stderr
    assert scores(run("--lines", "--json", input=f"{TWO}\nYes.")) == {"1": 2, "2": 1}


def test_bad_rows_are_reported_and_the_rest_are_scored(tmp_path):
    half = '{"id": "b", "text": "Cut \\ud83d"}'
    elsewhere = '{"id": "c", "text": "Whole.", "note": "\\ud83d"}'
    name = write_lines(
        tmp_path / "a.jsonl", '{"id": "', {"id": "a", "text": TWO}, half, "[1]", elsewhere
    )
    done = run(name, "--json", "--out", "out.csv")
    assert scores(done) == {"a": 2, "c": 1} and done.exit_code == 1
    assert all(f"a.jsonl, line {number}: " in done.stderr for number in (1, 3, 4))
    assert list(pd.read_csv("out.csv").error.notna()) == [True, False, True, True, False]
    (tmp_path / "a.csv").write_bytes(
        b'id,text\na,One, two\nb,"Open\nc,Fine.\nd,caf\xe9\ne,"Fine, too."\n'
    )
    done = run("a.csv", "--json")
    assert scores(done) == {"c": 1, "e": 1} and done.stderr.count("Error: a.csv, ") == 3


def test_lists_in_json_are_texts_and_advice_names_real_fields(tmp_path):
    cells = [TWO], [[TWO]], ["It left.", "We stayed."], ["it left early", "we stayed", "so did he"]
    records = (
        {"Best_Reply": cell, "Chat_Log": [{"role": "user", "content": "Hi."}]} for cell in cells
    )
    name = write_lines(tmp_path / "a.jsonl", *records)
    assert list(scores(run(name, "--json", "--text-column", "Best_Reply")).values()) == [2, 2, 2, 3]
    assert "Chat_Log.0.role, Chat_Log.0.content." in run(name, "--text-column", "chatlog").stderr
    assert "each of Chat_Log.0.content" in run(name, "--text-column", "Chat_Log.content").stderr


def test_ids_never_collide_and_rows_say_where_they_came_from(tmp_path):
    for folder in "xy":
        write_csv(
            tmp_path / f"{folder}/a.csv", [["id", "text"], [1, TWO], [1, "Yes."], ["1#2", TWO]]
        )
    lines = [json.loads(line) for line in run("x", "y", "--json").stdout.splitlines()]
    assert [line["file"] for line in lines] == ["x/a.csv"] * 3 + ["y/a.csv"] * 3
    assert [line["id"] for line in lines[:2]] == ["x/a.csv:1", "x/a.csv:1#2"]
    assert len({line["id"] for line in lines}) == 6


@pytest.mark.parametrize("suffix", ["csv", "tsv", "jsonl", "parquet"])
def test_out_has_every_column_with_the_scores_beside_them(tmp_path, suffix):
    write_lines(tmp_path / "a.jsonl", {"text": REPEATING, "score": 4.5, "doc": {"n": 1}})
    write_csv(tmp_path / "b.csv", [["Key", "text"], ["007", TWO]])
    assert run("a.jsonl", "b.csv", "--out", f"out.{suffix}").exit_code == 0
    table = {
        "csv": lambda path: pd.read_csv(path, dtype={"Key": str}),
        "tsv": lambda path: pd.read_csv(path, dtype={"Key": str}, sep="\t"),
        "jsonl": lambda path: pd.read_json(path, lines=True, dtype=False),
        "parquet": pd.read_parquet,
    }[suffix](f"out.{suffix}")
    assert list(table.columns[:6]) == ["text", "score", "doc", "Key", "id", "file"]
    assert (list(table.text), list(table.coherence_score)) == ([REPEATING, TWO], [3, 2])
    assert (table.score[0], table.Key[1], table.file[1]) == (4.5, "007", "b.csv")
    assert "repetition" in str(table.faults[0]) and not table.signature.isna().any()


def test_a_time_keeps_its_zone_in_parquet():
    noon = pd.Timestamp("2026-05-01T12:00+02:00")
    pd.DataFrame({"text": [TWO], "sent": [noon]}).to_parquet("a.parquet")
    assert run("a.parquet", "--out", "out.parquet").exit_code == 0
    assert pd.read_parquet("out.parquet").sent[0] == noon


def test_cells_stay_text_in_a_spreadsheet_and_no_input_is_overwritten(tmp_path):
    write_csv(tmp_path / "in/a.csv", [["id", "text", "=x"], ["@me", "=1+1 is two.", "-3"]])
    for _ in range(2):  # the second run finds the first one's output in the folder
        run("in", "--out", "in/scores.csv")
    header, row = csv.reader((tmp_path / "in/scores.csv").read_text().splitlines())
    assert (header[2], row[:4]) == ("'=x", ["'@me", "'=1+1 is two.", "-3", "'@me"])
    with pytest.raises(RstCoherenceError, match="is an input"):
        run("in", "--out", "in/a.csv")
    with pytest.raises(RstCoherenceError, match=r"ends in \.csv"):
        run("in", "--out", "scores.xlsx")


def test_faults_are_printed_with_their_places_only_to_a_terminal(tmp_path, monkeypatch):
    (tmp_path / "a.txt").write_text(REPEATING)
    (tmp_path / "b.txt").write_text("Yes.\nWe go. We go.")
    (tmp_path / "c.html").write_text("<p>We go.<p>We go.")
    write_csv(tmp_path / "d.csv", [["text"], [REPEATING]])
    assert run("a.txt").stdout.count("\n") == 1
    monkeypatch.setattr("typer.testing._NamedTextIOWrapper.isatty", lambda s: s is sys.stdout)
    printed = run("a.txt", "c.html", "d.csv").stdout + run("b.txt", "--lines").stdout
    assert [line for line in printed.splitlines() if "\t" not in line] == [
        "a.txt:2:15: repetition: It repeats; cut it. See line 1, column 1.",
        'c.html, paragraph 2, "We go....": repetition: It repeats; cut it. See paragraph 1.',
        "d.csv[row 2]:2:15: repetition: It repeats; cut it. See line 1, column 1.",
        "b.txt:2:8: repetition: It repeats; cut it. See line 2, column 1.",
    ]


@pytest.mark.parametrize(
    ("stop", "cause"),
    [
        (KeyboardInterrupt(), "Stopped"),
        (OSError(errno.EPIPE, ""), "The output was closed"),
        (OSError(errno.ENOSPC, ""), "The disk is full"),
    ],
)
def test_a_stopped_run_says_what_was_kept_and_goes_on_from_there(
    tmp_path, monkeypatch, fake, stop, cause
):
    name = write_lines(tmp_path / "a.txt", *(f"Text {number}." for number in range(100)))

    def as_line(text, score):
        if text.name == "41":
            raise stop
        return ""

    with monkeypatch.context() as patch:
        patch.setattr(score_lines, "as_line", as_line)
        with pytest.raises(
            RstCoherenceError, match=f"{cause} after 40 texts. b.csv was not written"
        ):
            run(name, "--lines", "--out", "b.csv")
    assert len(fake.asked) < 100 and [path.name for path in tmp_path.iterdir()] == ["a.txt"]
    assert len(scores(run(name, "--lines", "--json"))) == len(fake.asked) == 100


@pytest.mark.parametrize("suffix", ["csv", "jsonl"])
def test_a_table_is_never_held_whole(tmp_path, fake, suffix):
    frame = pd.DataFrame({"text": [TWO] * 400, "padding": "x" * 5000})
    frame.to_csv("a.csv") if suffix == "csv" else frame.to_json(
        "a.jsonl", orient="records", lines=True
    )
    choices = Choices("utf-8", False, None, None)
    source = TextSource([tmp_path / f"a.{suffix}"], [], choices, fake)
    tracemalloc.start()
    try:
        assert sum(1 for _ in source) == 400
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < (tmp_path / f"a.{suffix}").stat().st_size / 2
