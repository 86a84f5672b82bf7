"""The classic KPIs, by their definitions and beside utilsforecast, through `compare` and the store."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from scorecast import metrics
from scorecast.flows import InputError, compare
from scorecast.flows.record.windows import Request
from scorecast.sql.snapshot import staging
from store_support import run
from support import day, find, frame, ids_with_one_hash, score, shop, write_warehouse
from utilsforecast import losses

MODELS = ["ets", "gbm"]
close = partial(pytest.approx, rel=1e-9)


@pytest.fixture(scope="module")
def backtest():
    """Overlapping origins on series that start at different dates. One model's numbers go below zero."""
    rng = np.random.default_rng(3)
    rates = np.geomspace(0.4, 60, 9)
    sales = frame(
        "series_id date actual",
        *((f"s{s}", day(d), float(rng.poisson(rates[s]))) for s in range(9) for d in range(3 * s, 150)),
    )
    keys = frame(
        "series_id origin date",
        *((f"s{s}", day(o), day(o + h)) for s in range(9) for o in range(125, 142, 4) for h in range(1, 9)),
    )
    level = rates[keys["series_id"].str[1].astype(int)]
    forecasts = pd.concat(
        keys.assign(model=model, mean=level * rng.normal(1, spread, len(keys)))
        for model, spread in zip(MODELS, (0.2, 0.6), strict=True)
    )
    forecasts["promotion"] = np.where(pd.to_datetime(forecasts["date"]).dt.day % 3 == 0, "on", "off")
    products = frame("series_id store", *((f"s{s}", str(61 + s % 2)) for s in range(9)))
    return forecasts.reset_index(drop=True), sales, products


def by_definition(rows, sales, season=1):
    """The KPIs of one model's rows."""
    rows = rows.merge(sales)
    error, scaled = rows["mean"] - rows["actual"], []
    for (series, origin), own in error.groupby([rows["series_id"], rows["origin"]]):
        past = sales[(sales["series_id"] == series) & (sales["date"] <= origin)]["actual"].diff(season).dropna()
        scaled.append((own.abs().mean() / past.abs().mean(), np.sqrt((own**2).mean() / (past**2).mean())))
    mase, rmsse = np.mean(scaled, axis=0)
    wape, rmse = error.abs().sum() / rows["actual"].sum(), np.sqrt((error**2).mean())
    return {"wape": wape, "rmse": rmse, "mase": mase, "rmsse": rmsse}


def assert_kpis(record, expected):
    assert {name: record[name] for name in expected} == close(expected)


def evaluate(backtest, folder, through, settings=""):
    forecasts, sales, products = backtest
    settings = f'[series]\n[evaluation]\nslices = ["promotion"]\n{settings}'
    config = write_warehouse(folder, settings, forecasts=forecasts, actuals=sales, series=products)
    if through == "compare":
        return compare(config=config)
    run(config, Request(as_of=day(135)))
    return run(config).published.result


