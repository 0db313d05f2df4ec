"""The shipped scorer, and rebuilding one on a tiny network."""

import json
import random
import textwrap

import numpy as np
import pytest
from typer.testing import CliRunner

from rst_coherence import RstCoherenceError, Scorer
from rst_coherence.cli.main import app
from rst_coherence.scorers.general_1 import reading
from rst_coherence.scorers.general_1.network import Design
from rst_coherence.scorers.general_1.weights import WEIGHTS
from rst_coherence.scoring.cautions import cautions
from rst_coherence.scoring.explain import judge_passages
from rst_coherence.scoring.general import GeneralRater
from rst_coherence.scoring.rebuild import rebuild
from tests.samples import prose, tiny_encoder, write_csv

SENTENCES = [
    "The town closed its old bridge in May, after engineers found cracks in two of the piers.",
    "Since then, drivers have had to cross the river ten miles upstream.",
    "The detour has hurt the shops on both banks, which depend on passing traffic.",
    "Their owners have therefore asked the council to pay for a ferry.",
    "The council will vote on the request next week.",
]
TEXT = " ".join(SENTENCES)
OFF_TOPIC = "Whisk the eggs with sugar until the batter is pale and fluffy."
INTRUDED = " ".join([*SENTENCES[:2], OFF_TOPIC, *SENTENCES[2:]])


@pytest.fixture(scope="module")
def rater():
    return GeneralRater()


def test_it_prefers_a_text_to_its_damaged_versions(rater):
    shuffled, repeating = (
        " ".join(SENTENCES[i] for i in order) for order in ((3, 1, 4, 0, 2), (0, 1, 2, 1, 3, 4))
    )
    whole, *others = rater.rate([TEXT, shuffled, repeating, INTRUDED])
    assert all(1 < other.score < whole.score < 5 for other in others)
    assert whole.label == 3 and whole.percentile > 60 and not whole.warnings
    assert sum(whole.probabilities) == pytest.approx(1)
    assert WEIGHTS.stat().st_size < 6e6


def test_the_explanation_marks_the_intruder_and_nothing_in_a_sound_text(rater):
    for text, expected in ((TEXT, []), (INTRUDED, [OFF_TOPIC])):
        passages = judge_passages(rater, text, rater.rate([text])[0])
        assert [text[p.start : p.end] for p in passages if p.level] == expected


def test_wrapping_case_spacing_and_the_batch_change_nothing(rater):
    versions = [textwrap.fill(TEXT, 30), TEXT.lower(), TEXT.replace(",", " ,").replace(".", " .")]
    versions.append(TEXT.replace(" The detour", "\n\n-----\n\nThe detour"))
    assert {score.score for score in rater.rate(versions)} == {rater.rate([TEXT])[0].score}


def test_the_end_of_a_long_text_is_read_and_offsets_are_in_the_text_as_given(rater):
    opening = "\r\n\r\n".join([f"  {TEXT}"] * 5)
    text = f"{opening} {OFF_TOPIC}"
    before, after = rater.rate([opening, text])
    assert [text[s.start : s.end] for s in after.sentences] == [*SENTENCES * 5, OFF_TOPIC]
    assert after.score != before.score
    assert all(sentence.fit < 0.5 for sentence in before.sentences[5:])  # repeats, in every window
    assert before.score < 2 < rater.rate([TEXT])[0].score


def test_odd_texts_get_a_warning_or_a_reason(rater):
    scores = rater.rate(["Yes.", "\ud800 a", "x" * 900])
    *empty, long = rater.rate(["!!! ???", "\u200b\x00", "\ufeff", " \n", "a" * 500_001])
    assert all(score.warnings and 1 <= score.score <= 5 for score in scores)
    assert ({failure.reason for failure in empty}, long.reason) == ({"empty text"}, "too long")


@pytest.mark.parametrize(
    "text",
    [
        "Die Stadt hat die alte Brücke gesperrt. Seitdem ist der Weg nicht mehr so kurz.",
        "La ville a fermé le vieux pont en mai. Depuis, les voitures font un long détour.",
        "Город закрыл старый мост в мае. С тех пор водители едут в объезд.",
    ],
)
def test_other_languages_are_warned_of(text):
    assert cautions(text, 2) == ("The text does not look like English, so its score means little.",)


def test_the_command_works_in_any_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "essay.txt").write_text(INTRUDED)
    done = CliRunner().invoke(app, ["score", "essay.txt", "--json", "--explain"])
    line = json.loads(done.stdout)
    worst = min(line["sentences"], key=lambda sentence: sentence["fit"])
    assert INTRUDED[worst["start"] : worst["end"]] == OFF_TOPIC and line["warnings"] == []
    assert "general" in done.stderr and OFF_TOPIC in (tmp_path / "explanation.html").read_text()


def test_rebuilding_resumes_and_gives_a_file_that_scores(tmp_path, monkeypatch):
    monkeypatch.setattr(reading.Reader, "_surprise", lambda _, text: {"surprise": np.ones(9)})
    rng, out = random.Random(0), tmp_path / "mine.safetensors"
    (tmp_path / "prose").mkdir()
    for number in range(6):
        (tmp_path / f"prose/{number}.txt").write_text("\n\n".join(prose(rng) for _ in range(6)))
    table = write_csv(
        tmp_path / "a.csv", [["text", "score"], *([prose(rng), n % 5] for n in range(20))]
    )
    design = Design(encoder=str(tiny_encoder(tmp_path / "tiny")), adapted_layers=1, rank=2)
    rebuild(tmp_path / "prose", [table], out, 3, design)
    first = out.read_bytes()
    monkeypatch.setattr("rst_coherence.scorers.general_1.pretraining.passage_loss", None)
    rebuild(tmp_path / "prose", [table], out, 3, design)
    assert out.read_bytes() == first and len(Scorer(out).score(TEXT).sentences) == 5
    out.write_bytes(first[:-9])
    with pytest.raises(RstCoherenceError, match="not a whole file"):
        Scorer(out)
