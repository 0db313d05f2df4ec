import os
import subprocess
import sys

import numpy as np
import pytest

from rst_coherence.bench.synthetic import PAPER_VARIANTS, random_document, random_vectors
from rst_coherence.models.losses import make_targets
from rst_coherence.models.paper.engine.products import BETA1
from rst_coherence.models.paper.engine.target import HAS_AVX512
from rst_coherence.models.paper.learner import PaperLearner
from rst_coherence.models.settings import Variant
from tests.samples import rated

VECTORS = random_vectors(np.random.default_rng(0), words=40, size=23)
FLAGS = {name: flags.model_dump() for name, flags in PAPER_VARIANTS.items()}
FLAGS["ensemble_e"] = FLAGS["ensemble_t_ns_r"] | {"edus": True}
every_model = pytest.mark.parametrize(
    ("name", "architecture"), [(n, a) for n in FLAGS for a in ("described", "released")]
)


def documents():
    rng, words = np.random.default_rng(1), [*VECTORS.words, "unknown"]
    shapes = [(7, 4, 2, 30), (1, 1, 1, 1), (2, 1, 1, 5), (13, 7, 3, 40), (5, 2, 1, 12)]
    return [random_document(rng, words, *shape) for shape in shapes]


def learners(name, architecture, hidden=19, **train):
    model = {"architecture": architecture, "hidden_size": hidden, "label_size": 7}
    return [
        PaperLearner(
            Variant(**FLAGS[name], model=model, train=train | {"engine": e}), documents(), VECTORS
        )
        for e in ("compiled", "torch")
    ]


def shared_masks():
    rng = np.random.default_rng(2)
    return lambda size: (rng.random(size) < 0.5).astype(np.float32) * 2


def assert_same_gradients(compiled, reference):
    weights = compiled.plan.initial_weights(np.random.default_rng(3))
    labels = np.array([1, 2, 3, 3, 1])
    targets, _ = make_targets(compiled.plan.variant.train.loss, labels, labels * 1.5)
    for example, target in zip(compiled.examples, targets, strict=True):
        engine, modules = compiled.trainer(weights), reference.trainer(weights)
        loss = engine.step(example, target, shared_masks())
        assert loss == pytest.approx(modules.step(example, target, shared_masks()), rel=1e-5)
        gradients = {}
        for layer in engine.parameters.layers:
            # After one step, Adam's first moment is the gradient times 1 - beta1.
            gradients |= layer.unpack(np.hsplit(layer.moments, 2)[0] / (1 - BETA1))
        assert gradients.keys() == weights.keys()
        for key, parameter in modules.model.named_parameters():
            expected = parameter.grad.numpy()
            tolerance = 3e-5 * np.abs(expected).max() + 1e-9
            np.testing.assert_allclose(gradients[key], expected, atol=tolerance, err_msg=key)


@every_model
def test_loss_and_every_gradient_match_autograd(name, architecture):
    assert_same_gradients(*learners(name, architecture))


@pytest.mark.parametrize("hidden", [3, 16, 100])
def test_gradients_match_at_other_sizes(hidden):
    assert_same_gradients(*learners("ensemble_e", "released", hidden))


@pytest.mark.parametrize("loss", ["weighted", "ordinal", "mse"])
def test_gradients_match_for_other_losses(loss):
    assert_same_gradients(*learners("ensemble_t_ns_r", "described", loss=loss))


@every_model
def test_weights_match_after_fifty_steps_and_load_into_the_modules(name, architecture):
    compiled, reference = learners(name, architecture, epochs=10, learning_rate=1e-3)
    rows, training = np.arange(5), rated(documents(), range(5))
    ours, theirs = compiled.fit(training, seed=4), reference.fit(training, seed=4)
    assert np.abs(ours["output.bias"] - compiled.fit(training, seed=5)["output.bias"]).max() > 1e-3
    assert ours.keys() == theirs.keys()
    for key in theirs:
        np.testing.assert_allclose(ours[key], theirs[key], atol=2e-5, err_msg=key)
    np.testing.assert_allclose(
        compiled.predict(ours, rows).probabilities,
        reference.predict(ours, rows).probabilities,
        atol=1e-5,
    )


@pytest.mark.parametrize("engine", [0, 1])
def test_a_diverged_run_gives_no_usable_probabilities(engine):
    learner = learners("parseq", "released", learning_rate=1e30, loss="mse")[engine]
    assert not np.isfinite(
        learner.predict(learner.fit(rated(documents(), range(5)), 0), np.arange(5)).probabilities
    ).any()


@pytest.mark.skipif(not HAS_AVX512, reason="the other tests already run without AVX-512")
def test_gradients_match_on_processors_without_avx512():
    program = (
        "from tests.models.test_engine import *\n"
        "from rst_coherence.models.paper.engine.target import LANES\n"
        "assert LANES == 8\n"
        "assert_same_gradients(*learners('ensemble_e', 'released'))"
    )
    haswell = {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": "+avx2,+fma"}
    subprocess.run([sys.executable, "-c", program], env=os.environ | haswell, check=True)
