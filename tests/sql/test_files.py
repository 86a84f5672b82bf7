"""Files as people save them, and sources of every kind."""

import hashlib
import subprocess
import sys

import duckdb
import pandas as pd
import pytest
import xlsxwriter
from scorecast.flows import InputError, compare
from scorecast.sql.sources import duckdb_files as sources
from support import assert_same, day, frame, score, shop, write_warehouse

CLEAN = "series_id,date,point,actual\n007,2024-01-02,1234.5,1200\nNA,2024-01-13,0.25,1\n1.10,2024-01-14,2,\n"


def from_text(folder, text, **options):
    path = folder / "m.csv"
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return compare(path, **options)


def dated(first, second, third):
    return CLEAN.replace("2024-01-02", first).replace("2024-01-13", second).replace("2024-01-14", third)


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", ", "),
        CLEAN.replace(",", ";").replace("1234.5", "1.234,5").replace("0.25", "0,25").replace("1200", "1.200"),
        CLEAN.replace("1234.5", '"1,234.5"').replace("1200", '"1,200"'),
        CLEAN.replace("1200", "1\u00a0200"),
        CLEAN.replace("series_id,date,point,actual", " Series ID ,DATE,Point,Actual"),
        "Forecast export, January\nModel,Prophet,,\n\n" + CLEAN,
        "sep=,\n" + CLEAN.replace("\nNA", "\n\n,,,\n  \nNA") + "\n\n",
        CLEAN.replace("2,\n", "2,NA\n"),
        CLEAN.replace("\n", ",\n"),
        "," + CLEAN.replace("\n", "\n0,", 3),
        dated("02/01/2024", "13/01/2024", "14/01/2024"),
        dated("1/2/24", "1/13/24", "1/14/24"),
        dated("02.01.2024", "13.01.2024", "14.01.2024"),
        dated("2-Jan-24", "13 January 2024", '"Sun, Jan 14, 2024"'),
        dated("02Jan2024", "13JAN2024", "14jan24"),
        dated("20240102", "20240113", "20240114"),
        dated("2024/1/2", "2024-01-13 00:00:00", "2024-01-14T00:00:00+01:00"),
        dated("1/2/2024 12:00:00 AM", "1/13/2024 0:00", "1/14/2024"),
    ],
)
def test_saved_another_way(tmp_path, text):
    summary = from_text(tmp_path, text).summary
    assert score(summary, "m")["mae"] == (34.5 + 0.75) / 2
    assert summary["window"] == {"period": "day", "from": "2024-01-02", "to": "2024-01-13"}
    assert [row["series_id"] for row in summary["costliest"]] == ["007", "NA"]
    assert summary["rows"][0]["excluded"] == {"no_actual": 1}


@pytest.mark.parametrize(
    ("text", "message", "remedy"),
    [
        (dated("02/01/2024", "03/01/2024", "04/01/2024"), "day or the month comes first", {"date_order": "dmy"}),
        (CLEAN.replace("1234.5", '"1,234"').replace("0.25", "0"), "decimals or thousands", {"decimal": "."}),
        (CLEAN.replace("NA", "é").encode("cp1252"), "not utf-8 text", {"encoding": "cp1252"}),
        (CLEAN.encode("utf-16"), "not utf-8 text", {"encoding": "utf-16"}),
        (dated("202412", "202501", "202502"), "year with its month or week", {"period": "integer"}),
        (dated("45293", "45304", "45305"), "spreadsheet's day numbers", {"period": "integer"}),
        (CLEAN.replace("series_id", "sku"), "no column for the series.*'sku'", {"columns": {"series_id": "SKU"}}),
    ],
)
def test_a_doubt_is_named_with_its_remedy(tmp_path, text, message, remedy):
    with pytest.raises(InputError, match=f"m.csv.*{message}"):
        from_text(tmp_path, text)
    assert score(from_text(tmp_path, text, **remedy), "m")["n"] == 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.replace("0.25", "soon"), "column 'point' must hold numbers.*series_id 'NA'.*'soon'"),
        (CLEAN + "x,2024-01-15\n", "'x,2024-01-15' has 2 fields"),
        (dated("2024-01-02", "2024-13-45", "2024-01-14"), "'2024-13-45' cannot be read as a date"),
        (dated("13/01/2024", "01/13/2024", "14/01/2024"), "cannot be read as a date"),
        (CLEAN + "Total,,3,3\n", "rows with no `date`.*'Total'"),
        (CLEAN + ",2024-01-15,3,3\n", "rows with no `series_id`"),
        (CLEAN.replace("actual", "point"), "occurs more than once"),
        (CLEAN.splitlines()[0], "holds no forecasts"),
        ("", "is empty"),
        ("hello", "no column for the forecast"),
    ],
)
def test_bad_input_is_explained(tmp_path, text, message):
    with pytest.raises(InputError, match=f"(?s)m.csv.*{message}"):
        from_text(tmp_path, text)


