"""Calling a user's `fit` and `predict`, and checking what they give."""

import copy
import pickle
import random
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rst_coherence.compute.user_code import UserCode
from rst_coherence.corpus.document import Document
from rst_coherence.errors import InputError
from rst_coherence.models.learner import Indices, Learner, Predicted, Training, Weights
from rst_coherence.models.ratings import describe_ratings, from_probabilities, from_scores
from rst_coherence.models.settings import Variant

_MAX_CLASSES = 10


@dataclass(frozen=True)
class Fitted:
    model: Any
    ratings: Weights


class CustomLearner(Learner):
    def __init__(self, variant: Variant, documents: Sequence[Document], inputs: UserCode) -> None:
        self._options, self._documents, self._code = variant.options, list(documents), inputs

    def fit(self, training: Training, seed: int) -> Fitted:
        model_class = self._code.load()
        # A model that draws from the global generators is then repeatable too.
        random.seed(seed)
        np.random.seed(seed)
        if torch := sys.modules.get("torch"):
            torch.manual_seed(seed)
        with self._code.blame():
            model = model_class(seed=seed, **copy.deepcopy(self._options))
            model.fit([self._documents[at] for at in training.indices], training.scores.copy())
        levels = np.unique(training.scores)[: _MAX_CLASSES + 1]
        return Fitted(model, describe_ratings(training) | {"levels": levels})

    def predict(self, fitted: Fitted, indices: Indices) -> Predicted:
        with self._code.blame():
            given = fitted.model.predict([self._documents[at] for at in indices])
        values = self._checked(given, indices, fitted)
        if values.ndim == 1:
            return from_scores(values, fitted.ratings)
        if values.shape[1] == 3:
            return from_probabilities(values, fitted.ratings)
        return from_scores(values @ fitted.ratings["levels"], fitted.ratings)

    def save(self, fitted: Fitted) -> Weights:
        import cloudpickle  # unlike pickle, it keeps lambdas

        try:
            content = cloudpickle.dumps(fitted.model)
        except Exception as error:
            raise self._code.fault(
                fitted.model.fit,
                f"the fitted model cannot be pickled for export ({error}). Let go of open files "
                "and the like at the end of fit.",
            ) from None
        return fitted.ratings | {"pickle": np.frombuffer(content, np.uint8)}

    def load(self, weights: Weights) -> Fitted:
        self._code.load()
        with self._code.blame():
            return Fitted(pickle.loads(weights["pickle"].tobytes()), weights)

    def _checked(self, given: Any, indices: Indices, fitted: Fitted) -> NDArray[np.float64]:
        def fault(message: str) -> InputError:
            return self._code.fault(fitted.model.predict, f"predict gave {message}")

        try:
            values = np.array(given.tolist() if hasattr(given, "tolist") else list(given), float)
        except (TypeError, ValueError):
            raise fault(f"a {type(given).__name__} that is not a table of numbers.") from None
        if values.shape == (len(indices), 1):
            values = values[:, 0]
        levels = len(fitted.ratings["levels"])
        widths = sorted({3, levels if 1 < levels <= _MAX_CLASSES else 3})
        if values.shape not in [(len(indices),), *((len(indices), width) for width in widths)]:
            raise fault(
                f"the shape {values.shape} for {len(indices)} documents. Give one number for each, "
                f"or {' or '.join(map(str, widths))} class probabilities."
            )
        with np.errstate(over="ignore"):
            is_finite = np.isfinite(values.astype(np.float32)).reshape(len(indices), -1).all(1)
        if not is_finite.all():
            document = self._documents[indices[is_finite.argmin()]]
            raise fault(f"NaN or infinity for the document {document.id or 'being scored'}.")
        if values.ndim == 2 and (values.min() < 0 or np.abs(values.sum(1) - 1).max() > 0.02):
            raise fault("probabilities that are negative, or do not add up to 1.")
        return values
