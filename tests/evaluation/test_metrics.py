from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics as sk

from rst_coherence.corpus.raters import RatersScale, agreement
from rst_coherence.evaluation.answers import Answers, majority_runs
from rst_coherence.evaluation.intervals import Resampler
from rst_coherence.evaluation.metrics import METRICS
from rst_coherence.evaluation.protocol import make_folds
from rst_coherence.evaluation.ratings import Ratings
from rst_coherence.evaluation.sample import Sample, by_class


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


CORRELATIONS = {"spearman": stats.spearmanr, "kendall": stats.kendalltau, "pearson": stats.pearsonr}
SCORES = st.sampled_from([1.0, 3.0, 3.0, 2.5, 1e30, -1e18, 1e-40]) | st.integers(-9, 70).map(
    lambda tenths: tenths / 10
)


@st.composite
def tables(draw, scores=SCORES):
    """Unequal groups, with ties, constants and extremes. `copies` resamples whole groups."""
    rows = []
    for group in range(draw(st.integers(2, 4))):
        copies, size = draw(st.integers(group < 2, 3)), draw(st.integers(1, 6))
        given = st.just(draw(scores)) if draw(st.integers(0, 3)) == 0 else scores
        for _ in range(size):
            system, rating = draw(st.sampled_from("uvw")), draw(st.sampled_from([1, 2, 5, 6]))
            rows.append((f"g{group}", system, float(rating), draw(given), copies, 2))
    return pd.DataFrame(rows, columns=["group", "system", "score", "given", "copies", "label"])


def sample_of(table):
    answers = Answers(scores=table.given.to_numpy()[None])
    return Sample(Ratings.of(table.to_dict("list")), answers, table.copies.to_numpy(float)[None])


def correlation(test, part):
    varies = part.given.nunique() > 1 and part.score.nunique() > 1
    return test(part.given, part.score)[0] if varies else np.nan


@pytest.mark.filterwarnings("ignore")
@given(tables())
def test_a_resample_scores_as_scipy_and_scikit_learn_do_on_the_copied_rows(table):
    assume(table.score.nunique() > 1)
    drawn = table.loc[table.index.repeat(table.copies)]
    groups = [group for _, group in table.groupby("group") for _ in range(group.copies.iloc[0])]
    systems = [system for _, system in drawn.groupby("system")]
    means = drawn.groupby("system")[["given", "score"]].mean().map(lambda x: float(f"{x:.12g}"))
    expected = {}
    for name, test in CORRELATIONS.items():
        expected[name] = correlation(test, drawn)
        expected[f"{name}_between_systems"] = correlation(test, means)
        for level, parts in {"by_group": groups, "within_system": systems}.items():
            found = [correlation(test, part) for part in parts if part.score.nunique() > 1]
            expected[f"{name}_{level}"] = np.mean(np.nan_to_num(found))
            expected[f"{name}_{level}_skipping_constant"] = np.nanmean(found)
    expected["mae"] = sk.mean_absolute_error(drawn.score, drawn.given)
    low, high = int(table.score.min()), int(table.score.max())
    nearest = drawn.given.clip(low, high).round()
    expected["qwk"] = sk.cohen_kappa_score(
        drawn.score, nearest, weights="quadratic", labels=range(low, high + 1)
    )
    expected["pair_accuracy"] = np.mean(
        [
            np.sign(a.given - b.given) / 2 + 0.5
            for group in groups
            for a, b in product(group.itertuples(), repeat=2)
            if a.score > b.score
        ]
    )
    assert set(expected) == {name for name, metric in METRICS.items() if not metric.of_classes}
    found = computed(sample_of(table), expected)
    assert found == pytest.approx(expected, rel=1e-9, abs=1e-9, nan_ok=True)


INCREASING = [
    lambda x: np.exp(9 * x - 690),  # probabilities, for log probabilities
    lambda x: np.where(x == x.max(), 1e308, x),
    lambda x: np.where(x == x.min(), -1e25, x),
    lambda x: x + 1e14,
    lambda x: x**3,
]


@given(tables(st.integers(1, 60).map(float)), st.sampled_from(INCREASING), st.booleans())
def test_rank_metrics_are_the_same_under_any_increasing_transform(table, transform, of_ratings):
    names = [n for n in METRICS if n.startswith(("spearman", "kendall", "pair"))]
    names = [name for name in names if "between" not in name]  # that ranks the systems' means
    column = "score" if of_ratings else "given"
    changed = table.assign(**{column: transform(table[column])})
    np.testing.assert_equal(computed(sample_of(changed), names), computed(sample_of(table), names))


@pytest.mark.parametrize(
    ("ratings", "step"),
    [([1, 2, 12], 1), ([1, 1.5, 4], 0.5), ([1, 3.33, 4.67], 1 / 3), ([0.113, 0.52, 0.9], None)],
)
def test_the_raters_scale_is_the_coarsest_that_holds_their_ratings(ratings, step):
    assert RatersScale.of(ratings).step == step


@pytest.mark.parametrize("harshness", [0, 1.5])
def test_the_ceiling_is_what_the_truth_scores(harshness):
    rng = np.random.default_rng(0)
    truth = rng.normal(size=4000)
    ratings = truth[:, None] + rng.normal(0, 1.3, (4000, 3)) - [harshness, 0, 0]
    found, perfect = agreement(ratings.tolist()), stats.pearsonr(truth, ratings.mean(1))[0]
    assert found.ceiling == pytest.approx(perfect, abs=0.015)
    assert found.one_against_rest < perfect - 0.2


def test_the_ceiling_allows_for_texts_with_fewer_raters():
    rng = np.random.default_rng(0)
    truth = rng.normal(size=4000)
    ratings = [(value + rng.normal(size=rng.integers(1, 5))).tolist() for value in truth]
    perfect = stats.pearsonr(truth, [np.mean(given) for given in ratings])[0]
    assert agreement(ratings).ceiling == pytest.approx(perfect, abs=0.015)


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
