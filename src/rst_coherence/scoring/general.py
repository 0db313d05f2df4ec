"""The shipped scorer."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from pathlib import Path

import torch

from rst_coherence.compute.threads import limit_threads
from rst_coherence.corpus.settings import MAX_TEXT_CHARACTERS
from rst_coherence.features.pretrained import SMOL_LM, encoder_folder
from rst_coherence.parsers.interface import Failure
from rst_coherence.scorers.general_1.blend import SCALE, sentence_fits
from rst_coherence.scorers.general_1.reading import Reader, new_language_model
from rst_coherence.scorers.general_1.weights import WEIGHTS, new_judge, read_weights
from rst_coherence.scoring.cautions import cautions
from rst_coherence.scoring.score import TOO_LONG, Score, SentenceFit
from rst_coherence.storage.files import file_sha256
from rst_coherence.text.blocks import read_prose
from rst_coherence.text.reading import USUAL_READING, Reading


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

    def signature(self, reading: Reading = USUAL_READING) -> str:
        precision = "int8" if self._device == "cpu" else self._device
        return f"general-1|weights:{self._hash}|{reading.signature}|{precision}"

    def rate(self, texts: Sequence[str], reading: Reading = USUAL_READING) -> list[Score | Failure]:
        with limit_threads():
            return [self._rate(text, reading) for text in texts]

    def _rate(self, text: str, reading: Reading) -> Score | Failure:
        if len(text) > MAX_TEXT_CHARACTERS:
            return TOO_LONG
        prose = read_prose(text, reading)
        if not (sentences := prose.sentences):
            return Failure("empty text", prose.why_empty)
        words = [sentence.words for sentence in sentences]
        judged, blend = self._reader(words), self._weights.blend
        value = blend.value(judged)
        probabilities = blend.probabilities(value)
        fits = zip(sentences, sentence_fits(judged).tolist(), strict=True)
        return Score(
            label=int(probabilities.argmax()) + 1,
            probabilities=tuple(probabilities.tolist()),
            constructed_labels=False,
            score=blend.score(value),
            scale=SCALE,
            warnings=(*cautions(" ".join(words), len(words)), *prose.warnings),
            percentile=blend.percentile(value),
            sentences=tuple(SentenceFit(s.start, s.end, fit) for s, fit in fits),
            signature=self.signature(reading),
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
