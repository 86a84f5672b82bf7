"""After anything at all, the next run equals a fresh one."""

import json
import os
import shutil
import signal
import subprocess
import threading

import numpy as np
import pandas as pd
import pytest
from scorecast.flows import InputError, compare
from scorecast.flows.record.windows import Request, Window
from scorecast.sql.snapshot import staging
from scorecast.sql.store.store import Store
from store_support import EVERYTHING, report, restate, run, snapshot_of, start
from support import assert_same, day, find, frame, score, shop, write_warehouse


def assert_equals_fresh_run(config, folder):
    result, fresh = run(config).published.result, run(config, workspace=folder).published.result
    assert_same(result.summary, fresh.summary)
    assert_same(result.traces, fresh.traces)
    shutil.rmtree(folder)
    return result


@pytest.fixture
def config(tmp_path):
    forecasts, actuals = shop(days=12)
    return write_warehouse(tmp_path, EVERYTHING, forecasts=forecasts, actuals=actuals)


def test_run_compare_and_report_agree(config):
    stored = run(config).published.result
    for other in (compare(config=config), report(config).result):
        assert_same(other.summary, stored.summary)
        assert_same(other.traces, stored.traces)


def test_hours_share_a_part_for_each_day(tmp_path):
    hours = pd.date_range("2024-01-01", periods=60, freq="h")
    table = pd.DataFrame({"series_id": "a", "date": hours, "mean": 2.0, "actual": np.arange(60) % 5})
    config = write_warehouse(tmp_path, forecasts=table)
    outcome = run(config)
    assert (outcome.scored, score(outcome.published.result, "forecasts")["n"]) == (3, 60)
    assert score(report(config, day(1), day(1)).result, "forecasts")["n"] == 24


def test_only_what_changed_is_scored(config):
    def counts(outcome):
        return outcome.scored, outcome.reused, outcome.removed

    assert counts(run(config, Request(as_of=day(29)))) == (10, 0, 0)
    assert counts(run(config)) == (2, 10, 0)
    assert counts(run(config, Request(as_of=day(22)))) == (0, 3, 0)
    restate(config, "UPDATE forecasts SET mean = 1 WHERE date = '2024-01-22'")
    assert counts(run(config)) == (1, 11, 0)
    restate(config, "UPDATE actuals SET actual = 77 WHERE date = '2024-01-30'")
    assert counts(run(config)) == (3, 9, 0)
    restate(config, "DELETE FROM actuals WHERE date = '2024-02-01'")
    assert counts(run(config)) == (0, 12, 0)


def test_values_that_swap_places_are_a_change(tmp_path):
    for points, mae in (((1.0, 2.0), 0), ((2.0, 1.0), 1)):
        table = pd.DataFrame({"series_id": ["a", "b"], "date": day(0), "point": points, "actual": [1, 2]})
        assert score(run(write_warehouse(tmp_path, forecasts=table)).published.result, "forecasts")["mae"] == mae


@pytest.mark.parametrize("names", [("size", "variance"), ("0.95", "0.99")])
def test_a_column_s_new_meaning_is_a_change(tmp_path, names):
    for name in names:
        spread = {"mean": 2.0, name: 9.0} | ({"0.5": 2.0} if "0" in name else {})
        forecasts = pd.DataFrame({"series_id": ["a"], "date": day(0), "actual": 1, **spread})
        assert run(write_warehouse(tmp_path, forecasts=forecasts)).scored == 1


def test_a_backfill_s_gate_looks_into_the_store(tmp_path):
    forecasts, actuals = shop(days=56, horizons=1)
    forecasts.loc[forecasts["date"] >= day(48), "mean"] *= 3
    config = write_warehouse(
        tmp_path, '[[gates]]\nmodel = "good"\nnot_worse_than_before = true', forecasts=forecasts, actuals=actuals
    )
    latest = run(config).published.page.read_bytes()
    assert not run(config, Request(Window(day(48), day(75)))).published.result.passed
    assert (tmp_path / "evaluations/reports/latest/index.html").read_bytes() == latest
    restate(config, "UPDATE forecasts SET mean = 3 * mean WHERE date < '2024-02-18'")
    assert run(config, Request(Window(day(48), day(75)))).published.result.passed


