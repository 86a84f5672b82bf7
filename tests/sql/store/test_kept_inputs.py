"""What is scored from the kept rows, without the source."""

import pandas as pd
from scorecast.flows import compare
from store_support import reported, run, stored_scores, summary, trim
from support import assert_same, day, frame, shop, write_warehouse


def test_forecasts_are_kept_before_their_date(tmp_path):
    forecasts, actuals = shop(days=3)
    assert run(write_warehouse(tmp_path, forecasts=forecasts, actuals=actuals[actuals["date"] < day(20)])).new_data
    config = write_warehouse(tmp_path, forecasts=forecasts[forecasts["date"] == day(22)], actuals=actuals)
    assert_same(summary(config)["scores"], compare(forecasts, actuals).summary["scores"])


def test_a_new_setting_reaches_dates_that_the_source_has_dropped(config):
    settings = config.read_text().replace('window = "all"', "window = 2")
    config.write_text(settings + "[evaluation]\nsegments = { few = 0, many = 3 }")
    expected = compare(config=config).to_pandas("forecasts")
    trim(config)
    assert run(config).scored == 12
    assert stored_scores(config)["segment"].value_counts().to_dict() == expected["segment"].value_counts().to_dict()
    assert run(config).scored == 0


def test_a_model_outside_the_window_has_no_say(tmp_path):
    forecasts, actuals = shop(days=12)
    old = frame(
        "model series_id origin date quantile_level value",
        *(("old", "s1", day(19), day(20), q, 9 * q) for q in (0.1, 0.5, 0.9)),
    )
    config = write_warehouse(tmp_path, "[report]\nwindow = 5", forecasts=pd.concat([forecasts, old]), actuals=actuals)
    found, expected = summary(config), compare(forecasts[forecasts["date"] > day(26)], actuals).summary
    assert_same([found["scores"], found["verdicts"]], [expected["scores"], expected["verdicts"]])
    # Only the oldest files have WIS, and queries were written without `union_by_name`.
    scores = stored_scores(config, without=", union_by_name = true")
    assert len(scores.dropna(subset="wis").query("model == 'old'")) == 1


def test_totals_and_choices_come_from_the_kept_rows(config):
    config.write_text(config.read_text() + '[[totals]]\nname = "lead time"\nhorizons = "1-2"')
    choices = {"models": ["high"], "horizons": "2", "only": {"series_id": ["s8", "s9"]}}
    expected, chosen = compare(config=config).summary, compare(config=config, **choices).summary
    trim(config)
    assert expected["totals"][0]["scores"]
    assert_same(summary(config)["totals"][0]["scores"], expected["totals"][0]["scores"])
    before = stored_scores(config)
    assert_same(reported(config, **choices) | {"totals": []}, chosen | {"totals": []})
    assert len(stored_scores(config)) == len(before)
