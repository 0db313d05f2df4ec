"""The same words give the same sentences, in whatever form they come."""

import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rst_coherence import parse
from rst_coherence.parsers.api import parse_prose
from rst_coherence.text.blocks import read_prose
from rst_coherence.text.plain import plain_text
from rst_coherence.text.reading import Reading
from rst_coherence.text.structure import sentence_spans

SENTENCES = A, B, C, D = [
    "The harbour froze in January, which nobody had expected.",
    "Fishermen walked to their boats across the well-known channel.",
    "Some of them sold the catch on the ice.",
    "When the thaw came in March, the market returned to the quay.",
]
PLAIN = f"{A} {B}\n\n{C} {D}"
BARE = [sentence[:-1] for sentence in SENTENCES]
WRAPPED = textwrap.wrap(" ".join(SENTENCES), 45)


def each(pattern, sentences=SENTENCES, gap="\n"):
    return gap.join(pattern.format(s=s, n=n, a="abcd"[n - 1]) for n, s in enumerate(sentences, 1))


def words(text, **reading):
    return [sentence.words for sentence in read_prose(text, Reading(**reading)).sentences]


def paged(furniture):
    return "\n".join(WRAPPED[:2]) + furniture + "\n".join(WRAPPED[2:])


FORMS = {
    "windows": "\ufeff" + PLAIN.replace("\n", "\r\n"),
    "indented": f"    {A} {B}\n\n\t{C} {D}",
    "escaped": PLAIN.replace("\n", "\\n"),
    "lines": "\n".join(BARE),
    "lines, the last with a stop": "\n".join(BARE) + ".",
    "lines, some with stops": f"{BARE[0]}\n{B}\n{BARE[2]}\n{D}",
    "spaced lines": "\n\n".join(BARE),
    **{f"bullets {b}": each(b + " {s}", BARE) for b in ("-", "*", "•", "–", "  +", "- [x]", "▪\t")},
    **{
        f"numbers {n}": each(n + " {s}")
        for n in ("{n}.", "{n})", "({n})", "{a}.", "1.{n}", "**{n}.**")
    },
    "wrapped items": "\n".join(textwrap.fill(f"- {s}", 30, subsequent_indent="  ") for s in BARE),
    "inline bullets": each("• {s}", BARE, " "),
    "turns": f"Ida: {BARE[0]}\nMr Roe: {BARE[1]}\nIda: {C}\nMr Roe: {D}",
    "timed turns": each("[10:0{n}] P{a}: {s}", BARE),
    "exported chat": each("03/01/2025, 10:0{n} - P{a}: {s}", BARE),
    "roles": f"**User:** {A} {B}\n\n**Assistant:** {C} {D}",
    "headings": f"# One\n{A} {B}\n### Two ###\n{C} {D}",
    "underlined": f"One\n===\n\n{A} {B}\n\n---\n\nTwo\n---\n{C} {D}",
    "bold headings": f"**One**\n{A} {B}\n\n**2. Two:**\n\n{C} {D}",
    "front matter": f"---\ntitle: Ice\ndate: today\n---\n{PLAIN}",
    "emphasis": f"**{A}** *{B}* __{C}__ ~~{D}~~".replace("catch", "`catch`"),
    "links": PLAIN.replace("boats", '[boats](http://a.b/c_(d).e "F")').replace("ice", "[ice][1]")
    + " ![A map.](map.png)\n\n[1]: https://a.b/ice",
    "quoted": "\n".join(f"> {line}" for line in WRAPPED),
    "code": f"{A}\n```py\n# Not. A sentence.\n\nx = 1\n```\n{B}\n\n    $ make\n\n{C}\n\n~~~\nx\n~~~\n{D}",
    "answer in a fence": f"```markdown\n# One\n\n{PLAIN}\n```",
    "formula": f"{A} {B}\n\n$$\nx = y\n$$\n\n{C} {D}",
    "tables": f"{A} {B}\n\nx | y\n--|--\nOne. | Two.\n{C}\n\n+---+\n| 1 |\n+---+\n\nx\ty\n1\t2\n\n{D}",
    **{
        f"mark {m}": m.join(BARE)
        for m in ("<n>", " <q> ", "<br>", "<BR />\n", "</s><s>", " [SEP] ")
    },
    "t tags": each("<t> {s} </t>", gap=" "),
    "html": f'<h1>One</h1><style>p {{ x: y }}</style><p class="a">{A} <b>{B}</b><!-- No. --></p>'
    f"<ul><li>{C}<sup>1</sup></li><li>{D.replace(' ', '&nbsp;')}</li></ul>",
    **{
        f"notes {n}": each("{s}" + n, gap=" ")
        for n in ("{n}", "[{n}]", "[^{a}]", "²³", " [{n}, 9]", "†")
    },
    **{f"early notes {n}": each("{s}" + n + ".", BARE, " ") for n in ("¹", " [{n}]", "[^{n}]")},
    "footnotes": f"{A}[^a] {B}2 {C}³ {D}\n\n[^a]: See the log.\n\n2 Ibid.\n³ Harbour records, p. 4.",
    **{
        f"page {p!r}": paged(p)
        for p in ("\n\n7\n\n\f", "\n12\n", "\n\n- 3 -\n\n", "\nPage 2 of 9\n", "\f")
    },
    "lone header": paged("\n\n3\n\nICE REPORT\n\n"),
    "page without a number": paged("\n\n\n"),
    "double-spaced": "\n\n".join(WRAPPED),
    "counted notes": each("{s}{n}.", BARE, " "),
    "spaced notes": each("{s} {n}", gap=" "),
    "starred note": f"{A}* {B}\\\n{C} {D}",
    "bold throughout": f"**{PLAIN}**",
    "wiki": f"== One ==\n{PLAIN}",
    "running header": "Ice Report 1\n\n" + paged("\n\n\fIce Report 2\n\n"),
    "broken words": PLAIN.replace("nobody", "no-\nbody")
    .replace("Fishermen", "Fish-\r\n  ermen")
    .replace("well-", "well-\n")
    .replace("returned", "re\xad\nturned"),
    "broken over a page": PLAIN.replace("expected", "ex-\n\n4\n\n\fpected"),
    "broken and run together": PLAIN.replace("January", "Janu- ary").replace("market", "mar- ket"),
    "invisible": PLAIN.replace("harbour", "har\xadbo\u200bur"),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_sentences_and_points_at_them(form):
    text, prose = FORMS[form], read_prose(FORMS[form])
    assert [sentence.words for sentence in prose.sentences] == SENTENCES and not prose.warnings
    for found, sentence in zip(prose.sentences, SENTENCES, strict=True):
        assert text[found.start : found.end].startswith(sentence[:3])
        assert sentence[-4:-1] in text[found.start : found.end][-20:]
    plain = plain_text(prose).text
    assert [plain[a:b] for spans in sentence_spans(plain) for a, b in spans] == SENTENCES


def test_blocks_have_kinds_and_sentences_say_where_paragraphs_begin():
    text = f"# T\n\n{A} {B}\n\n- a b\n- c d\n\n```\nx\n```\n\nQ: why\nA: so\n\n|a|b|\n|-|-|"
    prose = read_prose(text)
    kinds = "heading paragraph item item code turn turn table"
    assert [block.kind for block in prose.blocks] == kinds.split()
    assert text[prose.blocks[4].start : prose.blocks[4].end] == "```\nx\n```"
    assert [s.opens_paragraph for s in prose.sentences] == [True, False] * 3


PROSE = [
    "It was May 12. Then we met Ann Lee - she came from New York - and J. K. Roe at No. 1 Elm St.",
    "he said `` it is over '' and ` left ' . the uk`s bill was 2.5 * 6 , or 2*3*4 , in 1999 .",
    "It covers 40 km² and cost $3.50, as shown in [3] and in fig.2 The long-term co-op held.",
    "The <unk> song was # 1 for weeks. Its file is my_new_song.mp3, and x < y > z.",
    "Remember: this is a paragraph that has no stop at its end and simply breaks",
]


@pytest.mark.parametrize("width", range(24, 100, 5))
def test_plain_prose_is_read_as_typed_however_it_is_wrapped(width):
    text = "\n\n".join(textwrap.fill(paragraph, width) for paragraph in PROSE)
    assert words(text) == words("\n\n".join(PROSE), markup="none")


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        (f"A Cold Year\n\n{PLAIN}", "'A Cold Year' may be a heading"),
        (f"1. Winter\n\n{A}\n\n2. Spring\n\n{B}", "'Winter' may be a heading"),
        (f"{A} {B}\nSpring\n{C} {D}", "'Spring' may be a heading"),
        (textwrap.fill(" ".join(BARE).lower(), 30), "--paragraphs lines"),
        (f"<think>{A}</think> {B}", "'<think>' looks like markup"),
    ],
)
def test_a_form_that_could_be_read_two_ways_is_warned_of(text, advice):
    (warning,) = read_prose(text).warnings
    assert advice in warning


