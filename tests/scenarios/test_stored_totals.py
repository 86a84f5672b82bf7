"""Totals in `run`, `backfill` and `report`."""

import pandas as pd
import pytest
from scorecast.flows import compare
from store_support import report, run
from support import assert_same, day, find, shop, write_warehouse

TOTALS = """
[schedule]
overdue_after_days = inf
[[totals]]
name = "lead"
horizons = "1-3"
[[totals]]
name = "all by week"
by = []
period = "week"
"""


def with_total_row(forecasts, actuals):
    """Its forecasts are a tenth above their parts."""
    sent = forecasts.groupby(["model", "origin", "date"], as_index=False)["mean"].sum().assign(series_id="Total")
    sold = actuals.groupby("date", as_index=False).actual.sum().assign(series_id="Total")
    return pd.concat([forecasts, sent.assign(mean=1.1 * sent["mean"])]), pd.concat([actuals, sold])


def test_after_restatements_and_losses_totals_equal_a_fresh_compare(tmp_path):
    forecasts, actuals = shop(series=5, days=22, horizons=7)
    early = with_total_row(forecasts[forecasts.date <= day(33)], actuals[actuals.date <= day(33)])
    config = write_warehouse(tmp_path / "run", TOTALS, forecasts=early[0], actuals=early[1])
    run(config)

    actuals.loc[(actuals.date == day(31)) & (actuals.series_id == "s4"), "actual"] += 50
    forecasts, actuals = with_total_row(forecasts, actuals)
    recent = {"forecasts": forecasts[forecasts.date > day(29)], "actuals": actuals[actuals.date > day(29)]}
    write_warehouse(tmp_path / "run", TOTALS, **recent)
    found = run(config).published.result.summary

    fresh = compare(config=write_warehouse(tmp_path / "fresh", TOTALS, forecasts=forecasts, actuals=actuals)).summary
    assert [(total["name"], bool(total["scores"])) for total in fresh["totals"]] == [
        ("sent: total", True),
        ("lead", True),
        ("all by week", True),
    ]
    assert_same(found["totals"], fresh["totals"])
    assert_same(found["scores"], fresh["scores"])


def test_a_total_belongs_to_the_window_of_its_last_period(tmp_path):
    forecasts, actuals = shop(series=5, days=42, horizons=7)
    forecasts.loc[(forecasts.model == "good") & (forecasts.date >= day(48)), "mean"] *= 20
    both = with_total_row(forecasts, actuals)
    config = write_warehouse(tmp_path, "", forecasts=both[0], actuals=both[1])
    run(config)
    gates = "".join(
        f'[[gates]]\nmodel = "{model}"\ntotal = "{total}"\nnot_worse_than_before = true\n'
        for model, total in (("good", "lead"), ("high", "lead"), ("high", "sent: total"))
    )
    config.write_text(config.read_text() + TOTALS + gates)
    found = report(config, day(48), day(60)).result.summary

    def scored(name):
        row = find(find(found["totals"], name=name)["scores"], model="high", segment="all")
        return row["n"], row["actual"]

    sold = actuals.groupby("date").actual.sum()
    assert scored("sent: total") == (7 * 13, 7 * sold[day(48) : day(60)].sum())
    assert scored("lead") == (5 * 13, sold.rolling(3).sum()[day(48) : day(60)].sum())
    # Day 48 is a Sunday, so its week counts although it began before the window.
    assert scored("all by week") == (2, sold[day(42) : day(55)].sum())
    assert find(found["totals"][0]["coherence"], model="high") == pytest.approx(
        {"model": "high", "n": 7 * 13, "gap": 0.1, "excess": 0.1}
    )
    assert [gate["status"] for gate in found["gates"]] == ["failed", "passed", "passed"]
