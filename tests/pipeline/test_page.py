"""Reports of several shapes in a real browser: on a phone, a tablet, a desktop and paper."""

import re
import shutil

import pytest
from playwright.sync_api import sync_playwright

from pipeline.paths import Paths
from rst_coherence.evaluation.results import read_study
from rst_coherence.models.baselines.family import _BASELINES
from rst_coherence.models.family import families
from rst_coherence.report.key import MODELS
from tests.pipeline.constructed import write_study, write_table
from tests.samples import write_gcdc

PHONE, DESKTOP = 390, 1100
A4 = 642  # between margins of 2 cm
DOMAINS = ["Grades 9-10 persuasive essays", "news_and_current_affairs_of_2019", *"ABCDEF"]
ACCURACIES = {
    "encoder_rst": [100, 100, 100],
    "encoder": [100, 99, 100],
    "parseq": [85, 84, 86],
    "ensemble_t": [77, 83, 87],
    "rst_t_ns_r_e": [74, 70, 76],
    "length": [36],
}
SHAPES = {
    "one domain": lambda folder: write_table(folder, 180, lambda n: n % 3 + 1),
    "gcdc": lambda folder: [*write_gcdc(folder, test=24), "report.show_text=false"],
    "scaled transfer": lambda folder: [
        *write_table(
            folder, 192, lambda n: 1 + n * 7 % 13 / 3, lambda n: DOMAINS[n // 12 % 8], True
        ),
        "evaluation=transfer",
    ],
}
# What a reader would find wrong with the page as it is laid out now.
FAULTS = """() => {
  const faults = [], page = document.documentElement;
  if (page.scrollWidth > page.clientWidth) faults.push("the page is too wide");
  for (const box of document.querySelectorAll(".scroll"))
    if (box.scrollWidth > box.clientWidth) faults.push(`cut off: ${box.innerText.slice(0, 60)}`);
  for (const cell of document.querySelectorAll(".scroll td.value"))
    if (cell.textContent && !cell.offsetWidth) faults.push(`hidden: ${cell.textContent}`);
  const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) {
    if (!texts.currentNode.parentElement.closest("th, td.text")) continue;
    for (const word of texts.currentNode.data.matchAll(/(?<!\\w)[\\w.]{2,14}(?!\\w)/g)) {
      const range = new Range();
      range.setStart(texts.currentNode, word.index);
      range.setEnd(texts.currentNode, word.index + word[0].length);
      if (range.getClientRects().length > 1) faults.push(`broken: ${word[0]}`);
    }
  }
  return faults;
}"""


@pytest.fixture(scope="module")
def reports(tmp_path_factory):
    found = {}
    for shape, write in SHAPES.items():
        paths = Paths(tmp_path_factory.mktemp("page"))
        found[shape] = write_study(paths, write(paths.root), ACCURACIES)
    return found


@pytest.fixture(scope="module")
def visit(need_tools, reports):
    need_tools("chromium")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()

        def visit(shape="one domain", width=PHONE, media="screen"):
            page.goto("about:blank")
            lay_out(page, width, media)
            page.goto(reports[shape].as_uri())
            page.evaluate("dispatchEvent(new Event('beforeprint'))")  # opens every section
            return page

        yield visit


def lay_out(page, width, media="screen"):
    page.set_viewport_size({"width": width, "height": 800})
    page.emulate_media(media=media)


@pytest.mark.parametrize("shape", SHAPES)
def test_every_figure_shows_whole_and_no_name_is_broken(visit, shape):
    page = visit(shape)
    assert page.locator(".answer").bounding_box()["y"] < 200
    for size in ((PHONE,), (768,), (961,), (DESKTOP,), (A4, "print")):
        lay_out(page, *size)
        assert page.evaluate(FAULTS) == [], size


def test_on_paper_the_papers_table_is_one_piece_and_one_column_takes_little_room(visit):
    table = visit("gcdc", A4, "print").locator("section", has_text="Table 1.").locator("table")
    assert table.locator("th.value").all_inner_texts() == "Clinton Enron Yahoo Yelp Average".split()
    table = visit(width=A4, media="print").locator("section", has_text="Table 1.").locator("table")
    assert table.bounding_box()["height"] < 22 * table.locator("tr").count()
    assert table.bounding_box()["width"] < 0.6 * A4


def test_the_answer_tells_a_lead_that_correction_removes_from_none(visit):
    page = visit()
    answer = page.locator(".answer").inner_text()
    assert "It is ahead of Ensemble T, but not after Holm's correction" in answer
    assert "It is level with Encoder:" in answer and "A larger lead can be less sure" in answer
    verdicts = page.locator(".standings th").all_inner_texts()
    assert {"Encoder level", "ParSeq behind", "Ensemble T behind, but not after correction"} < {
        *verdicts
    }
    assert "bootstrap" in page.locator(".standings + .caption").inner_text()
    assert page.locator(".key b").all_inner_texts() == [
        *("Majority", "RST-Rec", "ParSeq", "Ensemble", "Length", "Encoder", "Length alone")
    ]


def test_the_key_knows_every_family_and_baseline():
    assert {*families(), *_BASELINES} - {"paper", "baselines"} <= {*MODELS}


@pytest.mark.parametrize("width", [PHONE, DESKTOP])
@pytest.mark.parametrize("shape", ["one domain", "scaled transfer"])
def test_the_charts_intervals_can_be_read_off_its_axis(visit, shape, width):
    page = visit(shape, width)
    ticks = page.locator(".axis small").all()
    (low, left), (high, right) = (
        (float(tick.inner_text()), tick.bounding_box()["x"] + tick.bounding_box()["width"] / 2)
        for tick in (ticks[0], ticks[-1])
    )
    for row in page.locator(".standings tr:not(.axis)").all():
        bar, mark = row.locator("span").bounding_box(), row.locator("i").bounding_box()
        ends = [bar["x"], bar["x"] + bar["width"]]
        read = [low + (x - left) / (right - left) * (high - low) for x in ends]
        printed = map(float, row.locator("td small").inner_text().strip("[]").split(","))
        assert read == pytest.approx([*printed], abs=(high - low) / 200)
        assert bar["width"] > 2 * mark["width"]


def mistakes(page):
    return page.locator("#mistake-list > details > summary").all_text_contents()


def test_mistakes_are_filtered_and_come_surest_first(visit):
    page = visit("gcdc")
    page.select_option("#mistake-model", "Length")
    page.select_option("#mistake-domain", "Enron")
    lines = mistakes(page)
    percents = [int(line.split(", ")[-1].partition("%")[0]) for line in lines]
    assert lines and all("(Enron)" in line for line in lines) and percents == sorted(percents)[::-1]
    kind = lines[0].split(": ")[1].rpartition(", ")[0]
    page.select_option("#mistake-kind", label=kind)
    assert mistakes(page) == [line for line in lines if f": {kind}," in line]
    lay_out(page, A4, "print")
    assert page.get_by_text(f"Mistakes of Length · Enron · {kind}").is_visible()


@pytest.mark.parametrize(("shape", "shows_text"), [("one domain", True), ("gcdc", False)])
def test_a_mistake_opens_on_what_is_promised(visit, shape, shows_text):
    page = visit(shape)
    page.select_option("#mistake-model", "Length")
    page.locator("#mistake-list summary").first.click()
    opened = page.locator("#mistake-list > details").first
    assert opened.locator(".rst-tree").is_visible()
    assert ("see its text and tree" in page.locator("#mistakes").inner_text()) == shows_text
    assert bool(re.search(r"zebrafish\.\n\nThe", opened.text_content())) == shows_text


def test_after_back_the_list_is_still_the_menus(visit, reports):
    page = visit()
    page.select_option("#mistake-model", "ParSeq")
    before = mistakes(page)
    page.goto(reports["gcdc"].as_uri())
    page.go_back()
    assert page.input_value("#mistake-model") == "ParSeq"
    assert before and mistakes(page) == before


@pytest.mark.parametrize("shape", ["one domain", "scaled transfer"])
def test_the_count_of_mistakes_is_squared_with_the_accuracy(visit, reports, shape):
    page = visit(shape)
    page.select_option("#mistake-model", "ParSeq")
    study = read_study(reports[shape].with_name("statistics.json"))
    wrong = sum(study.domains.values()) * (1 - study.variants["parseq"].cell("accuracy").mean / 100)
    total = page.inner_text("#mistake-total")
    assert f"gets {len(mistakes(page))} of all" in total and "averaged first" in total
    assert f"one gets {wrong:.1f} wrong on average" in total
