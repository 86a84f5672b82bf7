"""Whole pages in a real browser."""

import csv
import io

import numpy as np
import pandas as pd
import pytest
from page_checks import PHONE, UNFOLD, assert_sound, words
from scorecast.flows import compare
from scorecast.reports.text.exports import leaderboard_markdown
from support import day, frame, score, shop

MARKUP = '</title></svg></script><img src=x onerror="window.broken=1"><script>window.broken=1</script>{{7*7}}\'&#'


def test_the_demo(visit, demo_page):
    assert_sound(visit, demo_page)


def test_the_decision_is_on_the_first_screen_and_the_detail_is_folded(visit, demo_page):
    page = visit(demo_page, viewport=PHONE)
    assert page.locator(".headline").first.bounding_box()["y"] < PHONE["height"] / 2
    assert not page.locator("#honesty table").first.is_visible()
    page.click("nav >> text=Uncertainty")
    assert page.locator("#honesty table").first.is_visible()
    assert 0 <= page.locator("#honesty").bounding_box()["y"] < 50


def test_without_scripts_the_verdict_tables_and_charts_still_read(visit, demo_page):
    page = visit(demo_page, java_script_enabled=False)
    assert page.locator(".headline").last.inner_text().split() == ["calibrated", "is", "best"]
    assert page.locator("#leaderboard [data-segment]:visible").count() == 4
    assert page.locator("button:visible, input:visible").count() == 0
    page.click("#errors summary")
    page.click("#costliest summary")
    assert page.locator("#errors figure:visible").count() == 16
    assert page.locator("#costliest .plot:visible").count() == 6


def test_keyboard_focus_is_never_covered(visit, demo_page):
    page = visit(demo_page, viewport=PHONE)
    page.evaluate("document.querySelector('#errors summary').focus()")
    for key in ["Shift+Tab"] * 60 + ["Tab"] * 30:
        page.keyboard.press(key)
        assert page.evaluate(
            """() => {
                const focused = document.activeElement;
                if (focused === document.body) return true;
                const box = focused.getClientRects()[0];
                const middle = (low, high, size) => (Math.max(low, 0) + Math.min(high, size)) / 2;
                const [x, y] = [middle(box.left, box.right, innerWidth), middle(box.top, box.bottom, innerHeight)];
                return focused.contains(document.elementFromPoint(x, y));
            }"""
        ), page.evaluate("document.activeElement.outerHTML")[:200]


def test_the_demo_teaches_its_ideas(demo):
    good, low, sure = (score(demo, model) for model in ("calibrated", "lowball", "overconfident"))
    assert (demo.record.verdicts[0].leader, demo.record.verdicts[0].decided) == ("calibrated", True)
    assert good["coverage_80"] == pytest.approx(0.8, abs=0.01)
    assert low["mae"] < good["mae"] and low["bias"] < -0.04
    assert sure["cross_entropy"] / good["cross_entropy"] > sure["mrps"] / good["mrps"] > 1
    assert demo.passed


def test_vn2(visit, data, tmp_path):
    assert_sound(visit, compare(data / "vn2/forecasts.parquet", data / "vn2/actuals.parquet").save(tmp_path))


def test_flusight(visit, flusight, tmp_path):
    assert_sound(visit, flusight.save(tmp_path))
    for width in (1280, 1920):
        page = visit(tmp_path / "index.html", viewport={"width": width, "height": 1080})
        page.evaluate(UNFOLD)
        clipped = "[...document.querySelectorAll('.scroll')].filter(each => each.scrollWidth > each.clientWidth)"
        assert page.evaluate(f"{clipped}.map(each => each.ariaLabel)") == []
        assert page.locator(".matrix:visible").count() == 1


def test_forty_models_with_long_names(visit, tmp_path):
    names = [f"需要予測モデル_{'gradient_boosted_' * (index % 5)}نموذج_{index}" for index in range(40)]
    path = compare(*shop(series=3, days=5, horizons=1, models=names)).save(tmp_path)
    assert_sound(visit, path, "#series=s2")
    page = visit(path, "#series=s2")
    page.select_option(".chips select", names[20])
    assert page.locator(".readout .model").first.inner_text() == names[20]


def test_one_model_one_period_and_an_infinite_score(visit, tmp_path):
    result = compare(frame("series_id mean actual", ("a", 0, 3)), rank_by="cross_entropy")
    assert_sound(visit, result.save(tmp_path), "#series=a")
    assert "∞ 1 impossible" in words(result.to_html())


def test_markup_stays_text(visit, tmp_path):
    forecasts, actuals = (table.replace("s11", MARKUP) for table in shop(models=[MARKUP, "b"]))
    series = pd.DataFrame({"series_id": [MARKUP, "s1"], MARKUP: [MARKUP, "plain"]})
    gates = [{"model": MARKUP, "metric": "mae", "max": 0}]
    result = compare(forecasts, actuals, series=series, segments={"a": 0, MARKUP: 1}, title=MARKUP, gates=gates)
    (tmp_path / "notebook.html").write_text(result._repr_html_())
    for page in (visit(result.save(tmp_path)), visit(tmp_path / "notebook.html").frames[1]):
        page.click(".series-list tbody a")
        assert page.inner_text(".series-view h3") == page.inner_text("h1") == MARKUP
        assert MARKUP in page.inner_text(".readout") and MARKUP in page.inner_text(".series-facts")
        assert page.locator("path title").last.text_content() == MARKUP
        assert page.evaluate("[document.images.length, document.scripts.length, window.broken]") == [0, 2, None]
    assert "<" not in leaderboard_markdown(result.record, "report")


def test_only_a_published_report_links_to_the_others(demo):
    assert "../" not in demo.to_html()
    assert all(f'href="../{to}"' in demo.to_html("today") for to in ("index.html", "latest/index.html"))


def test_no_cell_is_a_formula():
    names = ["=1+1", "+a", "-a", "@a", "\t=a", " =a", "a;=b"]
    text = compare(frame("model series_id point actual", *((name, "x", 0, 1) for name in names))).files()["scores.csv"]
    rows = list(csv.DictReader(io.StringIO(text)))
    assert {row["model"] for row in rows} == {"a;=b", *(f"'{name}" for name in names[:-1])}
    assert float(rows[0]["bias"]) == -1


def test_the_page_grows_no_faster_than_its_models():
    def size(models):
        model, series, date = np.indices((models, 6, 3)).reshape(3, -1)
        rate = 0.3 * 3.0**series
        rows = {"model": model.astype(str), "series_id": series, "date": np.datetime64(day(0)) + date}
        rows |= {"origin": day(-1), "mean": rate * (1 + model / 1000), "actual": np.round(rate) + date % 2}
        return len(compare(pd.DataFrame(rows)).to_html().encode())

    assert size(120) - size(60) < size(60) < 1_000_000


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
    assert "b lies under a." in words(page)
