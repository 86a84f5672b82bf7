"""What the store keeps when its source loses rows."""

import numpy as np
import pandas as pd
import pytest
from scorecast.flows import compare
from scorecast.sql.store.losses import beyond_chance
from store_support import restate, run, summary
from support import assert_same, day, frame, score, shop, write_warehouse


@pytest.mark.parametrize(
    ("statement", "said"),
    [
        ("DELETE FROM forecasts WHERE date < '2024-01-29'", "384 forecasts that the source no longer has are kept"),
        ("DELETE FROM actuals WHERE series_id > 's4'", "160 actuals of series that"),
        ("DELETE FROM actuals WHERE series_id > 's4' AND date > '2024-01-29'", "part of the actuals of '2024-02-01'"),
        ("UPDATE actuals SET actual = NULL WHERE date = '2024-01-25'", "only part of the actuals of '2024-01-25',"),
        ("DELETE FROM actuals WHERE series_id = 's9' AND date > '2024-01-20'", "12 actuals of series that"),
        ("UPDATE forecasts SET mean = NULL WHERE date < '2024-01-29'", "12 reused"),
        ("DELETE FROM forecasts", "holds no forecasts"),
        ("ALTER TABLE actuals ALTER date TYPE TIMESTAMP; ALTER TABLE forecasts ALTER origin TYPE TIMESTAMP", "reused"),
    ],
)
def test_a_loss_in_the_source_changes_nothing(config, whole, statement, said):
    restate(config, statement)
    outcome = run(config)
    assert (said in outcome.message, outcome.new_data, outcome.scored) == (True, False, 0), outcome.message
    assert_same(outcome.published.result.summary, whole)


def test_the_documented_limits_of_chance():
    kept = np.array([4, 20, 1000])
    assert beyond_chance(np.array([2, 4, 66]), kept).all() and not beyond_chance(np.array([1, 3, 65]), kept).any()


def test_sales_lines_that_are_cancelled_doubled_or_cut_by_retention(tmp_path):
    times = pd.date_range("2024-01-01 00:30", periods=72, freq="h")
    step = pd.Timedelta("20min")
    lines = pd.DataFrame({"series_id": "a", "date": times, "actual": 1.0})
    forecasts = pd.DataFrame({"series_id": "a", "date": [day(0), day(1), day(2)], "mean": 20.0})

    def sold(actuals):
        config = write_warehouse(tmp_path, "[actuals]\ntransactions = true", forecasts=forecasts, actuals=actuals)
        return score(summary(config), "forecasts")["actual"]

    assert sold(pd.concat([lines, lines[24:48]])) == 96
    assert sold(lines) == 72
    assert sold(lines.drop(index=[0, 30])) == 71
    assert sold(pd.concat([lines[:48].drop(index=30), lines[48::2], lines[-1:].assign(date=times[-1] + step)])) == 72


@pytest.mark.parametrize("hour", [30, 42])
def test_hours_that_are_held_only_since_the_last_run_add_up(tmp_path, hour):
    hours = pd.DataFrame({"series_id": "a", "date": pd.date_range("2024-01-01", periods=54, freq="h")})
    for held in (hours[:hour], hours[hour:]):
        tables = {"forecasts": held.assign(mean=2.0), "actuals": held.assign(actual=1)}
        outcome = run(write_warehouse(tmp_path, '[actuals]\nmissing = "zero"', **tables))
    assert (score(outcome.published.result, "forecasts")["actual"], "only part" in outcome.message) == (54, False)


@pytest.mark.parametrize("item", [{"quantile_level": (0.1, 0.5, 0.9)}, {"sample_id": (1, 2, 3)}])
def test_a_part_of_a_forecast_replaces_it_only_with_other_values(tmp_path, item):
    rows = pd.DataFrame({"series_id": "a", "date": day(0), "actual": 9, "value": [1.0, 2.0, 6.0], **item})
    tables = rows, rows[1:2], rows[1:2].assign(value=7.0)
    errors = [score(summary(write_warehouse(tmp_path, forecasts=table)), "forecasts")["mrps"] for table in tables]
    assert errors[0] == errors[1] != errors[2]


def test_purged_series_and_a_lost_column_of_stock_hold_up_no_restatement(tmp_path):
    forecasts, actuals = shop(days=4, history=2)
    actuals["stock"] = actuals["actual"] + 2
    run(write_warehouse(tmp_path, forecasts=forecasts, actuals=actuals))
    actuals.loc[actuals["series_id"] == "s1", "actual"] += 1
    config = write_warehouse(tmp_path, actuals=actuals[actuals["series_id"] < "s5"].drop(columns="stock"))
    assert_same(summary(config)["scores"], compare(forecasts, actuals).summary["scores"])


def test_actuals_within_the_forecasts_outlive_their_rows(tmp_path):
    first = frame("series_id date point actual", ("a", day(0), 1.0, 2.0), ("b", day(0), 1.0, None))
    later = frame("series_id date point actual", ("b", day(0), 1.0, 5.0), ("b", day(1), 1.0, 1.0))
    run(write_warehouse(tmp_path, forecasts=first))
    found = score(summary(write_warehouse(tmp_path, forecasts=later)), "forecasts")
    assert (found["n"], found["actual"]) == (3, 8)
