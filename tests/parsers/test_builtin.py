import sys
from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import softmax

from rst_coherence import Edu, Node, RstCoherenceError, Tree, format_tree, parse, read_tree
from rst_coherence.parsers.builtin.backend import SIZES, BuiltinParser
from rst_coherence.parsers.builtin.context import ContextEncoder
from rst_coherence.parsers.builtin.decoding import best_tree, span_probabilities
from rst_coherence.parsers.builtin.network import WIDTH, BiLstm
from rst_coherence.parsers.interface import Failure, Request
from rst_coherence.parsers.settings import ParserSettings
from rst_coherence.parsers.treebank.adapting import FROZEN_EPOCHS, train_accurate
from rst_coherence.parsers.treebank.commands import evaluate, retrain
from rst_coherence.parsers.treebank.gum import read_split
from rst_coherence.parsers.treebank.parseval import by_relation, calibration, parseval
from rst_coherence.trees.dis import write_dis
from tests.samples import chain, tiny_encoder

AWKWARD = [
    "word",
    "  no punctuation here just words and more words\n",
    "ALL CAPITALS BECAUSE I AM ANGRY. SO THERE.",
    "Great 👩‍👩‍👧 \u200b place!!! see https://a.example/x?y=(1) \x00",
    "Sure.\n\n> On Monday, Ann wrote:\n> > can you come\n\n-- \nBob",
    "これは文です。 Это предложение. هذه جملة",
    "x" * 5000,
    "and then we went on " * 400,
    "Yes.\n\n" * 260,
]


@pytest.mark.parametrize("size", SIZES)
def test_a_plain_sentence(size, tmp_path):
    tree = parse("If it rains tomorrow, we will stay at home.", size=size)
    assert [edu.text for edu in tree.edus] == ["If it rains tomorrow, ", "we will stay at home."]
    assert tree.nodes == (Node(0, 1, 2, "SN", "Condition"),)
    assert SIZES[size].stat().st_size < 8e6
    (tmp_path / "a.json").write_text(format_tree(tree, "json"))
    assert read_tree(tmp_path / "a.json").nodes[0].probability == tree.nodes[0].probability > 0.7
    for drawing in ("html", "svg", "classic"):
        assert f" {tree.nodes[0].probability:.0%}" in format_tree(tree, drawing)


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("text", AWKWARD, ids=range(len(AWKWARD)))
def test_edus_cover_any_text_exactly(text, size):
    tree = parse(text, size=size)
    edus = tree.edus
    assert all(0 <= node.probability <= 1 for node in tree.nodes)
    assert "".join(edu.text for edu in edus) == text
    assert all(text[edu.start : edu.end] == edu.text and edu.text.strip() for edu in edus)


def test_users_choose_their_own_edus():
    tree = parse(["If it", "rains tomorrow, we will stay.", "", "Bye"])
    assert [edu.text for edu in tree.edus] == ["If it ", "rains tomorrow, we will stay.\n\n", "Bye"]


def test_a_tree_does_not_depend_on_its_batch_and_failures_have_reasons():
    text = "We left early, because the road was long. Nobody complained."
    results = BuiltinParser().parse([Request(t) for t in (AWKWARD[2], " ", "a " * 30_001, text)])
    assert results[3] == parse(text)
    assert [r.reason for r in results if isinstance(r, Failure)] == ["empty text", "too long"]
    with pytest.raises(RstCoherenceError, match="30,000 words"):
        parse("a " * 30_001)
    with pytest.raises(RstCoherenceError, match="30,000 words"):
        parse(["One of very many units."] * 500_000)


@pytest.mark.parametrize("length", [1, 40])
def test_the_compiled_lstm_is_the_one_that_was_trained(length):
    torch.manual_seed(0)
    layer, rows = BiLstm().eval(), 4 * torch.randn(length, WIDTH)
    with torch.inference_mode():
        compiled = layer(rows, [length])
    torch.testing.assert_close(compiled, layer(rows, [length]), atol=1e-4, rtol=0)


def every_tree(start, end):
    if end - start == 1:
        return [[]]
    return [
        [(start, split, end), *left, *right]
        for split in range(start + 1, end)
        for left in every_tree(start, split)
        for right in every_tree(split, end)
    ]