@pytest.mark.parametrize("table", ["forecasts", "actuals"])
def test_a_run_names_a_feed_that_has_stopped(config, table):
    restate(config, f"DELETE FROM {table} WHERE date > '2024-01-22'")
    assert find(run(config).published.result.summary["notes"], kind=f"{table}_stopped")["what"] == "2024-01-22"
    assert f"The {table} end at 2024-01-22" in (config.parent / "evaluations/reports/index.html").read_text()
    run(config, Request(Window(day(20), day(20))))
    assert find(report(config).result.summary["notes"], kind=f"{table}_stopped")


def test_a_stopped_feed_is_no_news_in_an_older_report(tmp_path):
    forecasts, actuals = shop()
    config = write_warehouse(tmp_path, forecasts=forecasts[forecasts["date"] < day(35)], actuals=actuals)
    assert run(config).published.result.summary["notes"]
    assert not report(config, end=day(22)).result.summary["notes"]


@pytest.mark.parametrize("dates_zone", [None, "UTC"])
def test_one_origin_off_midnight_leaves_no_stale_horizon(tmp_path, dates_zone):
    forecasts, actuals = shop(days=4)
    forecasts["origin"] = pd.to_datetime(forecasts["origin"], utc=True)
    forecasts["date"] = pd.to_datetime(forecasts["date"]).dt.tz_localize(dates_zone)
    settings = '[evaluation]\ntimezone = "America/Los_Angeles"'
    run(write_warehouse(tmp_path, settings, forecasts=forecasts[1:], actuals=actuals))
    forecasts.loc[0, "origin"] += pd.Timedelta("5min")
    assert_equals_fresh_run(write_warehouse(tmp_path, settings, forecasts=forecasts), tmp_path / "fresh")


def test_a_published_report_never_changes(tmp_path):
    pages = []
    for sold in (3, 6):
        config = write_warehouse(tmp_path, forecasts=frame("series_id date point actual", ("a", day(0), 4.0, sold)))
        pages.append(run(config).published.page)
    pages.append(tmp_path / "evaluations/reports/latest/index.html")
    assert [json.loads(page.with_name("summary.json").read_text())["scores"][0]["mae"] for page in pages] == [1, 2, 2]


def test_the_window_is_91_days(tmp_path):
    forecasts, actuals = shop(series=2, days=100, horizons=1)
    summary = run(write_warehouse(tmp_path, forecasts=forecasts, actuals=actuals)).published.result.summary
    assert (summary["window"]["from"], summary["window"]["to"]) == (str(day(29)), str(day(119)))


@pytest.mark.parametrize(
    "statement", ["DELETE FROM forecasts", "DELETE FROM actuals", "DELETE FROM actuals WHERE date > '2024-01-09'"]
)
def test_nothing_to_score_yet(config, statement):
    restate(config, statement)
    outcome = run(config)
    assert (outcome.published, outcome.message.partition(".")[0]) == (None, "Nothing to score yet")


def test_forecasts_that_are_all_broken_are_no_success(config):
    restate(config, "UPDATE forecasts SET mean = 'NaN' WHERE date = '2024-02-01'")
    assert "newest 1 of these dates" in run(config).message
    restate(config, "UPDATE forecasts SET mean = 'NaN'")
    with pytest.raises(InputError, match="is a distribution"):
        run(config)


def test_report_needs_no_source(tmp_path):
    forecasts, actuals = shop(days=12, models="abc")
    forecasts = forecasts[(forecasts["model"] != "c") | (forecasts["series_id"] != "s3")]
    config = write_warehouse(tmp_path, forecasts=forecasts, actuals=actuals)
    whole = run(config).published
    (tmp_path / "warehouse.duckdb").unlink()
    summary = report(config, day(22), day(25), models=["a", "b"]).result.summary
    chosen = forecasts[(forecasts["model"] != "c") & forecasts["date"].between(day(22), day(25))]
    assert_same(summary["scores"], compare(chosen, actuals).summary["scores"])
    assert (tmp_path / "evaluations/reports/latest/index.html").read_bytes() == whole.page.read_bytes()
    with pytest.raises(InputError, match="no forecasts by 'z'"):
        report(config, models=["a", "z"])


def test_report_never_mixes_settings(config):
    run(config)
    config.write_text(config.read_text() + "[evaluation]\nservice_level = 0.8")
    run(config, Request(Window(day(20), day(24))))
    assert_same(report(config).result.summary, compare(config=config).summary)


