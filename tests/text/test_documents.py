import docx
import pypdfium2
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from rst_coherence.errors import InputError
from rst_coherence.text.blocks import read_prose
from rst_coherence.text.formats import pdf
from rst_coherence.text.formats.choose import read_text_file
from tests.text.pdfs import SCAN, write_pdf

SENTENCES = A, B, C, D = [
    "The café by the harbour opened in January, which nobody had expected.",
    "Fishermen came in for breakfast before the long-term residents woke.",
    "Some of them paid in fish.",
    "The owner put it on the menu.",
]


def read(path, warn=pytest.fail):
    prose = read_prose(read_text_file(path, "utf-8", warn))
    assert not prose.warnings
    return [sentence.words for sentence in prose.sentences]


@pytest.mark.parametrize("encoding", ["utf-8", "windows-1252"])
def test_a_web_page(tmp_path, encoding):
    declared = "" if encoding == "utf-8" else f'<meta charset="{encoding}">'
    (path := tmp_path / "a.HTML").write_text(
        f"""<html><head>{declared}<title>No.</title><style>p {{ color: red }}</style></head><body>
        <nav><a href="/">Home</a></nav><script>document.write("<p>No.</p>")</script><h1>A <i>title</i></h1>
        <table><tr><td><p>{A.replace("harbour", "<em>harbour</em>")}<sup><a href="#n">1</a></sup><!-- No. -->
        <p hidden>No.<p>{B}</td><td></td></tr></table><pre>x = 1</pre>
        <table><tr><th>Fish<th>Price<tr><td>Cod.<td>4</table>
        <ul><li>{C[:-1]}<li><p>{D[:-1]}</p></ul><footer>All rights reserved.</footer>""",
        encoding,
    )
    assert read(path) == SENTENCES


def test_a_word_document(tmp_path):
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "A header."
    document.add_heading("A title", 0)
    document.add_paragraph().add_run("A heading in bold").bold = True
    paragraph = document.add_paragraph(A)
    paragraph.add_run("12").font.superscript = True
    paragraph.add_run(" Hidden.").font.hidden = True
    for change, tag, text in (("del", "delText", " Cut."), ("ins", "t", f" {B}")):
        run = f'<w:r><w:{tag} xml:space="preserve">{text}</w:{tag}></w:r>'
        paragraph._p.append(parse_xml(f"<w:{change} {nsdecls('w')}>{run}</w:{change}>"))
    document.add_table(2, 2).cell(0, 0).text = "Cod is dear."
    document.add_paragraph(C[:-1], style="List Bullet")
    document.add_table(1, 1).cell(0, 0).text = D
    document.save(tmp_path / "a.docx")
    assert read(tmp_path / "a.docx") == SENTENCES


def test_a_pdf(tmp_path):
    first = [
        (0.9, 18, "A title"),
        (0.86, 11, "The café by the harbour opened in Janu-"),
        (0.843, 11, "ary, which nobody had expected. Fisher-"),
        (0.826, 11, "men came in for breakfast before the long-"),
        (0.12, 8, "1 From the owner's diary."),
        (0.08, 11, "1"),
    ]
    second = [(0.96, 11, "Harbour news"), (0.9, 11, "term residents woke."), (0.86, 11, f"{C} {D}")]
    assert read(write_pdf(tmp_path / "a.pdf", first, second)) == SENTENCES


def test_a_heading_or_code_may_open_a_page(tmp_path):
    first = [(0.9, 11, A)]
    second = [(0.9, 18, "A heading"), (0.86, 11, B)]
    third = [(0.9, 11, "price = 4", "monospace"), (0.86, 11, f"{C} {D}")]
    assert read(write_pdf(tmp_path / "a.pdf", first, second, third)) == SENTENCES


BODY = [(0.7, 11, A), (0.683, 11, B)]


@pytest.mark.parametrize("title", ["Fish", "A history of the harbour and its café"])
@pytest.mark.parametrize("has_own_page", [False, True])
def test_an_abstract_in_small_type_is_read(tmp_path, title, has_own_page):
    opening = [(0.96, 8, "Harbour news"), (0.9, 18, title), (0.86, 9, C), (0.847, 9, D)]
    pages = [opening, BODY] if has_own_page else [opening + BODY]
    assert read(write_pdf(tmp_path / "a.pdf", *pages)) == [C, D, A, B]