@given(st.integers(2, 6), st.integers(0, 999))
def test_decoding_equals_enumeration(size, seed):
    chart, trees = np.random.default_rng(seed).normal(size=(size + 1,) * 3), every_tree(0, size)
    expected = np.zeros((size + 1, size + 1))
    for tree in trees:
        chance = np.prod([softmax(chart[i, i + 1 : j, j])[k - i - 1] for i, k, j in tree])
        for i, _, j in tree:
            expected[i, j] += chance
    np.testing.assert_allclose(np.triu(span_probabilities(chart), 2), expected)
    gains = [sum(expected[i, j] for i, _, j in tree) for tree in (best_tree(expected), *trees)]
    assert gains[0] == pytest.approx(max(gains))


def test_parseval_on_a_worked_example():
    gold = chain(["a b", "c ,", "d"])
    predicted = Tree(
        tuple(map(Edu, ["a", "b", "c,", "d"])),
        [
            Node(0, 1, 2, "NN", "Joint"),
            Node(2, 3, 4, "NS", "Cause"),
            Node(0, 2, 4, "NS", "Elaboration"),
        ],
    )
    expected = {
        "segmentation": 80,
        "whole_edus": 400 / 7,
        "span": 80,
        "nuclearity": 80,
        "relation": 40,
        "full": 40,
    }
    assert parseval([(gold, predicted)]) == pytest.approx(expected)
    assert parseval([(gold, gold), (gold, None)])["full"] == pytest.approx(200 / 3)


def test_scores_by_relation_and_calibration_on_a_worked_example():
    gold = chain(["a", "b", "c"])
    right, wrong = gold.nodes
    predicted = Tree(
        gold.edus,
        [replace(right, probability=0.9), replace(wrong, relation="Cause", probability=0.3)],
    )
    assert by_relation([(gold, predicted)]) == pytest.approx({"Elaboration": 200 / 3})
    found = calibration([(gold, predicted)])
    assert found["mean_gap"] == pytest.approx(20) and found["20 to 40%"]["right"] == 0


@pytest.fixture
def treebank(tmp_path):
    sentences = [f"We left at {n}, because it rained." for n in range(14)]
    edus = [part for s in sentences for part in (s[: s.index(",") + 1], s[s.index(",") + 2 :])]
    for folder in ("dep", "rst/lisp_binary"):
        (tmp_path / folder).mkdir(parents=True)
    (tmp_path / "splits.md").write_text("## dev\n  * GUM_news_a\n## train\n  * GUM_news_a\n")
    (tmp_path / "rst/lisp_binary/GUM_news_a.dis").write_text(write_dis(chain(edus)))
    lines = (f"# text = {s}\n1\tWe\twe\tPRON\tPRP\t_\t2\tnsubj\t_\t_\n" for s in sentences)
    (tmp_path / "dep/GUM_news_a.conllu").write_text("\n".join(lines))
    return tmp_path


def test_a_stopped_training_of_the_accurate_parser_resumes_to_the_same_weights(treebank):
    def train(name, stop_after=None):
        def after_epoch(done):
            if done == stop_after:
                raise KeyboardInterrupt

        torch.manual_seed(0)
        encoder = ContextEncoder(str(treebank / "tiny"))
        return train_accurate(
            read_split(treebank, "train"), encoder, 2, treebank / name, after_epoch
        )

    tiny_encoder(treebank / "tiny")
    for done in (2, FROZEN_EPOCHS + 1):
        with pytest.raises(KeyboardInterrupt):
            train("stopped", done)
    resumed = train("stopped")
    torch.testing.assert_close(resumed.state_dict(), train("whole").state_dict())
    assert resumed.encoder.adapted.adapters[0]["widen"].up.any()


def test_retraining_and_scoring_on_a_small_treebank(treebank, tmp_path):
    retrain(tmp_path, tmp_path / "weights", epochs=2)
    untrained = evaluate(tmp_path, "dev", False, ParserSettings(), tmp_path / "weights")
    shipped = evaluate(tmp_path, "dev", False, ParserSettings(), None)
    assert (untrained["texts"], untrained["failed"]) == (1, 0)
    assert untrained["segmentation"] < shipped["segmentation"] == 100
    given = evaluate(tmp_path, "dev", True, ParserSettings(), tmp_path / "weights", gold_edus=True)
    assert given["by_genre"]["news"]["segmentation"] == 100
    assert sys.float_info.min / 2 > 0  # the caller still has its denormal numbers


def test_the_shipped_weights_score_as_documented(reference_data):
    scores = evaluate(reference_data / "gum", "dev", False, ParserSettings(), None)
    assert scores["segmentation"] > 92 and scores["span"] > 66 and scores["full"] > 37


@pytest.mark.parametrize("value", [None, float("nan"), b"Bytes.", ["One.", None]])
def test_what_is_not_text_is_refused(value):
    with pytest.raises(RstCoherenceError, match="takes a string"):
        parse(value)
