import json

import numpy as np
import pytest
from scipy.stats import spearmanr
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
