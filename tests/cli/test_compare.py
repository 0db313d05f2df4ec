import json

import numpy as np
import pandas as pd
import pytest
from scipy.stats import ttest_rel
from typer.testing import CliRunner

import rst_coherence
from rst_coherence import RstCoherenceError
from rst_coherence.cli.main import app
from rst_coherence.parsers.interface import Failure
from rst_coherence.scoring.score import Fault, Score, SentenceFit

HOSTILE = "=<b>$x_1$\x1b[2J"


def run(*arguments, command="compare"):
    return CliRunner().invoke(app, [command, *map(str, arguments)], catch_exceptions=False)


def as_json(*arguments):
    return json.loads(run(*arguments, "--json").stdout)


@pytest.fixture
def frame():
    """Prompts differ far more than systems do, so only a paired test can tell these apart."""
    rng = np.random.default_rng(0)
    ease = rng.normal(0, 3, 30)
    parts = [
        pd.DataFrame(
            {"group": range(30), "system": name, "mine": ease + rng.normal(level, 0.3, 30)}
        )
        for name, level in {"small": 0, "large": 1, "tuned": 0.03}.items()
    ]
    table = pd.concat(parts, ignore_index=True)
    return table.assign(text=[f"It is {value:.3f} today." for value in table.mine])


def saved(frame, path):
    path.parent.mkdir(exist_ok=True)
    frame.to_csv(path, index=False)
    return path


class Reader:
    """It reads a text's score out of the text, and finds a gap in any below zero."""

    note, training_note, text_column, id_column = None, "", "text", None
    fault_kinds = ("gap", "garbled")

    def __init__(self):
        self.asked = []

    def signature(self, reading):
        return f"reader|{reading.signature}"

    def rate(self, texts, reading):
        self.asked += texts
        return [self._rate(text) if text else Failure("empty text") for text in texts]

    def _rate(self, text):
        value = float(text.split()[2])
        faults = (Fault("gap", 0.9, "Add the step."),) if value < 0 else ()
        warnings = (f"'{value}' is high.",) if value > 3 else ()
        sentences = (SentenceFit(0, 5, 0.5, faults),) * 2
        return Score(2, (0, 1, 0), False, value, (-20, 20), warnings, sentences=sentences)


@pytest.fixture
def reader(monkeypatch):
    rater = Reader()
    monkeypatch.setattr("rst_coherence.scoring.scorer.open_rater", lambda *_: rater)
    return rater


def test_systems_are_compared_over_shared_prompts(frame, tmp_path):
    table = saved(frame.sample(frac=1, random_state=0), tmp_path / "a.csv")
    found, wide = (
        as_json(table, "--predictions", "mine"),
        frame.pivot(index="group", columns="system", values="mine"),
    )
    assert list(found["systems"]) == list(wide.mean().sort_values(ascending=False).index)
    large = found["systems"]["large"]
    assert (large["mean"], large["texts"]) == (pytest.approx(wide.large.mean()), 30)
    assert large["faults"] is None
    for test in found["comparisons"]:
        assert test["p"] == pytest.approx(ttest_rel(wide[test["first"]], wide[test["second"]])[1])
        assert test["significant"] == (test["first"] == "large")
    printed = run(table, "--predictions", "mine").stdout
    assert "large is the most coherent" in printed and "more prompts would settle that" in printed
    assert "mine does not name them" in printed and "Length alone" not in printed


@pytest.mark.parametrize("key", ["group", "id", "Prompt"])
@pytest.mark.parametrize("layout", ["{}.csv", "{}/outputs.csv"])
def test_a_file_for_each_system_gives_the_same(frame, tmp_path, key, layout):
    parts = frame.rename(columns={"group": key}).groupby("system")
    files = [saved(p.drop(columns="system"), tmp_path / layout.format(name)) for name, p in parts]
    found = as_json(*files, "--predictions", "mine")
    expected = json.loads(json.dumps(rst_coherence.compare(frame, predictions="mine").to_dict()))
    assert found == expected | {"paired_by": key.lower()}


def test_files_of_lines_are_paired_by_place(frame, reader, tmp_path):
    for name, part in frame.groupby("system"):
        (tmp_path / f"{name}.txt").write_text("\r\n".join(part.text) + "\r\n")
    files = sorted(tmp_path.glob("*.txt"))
    assert (
        as_json(*files, "--lines")["comparisons"]
        == as_json(saved(frame, tmp_path / "a.csv"))["comparisons"]
    )
    files[0].write_text("It is 1 today.")
    with pytest.raises(RstCoherenceError, match="txt has 1, "):
        run(*files, "--lines")


def test_several_texts_for_a_prompt_are_not_several_prompts(frame):
    once, often = (
        rst_coherence.compare(f, predictions="mine") for f in (frame, pd.concat([frame] * 5))
    )
    assert [t.p for t in often.comparisons] == pytest.approx([t.p for t in once.comparisons])
    assert often.systems["large"].texts == 150


