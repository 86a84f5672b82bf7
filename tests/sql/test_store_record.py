"""What the store keeps when its source loses or changes it."""

import datetime
import json
import shutil

import numpy as np
import pandas as pd
import pytest
from scorecast.flows import InputError, compare
from scorecast.flows.pipeline import Pipeline
from scorecast.flows.record.windows import Request, Window
from scorecast.flows.settings import load_settings
from scorecast.flows.steps import keep
from scorecast.sql.store.losses import beyond_chance
from scorecast.sql.store.retention import oldest_day
from store_support import EVERYTHING, reported, restate, run, stored_scores, summary
from support import assert_same, day, frame, score, shop, write_warehouse


@pytest.fixture(scope="module")
def scored_shop(tmp_path_factory):
    forecasts, actuals = shop(days=12)
    forecasts["other"], actuals["revenue"] = forecasts["mean"] * 2, actuals["actual"] * 3 + 1
    config = write_warehouse(tmp_path_factory.mktemp("shop"), EVERYTHING, forecasts=forecasts, actuals=actuals)
    return config, run(config).published.result.summary


@pytest.fixture
def config(scored_shop, tmp_path):
    shutil.copytree(scored_shop[0].parent, tmp_path, dirs_exist_ok=True)
    return tmp_path / "scorecast.toml"


@pytest.fixture
def whole(scored_shop):
    return scored_shop[1]


def trim(config, first="2024-01-29"):
    restate(config, f"DELETE FROM forecasts WHERE date < '{first}'; DELETE FROM actuals WHERE date < '{first}'")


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
    assert score(summary(write_warehouse(tmp_path, settings, forecasts=later, actuals=sold)), "good")["n"] == 3 * (
        5 + 3
    )


def test_a_file_of_lines_that_repeats_a_day_counts(tmp_path):
    lines = frame("series_id date actual", ("a", day(0), 1), ("b", day(0), 2))
    lines.drop(columns="actual").assign(mean=1.0).to_csv(tmp_path / "f.csv", index=False)
    config = tmp_path / "scorecast.toml"
    config.write_text('[forecasts]\nsource = "f.csv"\n[actuals]\nsource = "till*.csv"\ntransactions = true')
    for tills in (1, 2):
        lines.to_csv(tmp_path / f"till{tills}.csv", index=False)
        assert score(summary(config), "f")["actual"] == 3 * tills


def test_a_lost_folder_is_mended_from_a_whole_source(config, whole):
    shutil.rmtree(config.parent / "evaluations/store/kept/actuals")
    assert_same(summary(config), whole)


def test_one_mistyped_date_makes_nothing_old(config):
    config.write_text('keep = "30 days"\n' + config.read_text())
    for table in ("forecasts", "actuals"):
        restate(config, f"INSERT INTO {table} SELECT * REPLACE (DATE '2025-02-01' AS date) FROM {table} LIMIT 1")
    assert (run(config).removed, stored_scores(config)["date"].nunique()) == (0, 13)


def test_actuals_within_the_forecasts_outlive_their_rows(tmp_path):
    first = frame("series_id date point actual", ("a", day(0), 1.0, 2.0), ("b", day(0), 1.0, None))
    later = frame("series_id date point actual", ("b", day(0), 1.0, 5.0), ("b", day(1), 1.0, 1.0))
    run(write_warehouse(tmp_path, forecasts=first))
    found = score(summary(write_warehouse(tmp_path, forecasts=later)), "forecasts")
    assert (found["n"], found["actual"]) == (3, 8)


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


def test_ids_that_are_spelled_otherwise_are_not_taken_in(config, whole):
    restate(config, "UPDATE forecasts SET series_id = upper(series_id)")
    with pytest.raises(InputError, match="ids differ"):
        run(config)
    assert_same(reported(config), whole)


def test_a_run_that_cannot_publish_leaves_the_store_as_it_was(config, whole, monkeypatch):
    def fail(*arguments):
        raise OSError("No space left on device")

    restate(config)
    monkeypatch.setattr(Pipeline, "publish", fail)
    with pytest.raises(OSError, match="space"):
        run(config)
    assert_same(reported(config), whole)


def test_a_run_that_is_overtaken_starts_again(config):
    class Slow(Pipeline):
        def plan(self, request, scratch):
            plan = super().plan(request, scratch)
            if not plans:
                restate(config, "UPDATE forecasts SET mean = 2 WHERE date = '2024-01-22'")
                run(config)
                restate(config, "DELETE FROM forecasts WHERE date = '2024-01-22'")
            plans.append(plan)
            return plan

    plans = []
    restate(config)
    Slow(load_settings(config)).execute(Request())
    assert (len(plans), (stored_scores(config)["mean"] == 2).sum()) == (2, 48)


