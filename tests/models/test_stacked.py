import weakref
from dataclasses import replace

import numpy as np
import pytest
import torch

from rst_coherence.bench import stacked as bench
from rst_coherence.bench import training as bench_training
from rst_coherence.bench.synthetic import PAPER_VARIANTS, random_document, random_vectors
from rst_coherence.corpus.document import Sentence
from rst_coherence.errors import UnavailableError
from rst_coherence.models.losses import make_targets
from rst_coherence.models.paper.engine.trainer import CompiledTrainer
from rst_coherence.models.paper.examples import make_example
from rst_coherence.models.paper.plan import Plan
from rst_coherence.models.paper.stacked import memory
from rst_coherence.models.paper.stacked.documents import Documents
from rst_coherence.models.paper.stacked.learner import StackedLearner
from rst_coherence.models.paper.stacked.network import Network
from rst_coherence.models.paper.stacked.trainer import StackTrainer, fit_stack, stack_outputs
from rst_coherence.models.settings import Variant
from tests.samples import rated

WORDS = random_vectors(np.random.default_rng(0), words=40, size=23)
VECTORS = np.pad(WORDS.matrix, ((0, 1), (0, 0)))
FLAGS = {name: flags.model_dump() for name, flags in PAPER_VARIANTS.items()}
FLAGS["ensemble_e"] = FLAGS["ensemble_t_ns_r"] | {"edus": True}
ARCHITECTURES = ("described", "released")


def documents():
    """Among them one EDU alone, an EDU and a sentence with no words, and no words at all."""
    rng, words = np.random.default_rng(1), [*WORDS.words, "unknown"]
    shapes = [(7, 4, 2, 30), (1, 1, 1, 1), (2, 1, 1, 5), (13, 7, 3, 40), (5, 2, 1, 12)]
    made = [random_document(rng, words, *shape) for shape in shapes]
    silent, last = Sentence(0, 0, ()), made[-1]
    gaps = replace(
        last, edu_words=((), *last.edu_words[1:]), paragraphs=((silent, *last.paragraphs[0]),)
    )
    return [*made, gaps, replace(made[2], edu_words=((), ()), paragraphs=((silent,),))]


class Study:
    def __init__(self, name="ensemble_e", architecture="released", **train):
        model = {"architecture": architecture, "hidden_size": 11, "label_size": 7, "dropout": 0.3}
        train = {"epochs": 3, "learning_rate": 3e-3} | train
        self.plan = Plan(Variant(**FLAGS[name], model=model, train=train), VECTORS.shape[1])
        numbers = {word: number for number, word in enumerate(WORDS.words)}
        self.examples = [make_example(self.plan, document, numbers) for document in documents()]
        self.documents = Documents(self.plan, self.examples, VECTORS, "cpu")
        labels = np.array([1, 2, 3, 3, 1, 3, 2])
        self.targets, _ = make_targets(self.plan.variant.train.loss, labels, labels * 1.5)

    def fit(self, seeds):
        return fit_stack(self.documents, self.targets, seeds)

    def outputs(self, weights):
        return stack_outputs(self.documents, weights)

    def compiled(self, seed):
        """The twin: one seed, trained by the compiled engine."""
        rate = self.plan.variant.model.dropout
        initial, shuffles, masks = np.random.default_rng(seed).spawn(3)
        trainer = CompiledTrainer(self.plan, self.plan.initial_weights(initial), VECTORS)

        def mask(size):
            return (masks.random(size) >= rate) * np.float32(1 / (1 - rate))

        for _ in range(self.plan.variant.train.epochs):
            for index in shuffles.permutation(len(self.examples)):
                trainer.step(self.examples[index], self.targets[index], mask)
        return trainer


def assert_same_weights(ours, theirs, tolerance):
    assert ours.keys() == theirs.keys()
    for key in theirs:
        np.testing.assert_allclose(
            ours[key], theirs[key], atol=tolerance, equal_nan=False, strict=True, err_msg=key
        )


def assert_equals_compiled(study, seeds=(4, 5, 6)):
    stack = study.fit(seeds)
    for seed, weights, outputs in zip(seeds, stack, study.outputs(stack), strict=True):
        twin = study.compiled(seed)
        assert_same_weights(weights, twin.weights(), 1e-4)
        expected = [twin.outputs(example) for example in study.examples]
        np.testing.assert_allclose(outputs, expected, atol=1e-4)


@pytest.mark.parametrize("architecture", ARCHITECTURES)
@pytest.mark.parametrize("name", FLAGS)
def test_each_seed_equals_the_compiled_engine(name, architecture):
    assert_equals_compiled(Study(name, architecture))


@pytest.mark.parametrize("loss", ["weighted", "ordinal", "mse"])
def test_other_losses_equal_the_compiled_engine(loss):
    assert_equals_compiled(Study(loss=loss))


def test_the_draws_carry_on_across_blocks(monkeypatch):
    monkeypatch.setattr("rst_coherence.models.paper.stacked.documents.STEPS_PER_BLOCK", 3)
    assert_equals_compiled(Study())


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_uninitialised_memory_reaches_no_result(architecture):
    torch.use_deterministic_algorithms(True)  # which fills new tensors with NaN
    try:
        assert_equals_compiled(Study(architecture=architecture))
    finally:
        torch.use_deterministic_algorithms(False)


def test_a_seed_does_not_depend_on_its_stack_mates():
    study = Study()
    (alone,) = study.fit([7])
    assert_same_weights(study.fit([1, 7, 2])[1], alone, 1e-5)
    assert_same_weights(study.fit([9, 8, 3, 5, 7])[4], alone, 1e-5)


