"""The explorer's main paths, in Chromium and in Firefox."""

import re

import numpy as np
import pandas as pd
import pytest
from firefox_driver import firefox_page
from page_checks import percent
from scorecast.flows import compare
from support import day, eventually, frame

RATES = {"apple": 2, "apricot": 30, "bread": 8, **{f"nail {number}": 3 + number for number in range(12)}}
HISTORY, DAYS, SOLD_OUT = 10, 6, 12


def sold(name, date):
    return RATES[name] + date % 3


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    """At lag h, `near` forecasts the rate plus h, and `far` twice the rate."""
    actuals = frame(
        "series_id date actual stock",
        *((s, day(d), sold(s, d), sold(s, d) if d == SOLD_OUT else 999) for s in RATES for d in range(HISTORY + DAYS)),
    )
    forecasts = frame(
        "model series_id origin date mean size",
        *(
            (model, name, day(date - lag), day(date), mean, 50.0)
            for name, rate in RATES.items()
            for date in range(HISTORY, HISTORY + DAYS)
            for lag in (1, 2)
            for model, mean in (("near", rate + lag), ("far", 2.0 * rate))
        ),
    )
    series = pd.DataFrame({"series_id": list(RATES), "aisle": ["fruit", "fruit", "bakery", *["tools"] * 12]})
    return compare(forecasts, actuals, series=series).save(tmp_path_factory.mktemp("shop"))


@pytest.fixture(scope="module")
def firefox_tab(firefox, tmp_path_factory):
    with firefox_page(firefox, tmp_path_factory.mktemp("profile")) as page:
        yield page


@pytest.fixture(params=["chromium", "firefox"])
def page(request, report):
    if request.param == "chromium":
        return request.getfixturevalue("visit")(report)
    tab = request.getfixturevalue("firefox_tab")
    tab.goto(report.as_uri())
    return ready(tab)


def ready(page):
    eventually(lambda: page.evaluate("!document.querySelector('.explorer').hidden"), 30)
    return page


def texts(page, selector):
    return page.evaluate(f"[...document.querySelectorAll('{selector}')].map(each => each.innerText.trim())")


def choose(page, selector, text):
    page.evaluate(
        f"""{{ const select = document.querySelector('{selector}');
        select.selectedIndex = [...select.options].findIndex(option => option.text.startsWith("{text}"));
        select.dispatchEvent(new Event("change")) }}"""
    )


def listed(page):
    return texts(page, ".series-list tbody th")


def test_search_filter_sort_and_pages(page):
    assert page.inner_text(".pager p") == "1 to 10 of 15 series"
    page.click(".series-list thead th:nth-child(3) button")
    by_sales = sorted(RATES, key=RATES.get, reverse=True)
    assert listed(page)[:5] == by_sales[:5]
    assert texts(page, ".series-list tbody td:nth-child(3)")[0] == f"{7 * (30 + 1)}"
    page.click('[data-page="1"]')
    assert len(listed(page)) == 5 and listed(page)[-1] == "apple"
    choose(page, '[aria-label="Any aisle"]', "fruit")
    assert listed(page) == ["apricot", "apple"]
    choose(page, '[aria-label="All segments"]', "Fast")
    assert listed(page) == ["apricot"]
    choose(page, '[aria-label="All segments"]', "All")
    page.type("input[type=search]", "PPL")
    assert listed(page) == ["apple"]
    page.type("input[type=search]", "x")
    assert page.inner_text(".pager p") == "No series in this file matches."


def test_a_series_gives_its_values_by_keyboard_and_hover(page):
    page.type("input[type=search]", "bread")
    page.press("input[type=search]", "Enter")
    assert page.inner_text(".series-view h3") == "bread"

    def readout():
        return " ".join(page.inner_text(".readout").split())

    last = HISTORY + DAYS - 1
    assert readout().startswith(f"{day(last)} · sold {sold('bread', last)} · made from the origin {day(last - 1)}")
    assert re.search(r"near 9 \(\d+ to \d+\) far 16 \(", readout())
    for _ in range(last - SOLD_OUT):
        page.press(".plot.large", "ArrowLeft")
    assert readout().startswith(f"{day(SOLD_OUT)} · sold 8, and sold out")
    page.press(".plot.large", "Home")
    assert readout() == f"{day(0)} · sold 8 · no forecast"
    page.hover(".plot.large")
    assert readout()[:10] in (str(day(7)), str(day(8)))

    choose(page, "[name=forecasts]", "Lag 2")
    assert "at lag 2 near 10 (" in readout()
    # Six days sell 9 on average.
    assert percent(texts(page, ".series-view tbody tr:first-child td")[-1]) == pytest.approx(10 / 9 - 1, abs=1e-3)
    choose(page, "[name=forecasts]", f"From {day(11)}")
    assert readout().startswith(str(day(13))) and "at lag 2" in readout()


