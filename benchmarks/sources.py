"""What a source costs beyond the bare reading of it, and how reading grows with awkward files."""

import gzip
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

import duckdb
import pyarrow.parquet
import xlsxwriter
from comparing import run_compare
from scorecast.flows import InputError, compare
from timing import best_seconds, heading, row, run_process
from workloads import Workload, write_database

sys.path.append(str(Path(__file__).parents[1] / "tests"))
import servers

_BARE_FETCH = """
import sys, time
from adbc_driver_postgresql import dbapi
started = time.perf_counter()
with dbapi.connect(sys.argv[1]) as connection, connection.cursor() as cursor:
    for table in ("forecasts", "actuals"):
        cursor.execute(f"SELECT * FROM {table}")
        for batch in cursor.fetch_record_batch():
            pass
print(time.perf_counter() - started)
"""


def _load(address: str, database: Path) -> None:
    from adbc_driver_postgresql import dbapi

    with (
        duckdb.connect(database, read_only=True) as local,
        dbapi.connect(address, autocommit=True) as server,
        server.cursor() as cursor,
    ):
        for name in ("forecasts", "actuals"):
            cursor.adbc_ingest(name, local.table(name).to_arrow_reader(100_000))
    # Or else the first fetch would pay for marking the new rows as visible.
    subprocess.run([servers.postgres_programs() / "psql", "-q", "-c", "VACUUM (FREEZE, ANALYZE)", address], check=True)


def warehouse(folder: Path, scale: float) -> None:
    heading("PostgreSQL", "s", "A bare fetch and a local compare")
    if not servers.postgres_programs():
        print("| PostgreSQL is not installed | | | | |")
        return
    shape = Workload(series=max(1, round(36_630 * scale)))
    database = write_database(folder / "postgres/w.duckdb", shape)
    with servers.postgres_server() as port:
        address = f"postgresql://{servers.USER}:{quote(servers.PASSWORD, safe='')}@{servers.HOST}:{port}/postgres"
        _load(address, database)
        fetch = min(float(run_process([sys.executable, "-c", _BARE_FETCH, address]).output) for _ in range(2))
        local = run_compare([database], database.with_name("local"), repeats=2)
        remote = run_compare([address], database.with_name("remote"), repeats=2)
    remark = f"fetch {fetch:.1f} s; {remote.peak_gb:.2f} GB against {local.peak_gb:.2f} GB; at most 1.3 is wanted"
    row(f"{shape.rows / 1e6:.1f}m forecasts", remote.seconds, fetch + local.seconds, remark, inverse=True)


def _dated_files(folder: Path, scale: float) -> None:
    days = max(2, round(1100 * scale))
    with duckdb.connect(write_database(folder / "w.duckdb", Workload(series=100, days=days, models=1))) as connection:
        actuals = connection.table("actuals").to_arrow_table()
        forecasts = connection.sql("SELECT * EXCLUDE (model) FROM forecasts ORDER BY date").to_arrow_table()
    seconds = []
    for name, spelling in (("compact", "%Y%m%d"), ("dashed", "%Y-%m-%d")):
        (folder / name).mkdir()
        for piece in (forecasts.slice(start, 100) for start in range(0, len(forecasts), 100)):
            path = folder / name / f"forecast_{piece['date'][0].as_py():{spelling}}.parquet"
            pyarrow.parquet.write_table(piece, path)
        seconds.append(best_seconds(lambda name=name: compare(folder / name, actuals), 2))
    row(f"{days:,} files named forecast_20220101", *seconds, "against 2022-01-01", inverse=True)


def _seconds_to_answer(path: Path) -> float:
    def answer() -> None:
        with suppress(InputError):
            compare(path)

    return best_seconds(answer)


def files(folder: Path, scale: float) -> None:
    heading("Awkward files", "s", "Their plain form")
    shutil.rmtree(folder := folder / "awkward", ignore_errors=True)
    _dated_files(folder, scale)
    for name, cell in (("stray.xlsx", "ALL100000"), ("plain.xlsx", "A1")):
        with xlsxwriter.Workbook(folder / name) as book:
            sheet = book.add_worksheet()
            sheet.write(cell, "x")
            sheet.write_row("A1", ["series_id", "point", "actual"])
            sheet.write_row("A2", ["a", 1, 2])
    times = (_seconds_to_answer(folder / name) for name in ("stray.xlsx", "plain.xlsx"))
    row("A workbook with a stray cell at ALL100000", *times, "refused", inverse=True)
    table = gzip.compress(b"series_id,point,actual\na,1,2\n")
    (folder / "plain.csv.gz").write_bytes(table)
    (folder / "long.csv.gz").write_bytes(table + gzip.compress(b"7" * 1_000_000) * 300)
    times = (_seconds_to_answer(folder / name) for name in ("long.csv.gz", "plain.csv.gz"))
    row("A line of 300 MB in a small .gz", *times, "refused", inverse=True)


def main(folder: Path, scale: float) -> None:
    warehouse(folder, scale)
    files(folder, scale)
