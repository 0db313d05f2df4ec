"""The shipped scorer."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from pathlib import Path

import torch

from rst_coherence.compute.threads import limit_threads
from rst_coherence.corpus.settings import MAX_TEXT_CHARACTERS, Paragraphs
from rst_coherence.features.pretrained import SMOL_LM, encoder_folder
from rst_coherence.parsers.interface import Failure
from rst_coherence.scorers.general_1.blend import SCALE, sentence_fits
from rst_coherence.scorers.general_1.reading import Reader, new_language_model
from rst_coherence.scorers.general_1.spelling import sentences_of
from rst_coherence.scorers.general_1.weights import WEIGHTS, new_judge, read_weights
from rst_coherence.scoring.cautions import cautions
from rst_coherence.scoring.score import TOO_LONG, Score, SentenceFit
from rst_coherence.storage.files import file_sha256


class GeneralRater:
    note: str | None = None
    text_column: str = "text"
    id_column: str | None = "id"

    def __init__(self, path: Path | None = None, device: str = "cpu") -> None:
        self._weights, self._device = read_weights(path or WEIGHTS), device
        self._hash = file_sha256(path or WEIGHTS)[:12]
        self.training_note = (
            f"It learned from ratings in {self._weights.rated_on}, so its figures on "
            "those texts flatter it."
        )

    def signature(self, paragraphs: Paragraphs | None = None) -> str:
        return f"general-1|weights:{self._hash}|paragraphs:{paragraphs or 'blank_lines'}|int8"

    def rate(
        self, texts: Sequence[str], paragraphs: Paragraphs | None = None
    ) -> list[Score | Failure]:
        with limit_threads():
            return [self._rate(text, paragraphs == "lines") for text in texts]

    def _rate(self, text: str, by_line: bool) -> Score | Failure:
        if len(text) > MAX_TEXT_CHARACTERS:
            return TOO_LONG
        if not (spans := sentences_of(text, by_line)):
            return Failure("empty text")
        reading, blend = self._reader(text, spans), self._weights.blend
        value = blend.value(reading)
        probabilities = blend.probabilities(value)
        fits = zip(spans, sentence_fits(reading).tolist(), strict=True)
        return Score(
            label=int(probabilities.argmax()) + 1,
            probabilities=tuple(probabilities.tolist()),
            constructed_labels=False,
            score=blend.score(value),
            scale=SCALE,
            warnings=cautions(text, len(spans)),
            percentile=blend.percentile(value),
            sentences=tuple(SentenceFit(start, end, fit) for (start, end), fit in fits),
            signature=self.signature("lines" if by_line else None),
        )

    @cached_property
    def _reader(self) -> Reader:
        """Loading takes longer than rating a short text, so the two networks load side by side."""
        folder = encoder_folder(SMOL_LM)  # a download stays where Ctrl-C reaches it
        with ThreadPoolExecutor(1) as pool:
            language_model = pool.submit(limit_threads()(new_language_model), folder, self._device)
            with torch.random.fork_rng(devices=[]):  # so as not to disturb the caller's seed
                judge, tokenizer = new_judge(self._weights.design, self._device)
            judge.load_state_dict(self._weights.judge)
            return Reader(judge.eval(), tokenizer, language_model.result())
