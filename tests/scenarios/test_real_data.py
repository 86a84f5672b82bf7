"""Public data sets against their published scores."""

import json

import duckdb
import pandas as pd
import pytest
from scorecast.flows import compare
from support import assert_published, assert_same, command, find, note_count, score, write_warehouse

FLUSIGHT_ROWS = "horizon IN ('0', '1', '2', '3') AND location NOT IN ('US', '72')"


def test_vn2_through_compare(data):
    result = compare(data / "vn2/forecasts.parquet", data / "vn2/actuals.parquet")
    assert_published(result.summary, data / "vn2/expected.csv", 1e-7)
    assert "MRPS favours ses_negbin, but MAE favours croston_sba" in result.to_html()


def test_vn2_through_run(data, tmp_path):
    tables = {name: pd.read_parquet(data / f"vn2/{name}.parquet") for name in ("forecasts", "actuals")}
    config = write_warehouse(tmp_path, '[report]\nwindow = "all"', **tables)
    summary = json.loads(command("run", "--config", config, "--json").stdout)
    assert_published(summary, data / "vn2/expected.csv", 1e-7)


def test_vn2_as_published(data):
    forecasts, folder = data / "vn2/forecasts.parquet", data / "vn2/as_published"
    sales, flags, master = (next(folder.glob(f"*{name}.csv")) for name in ("Sales", "In Stock", "Master"))
    assert_published(compare(forecasts, sales).summary, data / "vn2/expected.csv", 1e-7)

    summary = compare(forecasts, sales, stock=flags, series=master).summary
    wide = [pd.read_csv(path).set_index(["Store", "Product"]).stack() for path in (sales, flags)]
    empty = ((wide[0] == 0) & ~wide[1]).rename("empty").reset_index().query("empty")
    empty = {(f"{store}_{product}", date) for store, product, date, _ in empty.to_numpy()}
    made = pd.read_parquet(forecasts).query("model == 'ses_negbin'")
    expected = sum(key in empty for key in zip(made["series_id"], made["date"].astype(str), strict=True))
    assert summary["rows"][0]["excluded"] == {"nothing_to_sell": expected}
    departments = [row for row in summary["slices"] if (row["slice"], row["segment"]) == ("Department", "all")]
    assert sum(row["n"] for row in departments) == 4 * (62_296 - expected)


def test_flusight(data):
    summary = compare(data / "flusight/model-output", data / "flusight/target-data", where=FLUSIGHT_ROWS).summary
    assert_published(summary, data / "flusight/expected.csv", 1e-9)
    assert find(summary["notes"], kind="output_type", model="FluSight-baseline")["what"] == "quantile"
    whole = compare(data / "flusight").summary
    assert {note["what"] for note in whole["notes"] if note["kind"] == "left_out"} == {
        "categorical",
        "dateless",
        "sample",
    }
    assert find(whole["rows"], model="CMU-TimeSeries")["read"] == 52 * 5
    assert [total["name"] for total in whole["totals"]] == ["sent: total"]


@pytest.mark.parametrize(
    ("options", "metric", "published"),
    [
        ({}, "wis", [329.4545, 315.2393, 227.9527]),
        ({"where": "output_type = 'sample'", "samples": "exact"}, "mrps", [351.5887, 347.1502, 247.3640]),
    ],
)
def test_hubverse_examples(data, options, metric, published):
    folder = data / "hubverse_examples"
    result = compare(folder / "forecast_outputs.csv", folder / "forecast_oracle_output.csv", **options)
    models = ["Flusight-baseline", "MOBS-GLEAM_FLUH", "PSI-DICE"]
    assert [score(result, model)[metric] for model in models] == pytest.approx(published, abs=1e-4)


def test_nixtla_needs_no_settings(data):
    summary = compare(data / "nixtla/cv_df.csv").summary
    assert {note["model"]: note["n"] for note in summary["notes"] if note["kind"] == "crossed"}.items() >= {
        "AutoNHITS": 767,
        "AutoTFT": 787,
    }.items()
    assert [row["compared"] for row in summary["rows"]] == [840] * 3
    assert_same(compare(pd.read_csv(data / "nixtla/cv_df.csv")).summary["scores"], summary["scores"])


def test_online_retail_as_it_is(data):
    lines = data / "online_retail/transactions.parquet"
    forecasts = duckdb.sql(
        """
        SELECT StockCode AS series_id, date, date - 1 AS origin, 0.05 + usual AS mean, 0.1 AS size
        FROM (SELECT StockCode, sum(least(greatest(Quantity, 0), 100)) / 305 AS usual FROM read_parquet($1) GROUP BY 1),
            (SELECT DATE '2010-12-01' + range::INTEGER AS date FROM range(374))
        """,
        params=[str(lines)],
    ).to_arrow_table()
    columns = {"series_id": "StockCode", "date": "InvoiceDate", "actual": "Quantity"}
    result = compare(forecasts, lines, actual_columns=columns, transactions=True)
    table = pd.read_parquet(lines)
    open_days, products = table["InvoiceDate"].dt.date.nunique(), table["StockCode"].nunique()
    assert result.summary["rows"][0]["excluded"] == {"no_trading": (374 - open_days) * products}
    assert note_count(result, "return_line") == (table["Quantity"] < 0).sum()
    assert score(result, "model")["actual"] == table["Quantity"].clip(lower=0).sum()
    assert ("2011-01-18", 74_215) in [(row["date"], row["actual"]) for row in result.summary["surprises"]]
