"""One forecast gives the same scores in every layout and source that can hold it."""

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from scorecast.flows import InputError, compare
from support import day, find, frame, note_count, score

SEEDS = st.integers(0, 2**31)
KEYS = pd.DataFrame(
    [(name, day(0), day(7 * week)) for name in ("007", "NA", "é, ü") for week in (1, 2, 3)],
    columns=["series_id", "origin", "date"],
)
HUB = {"series_id": "location", "origin": "reference_date", "date": "target_end_date", "model": "model_id"}


def sources(table, folder):
    """The table in memory and in each kind of file."""
    table.to_parquet(folder / "m.parquet")
    with duckdb.connect(folder / "m.duckdb") as connection:
        connection.execute("CREATE TABLE given AS FROM read_parquet(?)", [str(folder / "m.parquet")])
        connection.execute("CREATE VIEW forecasts AS FROM given")
    yield from (table, pl.from_pandas(table), pa.Table.from_pandas(table), folder / "m.parquet", folder / "m.duckdb")
    for name in ("m.csv", "m.csv.gz"):
        table.to_csv(folder / name, index=False)
        yield folder / name
    table.to_excel(folder / "m.xlsx", index=False)
    yield folder / "m.xlsx"


def assert_all_give(expected, layouts, actual, factory, rng):
    """Every layout in memory, and one of them in every source."""
    actuals = KEYS[["series_id", "date"]].assign(actual=actual)
    for source in [*layouts, *sources(layouts[rng.integers(len(layouts))], factory.mktemp("sources"))]:
        (found, *_) = compare(source, actuals).summary["scores"]
        assert {name: found[name] for name in expected} == approx(expected, rel=1e-9), source


def long(items, values, item, value="value"):
    rows = KEYS.loc[KEYS.index.repeat(values.shape[1])]
    return rows.assign(model="m", **{item: np.tile(items, len(KEYS)), value: values.ravel()}).sample(
        frac=1, random_state=0
    )


@settings(max_examples=2)
@given(SEEDS)
def test_quantiles(tmp_path_factory, seed):
    rng = np.random.default_rng(seed)
    levels, values, actual = np.array([0.1, 0.5, 0.9]), rng.gamma(2, 3, (9, 3)).round(4), rng.poisson(6, 9)
    errors = actual[:, None] - values
    expected = {
        "wis": 2 * np.maximum(levels * errors, (levels - 1) * errors).mean(),
        "mae": np.abs(errors[:, 1]).mean(),
    }
    rows = long(levels, values, "quantile_level")
    nixtla = KEYS.set_axis(["unique_id", "cutoff", "ds"], axis=1)
    spellings = [("lo-80", "median", "hi-80.0"), ("q-10", "q-50", "q-90"), ("ql0.1", "ql0.5", "ql0.9")]
    layouts = [
        rows,
        rows.rename(columns=HUB | {"quantile_level": "output_type_id"}).assign(output_type="quantile", target="sales"),
        rows.rename(columns={"value": "predicted", "series_id": "location", "origin": "forecast_date"}),
        KEYS.set_axis(["item_id", "origin", "timestamp"], axis=1).assign(
            **dict(zip(map(str, levels), values.T, strict=True))
        ),
        *(
            nixtla.assign(**{f"m-{name}": column for name, column in zip(names, values.T, strict=True)})
            for names in spellings
        ),
    ]
    assert_all_give(expected, layouts, actual, tmp_path_factory, rng)


@settings(max_examples=2)
@given(SEEDS)
def test_samples(tmp_path_factory, seed):
    rng = np.random.default_rng(seed)
    draws, actual = rng.poisson(4, (9, 6)) * rng.choice([1, 0.75]), rng.poisson(4, 9)
    spread = np.abs(draws[:, :, None] - draws[:, None, :]).sum(axis=(1, 2)) / (2 * 6 * 5)
    rows = long(list("abcdef"), draws, "sample_id")
    layouts = [
        KEYS.assign(samples=draws.tolist()),
        rows,
        rows.rename(columns=HUB | {"sample_id": "output_type_id"}).assign(output_type="sample"),
        rows.rename(columns={"value": "predicted"}),
    ]
    expected = {"mrps": (np.abs(draws - actual[:, None]).mean(axis=1) - spread).mean()}
    assert_all_give(expected, layouts, actual, tmp_path_factory, rng)


@settings(max_examples=2)
@given(SEEDS)
def test_tables(tmp_path_factory, seed):
    rng = np.random.default_rng(seed)
    buckets, actual = rng.dirichlet([1, 1, 1], 9), rng.integers(0, 6, 9)
    table = np.repeat(buckets / [1, 2, 3], [1, 2, 3], axis=1)
    rows = long(np.arange(6), table, "value", "probability")
    grid = long([0, 1, 3], buckets, "Min", "Probability").rename(columns={"series_id": "Id"})
    layouts = [
        KEYS.assign(pmf=table.tolist()),
        rows,
        rows.rename(columns=HUB | {"value": "output_type_id", "probability": "value"}).assign(output_type="pmf"),
        grid.assign(Max=grid["Min"].map({0: 0, 1: 2, 3: 5})),
    ]
    expected = {
        "mrps": ((table.cumsum(axis=1) - (np.arange(6) >= actual[:, None])) ** 2).sum(axis=1).mean(),
        "cross_entropy": -np.log(table[np.arange(9), actual]).mean(),
    }
    assert_all_give(expected, layouts, actual, tmp_path_factory, rng)


