"""The defaults that keep a result right."""

import datetime
import math

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from pytest import approx
from scorecast.flows import InputError, compare
from scorecast.sql.snapshot import staging
from support import assert_same, day, find, frame, note_count, score, shop


def points(**errors_by_model):
    """Certain forecasts that miss an actual of 10 by these amounts. None makes no forecast."""
    rows = [
        (model, f"s{index}", 10.0 + error, 10)
        for model, errors in errors_by_model.items()
        for index, error in enumerate(errors)
        if error is not None
    ]
    return frame("model series_id point actual", *rows)


def test_models_meet_on_the_rows_that_all_made():
    summary = compare(points(a=[1, 5], b=[2, None])).summary
    assert [(row["model"], row["mae"]) for row in summary["scores"][:2]] == [("a", 1), ("b", 2)]
    assert summary["rows"][0] == {"model": "a", "read": 2, "compared": 1, "excluded": {"not_shared": 1}}


def test_a_sparse_model_stands_apart():
    summary = compare(points(a=[1] * 10, b=[2] * 10, c=[0.5] * 7 + [None] * 3)).summary
    assert {(row["model"], row["n"]) for row in summary["scores"]} == {("a", 10), ("b", 10)}
    apart = find(summary["apart"], segment="all")
    assert (apart["model"], apart["against"], apart["n"], apart["skill"]) == ("c", "a", 7, 0.5)
    assert score(compare(points(a=[1] * 10, b=[2] * 10, c=[0] * 8 + [None] * 2)), "a")["n"] == 8


def test_models_with_nothing_in_common_are_refused():
    with pytest.raises(InputError, match="share no forecast"):
        compare(points(a=[1, None], b=[None, 1]))


def test_over_64_models():
    summary = compare(points(**{f"m{index:02}": [index, index] for index in range(70)})).summary
    assert [row["mae"] for row in summary["scores"] if row["segment"] == "all"] == list(range(70))


def test_ratios_are_sums_over_sums():
    found = score(compare(frame("series_id point actual", ("a", 2, 1), ("b", 90, 99))), "model")
    assert (found["relative_mae"], found["bias"]) == approx((10 / 100, 92 / 100 - 1))


def test_nothing_sold():
    found = score(compare(frame("series_id point actual", ("a", 2, 0))), "model")
    assert (found["mrps"], found["relative_mrps"], found["bias"]) == (2, None, None)


def test_infinity_stays_and_never_wins():
    rows = [("bold", "x", 0, 3), ("bold", "y", 1, 1), ("safe", "x", 9, 3), ("safe", "y", 9, 1)]
    summary = compare(frame("model series_id mean actual", *rows), rank_by="cross_entropy").summary
    bold = score(summary, "bold")
    assert (bold["cross_entropy"], bold["impossible"], bold["finite_cross_entropy"]) == ("inf", 1, approx(1))
    assert (summary["verdicts"][0]["metric"], summary["verdicts"][0]["leader"]) == ("cross_entropy", "safe")


def test_a_certain_model_is_not_ranked_by_cross_entropy():
    summary = compare(points(a=[1], b=[2]), rank_by="cross_entropy").summary
    assert summary["verdicts"][0]["metric"] == "mrps"
    assert "no probabilities" in summary["models"][0]["unavailable"]["cross_entropy"]


def segments_of(summary):
    return {row["segment"]: row["n"] for row in summary["scores"] if row["segment"] != "all"}


def test_the_rate_is_the_91_days_up_to_the_origin():
    sales = {"edge": {9: 91 * 20}, "older": {8: 91 * 20}, "later": {100: 5000}}
    rows = [(name, day(d), sold.get(d, 0)) for name, sold in sales.items() for d in range(102)]
    for name, segment in {"edge": "fast", "older": "slow", "later": "slow"}.items():
        forecasts = frame("series_id origin date mean", (name, day(99), day(101), 3.0))
        assert segments_of(compare(forecasts, frame("series_id date actual", *rows)).summary) == {segment: 1}


def test_the_rate_never_holds_a_period_that_the_origin_forecasts():
    actuals = frame("series_id date actual", *(("a", period, 0 if period < 5 else 900) for period in range(8)))
    forecasts = frame("series_id origin date mean", *(("a", 6, period, 900.0) for period in (5, 6, 7)))
    assert segments_of(compare(forecasts, actuals).summary) == {"slow": 3}


