"""Small builders and comparisons that the tests share."""

import csv
import dataclasses
import datetime
import re
import subprocess
import sys
import time
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

SCORECAST = str(Path(sys.executable).with_name("scorecast"))
MONDAY = datetime.date(2024, 1, 1)


def day(number):
    return MONDAY + datetime.timedelta(days=int(number))


def frame(header, *rows):
    return pd.DataFrame(rows, columns=header.split())


def find(records, **keys):
    (record,) = [row for row in records if all(row.get(key) == value for key, value in keys.items())]
    return record


def score(result, model, segment="all"):
    summary = result if isinstance(result, dict) else result.summary
    return find(summary["scores"], model=model, segment=segment)


def note_count(result, kind):
    return sum(note["n"] for note in result.summary["notes"] if note["kind"] == kind)


def assert_same(actual, expected, place="summary"):
    """Equal throughout, with numbers to a relative 1e-9."""
    if dataclasses.is_dataclass(expected):
        for field in dataclasses.fields(expected):
            assert_same(getattr(actual, field.name), getattr(expected, field.name), f"{place}.{field.name}")
    elif isinstance(expected, pa.Table):
        pd.testing.assert_frame_equal(actual.to_pandas(), expected.to_pandas(), rtol=1e-9, obj=place)
    elif isinstance(expected, np.ndarray):
        np.testing.assert_allclose(actual, expected, rtol=1e-9, err_msg=place)
    elif isinstance(expected, dict):
        assert actual.keys() == expected.keys(), place
        for key in expected:
            assert_same(actual[key], expected[key], f"{place}.{key}")
    elif isinstance(expected, list):
        assert len(actual) == len(expected), place
        for index, (one, other) in enumerate(zip(actual, expected, strict=True)):
            assert_same(one, other, f"{place}[{index}]")
    else:
        assert actual == (pytest.approx(expected, rel=1e-9) if isinstance(expected, float) else expected), place


def assert_published(summary, path, rel):
    """The summary gives every figure of a CSV of published scores."""
    with path.open() as file:
        rows = list(csv.DictReader(file))
    assert rows
    for row in rows:
        found = score(summary, row.pop("model", None) or row.pop("model_id"), row.pop("segment", "all"))
        for name, value in row.items():
            expected = value if value == "inf" else pytest.approx(float(value), rel=rel)
            assert found[name.replace("ae_median", "mae")] == expected, (found["model"], name)


def shop(series=12, days=30, history=20, horizons=2, seed=0, models=("good", "high")):
    """Daily Poisson sales from slow to fast, and forecasts that are right for the first model only."""
    rng = np.random.default_rng(seed)
    rates = np.geomspace(0.2, 40, series)
    actuals = frame(
        "series_id date actual",
        *((f"s{s}", day(d), float(rng.poisson(rates[s]))) for s in range(series) for d in range(history + days)),
    )
    forecasts = frame(
        "model series_id origin date mean",
        *(
            (model, f"s{s}", day(d - h), day(d), rates[s] * (1 + 0.6 * index))
            for index, model in enumerate(models)
            for s in range(series)
            for d in range(history, history + days)
            for h in range(1, horizons + 1)
        ),
    )
    return forecasts, actuals


def ids_with_one_hash():
    """DuckDB's hash is the same for some ids that differ only in their 8th and 16th letters."""
    ids = duckdb.sql("SELECT printf('store%03d_sku%04d', a, b) AS id FROM range(99) x(a), range(99) y(b)")
    return max(ids.aggregate("count(*), min(id), max(id)", "hash(id)").fetchall())[1:]


def write_warehouse(folder, settings="", **tables):
    """Write or replace tables in warehouse.duckdb, and return the path of its settings."""
    folder.mkdir(parents=True, exist_ok=True)
    with duckdb.connect(folder / "warehouse.duckdb") as connection:
        for name, table in tables.items():
            connection.register("given", table)
            connection.execute(f"CREATE OR REPLACE TABLE {name} AS FROM given")
    config = folder / "scorecast.toml"
    config.write_text(f'{settings}\n[forecasts]\nsource = "warehouse.duckdb"\n')
    return config


def command(*arguments, status=0, **options):
    done = subprocess.run([SCORECAST, *map(str, arguments)], capture_output=True, text=True, timeout=400, **options)
    assert done.returncode == status, done.stdout + done.stderr
    assert "Traceback" not in done.stderr, done.stderr
    return done


def eventually(probe, seconds=180):
    """The probe's first true result."""
    deadline = time.monotonic() + seconds
    while not (found := probe()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.05)
    return found


def documented(page, language, containing=""):
    """The code blocks of a page of the manual."""
    text = (Path(__file__).parents[1] / "docs" / page).read_text()
    return [block for block in re.findall(rf"^```{language}\n(.*?)^```", text, re.S | re.M) if containing in block]