def test_accents_and_ligatures_have_one_spelling():
    assert words("A \ufb01ne cafe\u0301.") == ["A fine caf\xe9."]


def test_a_text_without_prose_says_so_and_can_be_read_all_the_same():
    assert read_prose("\ufeff ... ").why_empty == "empty text"
    assert "--markup none" in read_prose("# Only a title").why_empty
    assert words("# Only a title", markup="none") == ["# Only a title"]


PIECES = [
    *"*_`#-|>[]()^\\.1¹\f\r\t\xad&!~",
    " ",
    "\n",
    "\n\n",
    "```",
    "<n>",
    "<p>",
    "<h1>",
    "</h1>",
]
PIECES += [
    "We",
    "met",
    "Al: ",
    "Bo: ",
    "&amp;",
    "](x)",
    "•",
    "\u2028",
    "\x1c",
    "\xa0",
    "<!--",
    "-->",
]


@settings(max_examples=400)
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join), st.booleans())
def test_sentences_are_in_order_within_any_text(text, by_line):
    prose, done = read_prose(text, Reading("lines" if by_line else None)), 0
    for sentence in prose.sentences:
        assert done <= sentence.start < sentence.end <= len(text) and sentence.words
        done = sentence.end
    assert plain_text(prose).text.split() == " ".join(s.words for s in prose.sentences).split()


