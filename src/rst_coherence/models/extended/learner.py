"""The `extended` family's learners."""

from collections.abc import Iterable, Sequence

from rst_coherence.corpus.document import Document
from rst_coherence.features.encodings.table import Encoding, StoredEncodings
from rst_coherence.models.extended.baselines import BaselineLearner
from rst_coherence.models.extended.encoder_model import EncoderLearner
from rst_coherence.models.learner import Learner
from rst_coherence.models.settings import Variant

read_inputs = StoredEncodings


def make_learner(
    variant: Variant, documents: Sequence[Document], encodings: Iterable[Encoding]
) -> Learner:
    if variant.baseline:
        return BaselineLearner(variant, documents)
    return EncoderLearner(variant, documents, encodings)
