import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats.power import TTestPower

from rst_coherence.evaluation.generators import best_first, compare_pairs, mean_intervals

SCORES = st.sampled_from([1.0, 3.0, 3.0, 1e9]) | st.integers(-50, 50).map(lambda n: n / 8)


def systems_of(*columns):
    return {f"s{n}": dict(enumerate(column)) for n, column in enumerate(columns)}


@given(st.lists(st.tuples(SCORES, SCORES), min_size=2, max_size=12), st.lists(SCORES, max_size=3))
def test_shared_prompts_get_scipys_paired_test(pairs, unshared):
    first, second = np.array(pairs).T
    assume(np.ptp(first - second))
    (found,) = compare_pairs(systems_of([*first, *unshared], second))
    expected = stats.ttest_rel(first, second)
    assert (found.paired, found.prompts) == (True, len(pairs))
    assert found.p == pytest.approx(expected.pvalue, rel=1e-4)
    assert found.interval == pytest.approx(tuple(expected.confidence_interval()), abs=1e-5)


@pytest.mark.filterwarnings("ignore")
@given(*[st.lists(SCORES, min_size=2, max_size=9)] * 2)
def test_other_prompts_get_scipys_welch_test(first, second):
    assume(np.ptp(first))
    systems = {"a": dict(enumerate(first)), "b": dict(enumerate(second, 100))}
    (found,), expected = compare_pairs(systems), stats.ttest_ind(first, second, equal_var=False)
    assert not found.paired and found.p == pytest.approx(expected.pvalue, rel=1e-4)
    assert found.interval == pytest.approx(tuple(expected.confidence_interval()), abs=1e-5)
    own = stats.ttest_1samp(first, 0).confidence_interval()
    assert mean_intervals(systems)["a"][1] == pytest.approx(tuple(own), abs=1e-5)


NOISES = {
    "normal": lambda rng, shape: rng.normal(size=shape),
    "skewed": lambda rng, shape: -rng.lognormal(size=shape),
    "whole ratings": lambda rng, shape: rng.choice([3, 4, 5], shape, p=[0.1, 0.3, 0.6]),
}


@pytest.mark.parametrize("prompts", [10, 50, 500])
def test_equal_systems_are_seldom_called_different(prompts):
    rng, alarms = np.random.default_rng(prompts), []
    for noise in NOISES.values():
        for count in [2, 3] * 300:
            scores = noise(rng, (count, prompts)) + rng.integers(3, size=prompts)
            alarms.append(any(t.significant for t in compare_pairs(systems_of(*scores.tolist()))))
    assert 0.02 < np.mean(alarms) <= 0.06


def test_the_prompts_wanted_are_those_of_a_power_analysis():
    rng = np.random.default_rng(1)
    differences = stats.zscore(rng.normal(size=30), ddof=1) + 0.2
    (found,) = compare_pairs(systems_of(differences, np.zeros(30)))
    needed = TTestPower().solve_power(effect_size=0.2, alpha=0.05, power=0.8)
    assert 30 + found.more_prompts == pytest.approx(needed, abs=1.5)


def test_prompts_that_all_agree_are_only_as_sure_as_a_sign_test():
    (found,) = compare_pairs(systems_of([0.4, 1.3, 2.1], [0.3, 1.2, 2.0]))
    assert found.p == stats.binomtest(3, 3).pvalue and found.more_prompts == 3
    assert found.interval[0] < 0 < found.interval[1]
    (same,) = compare_pairs(systems_of([0.1 + 0.2, 1] * 9, [0.3, 1] * 9))
    assert (same.effect, same.p, same.more_prompts) == (0, 1, None)


def test_easier_prompts_do_not_put_a_system_first():
    assert best_first(systems_of([1, 2, 5, 5, 5], [1.5, 2.4])) == ["s1", "s0"]
