"""A user's function is a metric like ours."""

import json
import subprocess
import sys

import numpy as np
import pytest
from scipy import stats
from scorecast.flows import InputError, compare
from support import find, score, shop, write_warehouse


def cost(forecast, actual):
    """What ordering for 80% costs."""
    order = forecast.quantile([0.8])[:, 0]
    return np.maximum(4 * (actual - order), order - actual)


def by_definition(forecasts, actuals, short=4):
    rows = forecasts[forecasts["model"] == "good"].merge(actuals)
    order = stats.poisson.ppf(0.8, rows["mean"])
    return pytest.approx(np.maximum(short * (rows["actual"] - order), order - rows["actual"]).mean())


def test_it_appears_wherever_ours_do():
    forecasts, actuals = shop()
    gate = {"model": "good", "metric": "cost", "max": 0.1}
    result = compare(forecasts, actuals, metrics={"cost": cost}, rank_by="cost", gates=[gate])
    summary, expected = result.summary, by_definition(forecasts, actuals)
    assert score(result, "good")["cost"] == summary["gates"][0]["value"] == expected
    assert result.to_pandas("forecasts").query("model == 'good'")["cost"].mean() == expected
    assert result.to_pandas("series").query("model == 'good'")["cost"].mean() == expected
    assert (summary["verdicts"][0]["metric"], summary["verdicts"][0]["leader"]) == ("cost", "good")
    assert find(summary["baseline"], model="good", segment="all")["score"] == expected
    assert "cost" in summary["by_date"][0] and "What ordering for 80% costs." in result.to_html()


@pytest.mark.parametrize(
    ("metrics", "message"),
    [
        ({"cost": lambda forecast, actual: 1 / 0}, "'cost' failed with ZeroDivisionError"),
        ({"cost": lambda forecast, actual: actual.sum()}, "one loss per forecast"),
        ({"mae": cost}, "cannot be called"),
        ({"actual": cost}, "cannot be called"),
        ({"cost": "no_such_package:cost"}, "cannot be loaded"),
        ({"cost": 3}, "must be a function"),
    ],
)
def test_a_metric_that_cannot_serve(metrics, message):
    with pytest.raises(InputError, match=message):
        compare(*shop(days=2), metrics=metrics)


@pytest.mark.parametrize("shift", [5, 8, 100])
def test_losses_below_zero_rank_as_they_would_above_it(shift):
    gates = [{"model": "high", "not_worse_than": "good"}, {"model": "good", "better_than": "high"}]
    metrics = {"net": lambda forecast, actual: cost(forecast, actual) - shift}
    result = compare(*shop(series=40), metrics=metrics, rank_by="net", champion="high", gates=gates)
    summary, (good, high) = result.record, (score(result, model)["net"] for model in ("good", "high"))
    verdict = summary.verdicts[0]
    assert good < 0 and verdict.skill == pytest.approx((high - good) / abs(high))
    assert 0 < verdict.interval[0] < verdict.skill < verdict.interval[1]
    assert (verdict.leader, verdict.standing, summary.decisions[0].advice) == ("good", "best", "switch")
    assert [gate.status for gate in summary.gates] == ["failed", "passed"]


_RUN = """
import sys
from scorecast.flows.pipeline import Pipeline
from scorecast.flows.settings import load_settings
from scorecast.flows.record.windows import Request
print(Pipeline(load_settings(sys.argv[1])).execute(Request()).published.result.to_json())
"""
OUR_SCORES = """
import numpy as np
import prices

def cost(forecast, actual):
    order = forecast.quantile([0.8])[:, 0]
    return np.maximum(prices.SHORT * (actual - order), order - actual)
"""


def test_a_change_to_its_code_rescores(tmp_path):
    forecasts, actuals = shop(days=3)
    settings = '[evaluation]\nmetrics = { cost = "our_scores:cost" }'
    config = write_warehouse(tmp_path, settings, forecasts=forecasts, actuals=actuals)
    (tmp_path / "our_scores.py").write_text(OUR_SCORES)
    for short in (4, 19):
        (tmp_path / "prices.py").write_text(f"SHORT = {short}")
        done = subprocess.run([sys.executable, "-c", _RUN, config], capture_output=True, text=True, check=True)
        assert score(json.loads(done.stdout), "good")["cost"] == by_definition(forecasts, actuals, short)
