import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats.multitest import multipletests

from rst_coherence.evaluation import intervals
from rst_coherence.evaluation.answers import Answers
from rst_coherence.evaluation.intervals import Resampler, seed_margin
from rst_coherence.evaluation.protocol import make_folds
from rst_coherence.evaluation.ratings import Ratings
from rst_coherence.evaluation.significance import difference, holm


def simulate(rng, labels, ease, seeds, luck=0.02):
    """A model whose accuracy is the mean of `ease`, with noise from both seeds and documents."""
    own = ease + rng.uniform(-0.1, 0.1, len(labels))
    right = rng.random((seeds, len(labels))) < own + rng.normal(0, luck, (seeds, 1))
    return Answers(np.where(right, labels, labels % 3 + 1))


def measured(resampler, answers, name, metric="accuracy"):
    return resampler.measure(answers, name, [metric])["average"][metric]


def test_coverage_and_power_by_simulation():
    rng, trials = np.random.default_rng(0), 300
    joint = seeds_only = detections = 0
    for trial in range(trials):
        labels, ease = rng.integers(1, 4, 200), rng.choice([0.25, 0.75], 200)
        resampler = Resampler(Ratings.of({"label": labels, "domain": ["a", "b"] * 100}), 200, trial)
        first = measured(resampler, simulate(rng, labels, ease, 10), "first")
        worse = measured(resampler, simulate(rng, labels, ease - 0.13, 10), "worse")
        (low, high), margin = first.interval, seed_margin(first.by_seed)
        assert low <= first.mean - margin and first.mean + margin <= high
        joint += low <= 50 <= high
        seeds_only += abs(first.mean - 50) <= margin
        detections += difference(first, worse).p < 0.05
    assert 0.92 <= joint / trials <= 0.995 and detections / trials > 0.9
    assert seeds_only / trials < 0.85  # it leaves out the documents, which is why there are two


@pytest.mark.parametrize("seeds", [2, 3, 5, 10])
def test_equal_models_are_seldom_called_different_however_few_their_seeds(seeds):
    rng, trials, false_alarms = np.random.default_rng(seeds), 300, 0
    for trial in range(trials):
        labels, ease = rng.integers(1, 4, 200), rng.choice([0.3, 0.7], 200)
        resampler = Resampler(Ratings.of({"label": labels}), 200, trial)
        a, b = (measured(resampler, simulate(rng, labels, ease, seeds, 0.08), n) for n in "ab")
        false_alarms += difference(a, b).p < 0.05
    assert false_alarms / trials <= 0.06


def test_whole_groups_are_resampled():
    """Ten groups with levels of their own are ten observations, not two hundred."""
    rng, covered = np.random.default_rng(0), {"groups": 0, "rows": 0}
    for trial in range(150):
        scores = rng.normal(size=200)
        answers = Answers(scores=(scores + np.repeat(rng.uniform(0, 2, 10), 20))[None])
        for name, groups in {
            "groups": np.repeat(list("abcdefghij"), 20),
            "rows": [None] * 200,
        }.items():
            ratings = Ratings.of({"label": [1] * 200, "score": scores, "group": list(groups)})
            low, high = measured(Resampler(ratings, 200, trial), answers, "a", "mae").interval
            covered[name] += low <= 1 <= high
    assert covered["groups"] >= 0.9 * 150 and covered["rows"] < 0.5 * 150


def test_cross_validated_intervals_are_somewhat_too_narrow_for_a_weak_model():
    """The report says so. The model is the nearest class mean, and knows nothing."""
    rng, covered = np.random.default_rng(0), 0
    for trial in range(300):
        labels, inputs = rng.integers(1, 4, 150), rng.normal(size=(150, 2))
        ratings = Ratings.of({"label": labels, "split": ["train"] * 150})
        classes = np.zeros(150, int)
        for fold in make_folds(ratings, "cross_validation"):
            means = [inputs[fold.train[labels[fold.train] == c]].mean(0) for c in (1, 2, 3)]
            classes[fold.evaluate] = ((inputs[fold.evaluate, None] - means) ** 2).sum(2).argmin(
                1
            ) + 1
        low, high = measured(Resampler(ratings, 200, trial), Answers(classes[None]), "a").interval
        covered += low <= 100 / 3 <= high
    assert 0.8 < covered / 300 < 0.95


def test_a_perfect_model_is_perfect_in_a_resample_that_lacks_a_class():
    labels = np.array([1] * 10 + [2] + [3] * 10)
    values = Resampler(Ratings.of({"label": labels}), 200, 0).measure(Answers(labels[None]), "a")
    for name, found in values["average"].items():
        assert np.nanmin(found.draws) == pytest.approx(100, abs=1e-3), name
    exact = stats.binomtest(21, 21).proportion_ci()
    assert values["average"]["accuracy"].interval == pytest.approx((100 * exact.low, 100))


def test_fewer_resamples_of_a_huge_table_give_the_same_interval(monkeypatch):
    scores = np.random.default_rng(0).normal(size=(2, 500))
    ratings, answers = (
        Ratings.of({"label": [1] * 500, "score": scores[0]}),
        Answers(scores=scores.sum(0)[None]),
    )
    full = measured(Resampler(ratings, 2000, 0), answers, "a", "spearman")
    monkeypatch.setattr(intervals, "_MAX_WEIGHTS", 1)
    few = measured(Resampler(ratings, 2000, 0), answers, "a", "spearman")
    assert len(few.draws) == 2000 and few.interval == pytest.approx(full.interval, abs=0.01)


def test_the_seed_interval_is_students():
    values = np.array([50.0, 52, 57])
    assert values.mean() + seed_margin(values) == pytest.approx(
        stats.ttest_1samp(values, 0).confidence_interval().high
    )
    assert seed_margin(values[:1]) is None


@settings(max_examples=6)  # statsmodels collects garbage on every call
@given(st.lists(st.sampled_from([0, 0.01, 0.04, 1]) | st.floats(0, 1), min_size=4, max_size=12))
def test_holm_is_that_of_statsmodels(p_values):
    expected = multipletests(p_values, method="holm")[1]
    assert holm(p_values) == pytest.approx(expected)


@pytest.mark.parametrize("count", [8, 40])
def test_a_p_too_small_to_count_is_that_of_the_paired_t_test(count):
    rng = np.random.default_rng(0)
    truth, errors = rng.normal(size=count), rng.uniform(0, 1, (2, count)) + np.c_[[0, 0.9]]
    resampler = Resampler(Ratings.of({"label": [1] * count, "score": truth}), 2000, 0)
    a, b = (measured(resampler, Answers(scores=(truth + e)[None]), "a", "mae") for e in errors)
    expected = stats.ttest_rel(*errors).pvalue
    assert expected < 0.002
    assert np.log(difference(a, b).p) == pytest.approx(np.log(expected), rel=0.05)


def test_a_small_p_allows_for_having_only_two_seeds():
    labels, rng = np.arange(3000) % 3 + 1, np.random.default_rng(0)
    resampler = Resampler(Ratings.of({"label": labels}), 200, 0)
    right = rng.random((2, 3000)) < np.c_[[0.89, 0.9]]
    seeded = measured(resampler, Answers(np.where(right, labels, labels % 3 + 1)), "a")
    never = measured(resampler, Answers((labels % 3 + 1)[None]), "b")
    assert difference(seeded, never).p >= 0.99 * stats.ttest_1samp(seeded.by_seed, 0).pvalue
