"""A rater that loads no network."""

from dataclasses import dataclass, field

from rst_coherence.parsers.interface import Failure
from rst_coherence.scoring.score import Fault, Score, SentenceFit
from rst_coherence.text.blocks import read_prose
from rst_coherence.text.reading import USUAL_READING


@dataclass
class FakeRater:
    """The score counts the sentences, and one that comes twice is a fault."""

    name: str = "fake"
    asked: list = field(default_factory=list)
    note = None
    training_note = ""
    text_column, id_column = "text", "id"

    def signature(self, reading=USUAL_READING):
        return f"{self.name}|{reading.signature}"

    def rate(self, texts, reading=USUAL_READING):
        self.asked += texts
        return [self._rate(read_prose(text, reading), reading) for text in texts]

    def _rate(self, prose, reading):
        if not prose.sentences:
            return Failure("empty text", prose.why_empty)
        words, fits = [sentence.words for sentence in prose.sentences], []
        for at, sentence in enumerate(prose.sentences):
            first = words.index(sentence.words)
            faults = (Fault("repetition", 0.9, "It repeats; cut it.", first),) if first < at else ()
            fits.append(SentenceFit(sentence.start, sentence.end, 0.5, faults))
        details = prose.warnings, 50.0, tuple(fits), self.signature(reading)
        return Score(3, (0.1, 0.2, 0.7), False, float(len(words)), (1, 5), *details)
