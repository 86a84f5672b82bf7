"""A gate fails a model that it should, and says so when it cannot tell."""

import numpy as np
import pandas as pd
import pytest
from scorecast.flows import InputError, compare
from store_support import run
from support import day, frame, score, shop, write_warehouse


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


def weekly_errors(**extra):
    """Points that miss by about 10, and by each model's `extra`, in shape series × periods."""
    series, date = np.indices((40, 12)).reshape(2, -1)
    base = 10 + np.random.default_rng(0).uniform(-1, 1, (40, 12))
    keys = {"series_id": series, "date": date, "actual": 100}
    models = {"base": 0} | extra
    return pd.concat(pd.DataFrame({"model": m, "point": 100 + (base + e).ravel(), **keys}) for m, e in models.items())


@pytest.mark.parametrize(
    ("tolerance", "expected"), [(None, ["passed", "failed"]), (0.01, ["failed"] * 2), (0.2, ["passed"] * 2)]
)
def test_a_loss_past_the_tolerance_fails_though_time_leaves_it_open(tolerance, expected):
    swings = 6 * np.cos(np.linspace(0, np.pi, 12))
    gates = [{"model": model, "not_worse_than": "base"} for model in ("slightly", "clearly")]
    summary = compare(
        weekly_errors(slightly=0.3 + swings, clearly=0.8 + swings), gates=gates, tolerance=tolerance
    ).summary
    assert [gate["status"] for gate in summary["gates"]] == expected
    assert [gate["worse_by"] for gate in summary["gates"]] == pytest.approx([0.03, 0.08], rel=0.02)


def test_one_broken_forecast_is_not_chance():
    fault = np.zeros((40, 12))
    fault[3, 5] = 1e5
    assert statuses(weekly_errors(broken=fault), None, {"model": "broken", "not_worse_than": "base"}) == ["failed"]


def test_better_than_needs_proof():
    rows = weekly_errors(surely=-1, perhaps=6 * np.cos(np.linspace(0, np.pi, 12)) - 0.5, same=0, worse=1)
    gates = [{"model": model, "better_than": "base"} for model in ("surely", "perhaps", "same", "worse")]
    assert statuses(rows, None, *gates) == ["passed", "failed", "failed", "failed"]


def test_a_gate_with_nothing_to_test_fails():
    gate = {"model": "base", "segment": "slow", "metric": "mae", "max": 99}
    (found,) = compare(weekly_errors(), gates=[gate]).summary["gates"]
    assert (found["status"], found["reason"]) == ("failed", "the segment is empty")


def test_a_model_that_has_stopped_does_not_pass_on_its_old_forecasts():
    forecasts, actuals = shop()
    stopped = forecasts[(forecasts["model"] == "high") | (forecasts["date"] < day(30))]
    gates = [{"model": model, "metric": "mae", "max": 99} for model in ("good", "high")]
    of_stopped, of_running = compare(stopped, actuals, gates=gates).summary["gates"]
    assert (of_stopped["status"], of_running["status"]) == ("failed", "passed")
    assert of_stopped["reason"] == "the forecasts of good are stale, as they end at 2024-01-30"


def test_a_backtest_passes_though_the_actuals_go_on():
    forecasts, actuals = shop()
    assert statuses(forecasts[forecasts["date"] < day(30)], actuals, {"model": "good", "metric": "mae", "max": 99}) == [
        "passed"
    ]


def test_a_run_whose_forecasts_have_stopped_fails_its_gates(tmp_path):
    forecasts, actuals = shop(horizons=1)
    gate = '[[gates]]\nmodel = "good"\nmetric = "mae"\nmax = 99'
    config = write_warehouse(tmp_path, gate, forecasts=forecasts[forecasts["date"] < day(30)], actuals=actuals)
    (found,) = run(config).published.result.record.gates
    assert (found.status, found.reason) == ("failed", "the data is stale, as the forecasts end at 2024-01-30")
