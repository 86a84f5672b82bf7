"""A table that is overwritten in place, with origin = "seen"."""

import datetime

import pandas as pd
import pytest
from scorecast.flows.record.windows import Request
from store_support import run, stored_scores
from support import day, frame, write_warehouse


def test_each_version_of_an_overwritten_table_gets_an_origin(tmp_path):
    actuals = frame("series_id date actual", *(("a", day(d), 3.0) for d in range(9)))

    def see(today, level, first):
        forecasts = frame("series_id date mean", *(("a", day(d), level) for d in range(first, 8)))
        config = write_warehouse(tmp_path, forecasts=forecasts, actuals=actuals[actuals["date"] <= day(today)])
        config.write_text(config.read_text() + 'origin = "seen"')
        run(config, Request(as_of=day(today)))
        return config

    see(3, 1.0, first=2)
    see(4, 1.0, first=5)
    see(5, 2.0, first=2)
    see(2, 9.0, first=2)
    scores = stored_scores(see(8, 2.0, first=2)).sort_values(["origin", "date"])
    assert [(row.origin.date(), row.horizon, row.mean) for row in scores.itertuples()] == [
        *((day(3), horizon, 1) for horizon in (1, 2, 3, 4)),
        *((day(5), horizon, 2) for horizon in (1, 2)),
    ]


@pytest.mark.parametrize(
    ("periods", "as_of"),
    [
        (list(range(8)), [2, 4]),
        ([day(7 * week) for week in range(8)], [day(22), day(36)]),
        (
            pd.date_range("2024-03-31", periods=8, freq="h", tz="Europe/Paris"),
            [datetime.datetime(2024, 3, 31, 2), datetime.datetime(2024, 3, 31, 4)],
        ),
    ],
    ids=["integers", "weeks", "hours"],
)
def test_a_version_s_origin_is_the_last_period_that_was_over(tmp_path, periods, as_of):
    table = pd.DataFrame({"series_id": "a", "date": periods})
    for level, moment in zip((1.0, 2.0, 2.0), [*as_of, None], strict=True):
        config = write_warehouse(tmp_path, forecasts=table.assign(mean=level), actuals=table.assign(actual=2))
        config.write_text(config.read_text() + 'origin = "seen"')
        run(config, Request(as_of=moment))
    horizons = stored_scores(config).groupby("mean")["horizon"].agg(sorted).to_dict()
    assert horizons == {1: [1, 2, 3, 4, 5], 2: [1, 2, 3]}
