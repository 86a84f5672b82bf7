"""The setting `keep`."""

import datetime

import pytest
from scorecast.sql.store.retention import oldest_day
from store_support import restate, run, stored_scores


def test_one_mistyped_date_makes_nothing_old(config):
    config.write_text('keep = "30 days"\n' + config.read_text())
    for table in ("forecasts", "actuals"):
        restate(config, f"INSERT INTO {table} SELECT * REPLACE (DATE '2025-02-01' AS date) FROM {table} LIMIT 1")
    assert (run(config).removed, stored_scores(config)["date"].nunique()) == (0, 13)


def test_keep_counts_back_from_the_newest_scores(config):
    config.write_text('keep = "5 days"\n' + config.read_text())
    restate(config, "INSERT INTO actuals SELECT * REPLACE (DATE '2024-03-01' AS date) FROM actuals LIMIT 1")
    outcomes = [run(config), run(config)]
    assert [(each.removed, each.new_data) for each in outcomes] == [(7, True), (0, False)]
    assert outcomes[1].published.result.summary["window"]["from"] == "2024-01-28"
    assert len(list(config.parent.glob("evaluations/store/kept/forecasts/2024*"))) == 5
    config.write_text(config.read_text().replace("5 days", "1 year"))
    assert stored_scores(config)["date"].nunique() == 5 and run(config).scored == 7


@pytest.mark.parametrize(
    ("length", "newest", "oldest"),
    [
        ("2 weeks", "2024-01-14", "2024-01-01"),
        ("1 month", "2024-03-30", "2024-03-01"),
        ("3 years", "2025-06-30", "2022-07-01"),
    ],
)
def test_a_length_of_time(length, newest, oldest):
    newest, oldest = ((datetime.date.fromisoformat(date) - datetime.date(1970, 1, 1)).days for date in (newest, oldest))
    assert oldest_day(length, newest, integers=False) == oldest
