"""Fine-tuning on ratings, stopped early on held-out training texts."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from rst_coherence.compute.devices import resolve_device
from rst_coherence.corpus.document import Document
from rst_coherence.features.adapted import AdaptedEncoder
from rst_coherence.features.windows import even_parts
from rst_coherence.models.learner import (
    Indices,
    Learner,
    MismatchError,
    Predicted,
    Training,
    Weights,
)
from rst_coherence.models.paper.examples import Shape, make_example
from rst_coherence.models.paper.plan import Plan
from rst_coherence.models.ratings import RATING_WEIGHTS, describe_ratings, from_scores
from rst_coherence.models.settings import Variant
from rst_coherence.models.tuned.encoder import EduEncoder, shared_encoder
from rst_coherence.models.tuned.head import Head
from rst_coherence.models.tuned.settings import TunedOptions
from rst_coherence.trees.tree import Node, Tree

_DOCUMENTS_PER_STEP, _DOCUMENTS_FOR_MOMENTS, _WARM_UP_STEPS = 8, 32, 10
_HELD_OUT = 7  # one unit in this many


class Model(nn.Module):
    def __init__(self, adapters: AdaptedEncoder, head: Head) -> None:
        super().__init__()
        self.adapters, self.head = adapters, head


@dataclass(frozen=True)
class Fitted:
    model: Model
    ratings: Weights


class TunedLearner(Learner):
    def __init__(self, variant: Variant, documents: Sequence[Document], inputs: None) -> None:
        self._options = TunedOptions.model_validate(variant.options)
        self._device = variant.train.device
        self._plan = Plan(variant, word_size=0) if variant.tree else None
        self._edus = [tuple(edu.text for edu in document.tree.edus) for document in documents]
        self._shapes = [self._shape(document) for document in documents]

    def fit(self, training: Training, seed: int) -> Fitted:
        torch.manual_seed(seed)
        rng, model = np.random.default_rng(seed), self._new_model()
        ratings = describe_ratings(training)
        mean, spread = ratings["rating_moments"]
        learning, choosing = _split(training, rng)
        with torch.no_grad():
            sample = rng.permutation(learning.indices)[:_DOCUMENTS_FOR_MOMENTS]
            states = torch.cat([self._encoder(model.adapters, self._edus[at])[0] for at in sample])
            spreads = states.std(0, correction=0).clamp(min=1e-2)
            model.head.moments.copy_(torch.stack([states.mean(0), spreads]))
        parameters = [parameter for parameter in model.parameters() if parameter.requires_grad]
        optimiser = torch.optim.AdamW(parameters, self._options.learning_rate, weight_decay=0.05)
        warm_up = torch.optim.lr_scheduler.LinearLR(optimiser, 0.1, total_iters=_WARM_UP_STEPS)
        least_loss, best_epoch = np.inf, 0
        for epoch in range(self._options.max_epochs):
            model.train()
            order = rng.permutation(len(learning.indices))
            for batch in even_parts(order.tolist(), _DOCUMENTS_PER_STEP):
                optimiser.zero_grad()
                for place in batch:
                    target = (learning.scores[place] - mean) / spread
                    error = self._rate(model, learning.indices[place]) - target
                    (error**2 / len(batch)).backward()
                nn.utils.clip_grad_norm_(parameters, 1.0)
                optimiser.step()
                warm_up.step()
            held_out = self._scores(Fitted(model, ratings), choosing.indices)
            loss = np.nan_to_num(((held_out - choosing.scores) ** 2).mean(), nan=np.inf)
            if epoch == 0 or loss < least_loss:
                least_loss, best_epoch, best_scores = loss, epoch, held_out
                best_weights = copy.deepcopy(model.state_dict())
            if epoch - best_epoch >= self._options.patience:
                break
        model.load_state_dict(best_weights)
        # Predictions shrink toward the mean, so the classes are cut where they are as common.
        shares = [np.mean(training.labels <= label) for label in (1, 2)]
        return Fitted(model, ratings | {"class_cuts": np.quantile(best_scores, shares)})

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
            raise MismatchError from None
        return Fitted(model, weights)

    @property
    def _encoder(self) -> EduEncoder:
        return shared_encoder(self._options, resolve_device(self._device))

    def _new_model(self) -> Model:
        head = Head(self._encoder.backbone.size, self._plan).to(resolve_device(self._device))
        return Model(self._encoder.new_adapters(), head)

    def _rate(self, model: Model, at: int) -> Tensor:
        rating: Tensor = model.head(
            *self._encoder(model.adapters, self._edus[at]), self._shapes[at]
        )
        return rating

    @torch.no_grad()
    def _scores(self, fitted: Fitted, indices: Indices) -> NDArray[np.float64]:
        fitted.model.eval()
        mean, spread = fitted.ratings["rating_moments"]
        return np.array([mean + spread * self._rate(fitted.model, at).item() for at in indices])

    def _shape(self, document: Document) -> Shape | None:
        if self._options.right_branching:
            edus = document.tree.edus
            nodes = [Node(at, at + 1, len(edus), "NN", "Joint") for at in range(len(edus) - 1)]
            document = replace(document, tree=Tree(edus, tuple(nodes)))
        return make_example(self._plan, document, {}).shape if self._plan else None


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