def test_without_an_origin_segments_come_from_the_average_forecast():
    actuals = frame("series_id date actual", ("a", 1, 0), ("a", 2, 50), ("a", 3, 0))
    forecasts = frame(
        "model series_id date mean", *((m, "a", d, x) for m, x in (("p", 0.1), ("q", 2)) for d in (1, 2, 3))
    )
    summary = compare(forecasts, actuals).summary
    assert segments_of(summary) == {"medium": 3}
    assert summary["by_horizon"] == summary["baseline"] == []
    assert segments_of(compare(forecasts, actuals, segments={"low": 0, "high": 1}).summary) == {"high": 3}


def test_best_attainable_is_summed_over_rates():
    actuals = frame(
        "series_id date actual", *((name, p, rate) for name, rate in (("a", 1), ("b", 10)) for p in range(3))
    )
    forecasts = frame("series_id origin date mean", ("a", 1, 2, 5.0), ("b", 1, 2, 5.0))
    best = find(compare(forecasts, actuals).summary["best_attainable"], segment="medium")
    assert best["relative_mrps"] == approx((0.524 + 1.773) / 11, rel=1e-3)


def test_sales_without_zero_rows():
    rng = np.random.default_rng(0)
    grid = [(f"s{s}", day(d)) for s in range(30) for d in range(40)]
    actuals = frame("series_id date actual", *((*key, sold) for key in grid if (sold := rng.poisson(0.3))))
    forecasts = frame(
        "model series_id date mean", *((m, *key, x) for m, x in (("true", 0.3), ("high", 1.2)) for key in grid)
    )
    with pytest.raises(InputError, match="missing"):
        compare(forecasts, actuals)
    assert compare(forecasts, actuals, missing="zero").summary["verdicts"][0]["leader"] == "true"
    assert compare(forecasts, actuals, missing="skip").summary["verdicts"][0]["leader"] == "high"


def test_unknown_actuals_are_skipped_and_counted():
    forecasts, actuals = shop(days=10, horizons=1)
    actuals.loc[25, "actual"] = None
    actuals = actuals.drop(26)[lambda table: table["date"] < day(29)]
    for missing, unknown in ((None, 14), ("zero", 13)):
        assert compare(forecasts, actuals, missing=missing).summary["rows"][0]["excluded"] == {"no_actual": unknown}


def test_a_period_that_has_not_ended_is_not_scored():
    today = datetime.datetime.now(datetime.UTC).date()
    rows = [("a", today - datetime.timedelta(days=back), 1.0, 1) for back in (2, 1, 0)]
    summary = compare(frame("series_id date mean actual", *rows), timezone="UTC").summary
    assert summary["rows"][0]["excluded"] == {"unfinished_period": 1}


def test_odd_values_are_counted():
    rows = [
        ("negative mean", -1.0, None, 0),
        ("negative actual", 0.0, None, -4),
        ("by weight", 2.0, None, 2.4),
        ("twice", 0.0, None, 0),
        ("twice", 0.0, None, 0),
        ("no mean", math.nan, None, 1),
        ("endless", math.inf, None, 1),
        ("no size", 1.0, 0.0, 1),
    ]
    result = compare(frame("series_id mean size actual", *rows))
    assert result.summary["rows"] == [
        {"model": "model", "read": 8, "compared": 4, "excluded": {"invalid": 3, "duplicate": 1}}
    ]
    assert [note_count(result, kind) for kind in ("negative_mean", "negative_actual", "fractional_actual")] == [1, 1, 1]
    assert (score(result, "model")["mrps"], score(result, "model")["cross_entropy"]) == approx((0.4525178774 / 4, 0))


def test_size_variance_and_zero_prob():
    rows = [("size", 8, 2, None, None), ("variance", 8, None, 40, None), ("zeros", 8, 2, None, 1.0)]
    result = compare(frame("model mean size variance zero_prob", *rows).assign(series_id="a", actual=7))
    assert [score(result, model)["mrps"] for model, *_ in rows] == approx([1.357202686, 1.357202686, 7])


@pytest.mark.parametrize("column", ["p", "dispersion"])
def test_an_unclear_parameter_is_asked_about(column):
    forecasts = frame(f"series_id mean {column} actual", ("a", 8, 2, 7))
    with pytest.raises(InputError, match=f"which parameter is the column '{column}'"):
        compare(forecasts)
    assert score(compare(forecasts, columns={"size": column}), "model")["mrps"] == approx(1.357202686)


def test_conflicting_duplicates_stop_the_run():
    forecasts, actuals = shop(days=3)
    with pytest.raises(InputError, match=r"(?s)disagree.*series_id 's0', origin '2024-01-20'.*'region'"):
        compare(pd.concat([forecasts, forecasts[:1].assign(mean=7)]).assign(region="x"), actuals)
    with pytest.raises(InputError, match=r"(?s)disagree.*series_id 's0', date '2024-01-01'.*transactions"):
        compare(forecasts, pd.concat([actuals, actuals[:1].assign(actual=7)]))
    twice = compare(forecasts, pd.concat([actuals, actuals]))
    assert_same(twice.summary["scores"], compare(forecasts, actuals).summary["scores"])
    assert note_count(twice, "repeated_actual") == len(forecasts)


