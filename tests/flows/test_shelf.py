"""Which report is `latest`, how reports are listed, and the trend."""

import json
import re
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scorecast.flows import compare, runs
from scorecast.flows.record.windows import Request, Window
from scorecast.flows.shelf import Shelf
from scorecast.flows.steps.publish import publish
from scorecast.flows.watching.watch import Watch
from scorecast.reports.index.changes import changes
from scorecast.reports.index.entry import Entry
from store_support import report
from support import day, frame, write_warehouse

FORMAT_1 = Path(__file__).parents[1] / "data/format-1/reports"


def three_weeks(folder):
    """10 are sold each day. `steady` is always 2 off; `bold` is right for two weeks, and then 3 off."""
    rows = [("steady", "a", day(d), 12.0, 10.0) for d in range(21)]
    rows += [("bold", "a", day(d), 10.0 if d < 14 else 7.0, 10.0) for d in range(21)]
    return write_warehouse(folder, "[report]\nwindow = 14", forecasts=frame("model series_id date point actual", *rows))


def backfill(config, first, last, every=None):
    return runs.backfill(config, Request(Window(day(first), day(last)), every=every)).found.published


def shelf_of(config):
    return Shelf(config.parent / "evaluations/reports", "")


def is_latest(published):
    return (published.page.parents[1] / "latest/index.html").read_bytes() == published.page.read_bytes()


def test_latest_has_all_models_the_usual_window_and_the_newest_scores(tmp_path):
    config = three_weeks(tmp_path)
    all_there_is = backfill(config, 0, 15)
    report(config, day(0), day(6), models=["bold"])
    report(config, models=["bold"])
    assert is_latest(all_there_is)
    usual = backfill(config, 7, 20)
    assert is_latest(usual)
    for start, end in ((day(18), day(20)), (day(0), day(20)), (None, day(17))):
        assert not report(config, start, end).is_latest
    assert is_latest(usual)


def test_a_slow_command_cannot_replace_latest_with_older_scores(tmp_path):
    older, newer = (compare(frame("series_id date point actual", ("a", day(0), 4.0, sold))) for sold in (3, 6))
    first = publish(newer, tmp_path / "reports", usual=True, chosen=False, is_current=lambda: True)
    publish(older, tmp_path / "reports", usual=True, chosen=False, is_current=lambda: False)
    assert is_latest(first)
    # Data that is restated back is news, though its report was once published.
    assert is_latest(publish(older, tmp_path / "reports", usual=True, chosen=False, is_current=lambda: True))


def test_old_reports_are_listed_and_damaged_ones_named(tmp_path):
    shelf = Shelf(tmp_path / "reports", "Ours")
    (old,) = FORMAT_1.iterdir()
    entry = json.loads((old / "entry.json").read_text())
    damage = {"20270103-000000-000001": "{", "20270103-000000-000002": "{}", "20270103-000000-000003": None}
    for name, text in (damage | {old.name: json.dumps(entry)}).items():
        shutil.copytree(old, shelf.folder / name)
        for file in ("index.html", "summary.json"):
            (shelf.folder / name / file).write_text(name)
        path = shelf.folder / name / "entry.json"
        path.write_text(text) if text else path.unlink()
    for file in ("status.json", "trend.json"):
        (shelf.folder / file).write_text("[")
    shelf.refresh()
    page = (shelf.folder / "index.html").read_text()
    assert f'<a href="{old.name}/index.html"><span class="dates">2024-01-03 to 2024-01-05' in page
    assert f"Damaged, and left out: {', '.join(damage)}." in page
    assert (shelf.folder / "latest/index.html").read_text() == old.name

    (shelf.folder / old.name / "index.html").unlink()
    shelf.refresh()
    page = (shelf.folder / "index.html").read_text()
    assert "2024-01-03 to 2024-01-05" in page and f"Files of {old.name} are lost" in page and old.name + "/" not in page


