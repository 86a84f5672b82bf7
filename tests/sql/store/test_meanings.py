"""Rows of another meaning or period neither mix with the kept ones nor replace them."""

import pandas as pd
import pytest
from scorecast.flows import InputError, compare
from scorecast.flows.record.windows import Request, Window
from store_support import reported, restate, run, stored_scores, summary, trim
from support import assert_same, day, frame, score, shop, write_warehouse


def test_what_only_looks_like_another_meaning_goes_on(tmp_path):
    forecasts, actuals = shop(series=3, days=24, history=1, horizons=1)
    config = write_warehouse(
        tmp_path, forecasts=forecasts[forecasts["date"] < day(6)], actuals=actuals[actuals["date"] < day(6)]
    )
    run(config)
    # The period is now spelled out, a column is renamed, and the dates happen to be a week apart.
    settings = '[evaluation]\nperiod = "day"\n[actuals]\ncolumns = { date = "sold_on" }'
    later = forecasts[forecasts["date"].isin([day(7), day(14), day(21)])]
    sold = actuals[actuals["date"] >= day(6)].rename(columns={"date": "sold_on"})
    found = summary(write_warehouse(tmp_path, settings, forecasts=later, actuals=sold))
    assert score(found, "good")["n"] == 3 * (5 + 3)


@pytest.mark.parametrize("change", ['columns = { mean = "other" }', '[actuals]\ncolumns = { actual = "revenue" }'])
def test_another_meaning_is_neither_mixed_in_nor_destructive(config, whole, change):
    settings = config.read_text()
    trim(config)
    config.write_text(settings + change)
    outcome = run(config)
    assert "set aside" in outcome.message
    assert score(outcome.published.result, "good")["mae"] == pytest.approx(score(compare(config=config), "good")["mae"])
    trim(config, "2024-02-01")
    config.write_text(settings)
    assert_same(reported(config), whole)
    assert_same(summary(config), whole)


def test_a_renamed_column_keeps_its_history(config, whole):
    trim(config)
    restate(config, "ALTER TABLE actuals RENAME actual TO pieces")
    config.write_text(config.read_text() + '[actuals]\ncolumns = { actual = "pieces" }')
    assert_same(summary(config)["scores"], whole["scores"])


def test_a_backfill_under_another_period_destroys_nothing(config, whole):
    settings = config.read_text()
    restate(config, "DELETE FROM forecasts WHERE dayofweek(date) <> 1; UPDATE forecasts SET mean = 7 * mean")
    config.write_text(settings + '[evaluation]\nperiod = "week"\nperiod_label = "start"')
    assert summary(config, Request(Window(day(21), day(30))))["window"]["period"] == "week"
    assert stored_scores(config)["date"].nunique() == 12
    config.write_text(settings)
    assert_same(reported(config), whole)


def test_ids_that_are_spelled_otherwise_are_not_taken_in(config, whole):
    restate(config, "UPDATE forecasts SET series_id = upper(series_id)")
    with pytest.raises(InputError, match="ids differ"):
        run(config)
    assert_same(reported(config), whole)


def test_forms_that_come_and_go_are_kept_as_sent(tmp_path):
    keys = pd.DataFrame({"series_id": ["a", "b"] * 2, "origin": day(0), "date": [day(1), day(1), day(2), day(2)]})
    sent = {
        "wide": keys.assign(**{"0.1": 1.0, "0.5": 2.0, "0.9": 5.0}),
        "wider": keys.assign(**{"0.1": 0.0, "0.25": 1.0, "0.5": 3.0, "0.9": 4.0}),
        "draws": keys.assign(samples=[[1.0, 2.0, 6.0]] * 4),
        "rows": pd.concat([keys.assign(quantile_level=level, value=9 * level) for level in (0.1, 0.5, 0.9)]),
    }
    keys.drop(columns="origin").assign(actual=[1, 4, 0, 2]).to_parquet(tmp_path / "sales.parquet")
    config = tmp_path / "scorecast.toml"
    for name, table in sent.items():
        table.assign(model=name).to_parquet(tmp_path / "now.parquet")
        config.write_text('[forecasts]\nsource = "now.parquet"\n[actuals]\nsource = "sales.parquet"')
        found = summary(config)
    assert_same(found["scores"], compare(sent, tmp_path / "sales.parquet").summary["scores"])


def test_a_hub_s_other_target_replaces_nothing(tmp_path):
    rows = frame(
        "model_id reference_date target_end_date location target output_type output_type_id value",
        *(("m", day(5), day(d), "a", t, "mean", None, v) for d in (12, 19) for t, v in (("cases", 9.0), ("beds", 1.0))),
    )
    rows.to_csv(tmp_path / "hub.csv", index=False)
    frame("location date observation", ("a", day(12), 2), ("a", day(19), 2)).to_csv(tmp_path / "seen.csv", index=False)
    config = tmp_path / "scorecast.toml"
    for target, since, expected in (("cases", 12, (2, 7)), ("beds", 12, (2, 1)), ("cases", 19, (2, 7))):
        where = f"target = '{target}' AND target_end_date >= '{day(since)}'"
        config.write_text(f'[forecasts]\nsource = "hub.csv"\nwhere = "{where}"\n[actuals]\nsource = "seen.csv"')
        found = score(summary(config), "m")
        assert (found["n"], found["mae"]) == expected
