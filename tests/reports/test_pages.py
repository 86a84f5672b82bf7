"""The pages in a real browser."""

import csv
import io
import re

import numpy as np
import pandas as pd
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import sync_playwright
from scorecast.cli.demo import make_demo
from scorecast.flows import compare
from scorecast.flows.pipeline import Pipeline, Request
from scorecast.flows.settings import load_settings
from scorecast.flows.stored_reports import Window
from scorecast.reports import leaderboard_markdown
from support import day, frame, score, shop

MARKUP = '</title></svg><img src=x onerror="window.broken=1"><script>window.broken=1</script>{{7*7}}'


@pytest.fixture(scope="module")
def browser(chromium):
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-background-networking"])


@pytest.fixture
def visit(browser):
    """Opens a file, and fails the test on any request for another, or any error."""
    context, faults = [], []

    def open_page(path, **options):
        context.append(browser.new_context(**options))
        page = context[-1].new_page()
        page.on("request", lambda request: request.is_navigation_request() or faults.append(request.url))
        page.on("console", lambda message: message.type != "error" or faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(error))
        page.goto(path.as_uri())
        return page

    yield open_page
    for each in context:
        each.close()
    assert faults == []


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    settings = load_settings(make_demo(tmp_path_factory.mktemp("demo")))
    return Pipeline(settings).execute(Request(Window.parse("2025-04-07", "2025-07-13"), every="month")).published


def assert_sound(visit, path):
    for options in ({}, {"color_scheme": "dark", "viewport": {"width": 360, "height": 740}}):
        page = visit(path, **options)
        findings = Axe().run(page).response["violations"]
        assert [
            (item["id"], item["nodes"][0]["html"]) for item in findings if item["impact"] in ("serious", "critical")
        ] == []
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
        assert not re.search(r"\b(None|nan|NaN|inf)\b", page.inner_text("body"))
    return page


def work_the_controls(page):
    board = page.locator("section:has(#leaderboard) [data-segment]:visible")
    assert board.count() == 1
    page.get_by_role("button", name="Medium").click()
    assert board.locator("h3").inner_text().startswith("Medium movers")
    table = board.locator("table").first
    column = table.locator("thead th").all_inner_texts().index("MAE")
    for descending in (False, True):
        table.get_by_role("button", name="MAE", exact=True).click()
        values = [float(text) for text in table.locator(f"tbody tr > :nth-child({column + 1})").all_inner_texts()]
        assert len(values) > 2 and values == sorted(values, reverse=descending)


def test_the_demo(visit, demo):
    work_the_controls(assert_sound(visit, demo.page))
    plain = visit(demo.page, java_script_enabled=False)
    assert plain.locator("section:has(#leaderboard) [data-segment]:visible").count() == 4
    assert not plain.locator("nav").is_visible()


def test_print_is_light_and_has_every_segment(visit, demo):
    page = visit(demo.page, color_scheme="dark")
    page.emulate_media(media="print")
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(255, 255, 255)"
    assert page.locator("section:has(#leaderboard) [data-segment]:visible").count() == 4


def test_the_demo_teaches_its_ideas(demo):
    good, low, sure = (score(demo.result, model) for model in ("calibrated", "lowball", "overconfident"))
    assert (demo.result.summary["verdicts"][0]["leader"], demo.result.summary["verdicts"][0]["decided"]) == (
        "calibrated",
        True,
    )
    assert good["coverage_80"] == pytest.approx(0.8, abs=0.01)
    assert low["mae"] < good["mae"] and low["bias"] < -0.04
    assert sure["cross_entropy"] / good["cross_entropy"] > sure["mrps"] / good["mrps"] > 1
    assert demo.result.passed


def test_the_index_leads_to_each_report(visit, demo):
    page = assert_sound(visit, demo.page.parents[1] / "index.html")
    assert [text[-10:] for text in page.locator(".shelf a").all_inner_texts()] == [
        "2025-07-13",
        "2025-06-30",
        "2025-05-31",
        "2025-04-30",
    ]
    page.get_by_text("Open the latest report").click()
    assert "2025-07-13" in page.inner_text(".facts")


def test_vn2(visit, data, tmp_path):
    work_the_controls(
        assert_sound(visit, compare(data / "vn2/forecasts.parquet", data / "vn2/actuals.parquet").save(tmp_path))
    )


