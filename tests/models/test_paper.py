from dataclasses import replace

import numpy as np
import pytest
import torch
from scipy.special import expit

from rst_coherence.bench.baseline import Baseline
from rst_coherence.bench.synthetic import (
    PAPER_VARIANTS,
    random_document,
    random_tree,
    random_vectors,
)
from rst_coherence.corpus.document import Sentence
from rst_coherence.models.paper.learner import PaperLearner
from rst_coherence.models.paper.modules import CoherenceModel
from rst_coherence.models.paper.plan import LABEL_NAMES, Plan
from rst_coherence.models.settings import Variant
from rst_coherence.trees.tree import Node, Tree
from tests.samples import rated

VECTORS = random_vectors(np.random.default_rng(0), words=12, size=8)
ARCHITECTURES = ("described", "released")


def variant(name, architecture, hidden=100, **train):
    model = {"architecture": architecture, "hidden_size": hidden}
    return Variant(**PAPER_VARIANTS[name].model_dump(), model=model, train=train)


def document(seed):
    return random_document(np.random.default_rng(seed), VECTORS.words, 4, 2, 2, 8)


def with_nodes(document, **changes):
    return replace(
        document,
        tree=Tree(document.tree.edus, [replace(n, **changes) for n in document.tree.nodes]),
    )


def with_class_in(signal, document, label):
    """The same document but for one kind of input, which follows the label."""
    word = (VECTORS.words[label],)
    document = replace(document, label=label)
    if signal == "shape":
        spans = [
            [(0, 1, 4), (1, 2, 4), (2, 3, 4)],
            [(0, 2, 4), (0, 1, 2), (2, 3, 4)],
            [(0, 3, 4), (0, 2, 3), (0, 1, 2)],
        ]
        return replace(
            document,
            tree=Tree(document.tree.edus, [Node(*s, "NN", "Cause") for s in spans[label - 1]]),
        )
    if signal == "nuclearity":
        # Under E, the released leaves take no label, so both of the root's children are inner.
        document = replace(with_class_in("shape", document, 2), label=label)
        return with_nodes(document, nuclearity=("NS", "SN", "NN")[label - 1])
    if signal == "relations":
        return with_nodes(document, relation=("Cause", "Joint", "Summary")[label - 1])
    if signal == "edus":
        return replace(document, edu_words=(word,) * 4)
    return replace(document, paragraphs=((Sentence(0, 0, word),),))


def test_parameter_counts_are_the_released_codes():
    counts = [100_603, 121_103, 122_603, 283_403, 665_603, 845_803, 866_303, 867_803]
    for name, count in zip(PAPER_VARIANTS, counts, strict=True):
        plan = Plan(variant(name, "released"), 300)
        model = CoherenceModel(plan, plan.initial_weights(np.random.default_rng(0)))
        assert plan.parameter_count == sum(p.numel() for p in model.parameters()) == count
    assert len(LABEL_NAMES) == 32


@pytest.mark.parametrize(("architecture", "label_inputs"), [("described", 100), ("released", 50)])
def test_each_gate_is_initialised_as_its_own_layer(architecture, label_inputs):
    weights = Plan(variant("rst_t_ns_r", architecture), 300).initial_weights(
        np.random.default_rng(0)
    )
    assert np.abs(weights["tree.from_children.weight"]).max() == pytest.approx(0.1, rel=0.01)
    for name in ("tree.from_labels.weight", "tree.bias"):
        assert np.abs(weights[name]).max() == pytest.approx(label_inputs**-0.5, rel=0.02)
    assert weights["tree.labels.weight"].std() == pytest.approx(1, rel=0.05)


@pytest.mark.parametrize(("architecture", "labels"), [("described", [3, 8]), ("released", [5])])
def test_the_cell_follows_the_equations(architecture, labels):
    rng, plan = np.random.default_rng(0), Plan(variant("rst_t_ns_r", architecture, hidden=4), 8)
    weights = plan.initial_weights(rng)
    h_left, c_left, h_right, c_right = states = rng.normal(size=(4, 4)).astype(np.float32)
    x = np.concatenate([weights["tree.labels.weight"][label] for label in labels])

    def gate(index):
        own = slice(4 * index, 4 * index + 4)
        shared = slice(12, 16) if architecture == "released" and index == 4 else own
        u = weights["tree.from_children.weight"][own]
        return (
            weights["tree.from_labels.weight"][shared] @ x
            + weights["tree.bias"][shared]
            + u[:, :4] @ h_left
            + u[:, 4:] @ h_right
        )

    c = expit(gate(0)) * np.tanh(gate(2)) + expit(gate(3)) * c_left + expit(gate(4)) * c_right
    given = torch.from_numpy(states)
    ours = CoherenceModel(plan, weights).tree.cell(labels, given[:2], given[2:])
    np.testing.assert_allclose(
        torch.stack(ours).detach(), [expit(gate(1)) * np.tanh(c), c], atol=1e-5
    )