def test_the_same_stack_gives_the_same_bytes():
    study = Study()
    np.testing.assert_equal(study.fit([1, 2]), study.fit([1, 2]))


@pytest.mark.parametrize("architecture", ARCHITECTURES)
@pytest.mark.parametrize("position", [0, 2])
def test_a_diverged_seed_spoils_no_other(monkeypatch, architecture, position):
    study, initial_weights = Study(architecture=architecture), Plan.initial_weights
    healthy = study.fit([1, 2, 3])
    positions = iter(range(3))

    def one_broken(self, rng):
        weights = initial_weights(self, rng)
        if next(positions) == position:
            weights["tree.edus.weight_ih_l0"][:] = np.inf
        return weights

    monkeypatch.setattr(Plan, "initial_weights", one_broken)
    stack = study.fit([1, 2, 3])
    outputs = study.outputs(stack)
    assert all(np.isnan(value).all() for value in stack.pop(position).values())
    assert np.isnan(outputs[position]).all()
    del healthy[position]
    np.testing.assert_equal(stack, healthy)
    np.testing.assert_allclose(np.delete(outputs, position, 0), study.outputs(healthy), atol=1e-6)


def test_an_infinite_loss_is_a_divergence_even_if_the_weights_stay_finite():
    study = Study("rst_t", loss="mse")
    study.targets[0, 0] = 2e19  # its square overflows, and its gradient does not
    assert all(np.isnan(value).all() for value in study.fit([0])[0].values())


def gpu_failure():
    raise torch.OutOfMemoryError("CUDA out of memory.")


def cpu_failure():
    torch.empty(2**60, dtype=torch.uint8)


def limit_stacks(monkeypatch, most, fail):
    """Makes larger stacks fail in their third step. Returns the sizes that are tried."""
    forward, sizes, steps = Network.forward, [], weakref.WeakKeyDictionary()

    def limited(self, outlines, masks):
        if self not in steps:
            assert not steps, "an earlier stack still holds its memory"
            sizes.append(len(masks))
        steps[self] = steps.get(self, 0) + 1
        if len(masks) > most and steps[self] == 3:
            fail()
        return forward(self, outlines, masks)

    monkeypatch.setattr(Network, "forward", limited)
    return sizes


@pytest.mark.parametrize("fail", [gpu_failure, cpu_failure])
def test_a_stack_is_halved_when_memory_runs_out(monkeypatch, fail):
    study = Study(epochs=1)
    whole = study.fit(range(5))
    expected = study.outputs(whole)
    sizes = limit_stacks(monkeypatch, 2, fail)
    for ours, theirs in zip(study.fit(range(5)), whole, strict=True):
        assert_same_weights(ours, theirs, 1e-5)
    np.testing.assert_allclose(study.outputs(whole), expected, atol=1e-6)
    assert sizes == [5, 3, 2, 2, 1] * 2


def test_no_room_for_one_seed_is_a_clear_error(monkeypatch):
    limit_stacks(monkeypatch, 0, gpu_failure)
    with pytest.raises(UnavailableError, match="even one seed"):
        Study("rst_t").fit([0, 1])


def test_other_failures_are_not_retried(monkeypatch):
    sizes = limit_stacks(monkeypatch, 0, lambda: torch.ones(2) @ torch.ones(3))
    with pytest.raises(RuntimeError, match="size"):
        Study("rst_t").fit([0, 1])
    assert sizes == [2]


def test_stacks_are_sized_to_the_free_memory(monkeypatch):
    study = Study(epochs=1)

    def size(free):
        monkeypatch.setattr(memory, "usable_bytes", lambda device: free)
        return memory.seeds_that_fit(study.documents, torch.device("cpu"))

    fitting = size(1e9)
    assert 1 < fitting < 1e9 / (16 * study.plan.parameter_count)
    assert size(0) == 1
    assert size(3.5e9 / fitting) == 3
    sizes = limit_stacks(monkeypatch, 3, gpu_failure)
    study.fit(range(4))
    assert sizes == [2, 2]


def test_no_seeds_or_no_documents_give_empty_results():
    study = Study("rst_t")
    assert study.fit([]) == []
    assert study.outputs([]) == []
    learner = StackedLearner(study.plan.variant, documents(), WORDS)
    (predicted,) = learner.run(rated(documents(), range(7)), [0], np.arange(0))
    assert predicted.probabilities.shape == (0, 3)


@pytest.mark.parametrize(
    ("architecture", "loss"),
    [("released", "cross_entropy"), ("released", "ordinal"), ("described", "mse")],
)
def test_a_step_never_waits_for_the_device(monkeypatch, architecture, loss):
    """The meta device holds no values, so reading one fails."""
    study = Study(architecture=architecture, loss=loss)
    monkeypatch.setattr(torch.optim.Adam, "step", lambda self: None)  # it refuses that device
    on_device = Documents(study.plan, study.examples, VECTORS, "meta")
    trainer = StackTrainer(on_device, study.targets, range(3))
    trainer.step(*next(trainer.steps()))
    assert all(weight.grad.is_meta for weight in trainer.network.weights.values())


def test_the_benchmark_times_three_implementations(monkeypatch):
    monkeypatch.setattr(bench, "PAPER_VARIANTS", {"rst_t": PAPER_VARIANTS["rst_t"]})
    for module in (bench, bench_training):
        monkeypatch.setattr(module, "_DOCUMENTS", 5)
        monkeypatch.setattr(module, "_ROUNDS", 1)
    figures = bench.bench_stacked("cpu")
    step = figures["per_step"]["rst_t"]
    assert figures["speed_up_over_baseline"] == step["baseline_ms"] / step["stacked_ms"]
    assert figures["speed_up_over_compiled"] == step["engine_ms"] / step["stacked_ms"]
