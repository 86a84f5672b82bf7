"""A real S3 server, and Delta tables on it and on disk."""

import io
import os
import re
import sys
import traceback
import uuid
from urllib.parse import quote

import deltalake
import fsspec
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.fs
import pytest
from adbc_driver_postgresql import dbapi
from scorecast.flows import InputError, compare
from scorecast.sql.errors import SourceUnavailable
from scorecast.sql.sources.needs import Needs
from servers import HOST, PASSWORD, USER, Relay, free_port
from source_support import rows_read, same_summary
from support import command, day, score, shop, write_warehouse

FORECASTS, ACTUALS = shop()


@pytest.fixture(autouse=True)
def _nothing_beyond_this_machine(monkeypatch):
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    settings = {
        "ACCESS_KEY_ID": USER,
        "SECRET_ACCESS_KEY": PASSWORD,
        "REGION": "us-east-1",
        "EC2_METADATA_DISABLED": "true",
        # Should an `endpoint` be lost on its way, the request stays on this machine, and fails.
        "ENDPOINT_URL": at(free_port()),
    }
    for name, value in settings.items():
        monkeypatch.setenv(f"AWS_{name}", value)


def at(port):
    return f"http://{HOST}:{port}"


class Bucket:
    def __init__(self, port):
        self.name, self.endpoint = uuid.uuid4().hex, at(port)
        self._store = pyarrow.fs.S3FileSystem(endpoint_override=self.endpoint, allow_bucket_creation=True)
        self._store.create_dir(self.name)

    def __truediv__(self, key):
        return f"s3://{self.name}/{key}"

    def put(self, key, content):
        if isinstance(content, pd.DataFrame):
            getattr(content, f"to_{key.rpartition('.')[2]}")(buffer := io.BytesIO(), index=False)
            content = buffer.getvalue()
        with self._store.open_output_stream(f"{self.name}/{key}", compression=None) as stream:
            stream.write(content)

    def put_folder(self, key, folder):
        for path in filter(lambda path: path.is_file(), folder.rglob("*")):
            self.put(f"{key}/{path.relative_to(folder)}", path.read_bytes())


@pytest.fixture
def bucket(s3_port):
    return Bucket(s3_port)


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    return compare(config=write_warehouse(tmp_path_factory.mktemp("duck"), forecasts=FORECASTS, actuals=ACTUALS))


def fetched(relay):
    """The names of the objects that were asked for since the last call."""
    names = re.findall(rb"GET /\w+/(?:\S*/)?([^\s/?]+) HTTP", relay.asked)
    relay.asked.clear()
    return sorted({name.decode() for name in names})


@pytest.mark.parametrize("source", ["all.csv", "lake", "lake/*/*.parquet", "lake/**/part-?.parquet"])
def test_s3_gives_the_summary_of_a_duckdb_file(bucket, expected, source):
    bucket.put("all.csv", FORECASTS)
    bucket.put("sales.parquet", ACTUALS)
    bucket.put("lake/_SUCCESS", b"")
    for model, rows in FORECASTS.groupby("model"):
        bucket.put(f"lake/model={model}/part-0.parquet", rows.drop(columns="model"))
    same_summary(compare(bucket / source, bucket / "sales.parquet", endpoint=bucket.endpoint), expected)


def test_keys_typed_into_the_address_go_no_further(bucket, tmp_path, expected, monkeypatch, capsys):
    write_warehouse(tmp_path, forecasts=FORECASTS, actuals=ACTUALS)
    bucket.put("w.duckdb", (tmp_path / "warehouse.duckdb").read_bytes())
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "wrong")
    monkeypatch.setenv("SCORECAST_DEBUG", "1")
    result = compare(f"s3://{USER}:{PASSWORD}@{bucket.name}/w.duckdb", endpoint=bucket.endpoint)
    same_summary(result, expected)
    assert "hunter2" not in str(result.summary) + result.to_html() + capsys.readouterr().err


@pytest.mark.parametrize("folder", ["hub", "hub/model-output/"])
def test_a_hub_on_s3_has_its_actuals_beside_it(bucket, folder):
    forecast = b"location,target_end_date,output_type,output_type_id,value\nUS,2024-01-06,median,NA,7\n"
    bucket.put("hub/model-output/team-a/r1-team-a.csv", forecast)
    bucket.put(
        "hub/target-data/time-series/as_of=2024-02-01/part-0.csv", b"location,date,observation\nUS,2024-01-06,4\n"
    )
    assert score(compare(bucket / folder, endpoint=bucket.endpoint), "team-a")["mae"] == 3