@pytest.mark.parametrize("season", [1, 7])
@pytest.mark.parametrize("through", ["compare", "store"])
def test_kpis_in_every_breakdown(backtest, tmp_path, monkeypatch, through, season):
    monkeypatch.setattr(staging, "CHUNK_WORK", 200)
    forecasts, sales, products = backtest
    result = evaluate(backtest, tmp_path, through, f"season = {season}")
    summary, names = result.summary, {"series_id": "unique_id", "date": "ds", "origin": "cutoff", "actual": "y"}
    wide = forecasts.pivot(index=["series_id", "origin", "date"], columns="model", values="mean").reset_index()
    wide, train = (table.rename(columns=names) for table in (wide.merge(sales), sales))
    for name in ("mase", "rmsse"):
        theirs = pd.concat(
            getattr(losses, name)(own.drop(columns="cutoff"), MODELS, season, train[train["ds"] <= cutoff])
            for cutoff, own in wide.groupby("cutoff")
        )
        assert [score(result, model)[name] for model in MODELS] == close(theirs[MODELS].mean().tolist())

    own, where = forecasts[forecasts["model"] == "gbm"].merge(products), {"model": "gbm", "segment": "all"}
    horizon = (pd.to_datetime(own["date"]) - pd.to_datetime(own["origin"])).dt.days
    of_series = result.to_pandas("series").set_index(["model", "series_id"])
    for record, rows in [
        (score(result, "gbm"), own),
        (score(result, "gbm", "fast"), own[own["series_id"] >= "s7"]),
        (find(summary["by_horizon"], horizon=3, **where), own[horizon == 3]),
        (find(summary["by_lag"], horizon=8, **where), own[horizon == 8]),
        (find(summary["by_date"], date=str(day(133)), **where), own[own["date"] == day(133)]),
        (find(summary["slices"], value="62", **where), own[own["store"] == "62"]),
        (find(summary["slices"], value="on", **where), own[own["promotion"] == "on"]),
        (of_series.loc["gbm", "s4"], own[own["series_id"] == "s4"]),
    ]:
        assert_kpis(record, by_definition(rows, sales, season))
    assert of_series.loc["gbm", "s4"]["store"] == "61"

    scored = result.to_pandas("forecasts").merge(forecasts, on=["model", "series_id", "origin", "date"])
    assert len(scored) == len(forecasts)
    assert (scored["point"] == scored["mean_y"]).all() and (scored["promotion_x"] == scored["promotion_y"]).all()


def test_no_scale_sees_past_its_origin(backtest):
    forecasts, sales, _ = backtest
    later = sales.assign(actual=sales["actual"].mask(sales["date"] > day(125), 1000))
    scales = [compare(forecasts, each).to_pandas("forecasts") for each in (sales, later)]
    first = scales[0]["origin"] == day(125)
    assert (scales[0]["scale"] == scales[1]["scale"]).tolist() == first.tolist()


def test_absent_zeros_give_the_same_scales(backtest):
    forecasts, sales, _ = backtest
    sales = sales.assign(actual=sales["actual"].mask(~sales["series_id"].duplicated(), 1))
    dense, sparse = (
        score(compare(forecasts, each, missing="zero"), "ets") for each in (sales, sales.query("actual > 0"))
    )
    assert_kpis(sparse, {name: dense[name] for name in ("mase", "rmsse")})


def test_a_scale_of_zero_is_left_out():
    sales = frame("series_id date actual", *(("a", d, y) for d, y in enumerate([2, 4, 3, 7, 4], 1)))
    sales = pd.concat([sales, frame("series_id date actual", *(("flat", d, 5) for d in range(1, 6)))])
    forecasts = frame("series_id origin date point", ("a", 3, 4, 4), ("a", 4, 5, 6), ("flat", 4, 5, 9))
    # The naive errors are 2, 1 and then 4.
    expected = {"mase": (3 / 1.5 + 2 / (7 / 3)) / 2, "rmsse": (3 / np.sqrt(2.5) + 2 / np.sqrt(7)) / 2}
    assert_kpis(score(compare(forecasts, sales), "model"), expected)
    assert (round(expected["mase"], 6), round(expected["rmsse"], 6)) == (1.428571, 1.326648)


def test_scaled_wis():
    sales = frame("series_id date actual", *(("a", d, y) for d, y in enumerate([2, 4, 3, 7], 1)))
    rows = frame("quantile_level value", (0.25, 3), (0.5, 4), (0.75, 8)).assign(series_id="a", origin=3, date=4)
    wis = 2 * (0.25 * 4 + 0.5 * 3 + 0.25 * 1) / 3
    assert_kpis(score(compare(rows, sales), "model"), {"scaled_wis": wis / 1.5, "wape": 3 / 7})
    assert metrics.scaled_wis([wis], [2, 4, 3]) == close(wis / 1.5)


def test_wape_sees_what_mae_rounds_away_and_no_stock_caps_it():
    rows = frame("model series_id mean actual stock", ("a", "x", 0.6, 1, 1), ("b", "x", 0.8, 1, 1))
    assert [score(compare(rows), model)["wape"] for model in "ab"] == close([0.4, 0.2])


