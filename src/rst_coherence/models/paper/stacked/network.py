"""Any variant, composed from the stacked layers. It mirrors `CoherenceModel`."""

from collections.abc import Mapping

import torch
from torch import Tensor

from rst_coherence.models.paper.plan import PARSEQ_LEVELS, Plan
from rst_coherence.models.paper.stacked.cells import take
from rst_coherence.models.paper.stacked.layers import (
    Dense,
    Linear,
    Lstm,
    TreeLstm,
    with_zero_memory,
)
from rst_coherence.models.paper.stacked.parameters import Parameters
from rst_coherence.models.paper.stacked.schedule import Schedule

Schedules = Mapping[str, Schedule]


def mask_sizes(plan: Plan) -> list[int]:
    """Of a step's dropout masks, in the order in which they are drawn."""
    sizes = []
    if plan.has_parseq_layer:
        sizes += [plan.hidden, 2 * plan.hidden]
    if plan.has_ensemble_layer:
        sizes += [plan.document_size, 2 * plan.hidden]
    return sizes


def _word_vectors(schedule: Schedule, vectors: Tensor) -> Tensor:
    return take(vectors, schedule.features[..., 0] % len(vectors))  # NONE is the last row


class ParSeq:
    def __init__(self, parameters: Parameters, plan: Plan) -> None:
        self._directions = plan.architecture.directions
        self._words, self._sentences, self._paragraphs = (
            Lstm(parameters, f"parseq.{level}") for level in PARSEQ_LEVELS
        )

    def forward(self, schedules: Schedules, vectors: Tensor) -> Tensor:
        """The document's vector (seeds x 1 x H)."""
        words, sentences, paragraphs = (schedules[f"parseq.{level}"] for level in PARSEQ_LEVELS)
        x = self._summed(self._words.forward(words, _word_vectors(words, vectors))[:, :, 0])
        x = self._summed(self._sentences.forward(sentences, self._repeated(x))[:, :, 0])
        return self._summed(self._paragraphs.forward(paragraphs, self._repeated(x))[:, :, 0])

    def backward(self, dy: Tensor) -> None:
        for lstm in (self._paragraphs, self._sentences):
            dy = self._summed(lstm.backward(with_zero_memory(self._repeated(dy))))
        self._words.store_gradients(with_zero_memory(self._repeated(dy)))  # vectors are frozen

    def _repeated(self, by_seed: Tensor) -> Tensor:
        return by_seed.repeat(self._directions, 1, 1)

    def _summed(self, by_run: Tensor) -> Tensor:
        return by_run.unflatten(0, (self._directions, -1)).sum(0)


class Network:
    def __init__(self, plan: Plan, parameters: Parameters, vectors: Tensor) -> None:
        flags, self._vectors, self._mask_sizes = plan.variant, vectors, mask_sizes(plan)
        self._tree_size = 2 * plan.hidden if flags.tree else 0
        self._edus = Lstm(parameters, "tree.edus") if flags.edus else None
        self._tree = TreeLstm(parameters, plan) if flags.tree else None
        self._parseq = ParSeq(parameters, plan) if flags.parseq else None
        self._parseq_layer = Dense(parameters, "parseq_layer") if plan.has_parseq_layer else None
        self._ensemble = Dense(parameters, "ensemble_layer") if plan.has_ensemble_layer else None
        self._output = Linear(parameters, "output.weight", "output.bias")

    def forward(self, schedules: Schedules, masks: Tensor) -> Tensor:
        """Seeds x 3. `masks` is each seed's scaled dropout masks, end to end."""
        each_mask = masks[:, None].split(self._mask_sizes, 2) if self._mask_sizes else ()
        parts, leaves = [], None
        if self._edus:
            edus = schedules["tree.edus"]
            leaves = self._edus.forward(edus, _word_vectors(edus, self._vectors))
        if self._tree:
            parts.append(self._tree.forward(schedules["tree"], leaves))
        if self._parseq:
            text = self._parseq.forward(schedules, self._vectors)
            if self._parseq_layer:
                text = self._parseq_layer.forward(text, *each_mask[:2])
            parts.append(text)
        document = torch.cat(parts, 2)
        if self._ensemble:
            document = self._ensemble.forward(document, *each_mask[2:])
        return self._output.forward(document)[:, 0]

    def backward(self, d_outputs: Tensor) -> None:
        d_document = self._output.backward(d_outputs[:, None])
        if self._ensemble:
            d_document = self._ensemble.backward(d_document)
        if self._parseq:
            d_text = d_document[..., self._tree_size :]
            if self._parseq_layer:
                d_text = self._parseq_layer.backward(d_text)
            self._parseq.backward(d_text)
        if self._tree:
            d_leaves = self._tree.backward(d_document[..., : self._tree_size])
            if self._edus:
                self._edus.store_gradients(d_leaves)
