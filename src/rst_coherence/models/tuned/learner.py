"""Fine-tuning on ratings, stopped early on held-out training texts."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from platformdirs import user_cache_path
from torch import Tensor, nn

from rst_coherence.compute.checkpoints import keep_checkpoint, restore_checkpoint
from rst_coherence.compute.devices import resolve_device
from rst_coherence.corpus.document import Document
from rst_coherence.features.adapted import AdaptedEncoder
from rst_coherence.features.windows import even_parts
from rst_coherence.models.learner import Indices, Learner, Predicted, Training, Weights
from rst_coherence.models.paper.examples import make_shape
from rst_coherence.models.paper.plan import Plan
from rst_coherence.models.ratings import RATING_WEIGHTS, describe_ratings, from_scores
from rst_coherence.models.settings import Variant
from rst_coherence.models.tuned.encoder import EduEncoder, shared_encoder
from rst_coherence.models.tuned.head import Head
from rst_coherence.models.tuned.settings import TunedOptions
from rst_coherence.storage.cache import fingerprint
from rst_coherence.storage.code import code_fingerprint
from rst_coherence.trees.tree import Node, Tree

_DOCUMENTS_PER_STEP, _DOCUMENTS_FOR_MOMENTS, _WARM_UP_STEPS = 8, 32, 10
_HELD_OUT = 7  # one unit in this many


class Model(nn.Module):
    def __init__(self, adapters: AdaptedEncoder, head: Head) -> None:
        super().__init__()
        self.adapters, self.head = adapters, head


class Progress(nn.Module):
    """What a checkpoint holds: the model, its best so far, and each epoch's held-out scores."""

    def __init__(
        self, random: Tensor, model: Model, best: Model, held_out: Training, epochs: int
    ) -> None:
        super().__init__()
        self.model, self.best, self._ratings = model, best, torch.tensor(held_out.scores)
        self.random = nn.Buffer(random)
        self.scores = nn.Buffer(torch.full((epochs, len(held_out.scores)), torch.nan).double())

    @property
    def best_epoch(self) -> int:
        return int((self.scores - self._ratings).square().mean(1).nan_to_num(torch.inf).argmin())

    def record(self, epoch: int, scores: NDArray[np.float64]) -> None:
        self.random.copy_(torch.get_rng_state())
        self.scores[epoch] = torch.from_numpy(scores)
        if self.best_epoch == epoch:
            self.best.load_state_dict(self.model.state_dict())


@dataclass(frozen=True)
class Fitted:
    model: Model
    ratings: Weights


