"""A metric is one file, and stores that are older than it still report."""

import importlib
import json
import shutil
import sys
from pathlib import Path

import pytest
from scorecast.flows import compare
from scorecast.metrics import catalog
from scorecast.sql.rules import Rules
from store_support import report, run
from support import find, score, shop, write_warehouse

SHORTFALL = """
import numpy as np
from scorecast.metrics.catalog import Metric, Sum
from scorecast.metrics.catalog.sums import N

UNITS_SHORT = Sum("units_short", ("mean", "actual"), lambda mean, actual: np.maximum(actual - mean, 0))
METRICS = [Metric(name="shortfall", label="Mean shortfall", sums=(UNITS_SHORT, N), meaning="Sales above the mean.")]
"""


@pytest.fixture
def one_more_file(tmp_path, monkeypatch):
    (tmp_path / "catalog").mkdir()
    (tmp_path / "catalog/shortfall.py").write_text(SHORTFALL)
    monkeypatch.setattr(catalog, "__path__", [*catalog.__path__, str(tmp_path / "catalog")])
    importlib.invalidate_caches()
    catalog.built_in.cache_clear()
    yield
    catalog.built_in.cache_clear()
    sys.modules.pop(f"{catalog.__name__}.shortfall", None)


@pytest.mark.parametrize("through", ["compare", "store"])
def test_a_metric_is_one_file(one_more_file, tmp_path, through):
    forecasts, actuals = shop(days=8)
    gate = '[[gates]]\nmodel = "good"\nmetric = "shortfall"\nmax = 0.001'
    config = write_warehouse(tmp_path, gate, forecasts=forecasts, actuals=actuals)
    if through == "compare":
        result = compare(config=config)
    else:
        run(config)
        result = report(config).result
    rows = forecasts[forecasts["model"] == "good"].merge(actuals)
    expected = pytest.approx((rows["actual"] - rows["mean"]).clip(lower=0).mean())
    assert score(result, "good")["shortfall"] == expected
    assert find(result.summary["gates"], status="failed")["value"] == expected
    assert "shortfall" in result.summary["by_horizon"][0]
    before_glossary, _, glossary = result.to_html().rpartition("Mean shortfall")
    assert "Sales above the mean." in glossary[:200]
    assert "Mean shortfall" in before_glossary.partition("<table")[2]


def test_a_format_1_store_reports_after_a_metric_is_added(one_more_file, tmp_path):
    shutil.copytree(Path(__file__).parents[1] / "data/format-1", tmp_path / "evaluations")
    (tmp_path / "scorecast.toml").write_text("")
    result = report(tmp_path / "scorecast.toml").result
    assert (score(result, "near")["mae"], score(result, "near")["shortfall"]) == (1.5, None)
    assert "before it existed" in find(result.summary["models"], model="near")["unavailable"]["shortfall"]


def test_a_new_setting_leaves_old_rules_as_they_were():
    class LaterRules(Rules):
        rounding: str = "none"

    saved = json.loads((Path(__file__).parents[1] / "data/format-1/store/manifest.json").read_text())
    (fields,) = saved["rules"].values()
    assert LaterRules(**fields).digest == Rules(**fields).digest != LaterRules(**fields, rounding="up").digest