def test_kpis_on_arrays():
    point, actual, history = [[4, 6], [1, 1]], [[7, 4], [1, 3]], [[2, 4, 3], [np.nan, 1, 3]]
    assert metrics.wape(point, actual) == close(7 / 15)
    assert metrics.rmse(point, actual) == close(np.sqrt(17 / 4))
    assert metrics.mase(point, actual, history) == close((2.5 / 1.5 + 1 / 2) / 2)
    assert metrics.rmsse(point, actual, history) == close((np.sqrt(6.5 / 2.5) + np.sqrt(2 / 4)) / 2)
    assert metrics.mase([4], [7], [2, 4, 3], season=2) == 3
    with pytest.raises(ValueError, match="Shapes differ"):
        metrics.wape([1, 2], [1, 2, 3])


@pytest.mark.parametrize("metric", ["wape", "rmse", "mase", "rmsse", "pinball", "relative_mae"])
def test_any_loss_ranks(metric):
    result = compare(*shop(series=40, days=60), rank_by=metric)
    verdict = result.summary["verdicts"][0]
    assert (verdict["metric"], verdict["leader"], verdict["decided"]) == (metric, "good", True)
    assert verdict["skill"] == close(1 - score(result, "good")[metric] / score(result, "high")[metric])
    assert verdict["interval"][0] < verdict["skill"] < verdict["interval"][1]
    assert result.summary["baseline"][0]["baseline_score"] > 0


@pytest.mark.parametrize("metric", ["bias", "instability", "typo"])
def test_only_a_loss_ranks(metric):
    with pytest.raises(InputError, match="must be a loss"):
        compare(*shop(days=2), rank_by=metric)


def test_the_same_numbers_tie():
    forecasts, actuals = shop(models=["as_mean"])
    points = forecasts.rename(columns={"mean": "point"}).assign(model="as_point")
    verdict = compare([forecasts, points], actuals).summary["verdicts"][0]
    assert (verdict["decided"], verdict["gap"]) == (False, 0)


@pytest.mark.parametrize("column", ["mean", "point"])
def test_a_trailing_average_gains_nothing_on_the_baseline(column):
    rng = np.random.default_rng(5)
    sales = rng.poisson(rng.gamma(0.7, np.geomspace(2, 50, 60)[:, None] / 0.7, (60, 40)))
    series, week = np.indices(sales.shape).reshape(2, -1)
    actuals = pd.DataFrame({"series_id": series, "date": list(map(day, 7 * week)), "actual": sales.ravel()})
    forecasts = frame(
        f"series_id origin date {column}",
        *((s, day(7 * w), day(7 * w + 7), sales[s, w - 12 : w + 1].mean()) for s in range(60) for w in range(12, 39)),
    )
    gain = compare(forecasts, actuals).summary["baseline"][0]
    assert (gain["bare"], gain["skill"]) == (True, pytest.approx(0, abs=0.005))


def test_the_points_alone():
    forecasts, actuals = shop(models=["bare"], days=5)
    result = compare([forecasts, forecasts.assign(model="wide", size=0.5)], actuals)
    assert score(result, "wide")["point_mrps"] == close(score(result, "bare")["mrps"])


def test_instability():
    rows = frame(
        "series_id origin date point actual",
        *[("a", 1, 4, 10, 13), ("a", 2, 4, 14, 13), ("a", 3, 4, 12, 13), ("b", 1, 4, 5, 2), ("b", 3, 4, 1, 2)],
        ("a", 3, 5, 99, 1),
    )
    summary = compare(rows, missing="skip").summary
    expected = {"instability": (4 + 2 + 4) / (12 + 13 + 3), "revision_gain": 1 - (1 + 1 + 1) / (3 + 1 + 3)}
    assert_kpis(score(summary, "model"), expected)
    assert find(summary["by_horizon"], segment="all", horizon=1)["instability"] == close((2 + 4) / (13 + 3))
    assert find(summary["by_horizon"], segment="all", horizon=3)["instability"] is None


