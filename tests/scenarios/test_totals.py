"""Totals over a lead time, a calendar and a hierarchy, against sums made with pandas."""

import tomllib
from contextlib import closing

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scorecast.cli.demo import make_demo
from scorecast.flows import InputError, compare
from scorecast.flows.settings import settings_from
from scorecast.flows.steps.read import survey_sources
from scorecast.flows.totals import over_series
from scorecast.sql.derive.suggestions import suggest_totals
from scorecast.sql.session import Session
from scorecast.sql.snapshot import staging
from support import assert_same, day, find, frame, shop

POINT_SCORES = ("n", "actual", "wape", "mae", "rmse", "bias")


def total_of(result, name=None):
    totals = result.summary["totals"]
    return totals[0] if name is None else find(totals, name=name)


def overall(total, model):
    return find(total["scores"], model=model, segment="all")


def retailer(series=12, history=70, origins=(69, 76, 90), horizons=35, seed=1, column="point"):
    rng = np.random.default_rng(seed)
    rates, days = np.geomspace(0.3, 30, series), max(origins) + horizons - 3
    ids = [f"s{index:02}" for index in range(series)]
    actuals = frame(
        "series_id date actual",
        *((ids[s], day(d), float(rng.poisson(rates[s]))) for s in range(series) for d in range(69 - history, days)),
    )
    forecasts = frame(
        f"model series_id origin date horizon {column}",
        *(
            (model, ids[s], day(origin), day(origin + h), h, rates[s] * rng.lognormal(shift, 0.3))
            for model, shift in (("a", 0), ("b", 0.2))
            for s in range(series)
            for origin in origins
            for h in range(1, horizons + 1)
        ),
    )
    described = frame(
        "series_id category store lead_time", *((ids[s], f"c{s % 3}", s % 2, 2 + s % 4) for s in range(series))
    )
    return forecasts, actuals, described


def assert_points(total, rows, keys):
    sums = rows.groupby(["model", *keys])[["point", "actual"]].sum().reset_index()
    for model, own in sums.groupby("model"):
        error, sold = own.point - own.actual, own.actual.sum()
        figures = (
            len(own),
            sold,
            error.abs().sum() / sold,
            error.abs().mean(),
            (error**2).mean() ** 0.5,
            error.sum() / sold,
        )
        assert [overall(total, model)[name] for name in POINT_SCORES] == pytest.approx(figures, rel=1e-9), total["name"]


@pytest.mark.parametrize("chunk_work", [600_000, 90])
def test_totals_of_points_equal_a_group_by(monkeypatch, chunk_work):
    monkeypatch.setattr(staging, "CHUNK_WORK", chunk_work)
    monkeypatch.setattr(staging, "_MAX_CELLS_IN_SHARD", 40)
    forecasts, actuals, described = retailer()
    totals = {
        "lead": {"horizons": "2-5"},
        "own lead": {"horizons": {"up_to": "lead_time"}},
        "weeks": {"period": "week"},
        "crossed": {"by": ["category", "store"]},
        "all by month": {"by": [], "period": "month"},
        "category lead": {"by": ["category"], "horizons": "2-5"},
    }
    result = compare(
        forecasts.drop(columns="horizon"),
        actuals,
        series=described,
        totals=[{"name": name, **total} for name, total in totals.items()],
    )
    rows = forecasts.merge(actuals).merge(described)
    dates = pd.to_datetime(rows.date)
    rows["week"], rows["month"], rows["length"] = dates.dt.to_period("W"), dates.dt.month, dates.dt.days_in_month

    def whole(period, length):
        return rows[rows.groupby(["model", "series_id", "origin", period]).date.transform("size") == length]

    lead = rows[rows.horizon.between(2, 5)]
    assert_points(total_of(result, "lead"), lead, ["series_id", "origin"])
    assert_points(total_of(result, "own lead"), rows[rows.horizon <= rows.lead_time], ["series_id", "origin"])
    assert_points(total_of(result, "weeks"), whole("week", 7), ["series_id", "origin", "week"])
    assert_points(total_of(result, "crossed"), rows, ["category", "store", "origin", "date"])
    assert_points(total_of(result, "all by month"), whole("month", rows.length), ["origin", "month"])
    assert_points(total_of(result, "category lead"), lead, ["category", "origin"])
    assert total_of(result, "crossed")["verdicts"][0]["metric"] == "wape"
    # Only the last origin, 31 March, covers a month. The others reach into March and April, and it into May.
    months = find(total_of(result, "all by month")["rows"], model="a")
    assert months["excluded"] == {"incomplete": 4, "unfinished_period": 1}


