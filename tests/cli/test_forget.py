"""Data leaves the store only on request."""

import shutil

import pytest
from scorecast.cli.main import main
from scorecast.flows import compare
from store_support import EVERYTHING, reported, restate, run, snapshot_of, stored_scores
from support import assert_same, day, shop, write_warehouse

FORECASTS, ACTUALS = shop(days=6, history=3)


@pytest.fixture(scope="module")
def scored_shop(tmp_path_factory):
    config = write_warehouse(tmp_path_factory.mktemp("shop"), EVERYTHING, forecasts=FORECASTS, actuals=ACTUALS)
    run(config)
    return config


@pytest.fixture
def config(scored_shop, tmp_path, monkeypatch):
    shutil.copytree(scored_shop.parent, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return tmp_path / "scorecast.toml"


def test_without_yes_it_only_says_what_would_go(config, capsys):
    before = snapshot_of(config.parent)
    assert [main(["forget", *flags.split()]) for flags in ("--model high --to 2024-01-05", "--model z --yes")] == [0, 0]
    said = " ".join(capsys.readouterr().out.split())
    assert all(words in said for words in ("would remove 48 forecast rows on 2 dates", "return with", "Nothing in the"))
    assert [main(["forget", *flags.split()]) for flags in ("--yes", "--from 7 --yes")] == [2, 2]
    assert snapshot_of(config.parent) == before


@pytest.mark.parametrize(
    ("flags", "forecasts", "actuals"),
    [
        ("--model high", "model != 'high'", "date == date"),
        ("--series s3 s11", "series_id not in ('s3', 's11')", "series_id not in ('s3', 's11')"),
        ("--to 2024-01-05", "date > @last", "date > @last"),
    ],
)
def test_what_remains_is_as_if_the_rest_had_never_been(config, flags, forecasts, actuals):
    assert main(["forget", *flags.split(), "--yes"]) == 0
    left = [
        table.query(rule, local_dict={"last": day(4)}) for table, rule in ((FORECASTS, forecasts), (ACTUALS, actuals))
    ]
    assert len(stored_scores(config)) == len(left[0])
    assert_same(reported(config)["scores"], compare(*left).summary["scores"])
    assert_same(run(config).published.result.summary, compare(config=config).summary)


def test_forgetting_lets_in_a_smaller_day_and_gives_up_a_damaged_one(config):
    restate(config, "DELETE FROM actuals WHERE date = '2024-01-02' AND series_id > 's3' OR date = '2024-01-01'")
    next(config.parent.glob("evaluations/store/kept/actuals/2024-01-01*")).unlink()
    assert main(["forget", "--side", "actuals", "--to", "2024-01-02", "--yes"]) == 0
    assert_same(run(config).published.result.summary, compare(config=config).summary)
