"""A run reads no more of its sources and its history than it needs."""

import json

import deltalake
import pytest
from scorecast.flows import compare
from scorecast.flows.record.windows import Request, Window
from scorecast.flows.steps import keep
from store_support import summary
from support import assert_same, day, frame, score, shop, write_warehouse


def test_a_file_of_lines_that_repeats_a_day_counts(tmp_path):
    lines = frame("series_id date actual", ("a", day(0), 1), ("b", day(0), 2))
    lines.drop(columns="actual").assign(mean=1.0).to_csv(tmp_path / "f.csv", index=False)
    config = tmp_path / "scorecast.toml"
    config.write_text('[forecasts]\nsource = "f.csv"\n[actuals]\nsource = "till*.csv"\ntransactions = true')
    for tills in (1, 2):
        lines.to_csv(tmp_path / f"till{tills}.csv", index=False)
        assert score(summary(config), "f")["actual"] == 3 * tills


def test_a_folder_s_old_files_are_read_only_when_one_has_changed(tmp_path, monkeypatch):
    forecasts, actuals = shop(days=4, history=2)
    config = tmp_path / "scorecast.toml"
    config.write_text('[forecasts]\nsource = "f"\n[actuals]\nsource = "a"')

    def deliver(days, stores=(0, 1)):
        for name, table in (("f", forecasts), ("a", actuals)):
            (tmp_path / name).mkdir(exist_ok=True)
            for (date, store), rows in table.groupby(["date", table["series_id"].str.len() % 2]):
                if date in map(day, days) and store in stores:
                    rows.to_parquet(tmp_path / name / f"{date}-{store}.parquet")
        passed_over.clear()
        return summary(config)

    passed_over, read = [], keep.read

    def watched(*arguments):
        reading = read(*arguments)
        passed_over.append(reading.sources.passed_over.get("actuals", 0))
        return reading

    monkeypatch.setattr(keep, "read", watched)
    deliver(range(4))
    deliver([4])
    assert passed_over == [8]
    deliver([5], stores=[0])
    actuals.loc[(actuals["date"] == day(3)) & (actuals["series_id"] == "s10"), "actual"] += 5
    deliver([5], stores=[1])
    assert_same(deliver([3], stores=[1])["scores"], compare(forecasts, actuals).summary["scores"])


def test_a_long_history_is_carried_exactly(tmp_path):
    forecasts, actuals = shop(series=4, days=20, history=130, horizons=1)
    # One series sold only before all that a run reads.
    actuals = actuals[(actuals["series_id"] != "s3") | (actuals["date"] < day(9))]
    settings = '[report]\nwindow = 3\n[actuals]\nmissing = "zero"'
    for today, change in ((133, 0), (148, 0), (149, 7)):
        actuals.loc[actuals["date"] == day(5), "actual"] += change
        made, known = (table[table["date"] <= day(today)] for table in (forecasts, actuals))
        found = summary(write_warehouse(tmp_path, settings, forecasts=made, actuals=known))
        expected = compare(made[made["date"] >= day(today - 2)], known, missing="zero")
        assert_same([found["scores"], found["notes"]], [expected.summary["scores"], expected.summary["notes"]])
        assert json.loads((tmp_path / "evaluations/store/manifest.json").read_text())["checkpoint"]


@pytest.mark.parametrize("embedded", [False, True])
def test_a_backfill_asks_only_for_its_dates_and_their_history(tmp_path, embedded):
    forecasts, actuals = shop(days=20, history=0, horizons=1)
    deltalake.write_deltalake(tmp_path / "f", forecasts.merge(actuals) if embedded else forecasts)
    actuals.to_parquet(tmp_path / "a.parquet")
    config = tmp_path / "scorecast.toml"
    config.write_text('[forecasts]\nsource = "f"\n' + ("" if embedded else '[actuals]\nsource = "a.parquet"'))
    expected = compare(forecasts[forecasts["date"].between(day(10), day(12))], actuals).summary
    assert_same(summary(config, Request(Window(day(10), day(12))))["scores"], expected["scores"])
    # A source may give two days more at each end.
    assert len(list(tmp_path.glob("evaluations/store/kept/forecasts/2024*"))) <= (15 if embedded else 7)
