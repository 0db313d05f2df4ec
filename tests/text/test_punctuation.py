import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rst_coherence.text.punctuation import RULES, repair
from rst_coherence.text.settings import ADDED_IN_VERSION_2, PunctuationSettings
from rst_coherence.text.structure import paragraph_spans, sentence_spans
from rst_coherence.text.words import words

PIECES = [
    *"()[]{}.-:;'\"=!é1 \n\t",
    "\n\n",
    "----",
    "etc.",
    "U.S.",
    "word",
    "http://a.b",
    ":))",
    "' '",
    "🎉",
]
CASES = [
    ("rule_lines", "One.\n======\nTwo.", "One.\n--\nTwo."),
    ("dash_runs", "Wait-----what?", "Wait--what?"),
    ("emoticons", "Nice :))) indeed.", "Nice :) indeed."),
    ("square_brackets", "A and b] c.", "A and b) c."),
    ("square_pairs", "As in [3] and [4, 5].", "As in (3) and (4, 5)."),
    ("closing_brackets", 'Bolt (the "Seller").', 'Bolt (the "Seller" ).'),
    ("closing_brackets", "A (‘b’) c (Feb.) d (why?) e.", "A (‘b’ ) c (Feb. ) d (why? ) e."),
    ("fused_brackets", "(pens, etc.) and (the U.S.) too.", "(pens, etc. ) and (the U.S. ) too."),
    ("fused_brackets", "See (http://a.com) and ((this)).", "See ( http://a.com ) and ( (this) )."),
    ("empty_quotes", "He wrote ' ' there.", "He wrote '' there."),
    ("final_stops", "Thanks\n\nBob\n\nwww.a.com\n\n**", "Thanks.\n\nBob.\n\nwww.a.com .\n\n** ."),
]


@pytest.mark.parametrize(("rule", "text", "expected"), CASES)
def test_each_rule_repairs_counts_and_switches_off(rule, text, expected):
    result = repair(text)
    assert result.text == expected
    assert [name for name, count in result.counts.items() if count] == [rule]
    assert repair(text, PunctuationSettings(**{rule: False})).counts[rule] == 0


def test_every_rule_has_a_switch():
    assert set(RULES) == {case[0] for case in CASES}
    assert set(PunctuationSettings.model_fields) == {*RULES, "no_stop_after_symbols"}


@pytest.mark.parametrize("text", ["We won! 🎉", "Sold. ❤️ ★★", "Really? :)", "🎉", "...", "!!!"])
def test_no_stop_is_added_that_would_stand_alone(text):
    assert repair(text).text == text
    assert repair(text, PunctuationSettings(no_stop_after_symbols=False)).text == text + " ."


def test_a_word_before_an_emoji_still_gets_its_stop():
    assert repair("Cheers 🎉").text == "Cheers 🎉 ."


def test_earlier_models_get_the_repairs_that_they_were_trained_with():
    earlier = PunctuationSettings(**dict.fromkeys(ADDED_IN_VERSION_2, False))
    text = 'See [3] (the "Seller") (Feb.) (etc.) b]! 🎉'
    assert repair(text, earlier).text == 'See [3] (the "Seller") (Feb.) (etc. ) b)! 🎉 .'


@settings(max_examples=400)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join) | st.text(max_size=20))
def test_repair_is_idempotent_and_keeps_words_and_paragraphs(text):
    def letters(text):
        return ["".join(filter(str.isalnum, text[a:b])) for a, b in paragraph_spans(text)]

    once = repair(text).text
    assert repair(once).text == once
    assert letters(once) == letters(text)


def test_clean_prose_is_untouched():
    text = 'Dear Dr. Lee,\n\nIt rained (a lot) -- "too much," he said. (It stopped). Really?\n\nAs follows:\n'
    assert repair(text).text == text


@pytest.mark.parametrize("unit", [*PIECES, "[a", "a.)", "- ", " \n"])
def test_long_repetitions_take_a_bounded_number_of_passes(unit, monkeypatch):
    """At this length a quadratic pattern would not finish, and no pass count may grow."""
    passes, last_rule = [], RULES["final_stops"]
    monkeypatch.setitem(RULES, "final_stops", lambda text: passes.append(1) or last_rule(text))
    text = "a " + unit * (100_000 // len(unit)) + " b"
    repair(text)
    assert len(passes) <= 4 * len(paragraph_spans(text))


def test_structure():
    text = "Mr. Li can’t go. He left.\n \nNew\nline"
    spans = sentence_spans(text)
    assert [[text[a:b] for a, b in p] for p in spans] == [
        ["Mr. Li can’t go.", "He left."],
        ["New\nline"],
    ]
    assert words("Mr. Li can’t go.") == ["Mr.", "Li", "ca", "n't", "go", "."]