def test_a_nucleus_takes_its_satellites_relation():
    sample = document(0)
    tree = Tree(sample.tree.edus[:3], [Node(0, 1, 2, "SN", "Cause"), Node(0, 2, 3, "NN", "Joint")])
    shape = (
        PaperLearner(variant("rst_t_ns_r", "released"), [replace(sample, tree=tree)], VECTORS)
        .examples[0]
        .shape
    )
    assert [LABEL_NAMES[n] for n in shape.labels[:, 0]] == ["Cause_S", "Cause_N", "Joint", "Joint"]


@pytest.mark.parametrize("name", PAPER_VARIANTS)
def test_the_modules_equal_the_straightforward_implementation(name):
    one_edu = random_document(np.random.default_rng(0), VECTORS.words, 1, 1, 1, 3)
    learner = PaperLearner(variant(name, "released", hidden=6), [document(1), one_edu], VECTORS)
    weights, vectors = (
        learner.plan.initial_weights(np.random.default_rng(0)),
        torch.from_numpy(learner.vectors),
    )
    ours, twin = (
        CoherenceModel(learner.plan, weights).eval(),
        Baseline(learner.plan, weights, vectors).model.eval(),
    )
    for example in learner.examples:
        torch.testing.assert_close(ours(example, vectors), twin(example, vectors))


def signals_seen(name, architecture):
    flags = PAPER_VARIANTS[name]
    shape = flags.tree and (
        flags.nuclearity or architecture == "described"
    )  # released T is constant
    return {
        "shape": shape,
        **flags.model_dump(include={"nuclearity", "relations", "edus", "parseq"}),
    }


@pytest.mark.parametrize("architecture", ARCHITECTURES)
@pytest.mark.parametrize("name", PAPER_VARIANTS)
def test_a_variant_sees_its_own_inputs_and_no_others(name, architecture):
    base = with_nodes(document(0), relation="Cause")
    for signal, seen in signals_seen(name, architecture).items():
        documents = [with_class_in(signal, base, label) for label in (1, 3)]
        learner = PaperLearner(variant(name, architecture, hidden=8), documents, VECTORS)
        trainer = learner.trainer(learner.plan.initial_weights(np.random.default_rng(0)))
        first, second = (trainer.outputs(example) for example in learner.examples)
        assert (first != second).any() == seen, signal


@pytest.mark.parametrize("architecture", ARCHITECTURES)
@pytest.mark.parametrize("name", PAPER_VARIANTS)
def test_a_variant_learns_a_task_that_needs_its_inputs(name, architecture):
    for signal in (signal for signal, seen in signals_seen(name, architecture).items() if seen):
        documents = [with_class_in(signal, document(n), n % 3 + 1) for n in range(120)]
        learner = PaperLearner(
            variant(name, architecture, 16, learning_rate=0.005, epochs=8), documents, VECTORS
        )
        predicted = learner.predict(
            learner.fit(rated(documents, range(90)), 0), np.arange(90, 120)
        ).probabilities.argmax(1)
        assert np.mean(predicted == np.arange(30) % 3) >= 0.9, signal


def test_released_t_is_constant_even_after_training():
    rng = np.random.default_rng(0)
    documents = [replace(document(n), tree=random_tree(rng, n + 1)) for n in range(9)]
    learner = PaperLearner(variant("rst_t", "released", learning_rate=0.01), documents, VECTORS)
    probabilities = learner.predict(
        learner.fit(rated(documents, range(9)), 0), np.arange(9)
    ).probabilities
    assert (probabilities == probabilities[0]).all()


@pytest.mark.parametrize("loss", ["weighted", "ordinal", "mse"])
def test_every_loss_can_predict_all_three_classes(loss):
    documents = [with_class_in("relations", document(n), n % 3 + 1) for n in range(60)]
    chosen = variant("rst_t_ns_r", "described", 16, learning_rate=0.01, epochs=5, loss=loss)
    learner = PaperLearner(chosen, documents, VECTORS)
    probabilities = learner.predict(
        learner.fit(rated(documents, range(54)), 0), np.arange(54, 60)
    ).probabilities
    assert probabilities.argmax(1).tolist() == [0, 1, 2] * 2
    np.testing.assert_allclose(probabilities.sum(1), 1, rtol=1e-5)
