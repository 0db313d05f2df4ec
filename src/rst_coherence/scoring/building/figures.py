"""The figures of the scorer's model card, from texts that general-2 did not learn from."""

import random
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from itertools import accumulate
from pathlib import Path
from statistics import fmean
from typing import TypeVar

import numpy as np
from pydantic import BaseModel
from rich.console import Console
from rich.progress import track
from scipy.stats import spearmanr
from sklearn.metrics import roc_auc_score

from rst_coherence.compute.devices import Device
from rst_coherence.corpus.entries import Entry
from rst_coherence.errors import InputError
from rst_coherence.evaluation.probes import make_changes
from rst_coherence.scorers.general_2.training.labelled import (
    SOUND,
    LabelledText,
    is_held_out,
    read_records,
)
from rst_coherence.scorers.general_2.training.prose import Prose, read_prose
from rst_coherence.scorers.general_2.weights import trace
from rst_coherence.scoring.building.labelled_files import is_labelled, read_table
from rst_coherence.scoring.general_2 import General2
from rst_coherence.scoring.score import Score, SentenceFit
from rst_coherence.scoring.scorer import open_rater
from rst_coherence.scoring.shipped import ShippedRater
from rst_coherence.text.blocks import Sentence
from rst_coherence.text.blocks import read_prose as read_blocks
from rst_coherence.text.traced import Traced

Unseen = TypeVar("Unseen")
Figures = dict[str, float]
Rate = Callable[[Sequence[Sequence[str]]], list[Score]]  # each text is its sentences
_MIN_TEXTS, _BATCH = 20, 32
_UNUSUAL_STYLES = ("learner", "casual", "literary")
_PASSAGES, _PASSAGE_WORDS, _LONG_TEXTS, _LONG_WORDS = 150, 100, 20, 700
_PROBES = ("shuffled", "foreign_intruder", "repeated")


class _Styled(LabelledText):
    style: str = ""


class _Marked(BaseModel):
    """As CoheSentia has it: for each sentence, each rater's reasons against it."""

    sentences: list[str]
    reasons: list[list[list[int]]] = []


def card_figures(
    model: str, prose: Path, files: Sequence[Path], device: Device
) -> dict[str, Figures]:
    if not isinstance(rater := open_rater(model, device=device), ShippedRater):
        raise InputError(f"{model} is not a shipped or rebuilt scorer; measure it with evaluate.")
    seen = set((rater if isinstance(rater, General2) else General2()).header.seen)
    rate, figures = partial(_rate, rater), {}
    for path in files:
        if not is_labelled(path):
            entries = [entry for entry in read_table(path) if trace(entry.text) not in seen]
            figures[path.name] = _agreement(rate, _enough(entries, path))
        elif marked := [text for text in read_records(path, _Marked) if text.reasons]:
            figures[path.name] = _marked_sentences(rate, marked)
        else:
            texts = [t for t in read_records(path, _Styled) if t.edits]
            texts = [text for text in texts if trace(" ".join(text.sentences)) not in seen]
            figures[path.name] = _edits(rate, _enough(texts, path))
    documents = [document for document in read_prose(prose) if is_held_out(document.text)]
    random.Random(0).shuffle(documents)
    return figures | {"prose": _edited_prose(rate, documents, prose)}


def _enough(unseen: list[Unseen], path: Path) -> list[Unseen]:
    if len(unseen) < _MIN_TEXTS:
        raise InputError(f"{path} has only {len(unseen)} usable texts that were not learned.")
    return unseen


def _rate(rater: ShippedRater, texts: Sequence[Sequence[str]]) -> list[Score]:
    """The sentences are taken as given, so that labels and faults line up."""
    given = [[Sentence(0, 0, words, False, Traced.of(words)) for words in text] for text in texts]
    starts = track(range(0, len(given), _BATCH), "Scoring", console=Console(stderr=True))
    return [score for at in starts for score in rater.rate_sentences(given[at : at + _BATCH])]


def _split(text: str) -> list[str]:
    return [sentence.words for sentence in read_blocks(text).sentences]


def _fits(score: Score) -> Sequence[SentenceFit]:
    return score.sentences or ()


def _lowest(score: Score) -> int:
    return int(np.argmin([sentence.fit for sentence in _fits(score)]))


def _auc(higher: Sequence[float], lower: Sequence[float]) -> float:
    return float(roc_auc_score([1] * len(higher) + [0] * len(lower), [*higher, *lower]))


