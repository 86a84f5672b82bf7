"""Every row and file is read, counted as left out, or refused by name."""

import bz2
import gzip
import struct
import zipfile
from pathlib import PurePosixPath

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st
from scorecast.flows import InputError, compare
from scorecast.sql.sources.formats.text_files import open_csv
from scorecast.sql.sources.names import date_in_name, model_names
from scorecast.sql.sources.needs import Needs
from source_support import rows_read
from support import frame, note_count, score

TABLE = frame("series_id point actual", ("a", 5.0, 3), ("b", 1.5, 1.5))
"""Its MAE is 1."""
TEXT = TABLE.to_csv(index=False)


def write(folder, name, content=TEXT):
    (path := folder / name).parent.mkdir(parents=True, exist_ok=True)
    if isinstance(content, pd.DataFrame):
        content.to_feather(path) if path.suffix == ".arrow" else content.to_parquet(path)
    else:
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def all_rows(path):
    return sum(map(len, open_csv(path, "utf-8", {"point", "actual"}).batches))


@settings(max_examples=60)
@given(
    line=st.integers(1, 60),
    later=st.sampled_from(["fine", '"a, b"', '12"', '""']),
    separator=st.sampled_from(",;\t"),
    ending=st.sampled_from(["\n", "\r\n", "\r"]),
)
def test_an_open_quote_is_named_by_its_line(tmp_path_factory, line, later, separator, ending):
    rows = [["series_id", "point", "actual", "remark"]] + [[f"s{n}", "1", "1", "fine"] for n in range(70)]
    rows[line - 1][-1], rows[65][-1] = '"check', later
    path = write(tmp_path_factory.mktemp("quote"), "m.csv", "".join(separator.join(row) + ending for row in rows))
    with pytest.raises(InputError, match=rf"m\.csv: a quote on line {line} is not closed"):
        all_rows(path)


@pytest.mark.parametrize(("text", "line"), [('"Title\na,b\n1,2\n', 1), ('a,b,c\n1,2,"x\n3,4,"y,z"\n5,6,7\n', 2)])
def test_an_open_quote_does_not_move_the_header(tmp_path, text, line):
    with pytest.raises(InputError, match=f"a quote on line {line} is not closed"):
        all_rows(write(tmp_path, "m.csv", text))


def test_a_remark_may_run_over_several_lines(tmp_path):
    text = 'series_id,point,actual,remark\na,5,3,"late,\nand ""short"", too"\nb,1,1,12" tube\n'
    assert score(compare(write(tmp_path, "m.csv", text)), "m")["mae"] == 1


@pytest.mark.parametrize("before", ["", TEXT + "a,1,1\n" * 50])
def test_a_huge_line_in_a_small_file_is_refused(tmp_path, before):
    megabyte = gzip.compress(b"7," * 500_000)
    with pytest.raises(InputError, match=r"m\.csv\.gz: line \d+ is over the limit of 32 MB"):
        all_rows(write(tmp_path, "m.csv.gz", gzip.compress(before.encode()) + megabyte * 300))


LONG = gzip.compress((TEXT + "".join(f"s{n},1,1\n" for n in range(9000))).encode())


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("m.csv.gz", LONG[:-2000]),
        ("m.csv.gz", LONG[:30] + bytes(40) + LONG[70:]),
        ("m.csv.gz", LONG[:-8] + bytes(8)),
        ("m.arrow", b"ARROW1 no"),
        ("m.parquet", TABLE.to_parquet()[:-20]),
        ("m.xlsb", b"PK no"),
        ("m.db", b"no database" * 999),
    ],
    ids=range(7),
)
def test_a_damaged_file_is_refused_by_name(tmp_path, name, content):
    write(tmp_path, "good.parquet", TABLE)
    with pytest.raises(InputError, match=name):
        compare([tmp_path / "good.parquet", write(tmp_path, name, content)])


def test_packed_text_and_arrow_files_are_read(tmp_path):
    write(tmp_path, "a.csv.bz2", bz2.compress(TEXT.encode()))
    write(tmp_path, "b.csv.zst", pa.compress(TEXT.encode(), "zstd", asbytes=True))
    write(tmp_path, "c.arrow", TABLE)
    write(tmp_path, "d.gzip.parquet", TABLE)
    result = compare(tmp_path)
    assert [score(result, model)["mae"] for model in "abcd"] == [1] * 4


@pytest.mark.parametrize("source", [".", "*.csv", "gone.csv"])
def test_a_dangling_link_is_refused(tmp_path, source):
    write(tmp_path, "m.csv")
    (tmp_path / "gone.csv").symlink_to(tmp_path / "nowhere")
    with pytest.raises(InputError, match=r"gone\.csv is a link to something that is not there"):
        compare(tmp_path / source)