def flip_a_byte(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 3] ^= 1
    path.write_bytes(content)


def test_damage_is_mended_or_named(config, whole):
    store = config.parent / "evaluations/store"
    trim(config)
    for pattern in ("scores/2024-01-22*", "kept/actuals/2024-01-30*", "kept/forecasts/2024-01-30*"):
        flip_a_byte(next(store.glob(pattern)))
    outcome = run(config)
    assert outcome.scored == 1
    assert_same(outcome.published.result.summary, whole)
    next(store.glob("kept/forecasts/census*")).unlink()
    assert_same(summary(config), whole)
    flip_a_byte(next(store.glob("kept/forecasts/2024-01-23*")))
    for _ in range(2):
        with pytest.raises(InputError, match=r"kept/forecasts/2024-01-23.*forget --side forecasts --from 2024-01-23"):
            run(config)


def test_a_lost_manifest_takes_nothing_with_it(config, whole):
    manifest = config.parent / "evaluations/store/manifest.json"
    manifest.unlink()
    with pytest.raises(InputError, match=r"Copy manifest\.spare\.json"):
        run(config)
    shutil.copy(manifest.with_name("manifest.spare.json"), manifest)
    trim(config)
    assert_same(summary(config), whole)


def test_a_folder_s_old_files_are_read_only_when_one_has_changed(tmp_path, monkeypatch):
    forecasts, actuals = shop(days=4, history=2)
    config = tmp_path / "scorecast.toml"
    config.write_text('[forecasts]\nsource = "f"\n[actuals]\nsource = "a"')

    def deliver(days, stores=(0, 1)):
        for name, table in (("f", forecasts), ("a", actuals)):
            (tmp_path / name).mkdir(exist_ok=True)
            for (date, store), rows in table.groupby(["date", table["series_id"].str.len() % 2]):
                if date in map(day, days) and store in stores:
                    rows.to_parquet(tmp_path / name / f"{date}-{store}.parquet")
        passed_over.clear()
        return summary(config)

    passed_over, read = [], keep.read

    def watched(*arguments):
        reading = read(*arguments)
        passed_over.append(reading.sources.passed_over.get("actuals", 0))
        return reading

    monkeypatch.setattr(keep, "read", watched)
    deliver(range(4))
    deliver([4])
    assert passed_over == [8]
    deliver([5], stores=[0])
    actuals.loc[(actuals["date"] == day(3)) & (actuals["series_id"] == "s10"), "actual"] += 5
    deliver([5], stores=[1])
    assert_same(deliver([3], stores=[1])["scores"], compare(forecasts, actuals).summary["scores"])


def test_a_long_history_is_carried_exactly(tmp_path):
    forecasts, actuals = shop(series=4, days=20, history=130, horizons=1)
    # One series sold only before all that a run reads.
    actuals = actuals[(actuals["series_id"] != "s3") | (actuals["date"] < day(9))]
    settings = '[report]\nwindow = 3\n[actuals]\nmissing = "zero"'
    for today, change in ((133, 0), (148, 0), (149, 7)):
        actuals.loc[actuals["date"] == day(5), "actual"] += change
        made, known = (table[table["date"] <= day(today)] for table in (forecasts, actuals))
        found = summary(write_warehouse(tmp_path, settings, forecasts=made, actuals=known))
        expected = compare(made[made["date"] >= day(today - 2)], known, missing="zero")
        assert_same([found["scores"], found["notes"]], [expected.summary["scores"], expected.summary["notes"]])
        assert json.loads((tmp_path / "evaluations/store/manifest.json").read_text())["checkpoint"]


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


@pytest.mark.parametrize("embedded", [False, True])
def test_a_backfill_asks_only_for_its_dates_and_their_history(tmp_path, embedded):
    deltalake = pytest.importorskip("deltalake")
    forecasts, actuals = shop(days=20, history=0, horizons=1)
    deltalake.write_deltalake(tmp_path / "f", forecasts.merge(actuals) if embedded else forecasts)
    actuals.to_parquet(tmp_path / "a.parquet")
    config = tmp_path / "scorecast.toml"
    config.write_text('[forecasts]\nsource = "f"\n' + ("" if embedded else '[actuals]\nsource = "a.parquet"'))
    expected = compare(forecasts[forecasts["date"].between(day(10), day(12))], actuals).summary
    assert_same(summary(config, Request(Window(day(10), day(12))))["scores"], expected["scores"])
    # A source may give two days more at each end.
    assert len(list(tmp_path.glob("evaluations/store/kept/forecasts/2024*"))) <= (15 if embedded else 7)