def test_small_type_under_the_text_is_read_or_named_unless_it_is_marked_as_a_note(tmp_path):
    first = [(0.9, 11, "Written by the harbour master."), (0.86, 9, C), (0.847, 9, D)]
    second = [(0.9, 8, "Smith et al."), *BODY, (0.12, 8, "1 From the owner's diary.")]
    path, warnings = write_pdf(tmp_path / "a.pdf", first, second, [*BODY, (0.12, 8, C)]), []
    assert read(path, warnings.append)[1:] == [C, D, A, B, A, B]
    assert len(warnings) == 1 and "left out as a note or header, on page 3. If" in warnings[0]


def test_pages_that_are_images_are_named_but_not_blank_or_illustrated_ones(tmp_path):
    pages = [SCAN, *BODY], [SCAN], [], [SCAN, (0.1, 11, "Page 4")]
    warnings = []
    assert read(write_pdf(tmp_path / "a.pdf", *pages), warnings.append) == [A, B]
    assert len(warnings) == 1 and "on pages 2, 4. If they are scans, run OCR" in warnings[0]


@pytest.mark.parametrize(
    "lines",
    [
        ["Every morning the boats came in past the old stone", "Customs House.", D],
        [D, "Every morning the boats came in past the old stone", "Customs House."],
        ["The boats come home at dawn", "Gulls are on the wall", "Nets are on the quay"],
        ["• Buy cod", f"• {A}", "• Sell chips"],
    ],
)
def test_prose_at_the_edges_of_two_pages_is_no_running_header(tmp_path, lines):
    def page(middle):
        placed = [(0.85 - 0.017 * at, 11, ln) for at, ln in enumerate([*lines, middle, *lines])]
        return [(0.91, 11, "News of the harbour and of the boats in it"), *placed]

    found = " ".join(read(write_pdf(tmp_path / "a.pdf", page(C), page(B))))
    assert [found.count(line.strip("• ")) for line in lines] == [4, 4, 4] and "News" not in found


def test_an_oversized_pdf_is_refused_before_any_page_is_laid_out(tmp_path, monkeypatch):
    path = write_pdf(tmp_path / "a.pdf", BODY, BODY)
    monkeypatch.setattr(pdf, "_MAX_CHARACTERS", 200)  # more than one page holds
    monkeypatch.setattr(pdf, "_lines", lambda page: pytest.fail("laid out"))
    with pytest.raises(InputError, match="over 200 characters; split it"):
        read(path)


@pytest.mark.parametrize(("font", "kept"), [("MonotypeCorsiva", [C]), ("LiberationMono", [])])
def test_a_font_named_monotype_is_not_code(tmp_path, font, kept):
    path = write_pdf(tmp_path / "a.pdf", [*BODY, (0.6, 11, C, "serif")])
    path.write_bytes(path.read_bytes().replace(b"DejaVuSerif", font.encode()))
    assert read(path) == [A, B, *kept]


@pytest.mark.parametrize("degrees", [0, 90, 180, 270])
def test_a_page_may_be_turned_and_have_any_origin(tmp_path, degrees):
    lines = [(0.96, 11, "Harbour news"), (0.9, 11, A), (0.883, 11, B), (0.866, 11, f"{C} {D}")]
    with pypdfium2.PdfDocument(write_pdf(tmp_path / "a.pdf", lines)) as document:
        page, move = document[0], pypdfium2.PdfMatrix().rotate(degrees).translate(900, 900)
        for part in page.get_objects():
            part.transform(move)
        page.set_mediabox(*move.on_rect(*page.get_mediabox()))
        page.set_rotation(-degrees % 360)
        page.gen_content()
        document.save(tmp_path / "b.pdf")
    assert read(tmp_path / "b.pdf") == SENTENCES


@pytest.mark.parametrize(
    ("name", "content", "advice"),
    [
        ("a.rtf", rb"{\rtf1 Hi}", "Rich Text.*Save it as"),
        ("a.doc", b"\xd0\xcf\x11\xe0", "old format.*Save it as"),
        ("a.txt", b"%PDF-1.4", "it is a PDF"),
        ("a.docx", b"PK\x03\x04 cut", "not a readable Word"),
        ("a.pdf", b"%PDF-1.4 cut", "not a readable PDF"),
        ("scan.pdf", None, "only images. Run OCR"),
    ],
)
def test_what_cannot_be_read_is_named(tmp_path, name, content, advice):
    path = tmp_path / name
    path.write_bytes(content) if content else write_pdf(path, [])
    with pytest.raises(InputError, match=f"{name}: .*{advice}"):
        read(path)