def test_linked_folders_are_followed_and_loops_are_not(tmp_path):
    write(tmp_path, "elsewhere/b.csv")
    write(tmp_path, "all/a.csv")
    (tmp_path / "all/linked").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "all/loop").symlink_to(tmp_path / "all")
    assert sorted(row["__model"] for row in rows_read(tmp_path, tmp_path / "all")[0]) == ["a", "a", "b", "b"]


def test_other_files_in_a_folder_are_counted_or_refused(tmp_path):
    for name in ("m.csv", "README.md", "_SUCCESS", "~$m.xlsx", "old.csv.bak", "notes.txt"):
        write(tmp_path, name)
    write(tmp_path, "empty.csv", "")
    result = compare(tmp_path)
    assert note_count(result, "files_left_out") == 3
    assert all(name in result.to_html() for name in ("old.csv.bak", "notes.txt", "empty.csv"))
    write(tmp_path, "march.csv.zip")
    with pytest.raises(InputError, match=r"march\.csv\.zip may hold data"):
        compare(tmp_path)


@pytest.mark.parametrize(("marker", "form"), [("metadata/v1.metadata.json", "Iceberg"), (".hoodie/commit", "Hudi")])
@pytest.mark.parametrize("source", [".", "sales", "sales/data", "sales/data/day=1", "sales/**/*.parquet"])
def test_a_table_that_keeps_removed_files_is_refused(tmp_path, marker, form, source):
    write(tmp_path, f"sales/{marker}", "{}")
    write(tmp_path, "sales/data/day=1/0.parquet", TABLE)
    with pytest.raises(InputError, match=f"sales is a table in the {form} format"):
        rows_read(tmp_path, tmp_path / source)


def test_a_hub_s_folders_name_its_models(tmp_path):
    def forecast(value, date):
        header = "location target_end_date output_type output_type_id value"
        return frame(header, ("US", date, "median", None, value))

    write(tmp_path, "model-output/a-one/round1-a-one.gzip.parquet", forecast(5, "2024-01-06"))
    write(tmp_path, "model-output/a-one/winter-a-one.arrow", forecast(7, "2024-01-13"))
    for date in ("2024-01-06", "2024-01-13"):
        write(tmp_path, f"target-data/time-series/date={date}/part-0.parquet", frame("location observation", ("US", 4)))
    result = compare(tmp_path)
    assert [(row["model"], row["n"], row["mae"]) for row in [score(result, "a-one")]] == [("a-one", 2, 2)]


@pytest.mark.parametrize(
    ("path", "model", "date"),
    [
        ("/in/consensus_2024-01-08.csv", "consensus", "2024-01-08"),
        ("/in/forecast_20220101.snappy.parquet", "forecast", "2022-01-01"),
        ("/in/2024_01_08 ets v2.csv.gz", "ets v2", "2024-01-08"),
        ("/in/ets-20240108T0630-final.csv", "ets-final", "2024-01-08 06:30:00"),
        ("/in/ets_2024-01-01_2024-01-31.csv", "ets", "None"),
        ("/in/run_20241399.csv", "run_20241399", "None"),
        ("/ets/2024-01-08.parquet", "ets", "2024-01-08"),
        ("/ets/store=1/part-0.parquet", "ets", "None"),
    ],
)
def test_a_name_gives_a_model_and_a_date_however_many_files_there_are(path, model, date):
    path = PurePosixPath(path)
    assert (model_names([path])[path], str(date_in_name(path))) == (model, date)


def test_dated_files_are_one_table(tmp_path):
    for number in range(1, 13):
        write(tmp_path, f"f/ets_202401{number:02}.parquet", TABLE.assign(point=float(number)))
    rows, _ = rows_read(tmp_path, tmp_path / "f")
    assert {(row["__model"], row["__origin"], row["point"]) for row in rows} == {
        ("ets", f"2024-01-{number:02}", number) for number in range(1, 13)
    }


@pytest.mark.parametrize("ending", ["csv", "parquet"])
def test_hive_s_name_for_no_value_is_empty(tmp_path, ending):
    for store in ("__HIVE_DEFAULT_PARTITION__", "a%2Fb"):
        write(tmp_path, f"f/store={store}/0.{ending}", TEXT if ending == "csv" else TABLE)
    assert {row["store"] for row in rows_read(tmp_path, tmp_path / "f")[0]} == {None, "a/b"}