class TunedLearner(Learner):
    def __init__(self, variant: Variant, documents: Sequence[Document], inputs: None) -> None:
        self._options = TunedOptions.model_validate(variant.options)
        self._variant, self._trees = variant, [document.tree for document in documents]
        self._plan = Plan(variant, word_size=0) if variant.tree else None
        trees = map(_right_branching, self._trees) if self._options.right_branching else self._trees
        self._shapes = [make_shape(self._plan, tree) if self._plan else None for tree in trees]

    def fit(self, training: Training, seed: int) -> Fitted:
        torch.manual_seed(seed)
        rng, model = np.random.default_rng(seed), self._new_model()
        ratings, epochs = describe_ratings(training), self._options.max_epochs
        mean, spread = ratings["rating_moments"]
        learning, choosing = _split(training, rng)
        self._standardise(model, rng.permutation(learning.indices)[:_DOCUMENTS_FOR_MOMENTS])
        orders = [rng.permutation(len(learning.indices)).tolist() for _ in range(epochs)]
        learned = [parameter for parameter in model.parameters() if parameter.requires_grad]
        optimiser = torch.optim.AdamW(learned, weight_decay=0.05)
        progress = Progress(torch.get_rng_state(), model, self._new_model(), choosing, epochs)
        checkpoint = self._checkpoint(model, training, seed)
        for epoch in range(restore_checkpoint(checkpoint, progress, optimiser), epochs):
            if epoch - progress.best_epoch > self._options.patience:
                break
            model.train()
            torch.set_rng_state(progress.random)
            batches = even_parts(orders[epoch], _DOCUMENTS_PER_STEP)
            for step, batch in enumerate(batches, epoch * len(batches)):
                warmth = min(1, 0.1 + 0.9 * step / _WARM_UP_STEPS)
                optimiser.param_groups[0]["lr"] = self._options.learning_rate * warmth
                optimiser.zero_grad()
                for place in batch:
                    target = (learning.scores[place] - mean) / spread
                    error = self._rate(model, learning.indices[place]) - target
                    (error**2 / len(batch)).backward()
                nn.utils.clip_grad_norm_(learned, 1.0)
                optimiser.step()
            progress.record(epoch, self._scores(Fitted(model, ratings), choosing.indices))
            with suppress(OSError):  # with nowhere to write, a stopped seed starts again
                keep_checkpoint(checkpoint, epoch + 1, progress, optimiser)
        with suppress(OSError):
            checkpoint.unlink()
        # Predictions shrink toward the mean, so the classes are cut where they are as common.
        shares = [np.mean(training.labels <= label) for label in (1, 2)]
        cuts = np.quantile(progress.scores[progress.best_epoch].numpy(), shares)
        return Fitted(progress.best, ratings | {"class_cuts": cuts})

    def predict(self, fitted: Fitted, indices: Indices) -> Predicted:
        return from_scores(self._scores(fitted, indices), fitted.ratings)

    def save(self, fitted: Fitted) -> Weights:
        return fitted.ratings | {k: v.cpu().numpy() for k, v in fitted.model.state_dict().items()}

    def load(self, weights: Weights) -> Fitted:
        with torch.random.fork_rng(devices=[]):  # initialising must not disturb the caller's seed
            model = self._new_model()
        tensors = {k: torch.tensor(v) for k, v in weights.items() if k not in RATING_WEIGHTS}
        try:
            model.load_state_dict(tensors)
        except RuntimeError:
            raise ValueError("The weights do not fit the variant and its encoder.") from None
        return Fitted(model, weights)

    @property
    def _encoder(self) -> EduEncoder:
        return shared_encoder(self._options, resolve_device(self._variant.train.device))

    def _new_model(self) -> Model:
        head = Head(self._encoder.backbone.size, self._plan)
        return Model(self._encoder.new_adapters(), head).to(self._encoder.device)

    def _checkpoint(self, model: Model, training: Training, seed: int) -> Path:
        """Not in the workspace, which a Dask worker lacks. The moments tell encoders apart."""
        splits = filter(None, (training, training.dev))
        shown = [np.c_[split.indices, split.scores, split.units].tolist() for split in splits]
        settings = self._variant.model_dump(exclude={"train"}), model.head.moments.tolist(), seed
        key = fingerprint(code_fingerprint(__name__), settings, shown, repr(self._trees))
        return user_cache_path("rst-coherence") / "checkpoints" / key

    @torch.no_grad()
    def _standardise(self, model: Model, sample: Indices) -> None:
        states = torch.cat([self._encoder(model.adapters, self._trees[at])[0] for at in sample])
        spreads = states.std(0, correction=0).clamp(min=1e-2)
        model.head.moments.copy_(torch.stack([states.mean(0), spreads]))

    def _rate(self, model: Model, at: int) -> Tensor:
        return model.head.forward(*self._encoder(model.adapters, self._trees[at]), self._shapes[at])

    @torch.no_grad()
    def _scores(self, fitted: Fitted, indices: Indices) -> NDArray[np.float64]:
        fitted.model.eval()
        mean, spread = fitted.ratings["rating_moments"]
        return np.array([mean + spread * self._rate(fitted.model, at).item() for at in indices])


def _right_branching(tree: Tree) -> Tree:
    count = len(tree.edus)
    return Tree(tree.edus, tuple(Node(at, at + 1, count, "NN", "Joint") for at in range(count - 1)))


def _split(training: Training, rng: np.random.Generator) -> tuple[Training, Training]:
    """What to learn from and what to stop by: the dev split, or else some whole units."""
    units = rng.permutation(np.unique(training.units))
    if training.dev or len(units) < 2:
        return training, training.dev or training
    is_held_out = np.isin(training.units, units[::_HELD_OUT])
    learning, choosing = (
        Training(training.indices[at], training.labels[at], training.scores[at], training.units[at])
        for at in (~is_held_out, is_held_out)
    )
    return learning, choosing