@pytest.mark.parametrize("name", ["m.parquet", "m.xlsx", "m.duckdb", "m.csv.gz", "m.pdf"])
def test_a_file_that_is_not_what_it_claims(tmp_path, name):
    (tmp_path / name).write_text(CLEAN)
    with pytest.raises(InputError, match=name):
        compare(tmp_path / name)


def test_a_planner_s_workbook(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "plan.xlsx", {"default_date_format": "mmm-yy"}) as book:
        for name, cells in (("Forecasts", [0, 0, None, 0]), ("Actuals", [3, 5, 7, 15])):
            sheet = book.add_worksheet(name)
            sheet.write("A1", "Sales plan")
            sheet.write_row("A3", ["Store", "SKU", day(0), day(31), day(60), "Total"])
            sheet.write_row("A5", [12, "007", *cells])
            sheet.write_row("A6", ["Total", None, *cells])
    summary = compare(tmp_path / "plan.xlsx", tmp_path / "plan.xlsx").summary
    assert (score(summary, "plan")["mae"], summary["window"]["period"]) == (4, "month")
    assert summary["costliest"][0]["series_id"] == "12_007"


@pytest.mark.parametrize(
    ("paths", "source"),
    [
        (["good.csv", "high.parquet"], "."),
        (["good/forecast.csv", "high/forecast.csv"], "*/*.csv"),
        (["good/part-0.parquet", "high/2024-01-01.parquet"], "."),
        (["good/sent_2024-01-01.csv", "high/sent_2024-01-08.csv"], "."),
        (["model=good/x.parquet", "model=high/date=2020-01-01/y.parquet"], "."),
        (["model=good/x.parquet", "model=high/y.csv"], "."),
    ],
)
def test_files_name_their_models(tmp_path, paths, source):
    forecasts, actuals = shop(days=3)
    for path, (_, rows) in zip(paths, forecasts.groupby("model"), strict=True):
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        getattr(rows.drop(columns="model"), f"to_{path.rpartition('.')[2]}")(tmp_path / path, index=False)
    (tmp_path / "README.md").write_text("notes")
    assert_same(compare(tmp_path / source, actuals).summary["scores"], compare(forecasts, actuals).summary["scores"])


def test_accents_match_however_they_are_stored():
    assert (
        score(
            compare(frame("series_id point", ("caf\u00e9", 3)), frame("series_id actual", ("cafe\u0301", 1))), "model"
        )["mae"]
        == 2
    )


def test_a_model_spelled_two_ways_is_pointed_out():
    page = compare(frame("model series_id point actual", ("ets", "a", 1, 1), ("ETS", "a", 1, 1))).to_html()
    assert "differ only in spelling" in page


def test_a_column_of_remarks_is_no_nixtla_model():
    summary = compare(frame("unique_id ds y AutoETS remark", ("a", 1, 2, 2.0, "checked"))).summary
    assert [row["model"] for row in summary["rows"]] == ["AutoETS"]