def test_pieces_of_different_types_hold_one_series(tmp_path):
    for date, id_ in enumerate([0, 0.0, "0"], 1):
        write(tmp_path, f"m/{date}.parquet", frame("series_id date point actual", (id_, date, 2, 1)))
    assert [row["series_id"] for row in compare(tmp_path / "m").summary["costliest"]] == ["0"]


def test_files_that_were_taken_in_are_not_opened_again(tmp_path):
    def read(taken, **options):
        rows, reader = rows_read(tmp_path, tmp_path / "f", Needs(taken=taken), **options)
        return {row["__model"] for row in rows}, frozenset(reader.signatures["forecasts"])

    for name in "abc":
        write(tmp_path, f"f/{name}.csv")
    _, taken = read(frozenset())
    assert read(taken) == ({"c"}, taken)
    assert read(taken, where="true")[0] == {"a", "b", "c"}
    write(tmp_path, "f/a.csv", TEXT + "c,1,1\n")
    assert read(taken)[0] == {"a"}


def test_a_view_that_names_its_own_catalog(tmp_path):
    for name, point in (("one", 5), ("two", 7)):
        (tmp_path / name).mkdir()
        with duckdb.connect(tmp_path / name / "shop.duckdb") as connection:
            connection.execute(f"CREATE TABLE raw AS SELECT 'a' AS series_id, {point} AS point, 3 AS actual")
            connection.execute('CREATE VIEW forecasts AS SELECT * FROM "shop"."main"."raw"')
    for options in ({}, {"query": "FROM shop.main.forecasts"}):
        result = compare(tmp_path / "*" / "shop.duckdb", **options)
        assert (score(result, "one")["mae"], score(result, "two")["mae"]) == (2, 4)


@pytest.mark.parametrize("kind", [pd.SparseDtype(float), np.float16])
def test_odd_number_types_are_read(tmp_path, kind):
    table = TABLE.astype({"point": kind})
    assert score(compare(table), "model")["mae"] == 1
    if kind is np.float16:
        pa.parquet.write_table(pa.table(table).replace_schema_metadata(None), tmp_path / "plain.parquet")
        result = compare([write(tmp_path, "m.parquet", table), tmp_path / "plain.parquet"])
        assert score(result, "m")["mae"] == score(result, "plain")["mae"] == 1


@pytest.mark.parametrize("frequency", ["Y", "Y-JUN", "Q", "Q-JAN", "M", "W", "W-MON", "2W-SAT", "D", "h", "30min"])
def test_periods_are_the_dates_that_pandas_gives_them(tmp_path, frequency):
    periods = pd.period_range("1969-11-20", periods=60, freq=frequency)
    table = pd.DataFrame({"date": periods, "n": range(60)})
    spans = [f"{period.start_time:%Y-%m-%d}/{period.end_time:%Y-%m-%d}" for period in periods]
    is_long = frequency not in ("D", "h", "30min")
    for source in (
        table,
        table.set_index("date"),
        table.astype({"date": "category"}),
        write(tmp_path, "m.parquet", table),
    ):
        dates = [row["date"] for row in sorted(rows_read(tmp_path, source)[0], key=lambda row: row["n"])]
        assert (dates == spans) if is_long else (list(map(pd.Timestamp, dates)) == list(periods.start_time))