def test_totals_do_not_depend_on_the_size_of_chunks(monkeypatch):
    forecasts, actuals, described = retailer(column="mean")
    totals = [{"period": "week"}, {"horizons": "2-5"}, {"by": ["category", "store"]}, {"by": [], "period": "week"}]
    given = forecasts.drop(columns="horizon"), actuals
    whole = compare(*given, series=described, totals=totals).summary["totals"]
    for module in (staging, over_series):
        monkeypatch.setattr(module, "CHUNK_WORK", 300)
    monkeypatch.setattr(staging, "_MAX_CELLS_IN_SHARD", 40)
    assert_same(compare(*given, series=described, totals=totals).summary["totals"], whole)


def test_a_total_has_the_segments_baseline_and_scales_of_its_own_history():
    forecasts, actuals, described = retailer(horizons=7)
    forecasts = forecasts.drop(columns="horizon")
    unforecast = actuals[actuals.series_id == "s11"].assign(series_id="other")
    described.loc[len(described)] = "other", "c0", 0, 1
    found = total_of(
        compare(forecasts, pd.concat([actuals, unforecast]), series=described, totals=[{"by": "category"}])
    )

    def added(table, keys, value):
        sums = table.merge(described).groupby(["category", *keys])[value].sum().reset_index()
        return sums.rename(columns={"category": "series_id"})

    by_hand = compare(
        added(forecasts, ["model", "origin", "date"], "point"), added(actuals, ["date"], "actual"), rank_by="wape"
    )
    for name in ("scores", "verdicts", "baseline", "by_horizon"):
        assert_same(found[name], by_hand.summary[name], name)


@pytest.mark.parametrize("total", [{"horizons": "1-7"}, {"period": "week"}, {"period": "week", "by": ["category"]}])
def test_a_totals_baseline_and_segment_see_nothing_after_its_origin(total):
    forecasts, actuals, described = retailer(origins=(69,), horizons=14)
    actuals["actual"] = np.where(actuals.date > day(69), 1000.0, 1.0)
    found = total_of(compare(forecasts.drop(columns="horizon"), actuals, series=described, totals=[total]))
    usual = 7 * (4 if "by" in total else 1)
    assert {row["segment"] for row in found["scores"]} == {"all", "fast" if usual >= 20 else "medium"}
    baseline = find(found["baseline"], model="a", segment="all")["baseline_score"]
    assert baseline == pytest.approx(0.999 if "by" in total else 6993, rel=1e-4)


def test_poisson_totals_are_exact():
    forecasts, actuals, _ = retailer(horizons=7, column="mean")
    found = total_of(compare(forecasts.drop(columns="horizon"), actuals, totals=[{"horizons": "1-3"}]))
    rows = forecasts[(forecasts.model == "a") & (forecasts.horizon <= 3)].merge(actuals)
    mean, sold = rows.groupby(["series_id", "origin"])[["mean", "actual"]].sum().to_numpy().T
    counts = np.arange(500)[:, None]
    expected = {
        "mrps": ((stats.poisson.cdf(counts, mean) - (counts >= sold)) ** 2).sum(axis=0).mean(),
        "cross_entropy": -stats.poisson.logpmf(sold, mean).mean(),
        "service_level": (sold <= stats.poisson.ppf(0.95, mean)).mean(),
    }
    assert {name: overall(found, "a")[name] for name in expected} == pytest.approx(expected, rel=1e-9)
    assert found["adding"][0] == {"model": "a", "method": "independent", "from_quantiles": False}


def long_table(values, name, **keys):
    """From an array of series × days × anything."""
    series, days = np.indices(values.shape[:2]).reshape(2, -1)
    cells = values.reshape(series.size, *values.shape[2:])
    dates = np.datetime64(day(1)) + days
    return pd.DataFrame({"series_id": series, "date": dates, name: list(cells), **keys})