def test_a_reload_and_the_back_button_keep_the_view(page):
    page.click('#leaderboard [data-show="fast"]')
    page.click("#honesty summary")
    page.type("input[type=search]", "ap")
    page.click(".series-list tbody a")
    page.click(".chips button:nth-child(2)")
    choose(page, "[name=forecasts]", "Lag 2")
    before = page.inner_text("main")
    page.reload()
    assert ready(page).inner_text("main") == before
    assert page.inner_text('.chips [aria-pressed="true"]') == "far"
    page.evaluate("history.back()")
    assert eventually(lambda: page.evaluate("document.querySelector('.series-view').hidden"), 30)
    assert sorted(listed(page)) == ["apple", "apricot"]


def test_the_switch_and_the_sorting_of_a_table(page):
    board = "#leaderboard [data-segment]:not(.away)"
    page.click('#leaderboard [data-show="medium"]')
    assert [text.split()[0] for text in texts(page, f"{board} > h3")] == ["Medium"]
    for descending in (False, True):
        page.click(f"{board} > .scroll thead th:nth-child(3) button")
        values = [float(text) for text in texts(page, f"{board} > .scroll tbody td:nth-child(3)")]
        assert len(set(values)) == 2 and values == sorted(values, reverse=descending)


def test_print_has_every_segment_and_folded_part(pdftotext, page):
    text = pdftotext(page.pdf())
    assert text.count("The share of the column") == 3
    assert "rank_by = mrps" in text


def test_a_card_leads_to_its_series(visit, demo, demo_page):
    page, surprise = visit(demo_page), demo.record.surprises[0]
    page.click("#surprises summary")
    page.click("#surprises .cards a")
    assert page.inner_text(".series-view h3") == surprise.series_id
    assert page.inner_text("[name=forecasts] option:checked") == f"From {surprise.origin}"
    assert 0 <= page.locator(".series-view").bounding_box()["y"] < 300


def test_no_band_crosses_dates_without_a_forecast(visit, tmp_path):
    dates = [*range(10), *range(51, 60)]
    forecasts = frame("series_id origin date mean size", *(("a", day(d - 1), day(d), 5.0, 3.0) for d in dates))
    actuals = frame("series_id date actual", *(("a", day(d), 4 + d % 3) for d in range(60)))
    page = visit(compare(forecasts, actuals).save(tmp_path), "#series=a")
    for chart, width in ((".plot.large", 10_000), ("#costliest", 1000)):
        paths = page.eval_on_selector_all(f"{chart} .band, {chart} .point", "all => all.map(p => p.getAttribute('d'))")
        pieces = [piece.rstrip("z").split()[::2] for piece in "".join(paths).split("M")[1:]]
        days = sorted([round(60 * pick(map(int, xs)) / width) for pick in (min, max)] for xs in pieces)
        assert days == [[0, 10], [0, 10], [51, 60], [51, 60]]


def test_a_large_report_holds_the_series_that_matter_and_says_so(visit, tmp_path, monkeypatch):
    monkeypatch.setattr("scorecast.reports.page.PAGE_BYTES", 250_000)
    rng, (series, date) = np.random.default_rng(0), np.indices((3000, 8)).reshape(2, -1)
    rate = np.where(series == 1234, 500, 5)
    rows = {"series_id": series, "date": np.datetime64(day(1)) + date, "origin": day(0), "actual": rng.poisson(rate)}
    path = compare(pd.DataFrame(rows | {"mean": rate * rng.uniform(0.5, 1.5, rate.size)})).save(tmp_path)
    assert path.stat().st_size <= 250_000
    page = visit(path)
    assert re.search(r"To stay small, this file .*charts [\d,]+ series", page.inner_text("#explorer"))
    assert listed(page)[0] == "1234"


def test_a_series_without_a_chart_names_the_command(visit, tmp_path, monkeypatch):
    for limit in ("POINTS_IN_WHOLE", "POINTS_CHARTED"):
        monkeypatch.setattr(f"scorecast.flows.summary.exploring.{limit}", 100)
    rows = [(name, day(0), day(d), 5.0, actual) for name, actual in (("big", 50), ("it's", 6)) for d in (1, 2)]
    page = visit(compare(frame("series_id origin date mean actual", *rows)).save(tmp_path), "#series=it's")
    assert page.inner_text(".uncharted code") == r"scorecast explain 'it'\''s'"
    assert percent(texts(page, ".series-view tbody td")[1]) == pytest.approx(5 / 6 - 1, abs=1e-3)
