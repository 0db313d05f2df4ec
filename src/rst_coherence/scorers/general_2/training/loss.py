"""What the network learns from one labelled text."""

import torch
import torch.nn.functional as F
from torch import Tensor

from rst_coherence.scorers.faults import KINDS
from rst_coherence.scorers.general_2.network import Judgement, text_value
from rst_coherence.scorers.general_2.training.labelled import SOUND, WORSE, LabelledText, Mark

CLASSES = (SOUND, *KINDS)
_RATING_WEIGHT, _EDITED_RATING_WEIGHT = 16, 2
# Near the labelling model's mean ratings of written passages, with each kind of edit.
_USUAL_RATINGS = {SOUND: 96, "repetition": 68, "connective": 66}
_FAULTY_RATING = 54


def text_loss(text: LabelledText, judgement: Judgement) -> Tensor:
    count = len(text.sentences)
    values, loss = judgement.values[:count], torch.zeros(())
    if text.rating is not None:
        loss += _RATING_WEIGHT * text.weight * _rating_loss(values, text.rating)
    elif text.edits:
        loss += _EDITED_RATING_WEIGHT * _rating_loss(values, _USUAL_RATINGS[SOUND])
    for index, mark in marks_of(text).items():
        loss += _naming_loss(judgement, index, mark)
    for index, edit in enumerate(text.edits, count):
        value = judgement.values[index]
        if edit.kind != SOUND:
            loss += 0.5 * F.softplus(value - values[edit.at])
        if edit.kind != WORSE:
            edited = torch.cat([values[: edit.at], value[None], values[edit.at + 1 :]])
            rating = usual_rating(text.with_edit(edit))
            loss += _EDITED_RATING_WEIGHT * _rating_loss(edited, rating)
    return loss


def usual_rating(text: LabelledText) -> float:
    """Its own, or else that of texts with such faults."""
    if text.rating is not None:
        return text.rating
    kinds = [fault.kind for fault in text.faults or ()] or [SOUND]
    return min(_USUAL_RATINGS.get(kind, _FAULTY_RATING) for kind in kinds)


def marks_of(text: LabelledText) -> dict[int, Mark]:
    """By index in the text's layout, for each sentence whose kind is known."""
    marks = {}
    if text.faults is not None or text.edits:
        marks = {at: Mark(at=at, kind=SOUND) for at in range(len(text.sentences))}
    marks |= {fault.at: fault for fault in text.faults or ()}
    edits = enumerate(text.edits, len(text.sentences))
    return marks | {index: edit for index, edit in edits if edit.kind != WORSE}


def _rating_loss(values: Tensor, rating: float) -> Tensor:
    return F.binary_cross_entropy_with_logits(text_value(values), torch.tensor(rating / 100))


def _naming_loss(judgement: Judgement, index: int, mark: Mark) -> Tensor:
    loss = -judgement.kinds[index].log_softmax(0)[CLASSES.index(mark.kind)]
    if mark.related is not None:
        loss = loss - judgement.pointers[index].log_softmax(0)[mark.related]
    return loss
