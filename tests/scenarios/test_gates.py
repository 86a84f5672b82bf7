"""A gate fails a model that it should, and says so when it cannot tell."""

import pytest
from scorecast.flows import InputError, compare
from support import day, frame, score, shop


def statuses(forecasts, actuals, *gates, **options):
    return [gate["status"] for gate in compare(forecasts, actuals, gates=list(gates), **options).summary["gates"]]


def test_gates():
    assert statuses(
        *shop(series=40),
        {"model": "good", "metric": "bias", "min": -0.05, "max": 0.05},
        {"model": "high", "metric": "coverage_80", "segment": "fast", "min": 0.7},
        {"model": "good", "not_worse_than": "high"},
        {"model": "high", "not_worse_than": "good"},
        {"model": "typo", "metric": "mae", "max": 9},
        {"model": "good", "metric": "wis", "max": 9},
        {"model": "good", "not_worse_than_before": True},
    ) == ["passed", "failed", "passed", "failed", "failed", "failed", "skipped"]


def test_a_gate_sees_a_model_get_worse():
    forecasts, actuals = shop(days=56, horizons=1)
    forecasts.loc[(forecasts["model"] == "high") & (forecasts["date"] >= day(48)), "mean"] *= 1.5
    gates = [{"model": model, "not_worse_than_before": True} for model in ("good", "high")]
    assert statuses(forecasts, actuals, *gates, window=28) == ["passed", "failed"]


@pytest.mark.parametrize(("series", "days", "since"), [(12, 56, 74), (3, 10, 0)])
def test_a_gross_fault_cannot_hide_in_its_own_interval(series, days, since):
    forecasts, actuals = shop(series=series, days=days, models=["good"])
    broken = forecasts.assign(model="broken", mean=forecasts["mean"].mask(forecasts["date"] >= day(since), 9000))
    gates = [{"model": "broken", "not_worse_than": "good"}, {"model": "broken", "not_worse_than_before": True}]
    assert statuses([forecasts, broken], actuals, *gates, window=28) == ["failed", "failed" if since else "skipped"]


def test_a_few_forecasts_make_no_gross_fault():
    rows = frame(
        "model date point",
        *((m, d, x) for m, xs in (("a", [1, 1, 1, 1]), ("b", [1, 1, 9, 1])) for d, x in enumerate(xs)),
    )
    assert statuses(rows.assign(series_id="x", actual=0), None, {"model": "b", "not_worse_than": "a"}) == ["skipped"]


def test_a_comparison_that_cannot_be_made_does_not_pass():
    rows = frame("model series_id mean actual", ("a", "x", 0, 3), ("b", "x", 0, 3), ("c", "x", 3, 3))
    assert statuses(rows, None, {"model": "a", "not_worse_than": "c"}, {"model": "c", "not_worse_than": "a"}) == [
        "skipped",
        "passed",
    ]
    assert statuses(rows, None, {"model": "a", "not_worse_than": "b"}, rank_by="cross_entropy") == ["failed"]
    assert statuses(rows, None, {"model": "", "metric": "mae", "max": 9}) == ["failed"]


def test_a_retired_model_does_not_shield_another():
    forecasts, actuals = shop()
    forecasts = forecasts[(forecasts["model"] == "good") | (forecasts["date"] < day(24))].copy()
    forecasts.loc[forecasts["date"] >= day(24), "mean"] *= 0.5
    result = compare(forecasts, actuals, gates=[{"model": "good", "metric": "bias", "min": -0.2}])
    own = forecasts[forecasts["model"] == "good"].merge(actuals)
    (gate,) = result.summary["gates"]
    assert score(result, "good")["bias"] > -0.2
    assert (gate["status"], gate["n"]) == ("failed", len(own))
    assert gate["value"] == pytest.approx(own["mean"].sum() / own["actual"].sum() - 1)
    assert "share forecasts only from 2024-01-21 to 2024-01-24" in result.to_html()


def test_a_new_model_is_met_on_the_rows_that_it_has():
    forecasts, actuals = shop(models=["new", "old", "other"])
    forecasts = forecasts[(forecasts["model"] != "new") | (forecasts["date"] >= day(36))]
    gates = [{"model": "old", "not_worse_than": "new"}, {"model": "new", "not_worse_than": "old"}]
    against_new, of_new = compare(forecasts, actuals, gates=gates).summary["gates"]
    assert (against_new["n"], against_new["value"] > 0, against_new["reason"]) == (14 * 12 * 2, True, None)
    assert (of_new["status"], "too few" in of_new["reason"]) == ("failed", True)


@pytest.mark.parametrize(("bounds", "message"), [({"min": 90}, "write 90% as 0.9"), ({"min": 1, "max": 0}, "above")])
def test_bounds_that_nothing_could_meet_are_refused(bounds, message):
    with pytest.raises(InputError, match=message):
        compare(*shop(), gates=[{"model": "good", "metric": "coverage_90"} | bounds])