@settings(max_examples=3)
@given(SEEDS)
def test_means(tmp_path_factory, seed):
    rng = np.random.default_rng(seed)
    mean = rng.gamma(2, 2, 9).round(5)
    rows = KEYS.assign(mean=mean)
    sheet = rows.pivot(index=["series_id", "origin"], columns="date", values="mean").rename(columns=str).reset_index()
    layouts = [
        rows,
        rows.set_axis(["unique_id", "cutoff", "ds", "m"], axis=1),
        rows.set_axis(["item_id", "origin", "timestamp", "mean"], axis=1),
        rows.drop(columns="date").assign(horizon=[1, 2, 3] * 3),
        sheet,
        sheet.set_axis(["id", "origin", "F1", "F2", "F3"], axis=1),
    ]
    assert_all_give({"cross_entropy": mean.mean()}, layouts, 0, tmp_path_factory, rng)


def test_m5_sheets():
    sales = frame("id item_id d_1 d_2 d_3 d_4", ("a_1", "a", 0, 1, 2, 3), ("b_1", "b", 9, 9, 0, 0))
    forecasts = frame("id F1 F2", ("a_1", 0.0, 0.0), ("b_1", 0.0, None))
    with pytest.raises(InputError, match="Set `origin`"):
        compare(forecasts, sales)
    result = compare(forecasts, sales, origin=2)
    assert (score(result, "model")["mae"], result.summary["window"]) == (
        approx(5 / 3),
        {"period": "integer", "from": 3, "to": 4},
    )


@pytest.mark.parametrize("series", [3, 2100])
def test_sheets_of_many_columns(series):
    sales = pd.DataFrame(np.arange(series * 510).reshape(series, -1) % 7).add_prefix("d_").rename_axis("id")
    forecasts = (sales[["d_508", "d_509"]] + 1).set_axis(["F1", "F2"], axis=1)
    found = score(compare(forecasts, sales, origin=507), "model")
    assert (found["n"], found["mae"]) == (2 * series, 1)


def test_forms_meet_in_one_table():
    rows = [
        {"model": "poisson", "mean": 2.0},
        {"model": "certain", "point": 2.0},
        {"model": "table", "pmf": [0, 0, 1.0]},
        {"model": "draws", "samples": [1.0, 2.0, 3.0, 2.0]},
        *(
            {"model": "few", "quantile_level": level, "value": value}
            for level, value in [(0.25, 1), (0.5, 2), (0.75, 3)]
        ),
        *({"model": "many", "quantile_level": level, "value": 4 * level} for level in (0.1, 0.25, 0.5, 0.75)),
    ]
    table = pd.DataFrame(rows).assign(series_id="a", actual=3)
    summary = compare(table).summary
    quartiles = 2 * (0.25 * 2 + 0.5) / 3
    assert {row["model"]: row["wis"] for row in summary["scores"]} == approx(
        {
            "poisson": quartiles,
            "few": quartiles,
            "many": quartiles,
            "certain": quartiles,
            "table": 1,
            "draws": quartiles + 0.5,
        }
    )
    assert summary["verdicts"][0]["metric"] == "wis"
    assert score(summary, "draws")["estimated"] == ["cross_entropy"]
    assert "mrps" in score(summary, "few")["estimated"]
    assert find(summary["models"], model="few")["unavailable"].keys() >= {"bias", "cross_entropy"}
    assert compare(table[table["quantile_level"] != 0.75]).summary["verdicts"][0]["metric"] == "mrps"


def test_float_levels_are_one_level():
    levels = {"a": [0.1, 0.5, 0.975], "b": [1 - 0.9, 0.5, float(np.float32(0.975))]}
    rows = frame("model quantile_level", *((model, level) for model in levels for level in levels[model]))
    summary = compare(rows.assign(series_id="x", value=1, actual=1)).summary
    assert summary["provenance"]["settings"]["levels"] == [0.1, 0.5, 0.975]


def test_long_rows_that_repeat_or_fall_short():
    rows = frame(
        "series_id quantile_level value", *((s, q, v) for s in range(20) for q, v in ((0.25, 5), (0.5, 4), (0.75, 2)))
    )
    rows["actual"] = 4
    result = compare(pd.concat([rows[:-1], rows[:2]]))
    assert (score(result, "model")["wis"], result.summary["rows"][0]["excluded"]) == (approx(1.5), {"invalid": 1})
    assert (note_count(result, "repeated_row"), note_count(result, "crossed")) == (2, 19)
    with pytest.raises(InputError, match="disagree"):
        compare(pd.concat([rows, rows[:1].assign(value=0)]))
    with pytest.raises(InputError, match="write 90% as"):
        compare(rows.assign(quantile_level=rows["quantile_level"] * 100))


