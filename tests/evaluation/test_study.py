import numpy as np
import pyarrow as pa
import pytest

from rst_coherence.corpus.columns import COLUMNS
from rst_coherence.corpus.table import CorpusAbout
from rst_coherence.evaluation.answers import Answers, Runs, read_runs
from rst_coherence.evaluation.comparisons import asked_pairs
from rst_coherence.evaluation.predictions import PREDICTIONS, PredictionsAbout
from rst_coherence.evaluation.protocol import OTHER_DOMAINS, make_folds
from rst_coherence.evaluation.ratings import Ratings
from rst_coherence.evaluation.results import Inputs
from rst_coherence.evaluation.settings import StatisticsSettings
from rst_coherence.evaluation.study import summarise
from rst_coherence.models.family import family_of
from rst_coherence.report.answer import answer
from rst_coherence.report.summary import cautions, summary_rows
from tests.samples import make_settings

LABELS = np.arange(90) % 3 + 1
CONSTANT = np.full(90, 3)


def runs_of(settings, **predictions):
    runs = {"majority": Runs("Majority", Answers(CONSTANT[None]))}
    for name, classes in predictions.items():
        variant = settings.variant(name)
        about = PredictionsAbout(variant=variant, parameters=0, diverged_seeds=[])
        runs[name] = Runs(family_of(variant).title(variant), Answers(np.array(classes)), about)
    return runs


def study_of(*assignments, **predictions):
    inputs = Inputs(corpus=CorpusAbout(kind="table", name="a", label_column="label"))
    runs = runs_of(make_settings(*assignments), **predictions)
    return summarise(Ratings.of({"label": LABELS}), runs, StatisticsSettings(), inputs, "accuracy")


def verdicts(study):
    return [result.verdict for result in study.comparisons if result.group == "paper"]


def test_the_papers_claims_and_a_users_rows_are_compared():
    settings = make_settings(
        "variants.mse={family: paper, parseq: true, loss: mse}", "variants.mine={learner: 'a:B'}"
    )
    runs = runs_of(settings, **dict.fromkeys(settings.variants, CONSTANT[None]))
    assert {(p.first, p.second) for p in asked_pairs(runs, "accuracy")} >= {
        *[
            ("rst_t", "majority"),
            ("rst_t_ns", "rst_t"),
            ("rst_t_ns_r", "rst_t_ns"),
            ("rst_t_ns_r_e", "rst_t_ns_r"),
        ],
        *[("rst_t_ns_r_e", "majority"), ("rst_t_ns_r_e", "parseq"), ("ensemble_t_ns_r", "parseq")],
        *[("encoder_rst", "encoder"), ("encoder_rst", "tfidf"), ("mse", "parseq")],
        *[("mine", other) for other in runs if other != "mine"],
    }


def test_verdicts_bold_and_collapse_follow_the_numbers():
    study = study_of(rst_t=[CONSTANT] * 2, rst_t_ns=[LABELS] * 2)
    assert verdicts(study) == [
        "These data do not tell RST-Rec T from Majority in accuracy.",
        "RST-Rec T+NS has 66.7 points higher accuracy than RST-Rec T.",
    ]
    assert [row.cell("accuracy").best for row in study.variants.values()] == [False, False, True]
    assert [row.unused_classes for row in study.variants.values()] == [[1, 2], [1, 2], []]
    assert answer(study)[0] == (
        "RST-Rec T+NS scores highest, with accuracy 100.0 (95% interval 96.0 to 100.0). "
        "It is significantly better than every other model."
    )
    low, high = study.variants["rst_t"].cell("accuracy").interval
    assert low < 27 and f"33.3 [{low:.1f}, {high:.1f}]" in summary_rows(study)[-1]


def test_few_resamples_do_not_hide_a_clear_difference_among_many_variants():
    names = ["rst_t", "rst_t_ns", "rst_t_ns_r", "rst_t_ns_r_e", "parseq", "ensemble_t", "encoder"]
    runs = runs_of(make_settings(), tfidf=[LABELS], **dict.fromkeys(names, [CONSTANT] * 2))
    inputs = Inputs(corpus=CorpusAbout(kind="table", name="a", label_column="label"))
    settings = StatisticsSettings(resamples=200)
    study = summarise(Ratings.of({"label": LABELS}), runs, settings, inputs, "accuracy")
    assert "significantly better than every other model" in answer(study)[0]


