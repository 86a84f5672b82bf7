import json
import subprocess
import sys

import pytest
from scorecast.cli.main import main
from support import command, day, frame, shop, write_warehouse


@pytest.fixture
def here(tmp_path, monkeypatch):
    forecasts, actuals = shop(days=5)
    write_warehouse(tmp_path, forecasts=forecasts, actuals=actuals).unlink()
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_compare_needs_no_flags(here):
    output = command("compare", "warehouse.duckdb").stdout
    assert "Relative MRPS" in output
    assert output.endswith(f"{here / 'scorecast-report/index.html'}\n")
    assert {path.name for path in (here / "scorecast-report").iterdir()} == {"index.html", "summary.json", "scores.csv"}


def test_json_is_the_summary_alone(here, capsys):
    assert main(["compare", "warehouse.duckdb", "--json", "--out", "out", "--rank-by", "cross_entropy"]) == 0
    summary = json.loads(capsys.readouterr().out)
    assert summary == json.loads((here / "out/summary.json").read_text())
    assert (summary["format"], summary["verdicts"][0]["metric"]) == (1, "cross_entropy")


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [(["--help"], "numpy duckdb pydantic pyarrow jinja2 prefect"), (["compare", "warehouse.duckdb"], "prefect")],
)
def test_commands_load_only_what_they_need(here, arguments, unwanted):
    script = "import sys; from scorecast.cli.main import main; assert main() == 0; print(*sys.modules)"
    output = subprocess.run(
        [sys.executable, "-c", script, *arguments], capture_output=True, text=True, check=True
    ).stdout
    assert not set(unwanted.split()) & set(output.splitlines()[-1].split())


@pytest.mark.parametrize(
    ("arguments", "settings", "message"),
    [
        ("compare absent.csv", None, "absent.csv does not exist"),
        ("compare", None, "No forecasts were given"),
        ("compare warehouse.duckdb --missing maybe", None, "maybe"),
        ("compare warehouse.duckdb --out warehouse.duckdb", None, "cannot be the report's folder"),
        ("compare warehouse.duckdb --timezone Mars", None, "not a time zone"),
        ("run", None, "scorecast init"),
        ("run", "[forecasts", "not valid TOML"),
        ("run", "[actuals]\nmising = 'zero'", "did you mean missing?"),
        ("run", "[forecasts]\nperiod_label = 'end'", "belongs in [evaluation]"),
        ("run", "[forecasts]\ncolumns = { sku = 'series_id' }", "ours = theirs"),
        ("run", "[[gates]]\nmodel = 'a'\nmax = 1", "needs a metric"),
        ("run --as-of yesterday", "", "not a date"),
        ("backfill --from 2024-01-01", "", "--to"),
        ("report", "", "no store"),
        ("serve", "[schedule]\ncron = 'daily'", "not a cron line"),
        ("init warehouse.duckdb", "", "exists already"),
        ("demo --out .", None, "would overwrite"),
    ],
)
def test_bad_input_gives_status_2(here, capsys, arguments, settings, message):
    if settings is not None:
        (here / "scorecast.toml").write_text(settings)
    assert main(arguments.split()) == 2
    output = capsys.readouterr()
    assert (output.out, message in output.err) == ("", True), output.err


def test_init_describes_the_data_and_writes_settings_that_work(here, capsys):
    assert main(["init", "warehouse.duckdb", "--out", "team/settings.toml"]) == 0
    output = capsys.readouterr().out
    assert all(words in output for words in ("good: Poisson", "day", "2024-01-21 to 2024-01-25"))
    assert main(["compare", "--config", "team/settings.toml"]) == 0


def test_init_names_what_stops_a_run(here, capsys):
    forecasts, actuals = shop(days=9)
    forecasts.to_csv("forecasts.csv")
    actuals[actuals["actual"] > 0].to_csv("sales.csv")
    assert main(["init", "forecasts.csv", "--actuals", "sales.csv"]) == 0
    assert "Say what an absent row means" in capsys.readouterr().out
    assert (main(["compare"]), main(["compare", "--missing", "zero"])) == (2, 0)


def test_init_suggests_seen_for_a_table_without_origins(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    forecasts, actuals = shop(days=6, history=3)
    current = forecasts[forecasts["origin"] == day(5)].drop(columns="origin")
    write_warehouse(tmp_path, forecasts=current, actuals=actuals[actuals["date"] <= day(5)]).unlink()
    assert main(["init", "warehouse.duckdb"]) == 0
    assert '# origin = "seen"' in (tmp_path / "scorecast.toml").read_text() and "overwrites" in capsys.readouterr().out


def test_names_stay_text_in_the_terminal(here, capsys):
    frame("model series_id mean actual", ("[/red]\x1b[2J", "a", 1, 1)).to_csv("odd.csv")
    assert main(["compare", "odd.csv"]) == 0
    output = capsys.readouterr().out
    assert "[/red]" in output and "\x1b" not in output
