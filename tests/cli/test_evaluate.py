import json

import numpy as np
import pytest
from scipy.stats import spearmanr
from sklearn.metrics import cohen_kappa_score
from typer.testing import CliRunner

from rst_coherence import RstCoherenceError
from rst_coherence.cli.main import app
from tests.samples import write_csv


def run(*arguments):
    return CliRunner().invoke(app, ["evaluate", *map(str, arguments)], catch_exceptions=False)


def as_json(*arguments):
    return json.loads(run(*arguments, "--json").stdout)


@pytest.fixture
def rows():
    rng = np.random.default_rng(0)
    truth = rng.integers(1, 6, 120)
    columns = [
        np.arange(120) // 6,
        np.arange(120) % 6,
        truth,
        truth + rng.normal(size=120),
        rng.normal(size=120),
    ]
    return [
        ["group", "system", "score", "good", "<b>noise"],
        *map(list, zip(*columns, strict=True)),
    ]


def test_columns_are_measured_compared_and_written_up(rows, tmp_path):
    table = write_csv(tmp_path / "a.csv", rows)
    options = [table, "--predictions", "<b>noise", "--predictions", "good"]
    found = as_json(*options, "--out", tmp_path / "out")
    assert found["metrics"]["good"]["spearman"] == pytest.approx(
        spearmanr([r[2] for r in rows[1:]], [r[3] for r in rows[1:]])[0]
    )
    low, high = found["intervals"]["<b>noise"]["spearman_by_group"]
    assert low < 0 < high and found["leading_metric"] == "spearman_by_group"
    (test,) = [c for c in found["comparisons"] if c["metric"] == "kendall"]
    assert (test["first"], test["significant"]) == ("good", True)
    page = (tmp_path / "out/report.html").read_text()
    assert "good scores highest" in page and "The system alone" in page and "<b>noise" not in page
    assert "toprule" in (tmp_path / "out/tables/correlations.tex").read_text()
    assert "good scores highest" in run(*options).stdout


@pytest.mark.parametrize("cell", ["", "n/a", "nan"])
def test_a_missing_prediction_is_named_by_row(rows, tmp_path, cell):
    rows[7][3] = cell
    with pytest.raises(RstCoherenceError, match=f"row 8: good is '{cell}', not a number"):
        run(write_csv(tmp_path / "a.csv", rows), "--predictions", "good")


def test_raters_as_columns_or_rows_or_words_give_the_same(tmp_path):
    ratings, words = [(1, 2), (2, 2), (4, 3), (4, 4), (1, 1)], ["bad", "poor", "fair", "good"]
    wide = write_csv(
        tmp_path / "a.csv", [["a", "b", "x"], *([*pair, n] for n, pair in enumerate(ratings))]
    )
    long = [
        ["id", "rating", "x"],
        *([n, words[r - 1], n] for n, pair in enumerate(ratings) for r in pair),
    ]
    first = as_json(wide, "--rating-column", "a", "--rating-column", "b", "--predictions", "x")
    classes = [part for word in words for part in ("--class", word)]
    assert first == as_json(
        write_csv(tmp_path / "b.csv", long), "--rows-are-raters", "--predictions", "x", *classes
    )
    assert first["texts"] == 5 and first["agreement"]["alpha"] > 0.8


def test_pairs(tmp_path):
    rows = [
        ["better", "worse", "x_better", "x_worse"],
        *(["A b.", "C.", *p] for p in [(2, 1), (9, 3), (0, 1), (5, 5)]),
    ]
    found = as_json(write_csv(tmp_path / "a.csv", rows), "--predictions", "x")
    assert found["metrics"] == {"x": {"pair_accuracy": 2.5 / 4}}
    assert found["references"]["length"] == {"pair_accuracy": 1}


def test_the_published_peers_figures(reference_data):
    published = {
        "ccl_roberta_large": (0.542, 0.550, 0.385),
        "entity_graph": (-0.068, -0.085, -0.007),
    }
    options = [part for name in published for part in ("--predictions", name)]
    found = as_json(reference_data / "ratings/summeval.csv", *options)
    names = ("spearman", "spearman_by_group", "spearman_within_system")
    assert {
        k: tuple(round(v[name], 3) for name in names) for k, v in found["metrics"].items()
    } == published
    assert [round(found["references"]["system"][name], 3) for name in names[:2]] == [0.520, 0.566]


def table_of(tmp_path, **columns):
    return write_csv(tmp_path / "a.csv", [list(columns), *zip(*columns.values(), strict=True)])


def predicting(*names):
    return [part for name in names for part in ("--predictions", name)]


def test_a_clear_difference_is_significant_among_many_scorers(tmp_path):
    rng = np.random.default_rng(0)
    truth = rng.normal(size=60)
    noise = {f"noise{n}": rng.normal(size=60) for n in range(11)}
    table = table_of(tmp_path, score=truth, good=truth + rng.normal(0, 0.2, 60), **noise)
    tests = as_json(table, *predicting("good", *noise))["comparisons"]
    tests = [test for test in tests if test["metric"] == "spearman"]
    assert len(tests) == 66 and all(t["significant"] == (t["first"] == "good") for t in tests)


