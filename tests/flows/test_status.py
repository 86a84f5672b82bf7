"""What runs leave in status.json, on the index and at a webhook. None of this needs Prefect."""

import datetime
import json
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from scorecast.flows import InputError, runs
from scorecast.flows.pipeline import Pipeline
from scorecast.flows.record.windows import Request, Window
from scorecast.flows.watching.audience import audience_of
from scorecast.flows.watching.causes import for_readers
from scorecast.flows.watching.overdue import overdue_from
from scorecast.flows.watching.watch import Watch
from scorecast.reports.summary.data import DateRange
from support import eventually, frame, write_warehouse

TODAY = datetime.datetime.now(datetime.UTC).date()
GATE = '[[gates]]\nmodel = "m"\nmetric = "bias"\nmax = 0.1\n'


def ago(days):
    return TODAY - datetime.timedelta(days)


def warehouse(folder, settings="", ends=1, forecast=4.0):
    """Three days on which 4 were sold, the last of them `ends` days ago."""
    days = [ago(ends + back) for back in range(3)]
    forecasts = frame("model series_id date mean", *(("m", "a", day, forecast) for day in days))
    actuals = frame("series_id date actual", *(("a", day, 4.0) for day in days))
    return write_warehouse(folder, settings, forecasts=forecasts, actuals=actuals)


def run(config, as_of=None, log=print):
    return runs.run(Watch(config, log), Request(as_of=as_of))


def status(folder):
    return json.loads((folder / "evaluations/reports/status.json").read_text())


def index(folder):
    return (folder / "evaluations/reports/index.html").read_text()


@pytest.mark.parametrize(
    ("period", "last", "days", "expected"),
    [
        ("day", "2025-03-01", None, "2025-03-11"),
        ("hour", "2025-03-01T23:00", None, "2025-03-09"),
        ("week", "2025-03-03", None, "2025-03-25"),
        ("month", "2025-01-01", None, "2025-03-12"),
        ("quarter", "2025-01-01", None, "2025-07-14"),
        ("4 weeks", "2025-03-03", None, "2025-05-06"),
        ("fiscal period", "2025-03-03", None, "2025-05-20"),
        ("day", "2025-03-01", 2, "2025-03-04"),
        ("day", "2025-03-01", float("inf"), None),
        ("integer", 12, 2, None),
        ("single", None, None, None),
    ],
)
def test_data_is_overdue_after_two_periods_and_a_week(period, last, days, expected):
    found = overdue_from(DateRange(period=period, first=last, last=last), days)
    assert found == (expected and datetime.date.fromisoformat(expected))


def test_a_run_with_nothing_new_gives_the_report_that_stands(tmp_path):
    config = warehouse(tmp_path)
    first, before = run(config).found.published, status(tmp_path)
    again, after = run(config), status(tmp_path)
    assert (again.found.published.page, "the last report stands" in again.message) == (first.page, True)
    assert again.found.published.result.summary == json.loads(first.page.with_name("summary.json").read_text())
    assert len(list(tmp_path.glob("evaluations/reports/2*"))) == 1
    assert (after["state"], after["last_new_data"]) == ("ok", before["last_run"])
    assert after["last_run"] > before["last_run"]


def test_a_frozen_feed_turns_stale_and_fails_its_gates(tmp_path):
    config = warehouse(tmp_path, GATE, ends=60)
    in_time = run(config, as_of=ago(51)).found
    assert (in_time.state, in_time.published.result.passed) == ("ok", True)
    for as_of in (ago(50), None):
        late = run(config, as_of).found.published
        assert (status(tmp_path)["state"], late.result.passed, late.page) == ("stale", False, in_time.published.page)
    assert f"overdue since {ago(50)}" in index(tmp_path)

    # Neither a look at the past nor a backfill says anything of today's data.
    before = status(tmp_path)
    assert run(config, as_of=ago(61)).found.published.result.passed
    assert runs.backfill(config, Request(Window(ago(62), ago(60)))).found.published.result.passed
    assert status(tmp_path) == before


@pytest.mark.parametrize("has_run", [False, True])
def test_gates_fail_when_where_matches_nothing(tmp_path, has_run):
    config = warehouse(tmp_path, GATE)
    if has_run:
        assert run(config).found.failed_gates == []
    config.write_text(config.read_text() + "where = \"model = 'typo'\"")
    assert [gate.model for gate in run(config).found.failed_gates] == ["m"]
    assert status(tmp_path)["state"] == "gate_failed"
    assert "typo" not in index(tmp_path)