@pytest.mark.parametrize("column", ["pmf", "samples"])
def test_broken_lists_are_excluded(column):
    lists = [[1.0], [], [None, 1.0], [float("nan")], None, [0.0] * 12_000 + [1.0]]
    table = pa.table({"series_id": list("abcdef"), column: lists, "actual": [0] * 6})
    assert compare(table).summary["rows"][0]["excluded"] == {"invalid": 4}


@pytest.mark.parametrize(
    "table",
    [
        {"pmf": [np.zeros(1_000_001)]},
        {"samples": [np.zeros(1_000_001)]},
        {"Min": [0], "Max": [1e12], "Probability": [1.0]},
        {"mean": [1.0], "actual": [1e16]},
    ],
)
def test_limits(table):
    with pytest.raises(InputError, match="limit"):
        compare(pa.table({"series_id": ["a"], "actual": [1], **table}))


def test_hub_folders_targets_and_output_types(tmp_path):
    def write(model, *rows):
        (tmp_path / model).mkdir()
        table = frame("target output_type output_type_id value", *rows)
        table = table.assign(location="01", reference_date=day(5), horizon=-1, target_end_date=day(-2))
        table.to_csv(tmp_path / model / f"2024-01-06-{model}.csv", index=False)

    write("team-a", ("units", "quantile", 0.5, 9), ("units", "sample", 1, 4), ("trend", "pmf", "up", 1))
    write("team-b", ("units", "sample", 1, 1), ("money", "sample", 1, 70), ("units", "cdf", 3, 0.5))
    actuals = frame("location date target observation", ("01", day(-2), "units", 3), ("01", day(-2), "money", 80))
    with pytest.raises(InputError, match=r"several targets.*`where`"):
        compare(tmp_path, actuals)
    summary = compare(tmp_path, actuals, where="target <> 'money'").summary
    assert [score(summary, model)["mae"] for model in ("team-a", "team-b")] == [1, 2]
    assert {note["what"] for note in summary["notes"]} == {"quantile", "sample", "categorical", "cdf"}


@pytest.mark.parametrize(
    ("columns", "mapping", "forms"),
    [
        ({"rolling_median": 2.0, "Mean": 2.0}, {}, {"rolling_median": "poisson", "Mean": "poisson"}),
        ({"point": 2.0}, {}, {"model": "point"}),
        ({"model": "m", "mean": np.float16(2)}, {}, {"m": "poisson"}),
        ({"quantile_level": 0.5, "value": 2.0}, {}, {"model": "quantiles"}),
        ({"ets": 2.0}, {"point": "ets"}, {"model": "point"}),
        ({"yhat": 2.0, "point": 50.0}, {"mean": "yhat"}, {"model": "poisson"}),
        ({"yhat": 2.0, "mean": 50.0, "size": 1.0}, {"point": "yhat"}, {"model": "point"}),
    ],
)
def test_columns_mean_what_they_say_beside_nixtla_s_keys(columns, mapping, forms):
    summary = compare(frame("unique_id ds y", ("a", 1, 2)).assign(**columns), columns=mapping).summary
    assert {model["model"]: next(iter(model["forms"])) for model in summary["models"]} == forms
    assert {row["mae"] for row in summary["scores"]} == {0}


def test_a_brand_named_total_is_a_series():
    sheet = frame("brand sku 2024-01", ("Total", "oil", 4), ("Acme", "oil", 7), ("Total", None, 11))
    assert compare(sheet, sheet).summary["rows"][0]["read"] == 2


@pytest.mark.parametrize("sides", ["forecasts", "actuals", "forecasts actuals"])
def test_a_sheet_s_totals_stay_out_of_the_headline(sides):
    header = "region sku 2024-01 2024-02"
    parts = [("north", "a", 4, 6), ("north", "b", 1, 9), ("south", "a", 7, 2), ("south", "b", 3, 3)]
    totals = [("north Total", None, 5, 15), ("Subtotal", None, 1, 1), ("Subtotal", None, 2, 2), ("Total", None, 15, 20)]
    sheets = (frame(header, *parts, *totals * (side in sides)) for side in ("forecasts", "actuals"))
    summary = compare(*sheets, missing="zero").summary
    assert (score(summary, "model")["n"], summary["sales"]["total"]) == (8, 35)
    assert not summary["doubts"]
    assert summary["totals"] or sides != "forecasts actuals"


def test_nixtla_s_other_columns_are_no_models():
    columns = {"ETS": 5.0, "ETS.lo.80": 2, "ETS.hi.80": 8, "ETS-loc": 5, "ETS-scale": 2, "h": [1, 2], "fold": 1}
    summary = compare(pd.DataFrame({"unique_id": "a", "ds": [1, 2], "y": 4, **columns})).summary
    assert [(row["model"], row["forms"]) for row in summary["models"]] == [("ETS", {"quantiles": 2})]