def test_the_trend_has_a_point_for_each_week_whatever_reports_exist(tmp_path):
    config = three_weeks(tmp_path)
    runs.run(Watch(config), Request())
    trend = shelf_of(config).trend()
    assert [(step.first, step.last, step.scores) for step in trend.steps] == [
        (str(day(0)), str(day(6)), {"bold": 0, "steady": 2}),
        (str(day(7)), str(day(13)), {"bold": 0, "steady": 2}),
        (str(day(14)), str(day(20)), {"bold": 3, "steady": 2}),
    ]
    assert trend.steps[-1].bias == pytest.approx({"bold": -0.3, "steady": 0.2})
    backfill(config, 3, 17, every="week")
    assert shelf_of(config).trend() == trend

    page = (shelf_of(config).folder / "index.html").read_text()
    assert "bold came first in 2 of 3 weeks, steady in 1." in page
    ends = re.findall(r'<div><a href="2.* to ([\d-]+)', page)
    assert ends == sorted(ends, reverse=True) and ends[0] == str(day(20)) and len(ends) > 2


def test_each_week_of_the_trend_is_what_compare_gives_for_it(tmp_path):
    rng = np.random.default_rng(1)
    sales = {(s, d): float(rng.poisson(5)) for s in range(6) for d in range(3, 26)}
    spans = {"all_along": range(26), "retired": range(10), "newcomer": range(12, 26), "patchy": range(26)}
    table = frame(
        "model series_id date mean actual",
        *(
            (model, f"s{s}", day(d), rng.uniform(3, 7), sold)
            for (s, d), sold in sales.items()
            for model, span in spans.items()
            if d in span and (model != "patchy" or rng.random() < 0.9)
        ),
    )
    config = write_warehouse(tmp_path, forecasts=table)
    runs.run(Watch(config), Request())
    steps = shelf_of(config).trend().steps
    assert [step.is_partial for step in steps] == [True, False, False, True]
    for week, step in enumerate(steps):
        scores = compare(table[table["date"].between(day(7 * week), day(7 * week + 6))]).summary["scores"]
        assert step.scores == pytest.approx({row["model"]: row["mrps"] for row in scores if row["segment"] == "all"})


@pytest.mark.parametrize(
    ("dates", "unit", "ends"),
    [
        (pd.date_range("2024-01-07 22:00", periods=4, freq="h"), "week", ["2024-01-07", "2024-01-08"]),
        (pd.date_range("2024-01-06", periods=2, freq="7D"), "week", ["2024-01-06", "2024-01-13"]),
        (pd.date_range("2023-12-01", periods=2, freq="MS"), "month", ["2023-12-01", "2024-01-01"]),
        (pd.date_range("2024-01-07 23:00", periods=4, freq="30min"), "week", ["2024-01-07", "2024-01-08"]),
        (pd.date_range("2023-10-01", periods=3, freq="QS"), "quarter", ["2023-10-01", "2024-01-01", "2024-04-01"]),
        (range(-5, 55), "period", list(range(2, 55))),
    ],
)
def test_the_trend_in_other_periods_and_by_another_metric(tmp_path, dates, unit, ends):
    table = frame("series_id date mean actual", *(("a", date, 5.0, 4.0) for date in dates))
    config = write_warehouse(tmp_path, '[evaluation]\nrank_by = "wape"', forecasts=table)
    runs.run(Watch(config), Request())
    trend = shelf_of(config).trend()
    assert (trend.label, trend.unit, [step.last for step in trend.steps]) == ("WAPE", unit, ends)
    assert {score for step in trend.steps for score in step.scores.values()} == {0.25}


def entry(ranking, last=2, decided=True, warnings=(), failed_gates=0):
    return Entry(
        name="",
        published="",
        window={"period": "integer", "from": 1, "to": last},
        verdict={"leader": ranking[0], "runner_up": ranking[1], "decided": decided},
        ranking=list(ranking),
        warnings=warnings,
        failed_gates=failed_gates,
        usual=True,
        current=True,
    )


@pytest.mark.parametrize(
    ("now", "expected"),
    [
        (entry("abc", warnings=["12 rows lost."]), ["a still leads."]),
        (entry("abc", decided=False), ["a still leads, and that is no longer sure.", "No longer so: 9 rows lost."]),
        (entry("bac", warnings=["9 rows lost."]), ["b has taken the lead from a."]),
        (entry("acb", warnings=["9 rows lost.", "Odd."]), ["a still leads.", "Moved up: c.", "New warning: Odd."]),
        (
            entry("acd", warnings=["9 rows lost."], failed_gates=1),
            ["a still leads.", "Newly ranked: d.", "No longer ranked: b.", "Failed gates: 1 now, and none before."],
        ),
    ],
)
def test_what_changed_since_the_report_before(now, expected):
    assert changes(entry("abc", last=1, warnings=["9 rows lost."]), now) == expected