@pytest.mark.parametrize(
    "unit", ["<", "<b ", "<!--", "[", "*a ", "a-", " ", "\n", "1\n", "|", "a'", "- a\n"]
)
def test_long_repetitions_finish(unit):
    """At this length, anything quadratic would not."""
    assert words("Go. " + unit * (40_000 // len(unit)) + " End.")[-1].endswith("End.")


def test_the_parser_has_the_same_sentences_and_gives_the_same_tree():
    expected = parse(PLAIN, units="sentences")
    for text in (FORMS[form] for form in ("headings", "broken words", "front matter")):
        clean, whole = parse_prose(text, units="sentences"), parse(text, units="sentences")
        assert [edu.text.strip() for edu in clean.edus] == SENTENCES
        assert [edu.start for edu in clean.edus] == [s.start for s in read_prose(text).sentences]
        assert whole.nodes == expected.nodes and "".join(edu.text for edu in whole.edus) == text
    leaves = parse_prose(FORMS["lines"], units="sentences").edus
    assert [edu.text.strip() for edu in leaves] == BARE


@pytest.mark.parametrize(
    ("text", "opening"),
    [
        ('He said "We left."\n---\nIt reopened in June.', "He said"),
        ("It closed at last!\n---\nIt reopened in June.", "It closed"),
        ("**It closed in May. Why did it close?**\n\nNobody knows.", "It closed"),
        ("\tmy name is Li and i like football\n\nI am ten years old.", "my name"),
        ("```\nIt closed in May. Drivers cross upstream.\n```", "It closed"),
        ("```\nIt closed in May. Drivers cross upstream.", "It closed"),
        ("First: open the box.\nSecond: take it out.\nFinally: plug it in.", "First: open"),
    ],
)
def test_prose_that_resembles_markup_is_kept(text, opening):
    assert read_prose(text).sentences[0].words.startswith(opening)
