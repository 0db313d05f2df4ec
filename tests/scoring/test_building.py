"""general-2's network, its training and its card's figures, on a tiny encoder."""

import json
import random
from contextlib import suppress

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from transformers import AutoModel

from rst_coherence import RstCoherenceError, Scorer
from rst_coherence.features.deberta import Deberta
from rst_coherence.scorers.general_2 import reading, weights
from rst_coherence.scorers.general_2.calibration import BOUNDARIES, class_chances, on_scale
from rst_coherence.scorers.general_2.layout import lay_out
from rst_coherence.scorers.general_2.network import Design, Judge, text_value
from rst_coherence.scorers.general_2.pieces import Cutter
from rst_coherence.scorers.general_2.training import loop
from rst_coherence.scorers.general_2.training.loss import text_loss
from rst_coherence.scorers.general_2.weights import scoring_judge
from rst_coherence.scoring.building import rebuild as building
from rst_coherence.scoring.building.figures import card_figures
from rst_coherence.scoring.building.labelled_files import read_labelled
from tests.samples import WORDS, tiny_deberta, write_csv

MARKERS, SENTENCES = (101, 102), [[2000, 2001], [3000, 3001, 3002], [4000]]
STRANGER = "Quartz quartz quartz quartz."


@pytest.fixture(autouse=True)
def without_the_language_model(monkeypatch):
    monkeypatch.setattr(weights, "load_beside", lambda load, device: (load(), no_surprise))


def no_surprise(sentences):
    return [np.ones(1) for _ in sentences]


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    return tiny_deberta(tmp_path_factory.mktemp("tiny"))


@pytest.fixture(scope="module")
def judge(encoder):
    judge = Judge(Deberta(encoder), adapted_layers=1, rank=2).requires_grad_(False)
    for parameter in judge.adapters.parameters():
        parameter.normal_(std=0.3)
    return judge


def test_the_encoder_is_the_one_in_transformers(encoder):
    ours, pieces = Deberta(encoder), list(range(2000, 2090))  # further than its buckets reach
    view = ours.view(torch.arange(90), torch.ones(90, 90, dtype=bool))
    states = ours.embed(pieces)
    for number in range(2):
        states, _ = ours.through(number, states, [view])
    theirs = AutoModel.from_pretrained(encoder).eval()(torch.tensor([pieces])).last_hidden_state
    torch.testing.assert_close(states, theirs[0], atol=1e-4, rtol=0)


def test_an_alternative_is_judged_as_it_would_be_in_a_text_of_its_own(judge):
    other = [5000, 5001]
    (packed,) = judge([lay_out(SENTENCES, MARKERS, [(at, other) for at in range(3)])])
    for at in range(3):
        (alone,) = judge([lay_out([*SENTENCES[:at], other, *SENTENCES[at + 1 :]], MARKERS)])
        torch.testing.assert_close(packed.kinds[3 + at], alone.kinds[at])
        torch.testing.assert_close(packed.values[:at], alone.values[:at])
        assert not torch.allclose(packed.kinds[at], alone.kinds[at])


@pytest.mark.parametrize(
    ("precision", "tolerance"), [("float32", {}), ("bfloat16", {"atol": 0.02, "rtol": 0})]
)
def test_folded_adapters_judge_as_they_did_in_training(
    precision, tolerance, judge, encoder, monkeypatch
):
    monkeypatch.setattr(weights, "PRECISION", precision)
    folded = scoring_judge(Design(encoder=str(encoder)), judge.state_dict())
    layouts = [lay_out(SENTENCES, MARKERS)]
    torch.testing.assert_close(folded(layouts)[0].kinds, judge(layouts)[0].kinds, **tolerance)


def test_a_gpus_batches_give_what_single_windows_give(judge, encoder):
    reader, rng = reading.Reader(judge, Cutter(encoder), no_surprise), random.Random(0)
    jobs = [job for n in range(5) for job in reader._jobs(n, sentences(rng, n + 1))]
    batches = list(reading._batches(jobs, 40))
    assert 1 < len(batches) < len(jobs)
    together = [judgement for batch in batches for judgement in reader._judged(batch)]
    for job, judgement in zip(jobs, together, strict=True):
        torch.testing.assert_close(judgement.kinds, reader._judged([job])[0].kinds)


def test_long_texts_and_long_sentences_get_one_row_for_each_sentence(judge, encoder):
    text = [*sentences(random.Random(0), 90), "word " * 700, "End."]
    (found,) = reading.Reader(judge, Cutter(encoder), no_surprise)([text])
    assert len(found.values) == 92 and found.related[0] is None
    assert all(related is None or related < at for at, related in enumerate(found.related))


def test_odd_wording_lowers_a_fit_and_renames_no_fault(judge, encoder):
    def surprise(sentences):  # a copied piece has none
        return [np.array([1.0, np.nan]), np.array([3.0, 3.0, np.nan, 3.0])]

    texts = [sentences(random.Random(0), 2)]
    (plain,) = reading.Reader(judge, Cutter(encoder), no_surprise)(texts)
    (odd,) = reading.Reader(judge, Cutter(encoder), surprise)(texts)
    assert odd.oddness.tolist() == [0, 3] and odd.surprise == 2.5
    calibration = weights.read_weights(weights.WEIGHTS)[0].calibration
    before, after = calibration.chances(plain), calibration.chances(odd)
    assert after[0, 0] == before[0, 0] and after[1, 0] < before[1, 0]
    assert after[1, 1:].argsort().tolist() == before[1, 1:].argsort().tolist()


