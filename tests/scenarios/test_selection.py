"""A part of the data gives what that part alone would, and scores can be taken away."""

import gc
import json
import tempfile

import pandas as pd
import pytest
from scorecast.cli.main import main
from scorecast.flows import InputError, compare
from scorecast.reports.text.notes import warnings
from support import assert_same, day, frame, shop, write_warehouse


@pytest.fixture(scope="module")
def tables():
    forecasts, actuals = shop(days=21, horizons=3, models="abc")
    actuals["promotion"] = (actuals.index % 50 // 10 % 2).astype(bool)
    return forecasts, actuals, frame("series_id store", *((f"s{s}", 61 + s % 3) for s in range(12)))


@pytest.mark.parametrize(
    ("selection", "rows"),
    [
        ({"horizons": "2-3"}, "horizon > 1"),
        ({"horizons": [1, 3], "models": ["a", "c"]}, "horizon != 2 and model != 'b'"),
        ({"only": {"store": 61}}, "store == 61"),
        ({"only": {"store": ["61", "63"], "promotion": True}}, "store != 62 and promotion"),
        ({"only": {"series_id": "s7"}, "horizons": 1}, "series_id == 's7' and horizon == 1"),
    ],
)
def test_a_part_of_the_data(tables, selection, rows):
    forecasts, actuals, products = tables
    known = forecasts.merge(actuals).merge(products)
    known["horizon"] = (pd.to_datetime(known["date"]) - pd.to_datetime(known["origin"])).dt.days
    chosen = known.query(rows)
    result = compare(forecasts, actuals, series=products, **selection)
    alone = compare(chosen[forecasts.columns], actuals, series=products, period="day").summary
    for table in ("scores", "rows", "baseline"):
        assert_same(result.summary[table], alone[table])
    sold = chosen.drop_duplicates(["series_id", "date"])["actual"].sum()
    assert result.summary["sales"] == {"total": sold, "unforecast": 0}
    assert warnings(result.record) == []
    assert len(result.to_pandas("forecasts")) == len(chosen)


def test_a_model_that_is_left_out_has_no_say_in_the_form():
    rows = frame("model series_id point mean actual", ("a", "x", 4, None, 7), ("b", "x", None, 5, 7))
    assert compare(rows, models="a").summary["scores"][0]["mrps"] == 3


@pytest.mark.parametrize(
    ("selection", "message"),
    [
        ({"horizons": "4-1"}, "no range of horizons"),
        ({"horizons": 9}, "no forecast is left"),
        ({"models": ["z"]}, "no forecasts by 'z'"),
        ({"only": {"store": 99}}, "no forecast is left"),
        ({"only": {"colour": "red"}}, "colour"),
        ({"only": {"model": "a"}}, "with `models`"),
    ],
)
def test_a_part_that_does_not_exist(tables, selection, message):
    with pytest.raises(InputError, match=message):
        compare(*tables[:2], series=tables[2], **selection)


@pytest.mark.parametrize("kind", ["parquet", "csv"])
def test_flags_choose_and_export(tables, tmp_path, monkeypatch, capsys, kind):
    forecasts, actuals, products = (table.replace("s0", "=s0") for table in tables)
    write_warehouse(tmp_path, "[series]", forecasts=forecasts, actuals=actuals, series=products)
    monkeypatch.chdir(tmp_path)
    assert main(f"compare --only store=61 --horizons 1 --models a b --export {kind} --out out --json".split()) == 0
    assert json.loads(capsys.readouterr().out)["scores"][0]["n"] == 4 * 21
    series, each = (getattr(pd, f"read_{kind}")(f"out/scores_by_{name}.{kind}") for name in ("series", "forecast"))
    assert (len(series), len(each), set(each["store"].astype(str))) == (2 * 4, 2 * 4 * 21, {"61"})
    assert series["series_id"][0] == ("'=s0" if kind == "csv" else "=s0")
    assert series["mrps"].tolist() == pytest.approx(each.groupby(["model", "series_id"])["rps"].mean().tolist())
    assert str(each["date"].min()) == str(day(20))


def test_the_private_copy_goes_with_the_result(tables, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    result = compare(*tables[:2])
    assert list(tmp_path.glob("scorecast-*"))
    del result
    gc.collect()
    assert not list(tmp_path.glob("scorecast-*"))
