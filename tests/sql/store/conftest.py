"""A shop that has been scored once, for tests that then change it."""

import shutil

import pytest
from store_support import EVERYTHING, run
from support import shop, write_warehouse


@pytest.fixture(scope="session")
def scored_shop(tmp_path_factory):
    forecasts, actuals = shop(days=12)
    forecasts["other"], actuals["revenue"] = forecasts["mean"] * 2, actuals["actual"] * 3 + 1
    config = write_warehouse(tmp_path_factory.mktemp("shop"), EVERYTHING, forecasts=forecasts, actuals=actuals)
    return config, run(config).published.result.summary


@pytest.fixture
def config(scored_shop, tmp_path):
    shutil.copytree(scored_shop[0].parent, tmp_path, dirs_exist_ok=True)
    return tmp_path / "scorecast.toml"


@pytest.fixture
def whole(scored_shop):
    return scored_shop[1]
