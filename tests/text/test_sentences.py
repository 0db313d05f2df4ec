import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rst_coherence import parse
from rst_coherence.corpus.build import build_document
from rst_coherence.parsers.treebank.gum import SPOKEN_GENRES, read_split
from rst_coherence.parsers.treebank.splitter import boundary_f1, train_splitter
from rst_coherence.text.sentences import MODEL
from rst_coherence.text.structure import sentence_spans

# Each text, with | where a sentence ends.
CASES = [
    "The bus was late.|Nobody minded!|Why would they?|Ask Tom.",
    "Bring soap, towels, etc. |The rest is here.",
    "Doors open at 7 a.m. |Come early. |They shut at 9 p.m. on Fridays.",
    "Take vitamin C. |It helps. |John F. Brown said so to J. K. Lee.",
    "Dr. Wu of Acme Inc. lives at No. 12 on Oak Rd. with Mrs. Day.",
    "Add 3 tbsp. of oil and 2 lbs. of rice on Feb. 14.",
    "It was all right... |We would not return.",
    "Well... maybe not.",
    '"Who is there?" he asked. |"Me." |She came in.',
    "It was cheap (honestly!) but cold. |(We left. ) |So did they.",
    "See www.example.org.Uk or mail a.b@c.de about Node.js and 3.14 today.",
    "i went twice. |it was shut. |never again",
    "To do:\n|1. Buy milk.\n|2. Ring home.\n|a) first part\n|b) second part",
    "Steps: |1. Open it. |2. Close it.",
    "Hello all,\n|The printer is mended\n|* use tray two\n|* no staples\n|Regards,\n|Sam Hill",
    "From: Ann\n|Subject: lunch on Friday\n|Sent: Monday",
    "Preface ............ 3\n|Index . . . . . . . . 90",
    "We walked along the river for an hour before we met\nMaria, who had come all the way from the village of\nHolt. |She was tired.",
    "Will you be there\n> > on time?\n|> Yes.",
]


def sentences(text, splitter="learned"):
    return [text[a:b] for paragraph in sentence_spans(text, splitter) for a, b in paragraph]


@pytest.mark.parametrize("marked", CASES)
def test_everyday_cases(marked):
    expected = [part.strip().removeprefix("> ") for part in marked.split("|")]
    assert sentences(marked.replace("|", "")) == expected


@settings(max_examples=300)
@given(
    st.lists(
        st.sampled_from([*'.!?")>-: \n\r1é', "\n\n", "etc", "The", "a", "...", "😀"]), max_size=14
    ).map("".join)
)
def test_sentences_hold_every_character_but_spaces_and_reply_marks(text):
    found = sentences(text)
    assert all(sentence and sentence == sentence.strip() for sentence in found)
    assert "".join("".join(found).replace(">", "").split()) == "".join(
        text.replace(">", "").split()
    )


@pytest.mark.parametrize(
    "unit", [".", ". ", "a.", "A. ", "!?", ")", "> ", "a\n", "- a\n", " ", "[1", '."']
)
def test_long_repetitions_finish(unit):
    """At this length, anything quadratic would not."""
    assert sentences("Go. " + unit * (60_000 // len(unit)) + " End.")[-1].endswith("End.")


def test_reply_marks_change_neither_the_tree_nor_the_words():
    plain = "Could you ring me when\nthe parcel arrives?\n\nI will, unless I am out."
    quoted = "\n".join(f"> {line}" for line in plain.split("\n"))
    first, second = (build_document(text, parse(text)) for text in (plain, quoted))
    assert (first.tree.nodes, first.edu_words) == (second.tree.nodes, second.edu_words)
    assert "".join(edu.text for edu in second.tree.edus) == quoted


def test_the_parser_takes_sentences_and_lines():
    text = "The bus was late.We walked, as it was dry.Nobody minded."
    assert [edu.text for edu in parse(text, units="sentences").edus] == sentences(text)
    assert {18 - 1, 42} <= {edu.start for edu in parse(text).edus}
    lines = "Cats purr\nand dogs bark\nall day"
    spaced = lines.replace("\n", "\n\n")
    assert parse(lines, paragraphs="lines").nodes == parse(spaced, markup="none").nodes
    assert len(parse(spaced, units="sentences").edus) == 1  # one sentence, typed double-spaced


def test_the_older_splitter_is_as_it_was():
    assert sentences("It broke.We left. Bring pens, etc. Then go.", "punkt") == [
        "It broke.We left.",
        "Bring pens, etc. Then go.",
    ]


def test_the_shipped_model_is_what_training_gives_and_scores_as_documented(
    reference_data, tmp_path
):
    train_splitter(read_split(reference_data / "gum", "train"), tmp_path / "again.json")
    assert (tmp_path / "again.json").read_text().split('"common_words"')[
        1
    ] == MODEL.read_text().split('"common_words"')[1]
    dev = [d for d in read_split(reference_data / "gum", "dev") if d.genre not in SPOKEN_GENRES]
    assert boundary_f1(dev, "learned") > 96
