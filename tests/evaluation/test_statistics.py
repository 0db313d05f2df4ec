import numpy as np
import pytest
from scipy import stats
from sklearn import metrics as sk

from rst_coherence.evaluation.comparisons import choose_pairs
from rst_coherence.evaluation.intervals import (
    MultiBootstrap,
    by_seed,
    holm,
    p_value,
    percentile_interval,
    seed_margin,
)
from rst_coherence.evaluation.metrics import by_class, confusions, overall
from rst_coherence.evaluation.protocol import make_folds
from rst_coherence.evaluation.settings import StatisticsSettings
from rst_coherence.evaluation.study import Runs, majority_runs, summarise
from tests.samples import make_settings


@pytest.mark.parametrize(("true_classes", "predicted_classes"), [(3, 3), (3, 1), (2, 3)])
def test_metrics_equal_scikit_learns(true_classes, predicted_classes):
    rng = np.random.default_rng(0)
    labels, predictions = (
        rng.integers(true_classes, size=60) + 1,
        rng.integers(predicted_classes, size=(2, 60)) + 1,
    )
    weights = rng.integers(4, size=(2, 60)).astype(float)
    counts = confusions(labels, predictions, weights)[:, :, 1, 0]
    pair, options = (labels, predictions[0]), {"sample_weight": weights[1], "labels": [1, 2, 3]}
    scores = sk.precision_recall_fscore_support(*pair, **options, zero_division=0)
    expected = {
        "accuracy": sk.accuracy_score(*pair, sample_weight=weights[1]),
        "f1_weighted": sk.f1_score(*pair, **options, average="weighted", zero_division=0),
        "f1_macro": sk.f1_score(*pair, **options, average="macro", zero_division=0),
        "kappa": sk.cohen_kappa_score(*pair, **options, weights="quadratic"),
        "neutral_recall": scores[1][1],
    }
    assert {name: value / 100 for name, value in overall(counts).items()} == pytest.approx(expected)
    np.testing.assert_allclose(np.array(list(by_class(counts).values())) / 100, scores[:3])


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
    split, domain, label = map(np.array, zip(*rows, strict=True))
    folds = make_folds({"split": split, "domain": domain, "label": label}, "test")
    values = by_seed(
        label[split == "test"], domain[split == "test"], majority_runs(label, folds).predictions
    )
    assert [v["accuracy"][0] for v in values.values()] == pytest.approx(
        [55.33, 44.39, 38.02, 54.82, 48.14], abs=0.006
    )
    assert [v["f1_weighted"][0] for v in values.values()] == pytest.approx(
        [39.42, 27.29, 20.95, 38.82, 31.62], abs=0.006
    )
    assert values["Clinton"]["f1_macro"][0] == pytest.approx(23.75, abs=0.006)


def simulate(rng, labels, ease, seeds=10):
    """A model whose accuracy is the mean of `ease`, with noise from both seeds and documents."""
    own = ease + rng.uniform(-0.15, 0.15, len(labels))
    right = rng.random((seeds, len(labels))) < own + rng.normal(0, 0.02, (seeds, 1))
    return np.where(right, labels, labels % 3 + 1)


def test_coverage_false_positives_and_power_by_simulation():
    rng, domains, trials = np.random.default_rng(0), np.repeat(["a", "b"], 100), 300
    joint = seeds_only = false_positives = detections = 0
    for trial in range(trials):
        labels, ease = rng.integers(1, 4, 200), rng.choice([0.2, 0.8], 200)
        models = [
            simulate(rng, labels, ease),
            simulate(rng, labels, ease),
            simulate(rng, labels, ease - 0.12),
        ]
        bootstrap = MultiBootstrap(labels, domains, 300, trial)
        first, same, worse = (
            bootstrap.resample(m, str(n))["average"]["accuracy"] for n, m in enumerate(models)
        )
        low, high = percentile_interval(first)
        joint += low <= 50 <= high
        accuracies = by_seed(labels, domains, models[0])["average"]["accuracy"]
        seeds_only += abs(accuracies.mean() - 50) <= seed_margin(accuracies)
        false_positives += p_value(first - same) < 0.05
        detections += p_value(first - worse) < 0.05
    assert 0.92 <= joint / trials <= 0.99
    assert seeds_only / trials < 0.8  # it leaves out the documents, which is why there are two
    assert false_positives / trials <= 0.06 and detections / trials > 0.9


