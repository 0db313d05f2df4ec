"""The shipped scorers."""

import json
import re
import textwrap
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from typer.testing import CliRunner

from rst_coherence.cli.main import app
from rst_coherence.scorers.general_1.weights import WEIGHTS as FIRST_WEIGHTS
from rst_coherence.scorers.general_2.weights import WEIGHTS
from rst_coherence.scoring.cautions import cautions
from rst_coherence.scoring.explain import explanation_page, judge_passages
from rst_coherence.scoring.scorer import open_rater
from rst_coherence.text.reading import USUAL_READING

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
CONTRADICTING = " ".join([*SENTENCES[:4], "The bridge has stayed open to traffic all year."])
RESTATED = "Motorists now have to go ten miles up the river to get across."
RESTATING = " ".join([*SENTENCES[:3], RESTATED, *SENTENCES[3:]])
SHUFFLED = " ".join(SENTENCES[i] for i in (3, 1, 4, 0, 2))
# general-1's are from the release that introduced it. 8-bit products differ between processors.
PINNED = {
    "general-1": ([4.3967, 3.8103, 3.4323], 0.1),
    "general-2": ([4.6811, 3.0445, 2.7965], 0.05),
}
opened = cache(open_rater)


@pytest.fixture(scope="module", params=PINNED)
def rater(request):
    return opened(request.param)


@pytest.mark.parametrize("name", PINNED)
def test_published_scores_can_be_had_again(name):
    expected, tolerance = PINNED[name]
    scores = opened(name).rate([TEXT, INTRUDED, SHUFFLED])
    assert [score.score for score in scores] == pytest.approx(expected, abs=tolerance)
    assert all(score.signature.startswith(f"{name}|weights:") for score in scores)


def test_general_is_the_newest_and_a_file_is_read_by_its_version():
    assert open_rater("general").signature() == open_rater(WEIGHTS).signature()
    assert open_rater("general").signature() == opened("general-2").signature()
    assert open_rater(FIRST_WEIGHTS).signature() == opened("general-1").signature()
    assert WEIGHTS.stat().st_size + FIRST_WEIGHTS.stat().st_size < 20e6


def test_it_prefers_a_text_to_its_damaged_versions(rater):
    repeating = " ".join(SENTENCES[i] for i in (0, 1, 2, 1, 3, 4))
    whole, *others = rater.rate([TEXT, SHUFFLED, repeating, INTRUDED])
    assert all(1 < other.score < whole.score < 5 for other in others)
    assert whole.label == 3 and whole.percentile > 60 and not whole.warnings
    for score in (whole, *others):
        assert sum(score.probabilities) == pytest.approx(1)
        assert score.label - 1 == np.argmax(score.probabilities)
        assert score.label - 1 == np.digitize(score.score, score.boundaries)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (TEXT, {}),
        (INTRUDED, {2: ("off_topic", None)}),
        (CONTRADICTING, {4: ("contradiction", 0)}),
        (RESTATING, {3: ("repetition", 1)}),
    ],
    ids=["sound", "intruded", "contradicting", "restating"],
)
def test_a_fault_is_named_with_the_sentence_that_it_concerns(text, expected):
    (score,) = opened("general-2").rate([text])
    found = {at: s.faults[0] for at, s in enumerate(score.sentences) if s.faults}
    assert {at: (fault.kind, fault.related) for at, fault in found.items()} == expected
    for fault in found.values():
        assert fault.related is None or SENTENCES[fault.related][:30] in fault.message


def test_the_explanation_marks_the_intruder_and_nothing_in_a_sound_text(rater):
    for text, expected in ((TEXT, []), (INTRUDED, [OFF_TOPIC])):
        passages = judge_passages(rater, text, rater.rate([text])[0])
        assert [text[p.start : p.end] for p in passages if p.level] == expected


def test_the_page_links_a_fault_to_its_sentence_and_never_clears_a_low_score():
    rater, text = (
        opened("general-2"),
        RESTATING.replace("ten miles upstream", "ten <miles> upstream"),
    )
    (score,) = rater.rate([text])
    page = explanation_page(rater, [("<essay>", text, score)], USUAL_READING)
    assert 'data-label="repetition"' in page and 'href="#text0-s1">See sentence 2' in page
    assert "<small>repetition</small>" in page and "Rated by general-2" in page
    assert "<miles>" not in page and "<essay>" not in page
    assert set(re.findall('href="#(.*?)"', page)) <= set(re.findall(' id="(.*?)"', page))
    unmarked = tuple(replace(sentence, faults=()) for sentence in score.sentences)
    for label in (1, 2, 3):
        cleared = replace(score, label=label, sentences=unmarked)
        page = explanation_page(rater, [("essay", text, cleared)], USUAL_READING)
        assert ("No sentence stands out" in page) == (label == 3)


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
    assert before.label == 1 and before.score < rater.rate([TEXT])[0].score - 2


def test_every_copy_in_a_loop_points_to_the_first_saying():
    (score,) = opened("general-2").rate([" ".join([TEXT] * 5)])
    found = [[(f.kind, f.related) for f in s.faults] for s in score.sentences]
    assert found == [[]] * 5 + [[("repetition", at % 5)] for at in range(20)]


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