def test_objects_that_have_not_changed_are_not_fetched_again(bucket, s3_port, tmp_path):
    for name in "abc":
        bucket.put(f"f/{name}.csv", b"series_id,point\nx,1\n")
    with Relay(s3_port) as relay:

        def points(**scope):
            rows, reader = rows_read(tmp_path, bucket / "f", Needs(**scope), endpoint=at(relay.port))
            return sorted(row["point"] for row in rows), fetched(relay), frozenset(reader.signatures["forecasts"])

        cache = tmp_path / "cache"
        *first, taken = points(cache=cache)
        assert first == [["1", "1", "1"], ["a.csv", "b.csv", "c.csv"]]
        assert points(cache=cache)[:2] == (["1", "1", "1"], [])
        bucket.put("f/b.csv", b"series_id,point\nx,2\n")
        assert points(cache=cache)[:2] == (["1", "1", "2"], ["b.csv"])
        assert points(taken=taken)[:2] == (["2"], ["b.csv"])
    assert sum(path.is_file() for path in cache.rglob("*")) == 3


def test_failures_of_s3_are_explained(bucket, tmp_path):
    bucket.put("f.csv", FORECASTS)
    for kind, message, source, endpoint in [
        (InputError, "refused access. Check the keys", f"s3://{USER}:hunter2@{bucket.name}/f.csv", bucket.endpoint),
        (InputError, "refused access", f"s3://{USER}:hunter2@{bucket.name}/*.csv", bucket.endpoint),
        (InputError, "g.csv does not exist", bucket / "g.csv", bucket.endpoint),
        (InputError, "does not exist", "s3://no-bucket/*.csv", bucket.endpoint),
        (SourceUnavailable, "cannot be reached", bucket / "f.csv", at(free_port())),
    ]:
        with pytest.raises(kind, match=message) as caught:
            rows_read(tmp_path, source, endpoint=endpoint)
        assert "hunter2" not in "".join(traceback.format_exception_only(caught.value))


def test_a_download_that_breaks_off(bucket, s3_port, tmp_path):
    bucket.put("f.csv", FORECASTS)
    scope = Needs(cache=tmp_path / "cache")
    with Relay(s3_port, limit=20_000) as relay, pytest.raises(SourceUnavailable, match=r"f\.csv cannot be reached"):
        rows_read(tmp_path, bucket / "f.csv", scope, endpoint=at(relay.port))
    assert not scope.cache.exists()
    with Relay(s3_port, limit=20_000, faults=1) as relay:
        rows, _ = rows_read(tmp_path, bucket / "f.csv", endpoint=at(relay.port))
    assert [float(row["mean"]) for row in rows] == FORECASTS["mean"].tolist()


def test_a_silent_store_is_given_up(bucket, s3_port, tmp_path):
    with Relay(s3_port, limit=0, stall=True) as relay, pytest.raises(SourceUnavailable, match="cannot be reached"):
        rows_read(tmp_path, bucket / "f.csv", endpoint=at(relay.port), timeout=1)


def test_the_metadata_service_is_off_unless_users_allow_it(monkeypatch, tmp_path):
    """No client is made, so nothing can be contacted."""

    def client(**options):
        raise ValueError(f"disabled is {os.environ['AWS_EC2_METADATA_DISABLED']}")

    monkeypatch.setattr(pyarrow.fs, "S3FileSystem", client)
    monkeypatch.delenv("AWS_EC2_METADATA_DISABLED")
    with pytest.raises(InputError, match="disabled is true"):
        rows_read(tmp_path, "s3://bucket/f.csv", endpoint=at(free_port()))
    assert "AWS_EC2_METADATA_DISABLED" not in os.environ


def test_another_store_comes_with_fsspec(tmp_path):
    fsspec.filesystem("memory").pipe("/plans/ets.csv", b"series_id,point,actual\na,5,3\n")
    assert score(compare("memory://plans/*.csv"), "ets")["mae"] == 2


def overwritten_and_compacted(folder, table, **options):
    doubled = table.assign(**{table.columns[-1]: 2 * table.iloc[:, -1]})
    deltalake.write_deltalake(folder, doubled, **options)
    for mode, rows in zip(("overwrite", "append", "append"), np.array_split(np.arange(len(table)), 3), strict=True):
        deltalake.write_deltalake(folder, pa.Table.from_pandas(table.iloc[rows], preserve_index=False), mode=mode)
    assert deltalake.DeltaTable(folder).optimize.compact()["numFilesRemoved"] > 1
    return folder


def test_delta_gives_the_summary_of_a_duckdb_file(tmp_path, expected):
    forecasts = overwritten_and_compacted(tmp_path / "a lake" / "f", FORECASTS, partition_by=["model"])
    actuals = overwritten_and_compacted(tmp_path / "a lake" / "sales" / "a", ACTUALS)
    same_summary(compare(forecasts, actuals), expected)
    same_summary(compare(forecasts, actuals.parent), expected)
    for piece in (forecasts / "model=good", forecasts / "*" / "*.parquet", actuals / "*.parquet"):
        with pytest.raises(InputError, match=r"is a table in the Delta format.*Name that folder"):
            compare(piece, ACTUALS)


