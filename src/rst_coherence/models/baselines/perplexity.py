"""A small language model's log perplexity, negated."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from rst_coherence.corpus.document import Document
from rst_coherence.models.rescaled import RescaledLearner
from rst_coherence.models.settings import Variant

if TYPE_CHECKING:
    from rst_coherence.features.language_model import LanguageModel


class Surprise:
    """A job from texts to their mean surprise for each word piece, in nats."""

    def __init__(self, variant: Variant) -> None:
        """No setting changes it."""

    def __call__(self, texts: Sequence[str]) -> list[float]:
        return [float(self._model.surprise(" ".join(text.split())).mean()) for text in texts]

    @cached_property
    def _model(self) -> "LanguageModel":
        from rst_coherence.features.language_model import LanguageModel

        return LanguageModel()


class PerplexityLearner(RescaledLearner):
    def __init__(
        self, variant: Variant, documents: Sequence[Document], inputs: Sequence[float]
    ) -> None:
        self.values = -np.array(inputs)
