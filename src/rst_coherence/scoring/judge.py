"""A language model as judge: `llm:NAME`."""

import os
from collections.abc import Sequence
from functools import partial
from multiprocessing.pool import ThreadPool

from rst_coherence.corpus.settings import MAX_TEXT_CHARACTERS
from rst_coherence.errors import SettingsError, UnavailableError
from rst_coherence.parsers.interface import Failure
from rst_coherence.scoring import rubric
from rst_coherence.scoring.cautions import cautions
from rst_coherence.scoring.endpoint import Endpoint, Reply, RequestError
from rst_coherence.scoring.score import TOO_LONG, Score
from rst_coherence.text.blocks import read_prose
from rst_coherence.text.plain import as_plain
from rst_coherence.text.reading import USUAL_READING, Reading

_REQUESTS = "RST_COHERENCE_LLM_REQUESTS"
_USUAL_REQUESTS, _MAX_REQUESTS = 4, 64
_MAX_FAILURES_RUNNING = 8  # after which the server is taken to be down
_CLASS_CUTS = (2.5, 3.5)
_NO_LOG_PROBABILITIES = "The server gave no log probabilities, so the rating is a whole number."


class JudgeRater:
    text_column: str = "text"
    id_column: str | None = "id"
    training_note = "It may have met these texts, or their ratings, in training."

    def __init__(self, model: str) -> None:
        if not model.strip():
            raise SettingsError("Name the model after llm:, as the server calls it.")
        self._model, self._requests = model, _requests_at_once()
        self._endpoint = Endpoint(model)
        self.note: str | None = f"Texts are sent to {self._endpoint.server}."
        self.identity = self._endpoint.address
        self._failures_running = 0
        self._outage: str | None = None

    def signature(self, reading: Reading = USUAL_READING) -> str:
        made_by = f"llm:{self._model}|server:{self._endpoint.server}|rubric:{rubric.RUBRIC_HASH}"
        return f"{made_by}|{reading.signature}"

    def rate(self, texts: Sequence[str], reading: Reading = USUAL_READING) -> list[Score | Failure]:
        self._outage = None
        # Unlike an executor's, this pool's threads do not hold up Ctrl-C until the server answers.
        with ThreadPool(self._requests) as pool:
            results = pool.map(partial(self._rate, reading=reading), texts, chunksize=1)
        # Ratings that were paid for are returned, to be cached. The next batch will then fail.
        if self._outage and not any(isinstance(result, Score) for result in results):
            raise UnavailableError(self._outage)
        return results

    def _rate(self, text: str, reading: Reading) -> Score | Failure:
        if len(text) > MAX_TEXT_CHARACTERS:
            return TOO_LONG
        if not (prose := read_prose(text, reading)).sentences:
            return Failure(prose.why_empty)
        reply = self._ask(as_plain(text, prose, by_line=reading.paragraphs == "lines"))
        if isinstance(reply, Failure):
            return reply
        if not (stated := rubric.stated_rating(reply.text)):
            return Failure("no rating", f"the reply {reply.text[:60]!r} is not a rating of 1 to 5.")
        warnings = (*cautions(text, len(prose.sentences)), *prose.warnings)
        rivals = next((r for token, r in reply.tokens if rubric.stated_rating(token) == stated), [])
        if not (chances := rubric.rating_chances(rivals)):
            chances = {rating: float(rating == stated) for rating in rubric.RATINGS}
            warnings += (_NO_LOG_PROBABILITIES,)
        expected = sum(rating * chance for rating, chance in chances.items())
        return Score(
            label=1 + sum(expected > cut for cut in _CLASS_CUTS),
            probabilities=(chances[1] + chances[2], chances[3], chances[4] + chances[5]),
            constructed_labels=False,
            score=expected,
            scale=(rubric.RATINGS[0], rubric.RATINGS[-1]),
            warnings=warnings,
            signature=self.signature(reading),
        )

    def _ask(self, text: str) -> Reply | Failure:
        if self._outage:
            return Failure("no reply", self._outage)
        try:
            reply = self._endpoint.ask(rubric.messages_for(text))
        except UnavailableError as error:
            self._outage = str(error)
            return Failure("no reply", str(error))
        except RequestError as error:
            self._failures_running += error.may_last
            if self._failures_running >= _MAX_FAILURES_RUNNING:
                self._outage = str(error)
            return Failure("no reply", str(error))
        self._failures_running = 0
        return reply


def _requests_at_once() -> int:
    given = os.environ.get(_REQUESTS, "").strip() or str(_USUAL_REQUESTS)
    if not given.isdecimal() or not 1 <= int(given) <= _MAX_REQUESTS:
        raise SettingsError(f"{_REQUESTS} must be a number from 1 to {_MAX_REQUESTS}.")
    return int(given)