def test_missing_or_unnamed_prompts_are_cautioned_against(frame):
    partly = rst_coherence.compare(frame.iloc[5:], predictions="mine")
    assert sorted(test.prompts for test in partly.comparisons) == [25, 25, 30]
    assert "do not all have the same prompts" in partly.cautions[0]
    unpaired = rst_coherence.compare(frame.drop(columns="group"), predictions="mine")
    assert not any(test.paired or test.significant for test in unpaired.comparisons)
    assert (
        "--group-column" in unpaired.cautions[0] and "large cannot be told" in unpaired.conclusion
    )


@pytest.mark.parametrize(
    ("words", "is_cautioned"),
    [
        (lambda f: f.system.map({"a": 30, "b": 20, "c": 10}), True),
        (lambda f: f.system.map({"a": 20, "b": 30, "c": 10}), False),
        (lambda f: f.system.map({"a": 10, "b": 20, "c": 30}), False),
        (lambda f: 50 - f.mine, True),
    ],
)
def test_a_caution_when_length_gives_the_same_order(words, is_cautioned):
    frame = pd.DataFrame({"system": np.repeat(list("cba"), 10), "mine": range(30)})
    frame["text"] = ["word " * count for count in words(frame)]
    cautions = rst_coherence.compare(frame, predictions="mine").cautions
    assert any("Length alone" in caution for caution in cautions) == is_cautioned


def test_faults_and_warnings_are_counted_and_no_text_is_scored_twice(frame, reader, tmp_path):
    table = saved(frame.assign(score=frame.group % 5), tmp_path / "a.csv")
    large, scores = as_json(table)["systems"]["large"], frame.mine[frame.system == "large"]
    assert large["faults"] == {"gap": pytest.approx((scores < 0).mean()), "garbled": 0}
    assert list(large["warnings"].values()) == [(scores > 3).sum()]
    printed = run(table, command="evaluate").stdout
    assert f"{(frame.mine > 3).sum()} of 90 texts drew this warning" in printed
    assert sorted(reader.asked) == sorted(set(frame.text))
    for command in ("evaluate", "compare"):
        printed = run(table, "--paragraphs", "lines", "--markup", "none", command=command).stdout
        assert "paragraphs:lines|markup:none" in printed


def test_a_scorer_that_names_no_faults_is_not_shown_as_finding_none(frame, reader):
    sound = frame[frame.mine > 0]
    assert rst_coherence.compare(sound).systems["large"].faults == {"gap": 0, "garbled": 0}
    reader.fault_kinds = ()
    assert rst_coherence.compare(sound).systems["large"].faults is None


def test_a_text_that_cannot_be_scored_is_named_and_left_out(frame, reader, tmp_path):
    frame.loc[31, "text"] = ""
    result = run(saved(frame, tmp_path / "a.csv"))
    assert result.exit_code == 1 and "row 33: empty text" in result.stderr
    assert "left out: 1 by large" in result.stdout


def test_the_page_and_tables_keep_names_and_texts_as_text(frame, reader, tmp_path):
    frame = frame.replace({"system": {"small": HOSTILE}}).assign(text=frame.text + " <script>")
    result = run(saved(frame, tmp_path / "a.csv"), "--out", tmp_path / "out")
    page = (tmp_path / "out/report.html").read_text()
    assert "\x1b" not in result.output and "<script>" not in page and "=<b>" not in page
    assert f"{frame.mine.min():.3f} today" in page and "Add the step." in page
    assert r"\$x\_1\$" in (tmp_path / "out/tables/differences.tex").read_text()
    exact = pd.read_csv(tmp_path / "out/tables/all_systems.csv").set_index("system")
    assert exact.texts[f"'{HOSTILE}"] == 30
    assert (tmp_path / "out/figures/systems.pdf").read_bytes().startswith(b"%PDF")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda f: f.drop(columns="system"), "only one system"),
        (lambda f: f.assign(system=[*f.system[:-1], "tnued"]), r"tnued \(the data frame, row 89\)"),
        (lambda f: f.assign(mine=f.mine.mask(f.index == 7)), "row 7: mine is '', not a number"),
        (lambda f: f.assign(group=f.group.mask(f.index == 3)), "row 3: the group is empty"),
        (lambda f: f.drop(columns="mine"), "no column 'mine'"),
        (lambda f: f.iloc[:0], "no rows"),
        (lambda f: f.mine, "not a Series"),
    ],
)
def test_a_table_that_cannot_be_compared_says_why(frame, change, message):
    with pytest.raises(RstCoherenceError, match=message):
        rst_coherence.compare(change(frame), predictions="mine")


def test_the_functions_give_what_the_commands_do(frame, tmp_path):
    frame["score"] = frame.mine.round().astype("Int64")
    table = saved(frame, tmp_path / "a.csv")
    for command in ("evaluate", "compare"):
        result = getattr(rst_coherence, command)(frame.set_index("group"), predictions="mine")
        printed = run(table, "--predictions", "mine", "--json", command=command).stdout
        assert json.loads(json.dumps(result.to_dict())) == json.loads(printed)
        assert "<img" in result._repr_html_() and "<table" in result._repr_html_()
    means = result.to_frame().set_index("system")["mean"]
    assert dict(means) == pytest.approx(dict(frame.groupby("system").mine.mean()))
    metrics = rst_coherence.evaluate(frame, predictions=["mine"]).to_frame().set_index("metric")
    assert metrics.value["pearson"] == pytest.approx(frame.mine.corr(frame.score))
