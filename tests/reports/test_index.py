"""The index in a real browser."""

import datetime
import math

import pytest
from page_checks import assert_sound
from scorecast.flows import runs
from scorecast.flows.record.windows import Request
from scorecast.flows.watching.watch import Watch
from scorecast.reports.index.entry import Entry
from scorecast.reports.index.page import render_index
from scorecast.reports.index.status import Status
from scorecast.reports.index.trend import Trend, TrendStep
from support import day, shop, write_warehouse

MARKUP = '</title></style></script><img src=x onerror="window.broken=1">{{7*7}}'
NOW = datetime.datetime.now(datetime.UTC)
HOUR = datetime.timedelta(hours=1)


def test_the_index_and_its_reports_lead_to_each_other(visit, tmp_path):
    forecasts, actuals = shop(series=4, days=15)
    config = write_warehouse(tmp_path, forecasts=forecasts, actuals=actuals)
    for as_of in (day(27), day(34)):
        runs.run(Watch(config), Request(as_of=as_of))
    page = visit(tmp_path / "evaluations/reports/index.html")
    assert page.locator(".changes li").all_inner_texts()[0].startswith("good still leads")
    assert not page.locator("form").is_visible()
    page.get_by_role("link", name=f"{day(20)} to {day(27)}").click()
    page.get_by_role("link", name="Newest report").click()
    assert page.url.endswith("/reports/latest/index.html")
    page.get_by_role("link", name="All reports").click()
    assert [text[-10:] for text in page.locator(".shelf a").all_inner_texts()] == [str(day(34)), str(day(27))]


@pytest.mark.parametrize(
    ("fields", "headline"),
    [
        ({"next_run": NOW + HOUR, "overdue_from": (NOW + 72 * HOUR).date()}, "The last run succeeded"),
        ({"next_run": NOW - 2 * HOUR}, "The schedule is late"),
        ({"overdue_from": (NOW - 48 * HOUR).date()}, "The data is stale"),
        ({"next_run": NOW - 2 * HOUR, "state": "failed"}, "Scoring has failed"),
    ],
)
def test_the_reader_s_clock_finds_a_schedule_that_has_died(visit, tmp_path, fields, headline):
    status = Status(last_run=NOW - 75 * HOUR, state_set=NOW - 75 * HOUR, **fields)
    (tmp_path / "index.html").write_text(render_index("Ours", [], [], status, None))
    page = visit(tmp_path / "index.html")
    assert (page.inner_text("#state"), page.inner_text(".status dd b")) == (headline, "3 days ago")
    assert ("has not ended" in page.inner_text(".status")) == (fields.get("next_run", NOW) < NOW)


def test_many_models_and_reports_with_markup_in_their_names(visit, tmp_path):
    models = [MARKUP, *(f"a_model_with_a_long_name_{number}" for number in range(24))]
    steps = [
        TrendStep(
            first=str(day(7 * week)),
            last=str(day(7 * week + 6)),
            is_partial=week == 52,
            scores={model: (index + week) % 25 or math.inf for index, model in enumerate(models[week % 2 :])},
            bias=dict.fromkeys(models, math.nan),
        )
        for week in range(53)
    ]
    entries = [
        Entry(
            name=f"20240101-000000-{number:06}",
            published="2024-01-01 00:00 UTC",
            window={"period": "day", "from": str(day(0)), "to": str(day(number // 2))},
            verdict={"leader": models[number % 2], "runner_up": MARKUP, "decided": False, "standing": "doubtful"},
            ranking=models,
            warnings=[MARKUP],
            failed_gates=number % 3,
            usual=True,
            current=True,
        )
        for number in range(30)
    ]
    status = Status(state="gate_failed", state_set=NOW, last_run=NOW, last_new_data=NOW, message=MARKUP)
    trend = Trend(label=MARKUP, is_share=False, unit="week", steps=steps)
    (tmp_path / "index.html").write_text(render_index(MARKUP, entries, [MARKUP], status, trend))
    assert_sound(visit, tmp_path / "index.html")
    page = visit(tmp_path / "index.html")
    assert (page.evaluate("window.broken"), page.inner_text(".cause")) == (None, MARKUP)
    assert (page.locator(".shelf li").count(), page.locator(".older li").count()) == (15, 5)