def test_a_column_is_measured_as_typed_though_predictions_round_it(tmp_path):
    chances, ids = np.exp(-200.0 - np.arange(6)), list("abcdef")
    cells = [
        {"column": "p", "domain": "all", "id": name, "value": chance}
        for name, chance in zip(ids, chances, strict=True)
    ]
    COLUMNS.write_rows(tmp_path / "columns", cells, {})
    variant = make_settings("variants.peer={column: p}").variant("peer")
    size = variant.train.seeds * 6
    stored = {field.name: pa.nulls(size, field.type) for field in PREDICTIONS.schema}
    stored |= {"prediction": [2] * size, "score": np.zeros(size, np.float32)}
    about = PredictionsAbout(variant=variant, parameters=0, diverged_seeds=[])
    PREDICTIONS.write(tmp_path / "peer", [pa.table(stored)], about.model_dump())
    ratings = Ratings.of({"id": ids, "label": LABELS[:6]})
    runs = read_runs(tmp_path / "peer", ratings, [None], tmp_path / "columns")
    assert runs.answers.scores[0].tolist() == chances.tolist()


def test_one_seed_of_a_stochastic_model_gets_no_verdict_or_bold_but_a_baseline_does():
    study = study_of(rst_t=[LABELS])
    assert (
        verdicts(study)[0].startswith("No verdict")
        and not study.variants["rst_t"].cell("accuracy").best
    )
    assert study_of(tfidf=[LABELS]).variants["tfidf"].cell("accuracy").best


def test_seeds_that_each_predict_one_class_are_named():
    study = study_of(parseq=[CONSTANT, CONSTANT - 1, CONSTANT - 2, LABELS, LABELS])
    assert "Collapsed to one class in some seeds: ParSeq (3 of 5)." in cautions(study)


def test_the_answer_says_whether_the_tree_helps():
    assert "The tree helps" in answer(study_of(encoder=[CONSTANT] * 2, encoder_rst=[LABELS] * 2))[1]
    assert (
        "not measurably help" in answer(study_of(encoder=[LABELS] * 2, encoder_rst=[LABELS] * 2))[1]
    )


def test_a_comparison_says_when_its_rows_were_tuned_apart():
    study = study_of(
        "variants.rst_t_ns.learning_rate=0.5", rst_t=[LABELS] * 2, rst_t_ns=[LABELS] * 2
    )
    assert [v.endswith("also differ in learning rate.") for v in verdicts(study)] == [False, True]


@pytest.mark.parametrize("separate", [False, True])
def test_cross_validation_holds_out_each_training_document_once_with_its_copies_and_group(separate):
    columns = {
        "split": ["train"] * 60 + ["test"] * 6,
        "domain": ["a", "b"] * 33,
        "label": [1, 2, 3] * 22,
        "text": [f"Text{' ' * (1 + n // 40)}{n % 40}" for n in range(66)],
        "group": [f"g{n // 4}" for n in range(66)],
    }
    folds = make_folds(Ratings.of(columns), "cross_validation", separate)
    assert sorted(row for fold in folds for row in fold.evaluate) == list(range(60))
    for fold in folds:
        assert fold.train.max() < 60 and not set(fold.train % 40) & set(fold.evaluate % 40)
        assert not set(fold.train // 4) & set(fold.evaluate // 4)
        assert len(set(fold.train % 2) | set(fold.evaluate % 2)) == (1 if separate else 2)


def test_the_protocols_across_domains_and_the_dev_split():
    columns = {
        "split": np.repeat(["train", "dev", "test"], 3),
        "domain": list("abc") * 3,
        "label": [1] * 9,
    }

    def folds(evaluation):
        found = make_folds(Ratings.of(columns), evaluation)
        return [(f.trained_on, list(f.train), list(f.dev), list(f.evaluate)) for f in found]

    assert folds("test") == [(None, [0, 1, 2], [3, 4, 5], [6, 7, 8])]
    assert folds("dev") == [(None, [0, 1, 2], [], [3, 4, 5])]
    assert folds("leave_one_domain_out")[1] == (None, [0, 2], [3, 5], [7])
    assert folds("transfer")[1::3] == [
        ("b", [1], [4], [6, 7, 8]),
        (OTHER_DOMAINS, [0, 2], [3, 5], [7]),
    ]