def test_a_scorer_gains_nothing_by_ties(tmp_path):
    truth, groups = np.tile([1, 2, 3, 4], 20), np.arange(80) // 4
    table = table_of(
        tmp_path,
        group=groups,
        score=truth,
        timid=np.where(groups < 2, truth, 3),
        honest=np.tile([1, 2, 4, 3], 20),
        flat=[3] * 80,
    )
    found = as_json(table, *predicting("timid", "honest", "flat"))
    assert found["metrics"]["timid"]["spearman_by_group"] == pytest.approx(0.1)
    assert found["metrics"]["timid"]["spearman_by_group_skipping_constant"] == pytest.approx(1)
    assert found["constant_groups"] == {"timid": 18, "honest": 0, "flat": 20}
    printed = run(table, *predicting("timid", "honest", "flat")).stdout
    assert "honest scores highest" in printed and "timid is constant in 18 of 20 groups" in printed
    assert "flat gives every text the same score" in printed


def test_extreme_scores_keep_their_ranks(tmp_path):
    rng = np.random.default_rng(0)
    truth = np.tile([1, 2, 3, 4, 5], 8)
    logs = truth + rng.normal(size=40)
    lowest = np.where(logs < 1, np.finfo(float).min, logs)
    columns = {"logs": logs, "chances": np.exp(30 * logs - 400), "lowest": lowest}
    table = table_of(tmp_path, score=truth, system=np.arange(40) % 2, **columns)
    found = as_json(table, *predicting(*columns))["metrics"]
    for name, scores in columns.items():
        assert found[name]["spearman"] == pytest.approx(spearmanr(truth, scores)[0])
    assert found["chances"]["qwk"] is None


def test_kappa_keeps_the_raters_scale_and_survives_a_stray_prediction(tmp_path):
    first, second = [1, 2, 2, 9, 14, 14, 3, 12], [1, 2, 4, 9, 14, 12, 3, 13]
    mine = [-4, 2.4, 3, 8.6, 19, 11, 3, 12]
    table = table_of(tmp_path, a=first, b=second, mine=mine, logs=-np.arange(8.0) - 20)
    found = as_json(
        table, "--rating-column", "a", "--rating-column", "b", *predicting("mine", "logs")
    )
    rounded = np.rint([np.mean([first, second], 0), np.clip(mine, 1, 14)])
    expected = cohen_kappa_score(*rounded, weights="quadratic", labels=range(1, 15))
    assert found["metrics"]["mine"]["qwk"] == pytest.approx(expected)
    assert found["metrics"]["logs"]["qwk"] is None and "error for logs" in found["notes"][-1]


@pytest.mark.parametrize(
    ("delimiter", "cells", "is_ambiguous"),
    [
        (",", ['"1,525"', "980", "12"], True),
        (",", ['"-12,000"', "0.5", "3"], True),
        ("\t", ["1,525", "980", "12"], True),
        (";", ["1.525", "980,5", "12"], True),
        (";", ["1,525", "980.5", "12"], True),
        (";", ["1,525", "2,250", "3"], False),
        (",", ['"1,525"', '"2,25"', "3"], False),
        (",", ["1.525", "2.250", "3"], False),
    ],
)
def test_a_separator_that_may_mark_thousands(tmp_path, delimiter, cells, is_ambiguous):
    lines = [("score", "mine"), *zip(("1.5", "2.25", "3"), cells, strict=True)]
    (table := tmp_path / "a.csv").write_text("\n".join(map(delimiter.join, lines)))
    if is_ambiguous:
        with pytest.raises(RstCoherenceError, match=r"row 2: mine is .* ambiguous"):
            run(table, "--predictions", "mine")
    else:
        mae = as_json(table, "--predictions", "mine")["metrics"]["mine"]["mae"]
        assert mae == pytest.approx(0.025 / 3)


def test_references_are_tested_and_systems_listed(tmp_path):
    rng = np.random.default_rng(0)
    truth = np.tile([1, 3, 5], 50) + rng.normal(0, 0.3, 150)
    table = table_of(
        tmp_path,
        system=["low", "mid", "top"] * 49 + ["low", "mid", "tpo"],
        score=truth,
        fair=truth + rng.normal(0, 1.5, 150),
        noise=rng.normal(size=150),
    )
    printed = run(table, *predicting("fair", "noise")).stdout
    assert "than every other model, but not than the system alone." in printed
    assert "significantly above fair" in printed and "tpo" in printed
    systems = as_json(table, "--predictions", "fair")["systems"]
    assert systems["tpo"]["texts"] == 1
    assert systems["low"]["rating"] == pytest.approx(truth[::3].mean())


@pytest.mark.parametrize("groups", [[0] * 8, [0] * 4 + [1] * 4])
def test_an_interval_from_one_or_two_groups_has_width(tmp_path, groups):
    table = table_of(
        tmp_path, group=groups, score=[1, 2, 3, 4] * 2, a=[1, 2, 3, 4] * 2, b=[1, 2, 4, 3] * 2
    )
    found = as_json(table, *predicting("a", "b"))
    assert all(high - low > 0.1 for low, high in found["intervals"]["a"].values())
    assert found["groups"] == 1 or not any(test["significant"] for test in found["comparisons"])


def test_escape_codes_never_reach_the_terminal(tmp_path):
    name = "\x1b[2J\x9bmine"
    table = table_of(tmp_path, score=[1, 2, 3, 4], **{name: [1, 2, 3, 4], "flat\x07": [1] * 4})
    with pytest.raises(RstCoherenceError) as error:
        run(table, "--predictions", "absent")
    printed = run(table, *predicting(name, "flat\x07")).output + str(error.value)
    assert "mine" in printed and not {"\x1b", "\x9b", "\x07"} & set(printed)