@pytest.mark.parametrize(
    ("ids", "dates", "message"),
    [
        (["7", "8"], [0, 7, 14], "ids differ.*'007' is not '7'"),
        (["x", "y"], [0, 7, 14], "ids differ.*'007'.*'x'"),
        (["007", "008"], [6, 13, 20], "anchor day differs.*Mondays.*Sundays"),
        (["007", "008"], [700, 707], "dates differ.*2024-01-01 to 2024-01-15"),
        (["007", "008"], range(21), "period_label"),
    ],
)
@pytest.mark.parametrize("missing", [None, "zero"])
def test_a_mismatch_says_what_differs(ids, dates, message, missing):
    forecasts = frame("series_id date mean", *((name, day(d), 1.0) for name in ("007", "008") for d in (0, 7, 14)))
    actuals = frame("series_id date actual", *((name, day(d), 1) for name in ids for d in dates))
    with pytest.raises(InputError, match=message):
        compare(forecasts, actuals, missing=missing)


def test_calibration_on_counts():
    ties = frame("series_id pmf actual", *((f"s{index}", [0.8, 0.2], int(index >= 8)) for index in range(10)))
    assert compare(ties).summary["calibration"][0]["pit"] == approx([0.05] * 20)
    sales = np.random.default_rng(0).poisson(0.1, 20_000)
    found = score(compare(pd.DataFrame({"series_id": range(20_000), "mean": 0.1, "actual": sales})), "model")
    assert [found[f"coverage_{percent}"] for percent in (50, 80, 90)] == approx([0.5, 0.8, 0.9], abs=0.01)


def test_sales_that_nobody_forecast():
    forecasts, actuals = shop()
    sold = actuals[actuals["date"] >= day(20)]
    summary = compare(forecasts[forecasts["series_id"] != "s9"], actuals).summary
    assert summary["sales"] == {
        "total": sold["actual"].sum(),
        "unforecast": sold.query("series_id == 's9'")["actual"].sum(),
    }


@pytest.mark.parametrize("chunk", [20, 100])
def test_chunks_and_row_order_change_nothing(monkeypatch, chunk):
    forecasts, actuals = shop(days=8, models="abc")
    forecasts = forecasts.sample(frac=0.95, random_state=1).sort_index()
    whole = compare(forecasts, actuals)
    monkeypatch.setattr(staging, "CHUNK_WORK", chunk)
    split = compare(forecasts.sample(frac=1, random_state=2), actuals.sample(frac=1, random_state=3))
    assert_same(split.summary, whole.summary)
    assert_same(split.traces, whole.traces)
    assert all(row["read"] == row["compared"] + sum(row["excluded"].values()) for row in split.summary["rows"])


def test_a_model_shown_apart_does_not_choose_the_metric():
    forecasts, actuals = shop()
    stray = forecasts.iloc[[0, 0, 0]].assign(model="stray", quantile_level=[0.9, 0.95, 0.99], value=1)
    summary = compare(pd.concat([forecasts, stray]), actuals, rank_by="cross_entropy").summary
    assert (summary["verdicts"][0]["metric"], summary["verdicts"][0]["leader"]) == ("cross_entropy", "good")


def test_goods_sold_by_weight_are_not_ranked_on_their_zeros():
    actuals = pd.DataFrame({"series_id": range(10), "actual": [0] + [20.3] * 9})
    forecasts = {name: actuals[["series_id"]].assign(mean=mean) for name, mean in (("right", 20), ("low", 0.1))}
    assert compare(forecasts, actuals, rank_by="cross_entropy").summary["verdicts"][0]["leader"] == "right"


@pytest.mark.parametrize(
    ("column", "one", "other"),
    [
        ("samples", [0, 1, 2], [1, 2]),
        ("samples", [1, 2, 3], [1, 2, 4]),
        ("pmf", [0.5, 0.5], [0.5, 0.5, 0]),
        ("size", 3.0, None),
    ],
)
def test_a_forecast_given_twice_must_agree_in_every_column(column, one, other):
    def rows(*values):
        keys = {"model": "m", "series_id": "a", "date": day(0), "actual": 1, "variance": np.nan}
        return pa.Table.from_pylist([keys | {"mean": 2.0, column: value} for value in values])

    assert score(compare(rows(one, one, one)), "m")["n"] == 1
    with pytest.raises(InputError, match="given twice and disagree"):
        compare(rows(one, one, other))