def test_true_paths_are_calibrated_and_beat_their_own_draws_shuffled():
    rng = np.random.default_rng(0)
    series, days, draws = 1200, 7, 100
    level = rng.uniform(3, 12, (series, 1, 1)) * rng.gamma(4, 1 / 4, (series, 1, draws + 1))
    paths = rng.poisson(level, (series, days, draws + 1)).astype(float)
    sold, paths = paths[..., 0], paths[..., 1:]
    models = {"paths": paths, "shuffled": rng.permuted(paths, axis=2), "sorted": np.sort(paths)}
    forecasts = pd.concat(long_table(values, "samples", model=name, origin=day(0)) for name, values in models.items())
    result = compare(forecasts, long_table(sold, "actual"), totals=[{"horizons": "1-7"}])

    assert len({round(row["mrps"], 9) for row in result.summary["scores"] if row["segment"] == "all"}) == 1
    found = total_of(result)
    assert (found["verdicts"][0]["leader"], found["verdicts"][0]["decided"]) == ("paths", True)
    assert overall(found, "paths")["service_level"] == pytest.approx(0.945, abs=0.02)
    assert find(found["calibration"], model="paths", segment="all")["pit"] == pytest.approx([0.05] * 20, abs=0.022)
    assert overall(found, "shuffled")["service_level"] < 0.85
    assert overall(found, "sorted")["mrps"] == pytest.approx(overall(found, "shuffled")["mrps"], rel=0.01)
    assert [row["method"] for row in found["adding"]] == ["paths", "paths", "sorted_draws"]


def test_draws_in_rows_are_added_by_their_id():
    draws = {"paths": [[0, 9, 2, 4], [9, 0, 7, 5]], "sorted": [[0, 1, 2, 3], [1, 2, 3, 4]]}
    forecasts = frame(
        "model series_id origin date sample_id value",
        *(
            (model, "s", day(0), day(1 + ahead), 8 + draw, value)
            for model, days in draws.items()
            for ahead, values in enumerate(days)
            for draw, value in enumerate(values)
        ),
    ).sample(frac=1, random_state=0)
    actuals = frame("series_id date actual", ("s", day(1), 4), ("s", day(2), 5))
    found = total_of(compare(forecasts, actuals, totals=[{"horizons": "1-2"}]))
    assert overall(found, "paths")["mrps"] == 0
    assert [row["method"] for row in found["adding"]] == ["paths", "sorted_draws"]


def test_with_stock_a_perfect_model_stays_unbiased_in_every_form():
    rng = np.random.default_rng(1)
    mean = np.repeat(rng.lognormal(1.5, 0.6, (1500, 1)), 5, axis=1)
    stock = np.floor(mean * rng.uniform(0, 1.6, mean.shape))
    actuals = long_table(np.minimum(rng.poisson(mean), stock), "actual", stock=stock.ravel())
    forms = {
        "mean": mean,
        "pmf": stats.poisson.pmf(np.arange(90), mean[..., None]),
        "samples": rng.poisson(mean[..., None], (*mean.shape, 40)).astype(float),
    }
    forecasts = {name: long_table(values, name, origin=day(0)) for name, values in forms.items()}
    over_time, over_series = compare(forecasts, actuals, totals=[{"horizons": "1-5"}, {"by": []}]).summary["totals"]
    assert actuals.actual.sum() < 0.7 * mean.sum()
    for model in forms:
        assert abs(overall(over_time, model)["bias"]) < 0.01
        assert abs(overall(over_series, model)["bias"]) < 0.01
        assert find(over_time["calibration"], model=model, segment="all")["pit"] == pytest.approx(
            [0.05] * 20, abs=0.022
        )
    assert overall(over_time, "mean")["mrps"] == pytest.approx(overall(over_time, "pmf")["mrps"], rel=1e-6)


def test_totals_of_quantiles_are_marked_as_estimates():
    levels = [0.1, 0.5, 0.9]
    forecasts = frame(
        "model series_id origin date quantile_level value",
        *(("q", "s", day(0), day(h), q, stats.norm.ppf(q, 50, 10)) for h in range(1, 5) for q in levels),
    )
    actuals = frame("series_id date actual", *(("s", day(h), 50) for h in range(1, 5)))
    found = total_of(compare(forecasts, actuals, totals=[{"horizons": "1-4"}]))
    # The CRPS of a normal at its mean is (√2 − 1) / √π standard deviations.
    assert overall(found, "q")["mrps"] == pytest.approx(20 * (2**0.5 - 1) / np.pi**0.5, rel=0.01)
    assert {"mrps", "cross_entropy", "service_level"} <= {*overall(found, "q")["estimated"]}
    assert found["adding"][0]["from_quantiles"]