def test_emptied_actuals_show_on_the_index(tmp_path):
    config = warehouse(tmp_path)
    run(config)
    write_warehouse(tmp_path, actuals=frame("series_id date actual", ("a", ago(1), 4.0)).head(0))
    run(config)
    assert status(tmp_path)["state"] == "stale"
    assert "actuals" in status(tmp_path)["message"] and "The data is stale</h2>" in index(tmp_path)


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (("warehouse.duckdb", "gone.duckdb"), "gone.duckdb"),
        (("source =", "sourse ="), "did you mean source"),
        (("source =", "source"), "not valid TOML"),
    ],
)
def test_a_first_run_that_fails_is_shown_and_sent(tmp_path, hook, fault, cause):
    folder = tmp_path / "private folder"
    config = warehouse(folder, hook.settings)
    config.write_text(config.read_text().replace(*fault))
    with pytest.raises(InputError):
        run(config)
    found, (message,) = status(folder), hook.received
    assert (found["state"], found["last_new_data"], found["running_since"]) == ("failed", None, None)
    for text in (found["message"], index(folder), message["message"]):
        assert cause in text and "private folder" not in text and tmp_path.name not in text


def test_each_change_of_state_sends_one_message(tmp_path, hook):
    config = warehouse(tmp_path, hook.settings + GATE)
    run(config)
    (tmp_path / "warehouse.duckdb").unlink()
    for _ in range(2):
        with pytest.raises(InputError):
            run(config)
    for forecast in (8.0, 8.0, 4.0):
        run(warehouse(tmp_path, hook.settings + GATE, forecast=forecast))
    assert [message["type"] for message in hook.received] == ["failure", "failure", "success"]
    assert "bias of m" in hook.received[1]["message"] and "+100.0%" in hook.received[1]["message"]


def test_each_new_verdict_can_be_sent(tmp_path, hook):
    settings = f'{hook.settings}verdicts = true\n[report]\nurl = "https://reports.example/ours/"'
    for ends in (2, 2, 1):
        run(warehouse(tmp_path, settings, ends=ends))
    first, second = (message["message"] for message in hook.received)
    assert "m is the only model" in first and f"to {ago(1)}" in second
    assert second.endswith("\nhttps://reports.example/ours/index.html")


def test_a_message_that_fails_is_logged_and_sent_again_and_its_address_stays_secret(tmp_path, hook, caplog):
    urls = [hook.url, "nonsense://hunter2", "${NOT_SET_ANYWHERE}"]
    config, lines = warehouse(tmp_path, f"[notify]\nurls = {json.dumps(urls)}", ends=60), []
    hook.answer = 500
    with caplog.at_level("DEBUG"):
        assert run(config, log=lines.append).found.state == "stale"
    assert [word in line for word, line in zip(("refused", "not know", "NOT_SET"), lines, strict=True)] == [True] * 3
    hook.answer, hook.received = 200, []
    run(config)
    run(config)
    assert len(hook.received) == 1
    written = b"".join(path.read_bytes() for path in tmp_path.glob("evaluations/**/*") if path.is_file())
    assert "hunter2" not in caplog.text + "".join(lines) and b"hunter2" not in written


def test_overlapping_runs_take_turns(tmp_path):
    config, release, steps = warehouse(tmp_path), threading.Event(), []

    class Held(Pipeline):
        def execute(self, request):
            steps.append("began")
            assert release.wait(60)
            outcome = super().execute(request)
            steps.append("ended")
            return outcome

    with ThreadPoolExecutor() as pool:
        both = [pool.submit(runs.run, Watch(config), Request(), Held) for _ in range(2)]
        eventually(lambda: steps)
        assert status(tmp_path)["running_since"] and "Started, and not ended" in index(tmp_path)
        release.set()
        assert sorted(each.result().found.published.is_new for each in both) == [False, True]
    assert steps == ["began", "ended"] * 2


def test_a_run_names_the_one_that_was_killed_before_it(tmp_path):
    config, killed, path = warehouse(tmp_path), [], tmp_path / "evaluations/reports/status.json"
    with Watch(config).turn("first"):
        left_by_a_kill = path.read_text()
    path.write_text(left_by_a_kill)
    for name in ("second", "third"):
        runs.run(Watch(config), Request(), flow_run=name, on_killed=killed.append)
    assert killed == ["first"]


@pytest.mark.parametrize(
    ("text", "workspace"),
    [
        ('oops\nworkspace = "here"\n[report]\ntitle = "Ours"\nwindow = -1', "here"),
        ('[report]\ntitle = "Ours"\n[forecasts\nsource = 1', "evaluations"),
        ('workspace = "here\n[report]\ntitle = "Ours"', None),
        ("workspace = 3", None),
    ],
)
def test_broken_settings_are_never_charged_to_another_workspace(tmp_path, text, workspace):
    (tmp_path / "scorecast.toml").write_text(text)
    found = audience_of(tmp_path / "scorecast.toml")
    assert (found and (found.workspace, found.report.title)) == (workspace and (tmp_path / workspace, "Ours"))


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("/srv/my data/sales/a.csv is empty", "sales/a.csv is empty"),
        ("No such file: '/mnt/x/a.csv'", "No such file: 'a.csv'"),
        (r"C:\data\a.csv is empty", "a.csv is empty"),
        ("postgresql://me:hunter2@db/sales refused", "postgresql://db/sales refused"),
        ("'01/02/2025' is ambiguous: give min and/or max", "'01/02/2025' is ambiguous: give min and/or max"),
    ],
)
def test_a_cause_names_no_folder_or_login(text, shown):
    assert for_readers(text, Path("/srv/my data")) == shown