def test_backfill_publishes_each_past_week(config):
    run(config, Request(Window(day(20), day(31)), every="week"))
    entries = [json.loads(path.read_text()) for path in sorted(config.parent.glob("evaluations/reports/*/entry.json"))]
    assert [entry["window"]["to"] for entry in entries] == ["2024-01-21", "2024-01-28", "2024-02-01"]


def stored_files(config):
    return set(config.parent.glob("evaluations/store/s*/*.parquet"))


def test_superseded_parts_outlive_their_readers(config):
    run(config)
    first = stored_files(config)
    restate(config, "UPDATE forecasts SET mean = mean + 1")
    run(config, keep_superseded_minutes=5)
    assert first < stored_files(config)
    store = Store(config.parent / "evaluations/store")
    with store.lease(5):
        run(config)
        assert first < stored_files(config)
    run(config)
    assert stored_files(config) == {
        store.folder / file for file in store.manifest().files if not file.startswith("kept")
    }
    assert not first & stored_files(config)


def test_no_scoring_outlives_an_interrupted_run(config, monkeypatch):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    monkeypatch.setattr(staging, "CHUNK_WORK", 20)
    monkeypatch.setattr(Store, "update", interrupt)
    before = set(threading.enumerate())
    with pytest.raises(KeyboardInterrupt) as held:
        run(config)
    assert held.traceback
    assert not [thread for thread in set(threading.enumerate()) - before if "ThreadPoolExecutor" in thread.name]


def test_lost_files_are_scored_again(config, tmp_path):
    run(config)
    scores = sorted(config.parent.glob("evaluations/store/scores/*"))
    scores[0].unlink()
    scores[1].write_bytes(b"cut short")
    assert run(config).scored == 2
    assert_equals_fresh_run(config, tmp_path / "fresh")


def test_a_newer_store_is_refused_untouched(config):
    run(config)
    manifest = config.parent / "evaluations/store/manifest.json"
    manifest.write_text('{"format": 3}')
    before = snapshot_of(config.parent)
    for action in (lambda: run(config), lambda: report(config)):
        with pytest.raises(InputError, match="format 3"):
            action()
    assert snapshot_of(config.parent) == before


@pytest.mark.parametrize("lane", range(2))
def test_kill_9_at_many_points(config, tmp_path, lane):
    run(config)
    restate(config)
    steps = int(start(config).communicate()[0])
    for point in range(1 + lane * steps // 8, steps - 10, steps // 4):
        restate(config)
        process = start(config, point)
        process.communicate()
        assert process.returncode == -signal.SIGKILL
        reports = config.parent / "evaluations/reports"
        assert all(page.read_text().endswith("</html>") for page in reports.rglob("index.html"))
        assert score(report(config).result, "good")["n"] == 12 * 12 * 2
        assert_equals_fresh_run(config, tmp_path / "fresh")
    assert not list(config.parent.glob("evaluations/store/scratch/*"))


def test_a_run_beside_a_backfill(config, tmp_path):
    for _ in range(2):
        processes = [start(config), start(config, 0, "2024-01-21", "2024-01-29"), start(config)]
        assert [(process.communicate(), process.returncode)[1] for process in processes] == [0, 0, 0]
        assert run(config).scored == 0
        assert_equals_fresh_run(config, tmp_path / "fresh")
        restate(config)


@pytest.fixture
def small_disk(config):
    folder = config.parent / "evaluations"
    folder.mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=8m", "tmpfs", folder], capture_output=True).returncode:
        pytest.skip("mounting a small disk needs root on Linux")
    yield folder
    subprocess.run(["umount", "--lazy", folder], check=True)


def test_a_full_disk(config, small_disk, tmp_path):
    page = run(config).published.page
    before, failures = snapshot_of(page.parent), 0
    for room in (0, 20, 60, 120, 200, 300, 450):
        restate(config)
        free = os.statvfs(small_disk)
        (small_disk / "ballast").write_bytes(bytes(free.f_bavail * free.f_frsize - 1024 * room))
        try:
            run(config)
        except OSError as error:
            assert "space" in str(error)
            failures += 1
        (small_disk / "ballast").unlink()
        assert snapshot_of(page.parent) == before
        assert (small_disk / "reports/latest/index.html").read_text().endswith("</html>")
        assert report(config).page.exists()
        assert_equals_fresh_run(config, tmp_path / "fresh")
    assert failures >= 5