def test_flusight(visit, data, tmp_path):
    work_the_controls(assert_sound(visit, compare(data / "flusight").save(tmp_path)))


def test_forty_models_with_long_names(visit, tmp_path):
    names = [f"需要予測モデル_{'gradient_boosted_' * (index % 5)}نموذج_{index}" for index in range(40)]
    assert_sound(visit, compare(*shop(series=6, days=5, horizons=1, models=names)).save(tmp_path))


def test_one_model_one_period_and_an_infinite_score(visit, tmp_path):
    page = assert_sound(
        visit, compare(frame("series_id mean actual", ("a", 0, 3)), rank_by="cross_entropy").save(tmp_path)
    )
    assert "∞" in page.inner_text("section:has(#leaderboard)")
    assert "No compared forecast falls in this segment" in page.inner_text("main")


def test_markup_stays_text(visit, tmp_path):
    forecasts, actuals = (
        table.replace("s11", MARKUP).assign(**{MARKUP: MARKUP}) for table in shop(models=[MARKUP, "b"])
    )
    gates = [{"model": MARKUP, "metric": "mae", "max": 0}]
    result = compare(forecasts, actuals, segments={MARKUP: 0}, slices=[MARKUP], title=MARKUP, gates=gates)
    (tmp_path / "notebook.html").write_text(result._repr_html_())
    for page in (visit(result.save(tmp_path)), visit(tmp_path / "notebook.html").frames[1]):
        assert page.locator("path title").last.text_content() == page.inner_text("h1") == MARKUP
        assert (page.locator("img").count(), page.locator("script").count(), page.evaluate("window.broken")) == (
            0,
            1,
            None,
        )
    assert "<" not in leaderboard_markdown(result.record, "report")


def test_no_cell_is_a_formula():
    names = ["=1+1", "+a", "-a", "@a", "\t=a", " =a", "a;=b"]
    text = compare(frame("model series_id point actual", *((name, "x", 0, 1) for name in names))).files()["scores.csv"]
    rows = list(csv.DictReader(io.StringIO(text)))
    assert {row["model"] for row in rows} == {"a;=b", *(f"'{name}" for name in names[:-1])}
    assert float(rows[0]["bias"]) == -1


def test_the_page_stays_small_enough_to_mail():
    rng = np.random.default_rng(0)
    series, date, horizon = np.indices((12, 400, 28)).reshape(3, -1)
    rate = np.geomspace(0.1, 200, 12)
    keys = pd.DataFrame(
        {"series_id": series, "date": np.datetime64(day(0)) + date, "origin": np.datetime64(day(-1)) + date - horizon}
    )
    keys["actual"] = rng.poisson(rate[:, None], (12, 400))[series, date]
    forecasts = pd.concat(keys.assign(model=name, mean=rate[series] * rng.random(len(keys))) for name in "abcde")
    assert len(compare(forecasts).to_html().encode()) < 1_000_000


def test_tables_come_as_data_frames():
    result = compare(frame("model series_id mean actual", ("inf", "x", 0, 1), ("b", "x", 1, 1), ("b", "y", 1, 1)))
    assert result.to_pandas()[["model", "cross_entropy"]].to_numpy().tolist()[:2] == [
        ["b", pytest.approx(1)],
        ["inf", np.inf],
    ]
    assert result.to_polars("rows")["excluded.not_shared"].to_list() == [1, None]
    for table in (name for name, value in result.summary.items() if isinstance(value, list)):
        assert len(result.to_arrow(table)) == len(result.summary[table])


def test_a_line_that_another_hides_is_named():
    forecasts, actuals = shop(models=["a"])
    page = compare([forecasts, forecasts.assign(model="b", size=2.0)], actuals).to_html()
    assert "<bdi>b</bdi> lies under <bdi>a</bdi>." in page


@pytest.mark.parametrize(("sold", "chance"), [(3, "1 in 16;"), (9, "1 in 990,000;"), (20, "1 in 10¹⁹;")])
def test_a_surprise_is_given_as_a_chance(sold, chance):
    # Under Poisson(1), the chance of y is 1 in e × y!.
    assert chance in compare(frame("series_id mean actual", ("a", 1, sold))).to_html()
