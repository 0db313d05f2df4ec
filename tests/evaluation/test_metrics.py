import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn import metrics as sk

from rst_coherence.corpus.raters import agreement
from rst_coherence.evaluation.answers import Answers, majority_runs
from rst_coherence.evaluation.confusion import by_class
from rst_coherence.evaluation.intervals import Resampler
from rst_coherence.evaluation.metrics import METRICS
from rst_coherence.evaluation.protocol import make_folds
from rst_coherence.evaluation.ratings import Ratings
from rst_coherence.evaluation.sample import Sample


def computed(sample, names):
    with np.errstate(all="ignore"):
        return {name: METRICS[name].compute(sample)[-1, 0] for name in names}


@pytest.mark.parametrize(("true_classes", "predicted_classes"), [(3, 3), (3, 1), (2, 3)])
def test_class_metrics_equal_scikit_learns(true_classes, predicted_classes):
    rng = np.random.default_rng(0)
    labels = rng.integers(true_classes, size=60) + 1
    predictions = rng.integers(predicted_classes, size=(2, 60)) + 1
    weights = rng.integers(4, size=(2, 60)).astype(float)
    sample = Sample(Ratings.of({"label": labels}), Answers(predictions), weights)
    pair, options = (labels, predictions[0]), {"sample_weight": weights[1], "labels": [1, 2, 3]}
    scores = sk.precision_recall_fscore_support(*pair, **options, zero_division=0)
    expected = {
        "accuracy": sk.accuracy_score(*pair, sample_weight=weights[1]),
        "f1_weighted": sk.f1_score(*pair, **options, average="weighted", zero_division=0),
        "f1_macro": sk.f1_score(*pair, **options, average="macro", zero_division=0),
        "kappa": sk.cohen_kappa_score(*pair, **options, weights="quadratic"),
        "neutral_recall": scores[1][1],
    }
    assert computed(sample, expected) == pytest.approx({k: 100 * v for k, v in expected.items()})
    ours = np.array(list(by_class(sample.counts[:, :, 1, 0]).values()))
    np.testing.assert_allclose(ours / 100, scores[:3])


@pytest.mark.parametrize("seed", range(3))
def test_a_resample_scores_as_scipy_does_on_the_copied_rows(seed):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame({"group": np.repeat(list("abcdefgh"), 6), "system": list("uvwxyz") * 8})
    table["score"], table["label"] = rng.integers(1, 6, 48).astype(float), 2
    table["given"] = (table.score + rng.normal(0, 1.5, 48)).round(1)
    table.loc[table.group == "a", "given"] = 3.0  # a constant group has no correlation
    copies = np.repeat([2, 1, 0, 3, 1, 1, 2, 1], 6)
    sample = Sample(
        Ratings.of(table.to_dict("list")),
        Answers(scores=table.given.to_numpy()[None]),
        copies[None].astype(float),
    )
    drawn = table.loc[table.index.repeat(copies)]
    groups = [table[table.group == g] for g in drawn.group[::6] if g != "a"]
    means = drawn.groupby("system")[["given", "score"]].mean().round(9)
    expected = {}
    for name, test in {
        "spearman": stats.spearmanr,
        "kendall": stats.kendalltau,
        "pearson": stats.pearsonr,
    }.items():
        expected[name] = test(drawn.given, drawn.score)[0]
        expected[f"{name}_by_group"] = np.mean([test(g.given, g.score)[0] for g in groups])
        expected[f"{name}_within_system"] = np.mean(
            [test(s.given, s.score)[0] for _, s in drawn.groupby("system")]
        )
        expected[f"{name}_between_systems"] = test(means.given, means.score)[0]
    expected["mae"] = sk.mean_absolute_error(drawn.score, drawn.given)
    nearest = np.ceil(drawn.given - 0.5).clip(1, 5)
    expected["qwk"] = sk.cohen_kappa_score(drawn.score, nearest, weights="quadratic")
    pairs = [
        np.sign(a.given - b.given) / 2 + 0.5
        for g in drawn.group[::6]
        for a in table[table.group == g].itertuples()
        for b in table[table.group == g].itertuples()
        if a.score > b.score
    ]
    expected["pair_accuracy"] = np.mean(pairs)
    assert set(expected) == {name for name, metric in METRICS.items() if not metric.of_classes}
    assert computed(sample, expected) == pytest.approx(expected)


def test_the_papers_majority_rows_follow_from_its_class_counts():
    # Table 5's counts, except that Yelp's printed row needs 108 coherent texts and not 109.
    test = {
        "Clinton": (50, 38, 109),
        "Enron": (59, 50, 87),
        "Yahoo": (78, 41, 73),
        "Yelp": (47, 42, 108),
    }
    train = {
        "Clinton": (277, 204, 503),
        "Enron": (289, 192, 499),
        "Yahoo": (442, 170, 368),
        "Yelp": (270, 218, 511),
    }
    rows = [
        (split, domain, label)
        for split, counts in (("train", train), ("test", test))
        for domain in counts
        for label in np.repeat([1, 2, 3], counts[domain])
    ]
    ratings = Ratings.of(
        dict(zip(("split", "domain", "label"), zip(*rows, strict=True), strict=True))
    )
    answers = majority_runs(ratings, make_folds(ratings, "test")).answers
    values = Resampler(ratings[ratings.splits == "test"], 200, 0).measure(answers, "majority")
    assert [v["accuracy"].mean for v in values.values()] == pytest.approx(
        [55.33, 44.39, 38.02, 54.82, 48.14], abs=0.006
    )
    assert [v["f1_weighted"].mean for v in values.values()] == pytest.approx(
        [39.42, 27.29, 20.95, 38.82, 31.62], abs=0.006
    )
    assert values["Clinton"]["f1_macro"].mean == pytest.approx(23.75, abs=0.006)


def test_alpha_is_that_of_krippendorffs_worked_example():
    units = [[1, 1, 1], [2, 2, 3, 2], [3, 3, 3, 3], [3, 3, 3, 3], [2, 2, 2, 2], [1, 2, 3, 4]]
    units += [[4, 4, 4, 4], [1, 1, 2, 1], [2, 2, 2, 2], [5, 5, 5], [1, 1], [3]]
    found = agreement(units)
    assert (found.texts, round(found.alpha, 3)) == (11, 0.849)
    assert agreement([[1, 1], [2, 2], [5, 5]]).one_against_rest == pytest.approx(1)
