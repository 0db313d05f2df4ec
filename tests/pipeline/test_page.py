"""The report in a real browser, on a phone."""

import shutil

import pytest
from playwright.sync_api import sync_playwright

from pipeline.paths import Paths
from pipeline.report import report
from tests.samples import make_settings, only, prepare, train_all, write_gcdc


@pytest.fixture(scope="module")
def page(tmp_path_factory, need_tools):
    need_tools("chromium")
    paths = Paths(tmp_path_factory.mktemp("page"))
    settings = make_settings(
        *write_gcdc(paths.root, test=15), *only("length", "rst_t"), "model.hidden_size=8"
    )
    prepare(settings, paths)
    train_all(settings, paths)
    report(settings, paths)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 390, "height": 800})
        page.goto((paths.results / "report.html").as_uri())
        page.evaluate("dispatchEvent(new Event('beforeprint'))")  # opens every section
        yield page


def is_in_view(element):
    box = element.bounding_box()
    return box["x"] >= 0 and box["x"] + box["width"] <= 390


def test_the_answer_comes_first_and_names_stay_beside_their_averages(page):
    assert page.locator(".answer").bounding_box()["y"] < 200
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    row = page.locator("table.average").first.locator("tr").last
    assert row.evaluate("row => row.offsetWidth") > 390
    assert is_in_view(row.locator("td").first) and is_in_view(row.locator("td").last)
    assert all(map(is_in_view, page.locator(".cards td").all()))


def test_mistakes_are_filtered_surest_first_and_open_on_their_trees(page):
    page.select_option("#mistake-domain", "Enron")
    page.select_option("#mistake-kind", "")
    lines = page.locator("#mistake-list > details > summary").all_inner_texts()
    percents = [int(line.split(", ")[-1].partition("%")[0]) for line in lines]
    assert lines and all("(Enron)" in line for line in lines) and percents == sorted(percents)[::-1]
    page.locator("#mistake-list summary").first.click()
    assert "zebrafish" in page.locator("#mistake-list .rst-tree").first.inner_text()
    kind = lines[0].split(": ")[1].rpartition(", ")[0]
    page.select_option("#mistake-kind", label=kind)
    assert page.locator("#mistake-list > details").count() == sum(
        f": {kind}," in line for line in lines
    )