def test_value_added():
    steps = {"naive": [10, 10, 10, 10], "stat": [12, 8, 10, 10], "override": [15, 4, None, None]}
    rows = pd.concat(
        pd.DataFrame({"model": model, "series_id": list("abcd"), "point": points, "actual": [14, 9, 10, 12]})
        for model, points in steps.items()
    ).dropna()
    found = compare(rows, value_added=list(steps), rank_by="wape").summary["value_added"]
    stat, override = (find(found, segment="all", model=model) for model in ("stat", "override"))
    assert (stat["against"], override["against"]) == ("naive", "stat")
    assert_kpis(stat, {"n": 4, "changed": 0.5, "skill": 1 - 5 / 7, "raised_skill": 0.5, "lowered_skill": 0})
    assert_kpis(override, {"n": 2, "changed": 1, "skill": 1 - 6 / 3, "raised_skill": 0.5, "lowered_skill": -4})


def test_a_spread_below_poisson_s_is_scored():
    rows = frame("model mean variance", ("right", 100, 4), ("high", 150, 4)).assign(series_id="a", actual=101)
    # A normal distribution's CRPS at z = 0.5 is 0.331404 standard deviations.
    assert score(compare(rows), "right")["mrps"] == pytest.approx(2 * 0.331404, rel=0.03)
    assert score(compare(rows), "high")["cross_entropy"] == pytest.approx(49**2 / 8, rel=0.02)


def test_one_bad_value_does_not_stop_the_others(cases):
    result = compare(cases / "hub-one-bad", cases / "hub-one-bad/actuals.csv")
    assert [row["wis"] for row in result.summary["scores"][:2]] == pytest.approx([0.266667] * 2, abs=1e-6)
    assert sum(row["excluded"].get("invalid", 0) for row in result.summary["rows"]) == 1


@pytest.mark.parametrize("form", [{"mean": 0.999e15}, {"mean": 0.999e15, "size": 0.1}, {"point": 1e15}])
def test_values_just_under_the_limit(form):
    forecasts = pd.DataFrame({"model": list("abc"), "series_id": "x", "origin": 2, "date": 3, **form})
    sales = frame("series_id date actual", ("x", 1, 1e15), ("x", 2, 1e15), ("x", 3, 3))
    assert score(compare(forecasts, sales), "a")["wape"] == close(max(form.values()) / 3)
    assert "<html" in compare(forecasts.assign(actual=3)).to_html()


def test_tables_that_differ_by_leading_zeros_are_no_duplicates():
    with pytest.raises(InputError, match="given twice and disagree"):
        compare(frame("series_id pmf actual", ("a", [1.0], 1), ("a", [0.0, 0.0, 0.0, 1.0], 1)))


@pytest.mark.parametrize("through", ["compare", "store"])
def test_ids_with_one_hash_are_different_series(backtest, tmp_path, through):
    ids = dict(zip(("s3", "s8"), ids_with_one_hash(), strict=True))
    forecasts, sales, _ = renamed = [table.replace({"series_id": ids}) for table in backtest]
    result = evaluate(renamed, tmp_path, through, 'rank_by = "mase"')
    own, of_series = (
        forecasts[forecasts["model"] == "gbm"],
        result.to_pandas("series").set_index(["model", "series_id"]),
    )
    assert_kpis(score(result, "gbm"), by_definition(own, sales))
    for name in ids.values():
        assert_kpis(of_series.loc["gbm", name], by_definition(own[own["series_id"] == name], sales))


@pytest.mark.parametrize("dates_in_batch", [3, 11, 400])
def test_scaled_errors_where_batches_and_patterns_cut_origins(backtest, monkeypatch, dates_in_batch):
    monkeypatch.setattr(staging, "_MAX_PARTS_IN_BATCH", dates_in_batch)
    forecasts, sales, _ = backtest
    kept = forecasts[(forecasts["model"] == "gbm") | (np.random.default_rng(0).random(len(forecasts)) < 0.95)]
    common = kept[kept.groupby(["series_id", "origin", "date"])["model"].transform("size") == 2]
    assert_kpis(score(compare(kept, sales), "gbm"), by_definition(common[common["model"] == "gbm"], sales))