def test_delta_on_s3_fetches_only_live_files_and_only_once(bucket, s3_port, tmp_path, expected):
    table = FORECASTS.assign(region="north: 5% east")[["region", *FORECASTS]]
    folder = overwritten_and_compacted(tmp_path / "f", table, partition_by=["region"])
    deltalake.DeltaTable(folder).create_checkpoint()
    bucket.put_folder("f", folder)
    same_summary(compare(bucket / "f", ACTUALS, endpoint=bucket.endpoint), expected)
    with Relay(s3_port) as relay:
        for wanted in (1, 0):
            rows, _ = rows_read(tmp_path, bucket / "f", Needs(cache=tmp_path / "cache"), endpoint=at(relay.port))
            assert (len(rows), sum(name.startswith("part-") for name in fetched(relay))) == (len(FORECASTS), wanted)


def test_a_backfill_fetches_only_its_dates_of_a_delta_table(bucket, s3_port, tmp_path):
    deltalake.write_deltalake(tmp_path / "f", FORECASTS, partition_by=["date"])
    bucket.put_folder("f", tmp_path / "f")
    with Relay(s3_port) as relay:
        scope = Needs(dates={"forecasts": (day(30), day(31))})
        rows, _ = rows_read(tmp_path, bucket / "f", scope, endpoint=at(relay.port), where="model = 'good'")
        assert sum(name.startswith("part-") for name in fetched(relay)) < 8
    assert sum(day(30) <= row["date"] <= day(31) for row in rows) == 12 * 2 * 2


@pytest.mark.parametrize(
    ("where", "kept", "files"),
    [
        ("upper(region) = 'IT''S A\\B' -- north", [0], 2),
        ("store > 1.5 OR region IS NULL", [2, 3], 2),
        ("store = 9", [], 0),
        ("store = 1 AND n = 1", [1], 4),
    ],
)
def test_a_filter_on_partitions_spares_the_other_files(bucket, s3_port, tmp_path, where, kept, files):
    table = pa.table({"region": ["it's a\\b", "b", "c", None], "store": [0, 1, 2, 0], "n": range(4)})
    deltalake.write_deltalake(tmp_path / "f", table, partition_by=["region", "store"])
    bucket.put_folder("f", tmp_path / "f")
    with Relay(s3_port) as relay:
        rows, _ = rows_read(tmp_path, bucket / "f", endpoint=at(relay.port), where=where)
        assert sum(name.startswith("part-") for name in fetched(relay)) == files
    assert sorted(row["n"] for row in rows) == kept


def test_failures_of_delta_are_explained(tmp_path, monkeypatch):
    deltalake.write_deltalake(tmp_path / "f", FORECASTS)
    next((tmp_path / "f").glob("*.parquet")).unlink()
    with pytest.raises(SourceUnavailable, match="The Delta table f lacks a file"):
        compare(tmp_path / "f", ACTUALS)
    next((tmp_path / "f" / "_delta_log").glob("*.json")).write_text("{")
    with pytest.raises(InputError, match="The Delta table f cannot be read"):
        compare(tmp_path / "f", ACTUALS)
    monkeypatch.setitem(sys.modules, "deltalake", None)
    with pytest.raises(InputError, match=r"Install the extra.*\[delta\]"):
        compare(tmp_path / "f", ACTUALS)


def test_runs_on_a_lake_and_a_warehouse_keep_their_store_and_tell_no_secret(bucket, s3_port, postgres_port, tmp_path):
    bucket.put("f.parquet", FORECASTS)
    address = f"postgresql://{USER}:{quote(PASSWORD, safe='')}@{HOST}:{postgres_port}/postgres"
    with dbapi.connect(address, autocommit=True) as connection, connection.cursor() as cursor:
        cursor.adbc_ingest("sales", pa.Table.from_pandas(ACTUALS.assign(remark="x" * 2000)), mode="replace")
    config, home = tmp_path / "scorecast.toml", tmp_path / "home"
    environment = os.environ | {"PREFECT_HOME": str(home / "prefect"), "SCORECAST_DEBUG": ""}

    def run(warehouse, status):
        config.write_text(f"""
            workspace = "home/evaluations"
            [forecasts]
            source = "s3://{USER}:{PASSWORD}@{bucket.name}/f.parquet"
            endpoint = "{at(lake.port)}"
            [actuals]
            source = "postgresql://{USER}:{PASSWORD}@{HOST}:{warehouse}/postgres"
            table = "sales"
        """)
        done = command("run", "--config", config, status=status, env=environment)
        store = {path: path.read_bytes() for path in (home / "evaluations/store").rglob("*.*") if path.is_file()}
        return " ".join((done.stdout + done.stderr).split()), store

    with Relay(s3_port) as lake, Relay(postgres_port, limit=600_000) as broken:
        said, store = run(postgres_port, 0)
        assert "good is best" in said and store and fetched(lake) == ["f.parquet"]
        complaint, store_after = run(broken.port, 3)
        assert "was lost while it was being read" in complaint and store_after == store
        assert fetched(lake) == []
    written = [path for path in home.rglob("*") if path.is_file()]
    assert any(path.suffix == ".db" for path in written)
    assert "hunter2" not in said + complaint and not [path for path in written if b"hunter2" in path.read_bytes()]