def _agreement(rate: Rate, entries: Sequence[Entry]) -> Figures:
    entries = [entry for entry in entries if _split(entry.text)]
    scores = [score.score for score in rate([_split(entry.text) for entry in entries])]
    pairs = np.array([scores, [entry.rating for entry in entries]])
    figures = {"texts": len(entries), "spearman": float(spearmanr(*pairs).statistic)}
    groups = np.array([entry.group or "" for entry in entries])
    parts = [pairs[:, groups == group] for group in set(groups) - {""}]
    if varied := [part for part in parts if np.ptp(part[1])]:
        figures["within_group"] = fmean(np.nan_to_num(spearmanr(*p).statistic) for p in varied)
    return figures


def _marked_sentences(rate: Rate, texts: Sequence[_Marked]) -> Figures:
    """A sentence counts as marked if most of its raters gave a reason against it."""
    fits = defaultdict(list)
    for text, score in zip(texts, rate([text.sentences for text in texts]), strict=True):
        for reasons, sentence in zip(text.reasons, _fits(score), strict=True):
            fits[2 * sum(map(bool, reasons)) > len(reasons)].append(sentence.fit)
    return {"marked": len(fits[True]), "auc": _auc(fits[False], fits[True])}


def _edits(rate: Rate, texts: Sequence[_Styled]) -> Figures:
    originals = rate([text.sentences for text in texts])
    edited = iter(rate([text.with_edit(edit).sentences for text in texts for edit in text.edits]))
    hits, sound, faulty = defaultdict(list), [], []
    for text, original in zip(texts, originals, strict=True):
        sound.append((text.style, original))
        for edit, score in zip(text.edits, edited, strict=False):
            for at, sentence in enumerate(_fits(score)[: edit.at + 1]):  # later ones may suffer too
                for fault in sentence.faults:
                    hits["shown_faults_mean_chance"].append(fault.chance)
                    hits["shown_faults_are_right"].append((at, fault.kind) == (edit.at, edit.kind))
            if edit.kind == SOUND:
                sound.append((text.style, score))
                continue
            faulty.append(score.score)
            shown = _fits(score)[edit.at].faults
            hits["lowers_the_score"].append(score.score < original.score)
            hits[f"lowers_the_score_{edit.kind}"].append(score.score < original.score)
            hits["has_the_lowest_fit"].append(_lowest(score) == edit.at)
            hits["is_shown"].append(bool(shown))
            hits["is_named_first"].append(bool(shown) and shown[0].kind == edit.kind)
            if shown and shown[0].kind == edit.kind and edit.related is not None:
                hits["related_is_right"].append(shown[0].related == edit.related)
    hits["sound_with_a_fault_shown"] = [any(s.faults for s in _fits(score)) for _, score in sound]
    figures = {"passages": len(texts), **{name: fmean(hits[name]) for name in sorted(hits)}}
    figures["sound_against_faulty_auc"] = _auc([score.score for _, score in sound], faulty)
    if unusual := [score.score for style, score in sound if style in _UNUSUAL_STYLES]:
        figures["unusual_style_auc"] = _auc(unusual, faulty)
    return figures


def _opening(document: Prose, words: int) -> list[str]:
    """Its first sentences, up to the one that reaches so many words; none if it is shorter."""
    sentences = document.sentences_from(0)
    totals = accumulate(len(sentence.split()) for sentence in sentences)
    return sentences[: next((n for n, total in enumerate(totals, 1) if total >= words), 0)]


def _edited_prose(rate: Rate, documents: Sequence[Prose], folder: Path) -> Figures:
    openings = (_opening(document, _PASSAGE_WORDS) for document in documents)
    passages = _enough([text for text in openings if len(text) > 3][:_PASSAGES], folder)
    scores = rate(passages)
    figures = {
        "passages": len(passages),
        "called_coherent": fmean(score.label == 3 for score in scores),
        "sentences_marked": fmean(bool(s.faults) for score in scores for s in _fits(score)),
    }
    by_text = {" ".join(text): score for text, score in zip(passages, scores, strict=True)}
    changes = make_changes(list(by_text), len(by_text))
    for probe in _PROBES:
        pairs = [c for c in changes if c.probe == probe and c.original in by_text]
        changed = zip(pairs, rate([_split(pair.changed) for pair in pairs]), strict=True)
        figures[probe] = fmean(by_text[c.original].score > score.score for c, score in changed)
    followers = [*passages[1:], passages[0]]
    joined = rate([first + second for first, second in zip(passages, followers, strict=True)])
    figures["jump_located"] = fmean(
        _lowest(score) == len(first) for first, score in zip(passages, joined, strict=True)
    )
    if long := [document for document in documents if _opening(document, _LONG_WORDS)]:
        for name, words in (("opening", _PASSAGE_WORDS), ("whole_700_words", _LONG_WORDS)):
            texts = [_opening(document, words) for document in long[:_LONG_TEXTS]]
            figures[name] = fmean(score.score for score in rate(texts))
    return figures