def test_a_spreadsheet_error_is_no_empty_cell(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "m.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row("A1", ["series_id", "mean", "actual", "size"])
        sheet.write_row("A2", ["a", 1, 1])
        sheet.write_formula("D2", "=1/0", None, "#DIV/0!")
    with pytest.raises(InputError, match="#DIV/0!"):
        compare(tmp_path / "m.xlsx")


def test_a_mapping_names_frames():
    forecasts, actuals = shop(days=3)
    named = {
        model: rows.drop(columns="model").set_index(["series_id", "date"]) for model, rows in forecasts.groupby("model")
    }
    assert_same(compare(named, actuals).summary["scores"], compare(forecasts, actuals).summary["scores"])


def test_the_paths_of_named_models_are_relative_to_the_settings_file(tmp_path):
    for name, point in (("one", 5), ("two", 9)):
        frame("series_id point actual", ("a", point, 3)).to_csv(tmp_path / f"{name}.csv", index=False)
    config = tmp_path / "scorecast.toml"
    config.write_text('[forecasts]\nsource = { near = "one.csv", far = ["two.csv"] }')
    result = compare(config=config)
    assert [score(result, model)["mae"] for model in ("near", "far")] == [2, 6]


def test_ids_of_several_columns():
    table = frame("store sku point actual", (1.0, "a_b", 1, 1), (2.0, "a_b", 3, 1))
    assert compare(table, columns={"series_id": ["store", "sku"]}).summary["costliest"][0]["series_id"] == "2_a_b"
    with pytest.raises(InputError, match="become the same"):
        compare(
            frame("store sku point actual", ("a_b", "c", 1, 1), ("a", "b_c", 1, 1)),
            columns={"series_id": ["store", "sku"]},
        )


def test_names_stay_text_in_queries_and_paths(tmp_path):
    odd = "x\"; DROP TABLE y; --' {{ 7 }} $1 ?"
    folder = tmp_path / "it's [a] *.{b}"
    folder.mkdir()
    table = pd.DataFrame({odd: [odd], "model": [odd], "point": [3], "actual": [1]})
    table.to_parquet(folder / "m[1].parquet")
    write_warehouse(folder, forecasts=table)
    for name in ("m[1].parquet", "warehouse.duckdb"):
        assert score(compare(folder / name, columns={"series_id": odd}), odd)["mae"] == 2


def test_a_database_is_only_read(tmp_path):
    forecasts, actuals = shop(days=3)
    write_warehouse(tmp_path, predictions=forecasts, actuals=actuals)
    path = tmp_path / "warehouse.duckdb"
    before = hashlib.sha256(path.read_bytes()).digest()
    with pytest.raises(InputError, match=r"no table 'forecasts'\. It has 'actuals', 'predictions'"):
        compare(path)
    for options in (
        {"table": "Predictions", "where": "model = 'good' -- only"},
        {"query": "FROM predictions WHERE model = 'good';"},
    ):
        assert [row["model"] for row in compare(path, **options).summary["rows"]] == ["good"]
    for query in ("DROP TABLE actuals", "SELECT 1; DROP TABLE actuals"):
        with pytest.raises(InputError, match="single SELECT"):
            compare(path, query=query)
    with duckdb.connect(path), pytest.raises(InputError, match="open in this process"):
        compare(path, table="predictions")
    assert hashlib.sha256(path.read_bytes()).digest() == before


def test_a_writer_is_waited_for(tmp_path, monkeypatch):
    forecasts, actuals = shop(days=3)
    write_warehouse(tmp_path, forecasts=forecasts, actuals=actuals)
    hold = "import duckdb, sys, time; c = duckdb.connect(sys.argv[1]); print(flush=True); input(); time.sleep(1)"
    path = tmp_path / "warehouse.duckdb"
    with subprocess.Popen([sys.executable, "-c", hold, path], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as writer:
        writer.stdout.readline()
        with monkeypatch.context() as patch, pytest.raises(OSError, match="held by a writer"):
            patch.setattr(sources, "LOCK_PATIENCE_SECONDS", 0.2)
            compare(path)
        writer.stdin.write(b"\n")
        writer.stdin.flush()
        assert compare(path).summary["verdicts"][0]["leader"] == "good"


def test_an_address_is_refused_without_its_password():
    with pytest.raises(InputError, match="does not read https://") as caught:
        compare("https://me:hunter2@localhost/f.parquet")
    assert "hunter2" not in str(caught.value)


def test_one_workbook_with_merged_ids_holds_both_sides(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "plan.xlsx") as book:
        for name, column, values in (("Forecasts", "point", [5, 7, 9]), ("Actuals", "actual", [4, 4, 4])):
            sheet = book.add_worksheet(name)
            sheet.write_row("B3", ["series_id", "date", column])
            sheet.merge_range("B4:B5", "a")
            sheet.write("B6", "b")
            sheet.write_column("C4", [1, 2, 1])
            sheet.write_column("D4", values)
    found = score(compare(tmp_path / "plan.xlsx"), "plan")
    assert (found["n"], found["mae"]) == (3, 3)


@pytest.mark.parametrize("draws", ["[0 0 1 3]", "[ 0.  0.  1.  3. ]"])
def test_arrays_as_numpy_prints_them(tmp_path, draws):
    assert score(from_text(tmp_path, f"series_id,samples,actual\na,{draws},1"), "m")["mrps"] == pytest.approx(1 / 6)


def test_periods_as_r_names_its_columns(tmp_path):
    sales = frame("series_id X2024.01.02 X2024.01.03", ("a", 1, 2))
    assert score(from_text(tmp_path, "series_id,date,point\na,2024-01-03,5", actuals=sales), "m")["mae"] == 3