def test_both_sides_add_up_the_same_rows():
    names = ["whole", "unsellable", "unforecast", "unknown", "invalid", "doubled", *(f"more{n}" for n in range(6))]
    forecasts = frame(
        "model series_id origin date point",
        *((model, name, day(0), day(h), 3.0) for model in "ab" for name in names for h in (1, 2, 3)),
    ).set_index(["model", "series_id", "date"]).sort_index()  # fmt: skip
    forecasts.loc[("b", "invalid", day(2)), "point"] = np.inf
    forecasts = forecasts.drop([("b", "unforecast", day(2)), ("b", "unsellable", day(2))]).reset_index()
    forecasts = pd.concat([forecasts, forecasts[forecasts.series_id == "doubled"]])
    actuals = frame("series_id date actual in_stock", *((s, day(h), 2.0, True) for s in names for h in (1, 2, 3)))
    second = actuals.date == day(2)
    actuals.loc[second & (actuals.series_id == "unsellable"), ["actual", "in_stock"]] = 0, False
    actuals.loc[second & (actuals.series_id == "unknown"), "actual"] = np.nan

    totals = [{"horizons": "1-3"}, {"by": []}, {"by": [], "horizons": "1-3"}, {"horizons": "1-4"}]
    lead, daily, both, too_long = compare(forecasts, actuals, totals=totals).summary["totals"]
    for total, n, sold in ((lead, 9, 52), (daily, 3, 64), (both, 1, 52)):
        for model in "ab":
            assert [overall(total, model)[name] for name in ("n", "actual", "bias")] == pytest.approx([n, sold, 0.5])
    assert lead["rows"] == [
        {"model": "a", "read": 12, "compared": 9, "excluded": {"no_actual": 1, "not_shared": 2}},
        {"model": "b", "read": 12, "compared": 9, "excluded": {"no_actual": 1, "incomplete": 2}},
    ]
    assert both["parts_left_out"] == 3
    assert (too_long["scores"], too_long["reason"]) == ([], "None of its spans is over yet.")


def test_a_day_with_no_trading_needs_no_forecast():
    days = [d for d in range(35) if d % 7 != 6]
    actuals = frame("series_id date actual", *((f"s{s}", day(d), 2) for s in range(30) for d in [*days, 35]))
    forecasts = frame(
        "model series_id origin date point",
        *(
            (model, f"s{s}", day(27), day(d), 3.0)
            for s in range(30)
            for model, stop in (("a", 34), ("b", 35))
            for d in range(28, stop)
        ),
    )
    found = total_of(compare(forecasts, actuals, missing="zero", totals=[{"period": "week"}]))
    assert [(row["n"], row["mae"]) for row in found["scores"] if row["segment"] == "all"] == [(30, 6), (30, 6)]


def test_overlapping_lead_times_do_not_count_as_independent():
    forecasts, actuals, _ = retailer(series=1, origins=range(69, 109), horizons=17)
    totals = [{"name": "short", "horizons": "1-2"}, {"name": "long", "horizons": "1-14"}]
    result = compare(forecasts.drop(columns="horizon"), actuals, totals=totals)
    assert [total_of(result, name)["verdicts"][0]["basis"] for name in ("short", "long")] == ["time", "none"]


def test_totals_follow_the_chosen_rows_and_the_columns_of_the_id():
    forecasts, actuals, described = retailer(horizons=7)
    columns = {"series_id": ["store", "category", "sku"]}
    sent, sold = (table.merge(described).rename(columns={"series_id": "sku"}) for table in (forecasts, actuals))
    options = {"columns": columns, "actual_columns": columns, "horizons": "1-2", "models": ["b"]}
    result = compare(
        sent.drop(columns=["horizon", "lead_time"]), sold, totals=[{"by": "Store"}, {"horizons": "1-3"}], **options
    )
    rows = sent[sent.model == "b"].merge(sold)
    assert_points(total_of(result, "Store"), rows[rows.horizon <= 2], ["store", "origin", "date"])
    assert_points(total_of(result, "over horizons 1-3"), rows[rows.horizon <= 3], ["sku", "origin"])


def test_months_add_up_to_quarters_and_an_ids_columns_may_hold_its_separator():
    months = pd.date_range("2023-01-01", "2024-07-01", freq="MS")
    actuals = frame(
        "store sku date actual", *((s, k, m, m.month) for s in ("CA_1", "TX_1") for k in ("A_1", "B") for m in months)
    )
    forecasts = (
        actuals[actuals.date.dt.year == 2024].drop(columns="actual").assign(model="m", point=4.0, origin="2023-12-01")
    )
    columns = {"series_id": ["store", "sku"]}
    totals = [{"by": ["store"], "period": "quarter"}]
    found = total_of(compare(forecasts, actuals, columns=columns, actual_columns=columns, totals=totals))
    # Each store's two products sell 12 and 30 in the two quarters, against forecasts of 24.
    assert [overall(found, "m")[name] for name in ("n", "actual", "mae")] == [4, 84, 9]
    assert [row["horizon"] for row in found["by_horizon"] if row["segment"] == "all"] == [1, 2]