@given(st.lists(st.floats(-8, 8), min_size=1, max_size=9), st.floats(0.2, 5))
def test_a_worse_sentence_lowers_the_value_and_the_likeliest_class_is_the_label(values, slope):
    values = torch.tensor(values, dtype=torch.float64)
    value = float(text_value(values))
    assert float(values.min()) - 1e-9 <= value <= float(values.mean()) + 1e-9
    assert text_value(torch.cat([values[:1] - 1, values[1:]])) < value
    assert class_chances(value, slope).argmax() == np.digitize(on_scale(value), BOUNDARIES)


def sentences(rng, count):
    return [f"The {' '.join(rng.sample(WORDS, 4))}." for _ in range(count)]


def write_passages(path, seed, count):
    rng, lines = random.Random(seed), []
    for _ in range(count):
        edits = [
            {"at": rng.randint(1, 2), "kind": "off_topic", "sentence": STRANGER},
            {"at": 1, "kind": "sound", "sentence": sentences(rng, 1)[0]},
        ]
        lines.append(json.dumps({"sentences": sentences(rng, 3), "edits": edits}))
    path.write_text("\ufeff" + "\r\n".join(lines) + "\r\n\r\n")
    return path


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("sources"), random.Random(0)
    (folder / "prose").mkdir()
    documents = (json.dumps({"text": " ".join(sentences(rng, 25))}) for _ in range(500))
    (folder / "prose/all.jsonl").write_text("\n".join(documents))
    rows = [["text", "score"], *([" ".join(sentences(rng, 3)), n % 5] for n in range(10))]
    files = [write_passages(folder / "edits.jsonl", 1, 150), write_csv(folder / "a.csv", rows)]
    return folder / "prose", files


def test_a_rebuilt_scorer_names_what_it_was_taught_and_is_measured_on_the_rest(
    sources, encoder, tmp_path, monkeypatch
):
    monkeypatch.setattr(loop, "_LEARNING_RATE", 2e-2)
    (prose, files), out = sources, tmp_path / "mine.safetensors"
    building.rebuild(prose, files, out, 40, Design(encoder=str(encoder), adapted_layers=1, rank=2))
    score = Scorer(out).score(" ".join([*sentences(random.Random(5), 2), STRANGER]))
    assert [[fault.kind for fault in s.faults] for s in score.sentences] == [[], [], ["off_topic"]]
    with pytest.raises(RstCoherenceError, match="only 0 usable texts"):
        card_figures(str(out), prose, files[:1], "cpu")
    figures = card_figures(str(out), prose, [write_passages(tmp_path / "b.jsonl", 2, 20)], "cpu")
    assert figures["b.jsonl"]["is_named_first"] == figures["b.jsonl"]["has_the_lowest_fit"] == 1
    out.write_bytes(out.read_bytes()[:-9])
    with pytest.raises(RstCoherenceError, match="not a whole file"):
        Scorer(out)


def test_training_resumes_unless_its_code_has_changed(sources, encoder, tmp_path, monkeypatch):
    design, learned = Design(encoder=str(encoder), adapted_layers=1, rank=2), []

    def rebuild(name, stop_after=None):
        def counted(*arguments):
            if len(learned) == stop_after:
                raise KeyboardInterrupt
            learned.append(1)
            return text_loss(*arguments)

        learned.clear()
        monkeypatch.setattr(loop, "text_loss", counted)
        with suppress(KeyboardInterrupt):
            building.rebuild(*sources, tmp_path / name, 3, design)
        return len(learned) // loop.TEXTS_PER_STEP

    monkeypatch.setattr(loop, "_STEPS_PER_CHECKPOINT", 1)
    assert [rebuild("whole"), rebuild("parts", stop_after=8), rebuild("parts")] == [3, 1, 2]
    assert (tmp_path / "whole").read_bytes() == (tmp_path / "parts").read_bytes()
    monkeypatch.setattr(building, "code_fingerprint", lambda module: "edited")
    assert rebuild("parts") == 3


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ({}, "needs a rating, faults or edits"),
        ({"rating": 120}, "rating Input should be less"),
        ({"faults": [{"at": 2, "kind": "gap"}]}, "no sentence 2"),
        ({"faults": [{"at": 1, "kind": "sound"}]}, "a kind is one of"),
        ({"faults": [{"at": 1, "kind": "repetition", "related": 1}]}, "before 1"),
        ({"rating": 50, "version": 2}, "version"),
    ],
)
def test_a_bad_labelled_text_is_named_by_its_line(labels, message, tmp_path):
    lines = [{"sentences": ["One.", "Two."], **more} for more in ({"rating": 5}, labels)]
    (tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, lines)))
    with pytest.raises(RstCoherenceError, match=f"a.jsonl, line 2: .*{message}"):
        read_labelled(tmp_path / "a.jsonl")