def test_the_seed_interval_is_students():
    values = np.array([50.0, 52, 57])
    assert values.mean() + seed_margin(values) == pytest.approx(
        stats.ttest_1samp(values, 0).confidence_interval().high
    )
    assert seed_margin(values[:1]) is None


def test_holm():
    assert holm([0.04, 0.01, 0.03, 0.5]) == pytest.approx([0.09, 0.04, 0.09, 0.5])


def test_the_papers_claims_are_compared():
    settings = make_settings("variants.mine={family: paper, parseq: true, loss: mse}")
    pairs = {
        (p.first, p.second)
        for p in choose_pairs({n: settings.variant(n) for n in settings.variants})
    }
    assert pairs >= {
        *[
            ("rst_t", "majority"),
            ("rst_t_ns", "rst_t"),
            ("rst_t_ns_r", "rst_t_ns"),
            ("rst_t_ns_r_e", "rst_t_ns_r"),
        ],
        *[("rst_t_ns_r_e", "majority"), ("rst_t_ns_r_e", "parseq"), ("ensemble_t_ns_r", "parseq")],
        *[("encoder_rst", "encoder"), ("encoder_rst", "tfidf"), ("mine", "parseq")],
    }


def test_verdicts_bold_and_collapse_follow_the_numbers():
    settings, labels = make_settings(), np.arange(90) % 3 + 1
    constant = np.full((2, 90), 3)
    runs = {
        "majority": Runs(constant[:1]),
        "rst_t": Runs(constant, settings.variant("rst_t")),
        "rst_t_ns": Runs(np.stack([labels] * 2), settings.variant("rst_t_ns")),
    }
    study = summarise(labels, np.array(["all"] * 90), runs, StatisticsSettings())
    assert [c["verdict"] for c in study["comparisons"]] == [
        "These data do not tell RST-Rec T from Majority in accuracy.",
        "RST-Rec T+NS has 66.7 points higher accuracy than RST-Rec T.",
    ]
    assert [row["cells"]["all"]["accuracy"]["best"] for row in study["rows"].values()] == [
        False,
        False,
        True,
    ]
    assert [row["unused_classes"] for row in study["rows"].values()] == [[1, 2], [1, 2], []]


@pytest.mark.parametrize("separate", [False, True])
def test_cross_validation_holds_out_each_training_document_once_with_its_copies(separate):
    ratings = {
        "split": ["train"] * 60 + ["test"] * 6,
        "domain": ["a", "b"] * 33,
        "label": [1, 2, 3] * 22,
        "text": [f"Text{' ' * (1 + n // 40)}{n % 40}" for n in range(66)],
    }
    folds = make_folds(ratings, "cross_validation", separate)
    assert sorted(row for fold in folds for row in fold.evaluate) == list(range(60))
    for fold in folds:
        assert fold.train.max() < 60 and not set(fold.train % 40) & set(fold.evaluate % 40)
        assert len(set(fold.train % 2) | set(fold.evaluate % 2)) == (1 if separate else 2)


def test_a_comparison_says_when_its_rows_were_tuned_apart():
    settings, labels = make_settings("variants.rst_t_ns.learning_rate=0.5"), np.arange(9) % 3 + 1
    runs = {name: Runs(labels[None], settings.variant(name)) for name in ("rst_t", "rst_t_ns")}
    runs["majority"] = Runs(labels[None])
    study = summarise(labels, np.array(["all"] * 9), runs, StatisticsSettings())
    caveats = [c["verdict"].endswith("also differ in learning rate.") for c in study["comparisons"]]
    assert caveats == [False, True]
