"""A real PostgreSQL, SQLite, and a driver that is only named."""

import datetime
import hashlib
import importlib.util
import sqlite3
import traceback
import uuid
from contextlib import closing
from urllib.parse import quote

import pyarrow as pa
import pytest
from adbc_driver_postgresql import dbapi
from scorecast.flows import InputError, compare
from scorecast.sql.errors import SourceUnavailable
from scorecast.sql.sources import patience
from scorecast.sql.sources.needs import Needs
from servers import HOST, PASSWORD, USER, Relay, free_port
from source_support import rows_read, same_summary
from support import day, eventually, frame, score, shop, write_warehouse

FORECASTS, ACTUALS = shop()
MANY = "SELECT 's' || n AS series_id, 2.0::float8 AS point, 1 AS actual FROM generate_series(1, 20000) n"


def address(port, password=PASSWORD, database="postgres"):
    """With the password as people type it."""
    return f"postgresql://{USER}:{password}@{HOST}:{port}/{database}"


@pytest.fixture(autouse=True)
def _short_pauses(monkeypatch):
    monkeypatch.setattr(patience, "RETRY_PAUSES", (0, 0))


@pytest.fixture(scope="module")
def warehouse(postgres_port):
    """A cursor, once the usual tables are there."""
    escaped = address(postgres_port, quote(PASSWORD, safe=""))
    with dbapi.connect(escaped, autocommit=True) as connection, connection.cursor() as cursor:
        for name, table in (("forecasts", FORECASTS), ("actuals", ACTUALS)):
            cursor.adbc_ingest(name, pa.Table.from_pandas(table), mode="replace")
        yield cursor


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    return compare(config=write_warehouse(tmp_path_factory.mktemp("duck"), forecasts=FORECASTS, actuals=ACTUALS))


def failure(kind, message, *sources, **options):
    with pytest.raises(kind, match=message) as caught:
        compare(*sources, **options)
    told = "".join(traceback.format_exception(caught.value))
    assert "hunter2" not in told and "s3cr" not in told
    return caught.value


def test_postgres_gives_the_summary_of_a_duckdb_file(warehouse, postgres_port, expected, monkeypatch, capsys):
    monkeypatch.setenv("SCORECAST_DEBUG", "1")
    with Relay(postgres_port) as relay:
        result = compare(address(relay.port))
    same_summary(result, expected)
    assert result.summary["provenance"]["forecasts"] == "PostgreSQL"
    assert "hunter2" not in str(result.summary) + result.to_html() + capsys.readouterr().err
    assert relay.asked.count(b"READ ONLY") == 1
    fetches = [query for query in relay.asked.split(b"COPY (")[1:] if b"1 = 1" in query.partition(b"TO STDOUT")[0]]
    assert len(fetches) == 2


@pytest.mark.parametrize(
    "settings",
    [
        'source = "postgresql://{user}:${{SECRET}}@{server}/postgres"',
        'source = "postgres://{server}/postgres?user={user}&password=${{SECRET}}"',
        'source = "${{WHOLE}}"',
        'source = "postgresql+psycopg2://{user}@{server}/postgres"\noptions = {{ password = "${{SECRET}}" }}',
    ],
)
def test_a_password_comes_from_the_environment(warehouse, postgres_port, tmp_path, monkeypatch, expected, settings):
    monkeypatch.setenv("SECRET", PASSWORD)
    monkeypatch.setenv("WHOLE", address(postgres_port))
    config = tmp_path / "scorecast.toml"
    config.write_text("[forecasts]\n" + settings.format(user=USER, server=f"{HOST}:{postgres_port}"))
    same_summary(compare(config=config), expected)


def test_a_filter_and_a_backfill_s_dates_go_to_the_server(warehouse, postgres_port, tmp_path):
    scope = Needs(dates={"forecasts": (day(30), day(31))})
    with Relay(postgres_port) as relay:
        rows, _ = rows_read(tmp_path, address(relay.port), scope, where="model ~ '^g' -- only")
    assert {row["model"] for row in rows} == {"good"}
    assert sum(day(30) <= row["date"] <= day(31) for row in rows) == 12 * 2 * 2
    assert b"model ~ '^g'" in relay.asked and b'"date" >= DATE' in relay.asked
    assert len(rows) < len(FORECASTS) / 8


def test_the_types_of_a_warehouse(warehouse, postgres_port):
    key = str(uuid.UUID(int=7))
    warehouse.execute("CREATE SCHEMA mart")
    warehouse.execute("CREATE TYPE mart.kind AS ENUM ('ets')")
    warehouse.execute(
        f"""CREATE MATERIALIZED VIEW mart."Odd "" Name" AS SELECT 'ets'::mart.kind AS model, '{key}'::uuid AS series_id,
        ARRAY[0, 0, 1, 3]::numeric[] AS samples, 1.00::numeric(8, 2) AS actual, '{{}}'::jsonb AS remarks,
        '10.0.0.1'::inet AS sender, timestamp '2024-01-02' AS date"""
    )
    sold = frame("series_id date actual", (key, day(1), 1))
    result = compare(address(postgres_port), sold, table='MART.odd " name')
    assert score(result, "ets")["mrps"] == pytest.approx(1 / 6)
    assert result.summary["costliest"][0]["series_id"] == key