def test_names_of_several_levels_are_joined(tmp_path):
    columns = pd.MultiIndex.from_product([["y"], [0.9], ["lower", "upper"]])
    index = pd.MultiIndex.from_tuples([("a", "2024-01-01")], names=["unique_id", "ds"])
    table = pd.DataFrame([[1, 4]], index, columns)
    with xlsxwriter.Workbook(tmp_path / "m.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.merge_range("C1:D1", "y")
        sheet.merge_range("C2:D2", "0.9")
        sheet.write_row("C3", ["lower", "upper"])
        sheet.write_row("A4", ["unique_id", "ds"])
        sheet.write_row("A5", ["a", "2024-01-01", 1, 4])
    wanted = {"unique_id": "a", "ds": "2024-01-01", "y_0.9_lower": "1", "y_0.9_upper": "4"}
    files = [write(tmp_path, "m.csv", table.to_csv()), write(tmp_path, "m.parquet", table), tmp_path / "m.xlsx"]
    for source in (table, *files):
        (row,), _ = rows_read(tmp_path, source)
        assert {name: str(value) for name, value in row.items() if name != "__model"} == wanted
    (row,), _ = rows_read(tmp_path, write(tmp_path, "one.csv", table.droplevel(0).rename_axis(None).to_csv()))
    assert list(row)[:3] == ["__unnamed_0", "y_0.9_lower", "y_0.9_upper"]


def test_a_series_as_pandas_saves_it_keeps_its_first_row(tmp_path):
    rows, _ = rows_read(tmp_path, write(tmp_path, "m.csv", pd.Series([5, 7], ["2024-01", "2024-02"]).to_csv()))
    assert sorted((row["__unnamed_0"], row["0"]) for row in rows) == [("2024-01", "5"), ("2024-02", "7")]


def workbook(path, point, rewrite=lambda xml: xml, stray=None):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet("Plan")
        sheet.write_row("A1", ["series_id", "point", "actual"])
        sheet.write_row("A2", ["a", None, 3])
        sheet.write_formula("B2", "=2+3", None, point)
        sheet.write_blank("XFD900000", None, book.add_format({"bold": True}))
        if stray:
            sheet.write(stray, "x")
    with zipfile.ZipFile(path) as old:
        members = {name: rewrite(old.read(name)) for name in old.namelist()}
    with zipfile.ZipFile(path, "w") as new:
        for name, content in members.items():
            new.writestr(name, content)
    return path


@pytest.mark.parametrize("written", [b"<v>0</v>", b"<v></v>", b"<v />", b""])
def test_formulas_that_were_never_calculated(tmp_path, written):
    path = workbook(tmp_path / "m.xlsx", 0, lambda xml: xml.replace(b"</f><v>0</v>", b"</f>" + written))
    with pytest.raises(InputError, match=r"m\.xlsx: the formula in B2 .* Open the workbook .* and save it"):
        compare(path)


def test_formulas_with_their_values_are_read(tmp_path):
    assert score(compare(workbook(tmp_path / "m.xlsx", 5)), "m")["mae"] == 2
    saved = workbook(tmp_path / "m.xlsx", 0, lambda xml: xml.replace(b' fullCalcOnLoad="1"', b""))
    assert score(compare(saved), "m")["mae"] == 3


def test_a_stray_cell_far_away_is_named(tmp_path):
    with pytest.raises(InputError, match=r"m\.xlsx: the sheet 'Plan' reaches to ALL100000"):
        compare(workbook(tmp_path / "m.xlsx", 5, stray="ALL100000"))


def test_a_binary_workbook(tmp_path):
    """Written record by record, as [MS-XLSB] has them."""

    def record(kind, body=b""):
        return bytes([kind] if kind < 128 else [kind & 127 | 128, kind >> 7]) + bytes([len(body)]) + body

    def text(value):
        return struct.pack("<I", len(value)) + value.encode("utf-16-le")

    def cell(column, value):
        place = struct.pack("<II", column, 0)
        return record(6, place + text(value)) if isinstance(value, str) else record(5, place + struct.pack("<d", value))

    rows = [["series_id", "point", "actual"], ["a", 5, 3]]
    cells = b"".join(
        record(0, struct.pack("<I", number) + bytes(13)) + b"".join(map(cell, range(3), row))
        for number, row in enumerate(rows)
    )
    link = '<Relationships><Relationship Id="{}" Type="http://schemas.openxmlformats.org/officeDocument/2006/'
    link += 'relationships/{}" Target="{}"/></Relationships>'
    with zipfile.ZipFile(tmp_path / "m.xlsb", "w") as book:
        book.writestr("_rels/.rels", link.format("r0", "officeDocument", "xl/workbook.bin"))
        book.writestr("xl/_rels/workbook.bin.rels", link.format("r1", "worksheet", "worksheets/sheet1.bin"))
        sheets = record(143) + record(156, bytes(8) + text("r1") + text("Plan")) + record(144)
        book.writestr("xl/workbook.bin", record(131) + sheets + record(132))
        size = record(148, struct.pack("<4I", 0, 1, 0, 2))
        book.writestr("xl/worksheets/sheet1.bin", record(129) + size + record(145) + cells + record(146) + record(130))
    assert score(compare(tmp_path / "m.xlsb"), "m")["mae"] == 2


@pytest.mark.parametrize(("frequency", "sold"), [("Q", 3), ("M", 1)])
def test_a_period_is_scored_against_all_its_months(tmp_path, frequency, sold):
    forecasts = frame("series_id date point", ("a", pd.Period("2024-01", frequency), 10))
    actuals = frame("series_id date actual", *(("a", f"2024-{month:02}-01", 1) for month in range(1, 8)))
    for source, model in ((forecasts, "model"), (write(tmp_path, "m.parquet", forecasts), "m")):
        assert score(compare(source, actuals), model)["mae"] == 10 - sold