def test_a_gate_may_name_a_total():
    forecasts, actuals, _ = retailer(horizons=7)
    bound = {"model": "a", "metric": "mae", "max": 5}
    gates = [bound | {"total": "week"}, bound, bound | {"total": "never"}]
    totals = [{"name": "week", "horizons": "1-7"}, {"name": "never", "horizons": "20-30"}]
    result = compare(forecasts.drop(columns="horizon"), actuals, totals=totals, gates=gates)
    assert [(gate.get("total"), gate["status"]) for gate in result.summary["gates"]] == [
        ("week", "failed"),
        (None, "passed"),
        ("never", "failed"),
    ]
    assert result.summary["gates"][0]["value"] == overall(total_of(result, "week"), "a")["mae"]
    assert not result.passed


@pytest.mark.parametrize(
    ("total", "message"),
    [
        ({}, "needs `horizons`, `period` or `by`"),
        ({"horizons": "4-1"}, "no range of horizons"),
        ({"horizons": "1-2", "period": "week"}, "not both"),
        ({"by": ["colour"]}, "'colour', which is not a column"),
        ({"horizons": {"up_to": "category"}}, "whole number of periods"),
        ({"horizons": {"up_to": "lead_time"}, "by": []}, "different lead times"),
    ],
)
def test_a_total_that_cannot_be_made_says_why(total, message):
    forecasts, actuals, described = retailer(series=4, horizons=7)
    with pytest.raises(InputError, match=message):
        compare(forecasts.drop(columns="horizon"), actuals, series=described, totals=[total])


def test_the_demo_shows_what_single_days_hide(tmp_path):
    result = compare(config=make_demo(tmp_path))
    days, lead, category = result.summary, total_of(result, "lead time"), total_of(result, "category by week")
    winners = [(each["verdicts"][0]["leader"], each["verdicts"][0]["decided"]) for each in (days, lead, category)]
    assert winners == [("calibrated", True), ("calibrated", True), ("overconfident", True)]
    assert overall(lead, "calibrated")["service_level"] == pytest.approx(0.95, abs=0.01)
    assert overall(days, "lowball")["service_level"] > 0.9 > 0.85 > overall(lead, "lowball")["service_level"]
    for other in ("calibrated", "overconfident"):
        assert overall(days, "lowball")["wape"] < overall(days, other)["wape"]
        assert overall(category, "lowball")["wape"] > 2 * overall(category, other)["wape"]


def test_doubts_in_the_parts_reach_their_totals():
    forecasts, actuals = shop(series=40, days=14, horizons=1)
    omits_the_largest = forecasts[(forecasts.model == "high") | ~forecasts.series_id.isin(["s37", "s38", "s39"])]
    actuals.loc[actuals.series_id.isin(["s37", "s38", "s39"]), "actual"] *= 30
    gates = [{"model": "good", "total": "all", "not_worse_than": "high"}]
    result = compare(omits_the_largest, actuals, totals=[{"name": "all", "by": []}], gates=gates)
    assert [each["verdicts"][0]["standing"] for each in (result.summary, total_of(result))] == ["doubtful"] * 2
    assert not result.passed


def test_suggested_totals_can_be_scored(tmp_path):
    forecasts, actuals, described = retailer()
    sources = {"forecasts": forecasts.drop(columns="horizon"), "actuals": actuals, "series": described}
    settings = settings_from({name: {"source": table} for name, table in sources.items()})
    with closing(Session(tmp_path, "1GB")) as session:
        totals = tomllib.loads(suggest_totals(session, survey_sources(session, settings)).replace("# ", ""))["totals"]
    assert totals == [
        {"name": "lead time", "horizons": {"up_to": "lead_time"}},
        {"name": "store by month", "by": ["store"], "period": "month"},
        {"name": "category by month", "by": ["category"], "period": "month"},
    ]
    assert all(total["scores"] for total in compare(**sources, totals=totals).summary["totals"])


@pytest.mark.parametrize("missing", [None, "skip", "zero"])
@pytest.mark.parametrize("open_days", [3, 5])
def test_weekdays_without_sales_or_forecasts_are_no_trading(open_days, missing):
    forecasts, actuals = (
        rows[pd.to_datetime(rows["date"]).dt.day_of_week < open_days] for rows in retailer(origins=(69, 72, 90))[:2]
    )
    total = total_of(compare(forecasts, actuals, missing=missing, totals=[{"horizons": "1-7"}]))
    assert_points(total, forecasts[forecasts["horizon"] <= 7].merge(actuals), ["series_id", "origin"])