@pytest.mark.parametrize(
    "query",
    [
        "DROP TABLE actuals",
        "SELECT 1) a; COMMIT; DROP TABLE actuals; SELECT * FROM (SELECT 1",
        "WITH gone AS (DELETE FROM actuals RETURNING *) SELECT * FROM gone",
        "SELECT nextval('counter') AS point, 'a' AS series_id",
    ],
)
def test_postgres_is_only_read(warehouse, postgres_port, query):
    warehouse.execute("CREATE SEQUENCE IF NOT EXISTS counter")
    failure(InputError, "cannot be read", address(postgres_port), query=query)
    warehouse.execute("SELECT count(*), (SELECT is_called FROM counter) FROM actuals")
    assert warehouse.fetchall() == [(len(ACTUALS), False)]


def test_what_users_can_mend_is_not_retried(warehouse, postgres_port):
    with Relay(postgres_port) as relay:
        failure(InputError, "refused the connection.*password authentication", address(relay.port, "s3cr@t/hunter2"))
    assert relay.connections == 1
    failure(InputError, 'database "lake" does not exist', address(postgres_port, database="lake"))
    failure(InputError, "no table 'plans'. It has 'actuals', 'forecasts'", address(postgres_port), table="plans")
    failure(InputError, 'column "region" does not exist', address(postgres_port), where="region = 1")
    failure(InputError, "does not take this address", address(postgres_port) + "?hunter2=s3cr")
    failure(InputError, "needs the environment variable UNSET", address(postgres_port, "${UNSET}"))


def test_an_unreachable_server():
    port = free_port()
    failure(SourceUnavailable, f"postgresql://{HOST}:{port}/postgres cannot be reached", address(port))


def test_a_connection_lost_halfway_is_begun_again(warehouse, postgres_port, tmp_path):
    with Relay(postgres_port, limit=300_000, faults=2) as relay:
        rows, _ = rows_read(tmp_path, address(relay.port), query=MANY)
    assert (len(rows), len({row["series_id"] for row in rows}), relay.asked.count(b"READ ONLY")) == (20000, 20000, 3)
    with Relay(postgres_port, limit=300_000) as relay:
        failure(SourceUnavailable, "was lost while it was being read", address(relay.port), query=MANY)


@pytest.mark.parametrize("limit", [0, 300_000])
def test_a_silent_server_is_given_up(warehouse, postgres_port, tmp_path, limit):
    with (
        Relay(postgres_port, limit, stall=True) as relay,
        pytest.raises(SourceUnavailable, match="sent nothing for 1 s"),
    ):
        rows_read(tmp_path, address(relay.port), query=MANY, timeout=1)


def test_a_query_that_is_given_up_is_cancelled(warehouse, postgres_port, tmp_path):
    with pytest.raises(SourceUnavailable, match="sent nothing"):
        rows_read(tmp_path, address(postgres_port), query="SELECT pg_sleep(300)::text AS slow", timeout=2)

    def has_ended():
        warehouse.execute("SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep'")
        return warehouse.fetchall() == [(0,)]

    assert eventually(has_ended, 30)


@pytest.mark.parametrize("absent", ["adbc_driver_manager", "adbc_driver_postgresql"])
def test_a_missing_extra_is_named(monkeypatch, absent):
    real = importlib.util.find_spec
    monkeypatch.setattr(importlib.util, "find_spec", lambda name, *rest: None if name == absent else real(name, *rest))
    failure(InputError, r"Install the extra.*\[postgres\]", address(free_port()))


def test_a_driver_that_is_not_installed():
    failure(InputError, "'nonesuch' is not installed", driver="nonesuch", options={"password": PASSWORD})


@pytest.mark.parametrize("options", [{}, {"driver": "sqlite"}])
def test_sqlite_gives_the_summary_of_a_duckdb_file(tmp_path, expected, options):
    path = tmp_path / "a shop?.db"
    with closing(sqlite3.connect(path)) as connection:
        for name, table in (("Forecasts", FORECASTS), ("actuals", ACTUALS)):
            dates = {name: str for name in table if isinstance(table[name][0], datetime.date)}
            table.astype(dates).to_sql(name, connection, index=False)
    before = hashlib.sha256(path.read_bytes()).digest()
    same_summary(compare(path, **options), expected)
    assert hashlib.sha256(path.read_bytes()).digest() == before


def test_a_sqlite_column_may_change_its_type_late(tmp_path):
    with closing(sqlite3.connect(tmp_path / "m.sqlite")) as connection, connection:
        connection.execute("CREATE TABLE forecasts (series_id, point, actual, remark)")
        rows = [(number, 1, 1, None) for number in range(2999)] + [("last", 1501.0 + 1 / 3, 1, "late")]
        connection.executemany("INSERT INTO forecasts VALUES (?, ?, ?, ?)", rows)
    assert score(compare(tmp_path / "m.sqlite"), "forecasts")["mae"] == pytest.approx((1500 + 1 / 3) / 3000, rel=1e-14)


def test_any_driver_can_be_named_with_its_options(tmp_path, monkeypatch, expected):
    """DuckDB's own ADBC driver stands for those that Scorecast knows nothing of."""
    write_warehouse(tmp_path, forecasts=FORECASTS, actuals=ACTUALS)
    monkeypatch.setenv("FILE", str(tmp_path / "warehouse.duckdb"))
    options = {"path": "${FILE}", "entrypoint": "duckdb_adbc_init"}
    same_summary(compare(driver="duckdb", options=options), expected)
    scope = Needs(dates={"forecasts": (None, day(20))})
    rows, _ = rows_read(tmp_path, None, scope, driver="duckdb", options=options, table="main.forecasts")
    assert day(20) <= max(row["date"] for row in rows) < day(24)
