"""The page of one series, from the sources and from the store."""

import pytest
from page_checks import assert_sound, percent, table
from scorecast.cli.main import main
from scorecast.flows.explaining import series_page
from scorecast.flows.settings import load_settings
from store_support import run
from support import day, shop, write_warehouse

ODD = "../up/s 3"


@pytest.fixture
def tables():
    return [each.replace("s3", ODD) for each in shop(series=5, days=6, history=9)]


@pytest.fixture
def config(tables, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return write_warehouse(tmp_path, forecasts=tables[0], actuals=tables[1])


def test_a_series_from_the_sources(visit, config, tables, tmp_path):
    assert main(["explain", ODD]) == 0
    (path,) = tmp_path.glob("series-*/index.html")
    forecasts, actuals = (each[each["series_id"] == ODD] for each in tables)
    bias = forecasts.query("model == 'high'")["mean"].mean() / actuals["actual"].iloc[9:].mean() - 1
    assert percent(_unscripted(path)["high"][-1]) == pytest.approx(bias, abs=1e-3)
    assert_sound(visit, path)
    page = visit(path)
    page.press(".plot.large", "Home")
    assert page.inner_text("h1") == ODD and page.inner_text(".readout").startswith(str(day(0)))
    assert visit(path, java_script_enabled=False).locator("figure:visible").count() == 2


def _unscripted(path):
    return {row[0]: row for row in table(path.read_text().partition('class="unscripted"')[2], "Scores of this series")}


def test_the_store_gives_the_same_page_without_its_source(config, tmp_path):
    settings = load_settings(config)
    fresh = series_page(settings, "s4")
    run(config)
    (tmp_path / "warehouse.duckdb").unlink()
    assert main(["explain", "s4", "--out", "here"]) == 0
    assert (tmp_path / "here/index.html").read_text() == fresh


def test_an_unknown_id_gets_the_nearest_ones(config, tmp_path, capsys):
    assert main(["explain", "S4 "]) == 2
    assert "The nearest ids are 's4'" in capsys.readouterr().err
    assert not list(tmp_path.glob("series-*"))


def test_a_report_is_not_overwritten(config, tmp_path):
    assert main(["compare", "--config", str(config), "--out", "report"]) == 0
    before = (tmp_path / "report/index.html").read_text()
    assert main(["explain", "s4", "--out", "report"]) == 2
    assert (tmp_path / "report/index.html").read_text() == before
