"""The commands against real Prefect servers, workers and Dask schedulers, all on loopback."""

import datetime
import json
import os
import re
import signal
import socket
import sqlite3
import subprocess
import sys
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import partial
from pathlib import Path

import httpx
import psutil
import pytest
from scorecast.flows import compare
from support import SCORECAST, assert_same, command, documented, eventually, shop, write_warehouse

TOOLS = Path(sys.executable).parent
_ENDLESS_QUERY = 'query = "FROM forecasts WHERE (SELECT max(hash(range)) FROM range(1_000_000_000_000)) > 0"'


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def command_line(process):
    try:
        return process.cmdline()
    except psutil.NoSuchProcess:
        return []


@contextmanager
def running(*arguments, log, **options):
    with log.open("w") as output:
        process = psutil.Popen(list(map(str, arguments)), stdout=output, stderr=output, **options)
    try:
        yield process
    finally:
        if process.poll() is None:
            family = [process, *process.children(recursive=True)]
            # None may live to record how another ended.
            for sign in (signal.SIGSTOP, signal.SIGKILL):
                for member in family:
                    with suppress(psutil.NoSuchProcess):
                        member.send_signal(sign)
            process.wait()
            eventually(lambda: not any(map(is_alive, family)))


def listening_addresses(process):
    found = set()
    for member in [process, *process.children(recursive=True)]:
        try:
            found |= {link.laddr.ip for link in member.net_connections() if link.status == psutil.CONN_LISTEN}
        except psutil.NoSuchProcess:
            continue
    return found


def call_api(url, password, path, **body):
    """Prefect answers 503 while its database is busy, and its own client then tries again."""

    def answer():
        response = httpx.post(f"{url}/api/{path}", json=body, auth=password and tuple(password.split(":")), timeout=60)
        return response.status_code != 503 and response

    return eventually(answer).raise_for_status().json()


def history(config, query):
    with closing(sqlite3.connect(config.parent / "evaluations/.prefect/prefect.db")) as database:
        return database.execute(query).fetchall()


def status_of(config):
    return json.loads((config.parent / "evaluations/reports/status.json").read_text())


def warehouse(folder, settings="", **shape):
    forecasts, actuals = shop(**shape)
    return write_warehouse(folder, settings, forecasts=forecasts, actuals=actuals)


def test_run_starts_a_server_and_keeps_its_history(tmp_path):
    config = warehouse(tmp_path, '[[gates]]\nmodel = "high"\nmetric = "bias"\nmax = 0.1')
    done = command("run", "--out", "copy", cwd=tmp_path, status=1)
    assert "30 scored, 0 reused" in done.stdout
    assert "Gate failed: the bias of high overall must be at most +10.0%" in done.stdout
    assert (tmp_path / "copy/index.html").read_text().index("1 gate failed") < (
        tmp_path / "copy/index.html"
    ).read_text().index("Which model")
    assert history(config, "SELECT state_name FROM flow_run") == [("Completed",)]
    tasks = history(config, "SELECT name, state_name FROM task_run")
    assert {(name.partition("-")[0], state) for name, state in tasks} == {
        (n, "Completed") for n in ("plan", "score", "publish")
    }
    ((artifact,),) = history(config, "SELECT data FROM artifact")
    assert "| all | good |" in artifact and "2024-01-21 to 2024-02-19" in artifact
    assert "index.html" in artifact and "file:" not in artifact
    assert history(config, "SELECT count(*) FROM events WHERE event = 'scorecast.gate.failed'") == [(1,)]
    assert not [p for p in psutil.process_iter(["cwd"]) if str(tmp_path) in (p.info["cwd"] or "")]

    config.write_text(config.read_text() + """query = "SELECT 'hunter2' AS secret, * FROM nowhere" """)
    assert "nowhere" in command("run", cwd=tmp_path, status=2).stderr
    assert history(config, "SELECT max(run_count) FROM task_run") == [(1,)]
    assert status_of(config)["state"] == "failed"
    password = (tmp_path / "evaluations/.prefect/password").read_bytes()
    for path in tmp_path.glob("evaluations/**/*.*"):
        assert not path.is_file() or not re.search(b"hunter2|" + re.escape(password), path.read_bytes()), path


def test_a_killed_run_leaves_no_server(tmp_path):
    with running(SCORECAST, "run", "--config", warehouse(tmp_path), log=tmp_path / "log") as run:
        eventually(lambda: listening_addresses(run))
        (server,) = run.children()
        run.kill()
        eventually(lambda: not is_alive(server))


def test_a_signal_stops_a_long_query(tmp_path):
    config = warehouse(tmp_path)
    config.write_text(config.read_text() + _ENDLESS_QUERY)
    with running(SCORECAST, "run", "--config", config, log=tmp_path / "log") as run:
        eventually(lambda: any(file.path.endswith("warehouse.duckdb") for file in run.open_files()))
        busy = sum(run.cpu_times()[:2])
        eventually(lambda: sum(run.cpu_times()[:2]) > busy + 2)
        (server,) = run.children()
        run.send_signal(signal.SIGTERM)
        assert (run.wait(90), is_alive(server)) == (130, False)
    assert (tmp_path / "log").read_text() == "Interrupted.\n"


def test_a_configured_server_that_is_down_is_named_without_its_password(tmp_path):
    address = f"127.0.0.1:{free_port()}/api"
    environment = os.environ | {"PREFECT_API_URL": f"http://me:hunter2@{address}"}
    done = command("serve", "--port", 0, "--config", warehouse(tmp_path), env=environment, status=3)
    assert (done.stdout, f"Prefect server at http://{address} does not" in done.stderr) == ("", True)


def test_serve(tmp_path):
    config, log = (warehouse(tmp_path, '[schedule]\ncron = "* * * * *"\ntimezone = "Asia/Tokyo"'), tmp_path / "log")
    with (
        running(SCORECAST, "serve", "--port", 0, "--config", config, log=log) as serve,
        # A kept connection could be closed by the server just as it is used again.
        httpx.Client(timeout=60, limits=httpx.Limits(max_keepalive_connections=0)) as web,
    ):
        eventually(lambda: "Schedule:" in log.read_text())
        reports, ui = re.findall(r"http://127.0.0.1:\d+/?", log.read_text())[:2]
        password = (tmp_path / "evaluations/.prefect/password").read_text()
        assert listening_addresses(serve) == {"127.0.0.1"}
        assert "Another" in command("serve", "--port", 0, "--config", config, status=2).stderr
        api = partial(call_api, ui, password)

        assert web.get(ui, follow_redirects=True).status_code == 200
        assert web.post(f"{ui}/api/flow_runs/filter").status_code == 401
        foreign = {"Origin": "http://elsewhere.test", "Access-Control-Request-Method": "POST"}
        assert "access-control-allow-origin" not in web.options(f"{ui}/api/flow_runs/filter", headers=foreign).headers
        (tmp_path / "evaluations/reports/link").symlink_to(config)
        for path in ("link", "%2e%2e/store/manifest.json", "..%2f.prefect%2fpassword"):
            assert web.get(reports + path).status_code == 404
        assert web.get(reports, headers={"Host": "elsewhere.test"}).status_code == 400

        link = eventually(lambda: re.search(r'href="(\d[^"]+)"', web.get(reports).text))[1]
        assert "Which model is best" in web.get(reports + link).text
        explained = [web.get(reports + "explain", params={"series": id}).status_code for id in ("s3", "../s3")]
        assert explained == [200, 404]
        assert reports + link in eventually(lambda: api("artifacts/filter", sort="CREATED_DESC"))[-1]["data"]

        (backfill,) = api("deployments/filter", flows={"name": {"any_": ["scorecast-backfill"]}})
        assert backfill["parameter_openapi_schema"]["properties"]["start"]["anyOf"][0]["format"] == "date"
        api(f"deployments/{backfill['id']}/create_flow_run", parameters={"start": "2024-01-22", "end": "2024-01-23"})
        eventually(lambda: "2024-01-22 to 2024-01-23" in web.get(reports).text)

        assert "0 scored, 30 reused" in command("run", "--config", config).stdout
        assert len(api("flow_runs/filter", deployments=None, flow_runs={"deployment_id": {"is_null_": True}})) == 1

        family = serve.children(recursive=True)
        serve.terminate()
        assert serve.wait(90) == 0
        assert not [member for member in family if is_alive(member)]
    assert password not in log.read_text()
    assert "Traceback" not in log.read_text()


def test_ctrl_c_to_serve_cancels_the_run_under_way(tmp_path):
    config, log = warehouse(tmp_path), tmp_path / "log"
    config.write_text(config.read_text() + _ENDLESS_QUERY)
    with running(SCORECAST, "serve", "--port", 0, "--config", config, log=log, start_new_session=True) as serve:
        ui = eventually(lambda: re.search(r"UI: (\S+)\n", log.read_text()))[1]
        api = partial(call_api, ui, (tmp_path / "evaluations/.prefect/password").read_text())
        (deployment,) = eventually(lambda: api("deployments/filter", flows={"name": {"any_": ["scorecast-run"]}}))
        api(f"deployments/{deployment['id']}/create_flow_run")
        eventually(lambda: list(tmp_path.glob("evaluations/store/scratch/*/")))
        os.killpg(serve.pid, signal.SIGINT)
        assert serve.wait(90) == 0
    assert history(config, "SELECT state_name FROM flow_run WHERE start_time NOT NULL") == [("Cancelled",)]
    assert "Traceback" not in log.read_text()


def scheduled_far_from_now():
    return f'[schedule]\ncron = "0 {(datetime.datetime.now(datetime.UTC).hour + 12) % 24} * * *"\n'


def miss_the_schedule(config):
    """Move the runs that are waiting into the past, and give their number."""
    with closing(sqlite3.connect(config.parent / "evaluations/.prefect/prefect.db")) as database, database:
        earlier = "strftime('%Y-%m-%d %H:%M:%S.000000', expected_start_time, '-10 days')"
        return database.execute(
            f"UPDATE flow_run SET expected_start_time = {earlier}, next_scheduled_start_time = {earlier}, "
            "idempotency_key = id WHERE state_type = 'SCHEDULED'"
        ).rowcount


def test_serve_recovers_from_a_kill_and_ends_when_its_server_dies(tmp_path, hook):
    config, log = warehouse(tmp_path, scheduled_far_from_now() + hook.settings), tmp_path / "log"
    sound, arguments = config.read_text(), [SCORECAST, "serve", "--port", 0, "--config", config]
    config.write_text(sound + _ENDLESS_QUERY)

    def ready():
        ui = eventually(lambda: re.search(r"UI: (\S+)\n", log.read_text()))[1]
        return partial(call_api, ui, (tmp_path / "evaluations/.prefect/password").read_text())

    with running(*arguments, log=log):
        api = ready()
        (deployment,) = api("deployments/filter", flows={"name": {"any_": ["scorecast-run"]}})
        api(f"deployments/{deployment['id']}/create_flow_run")
        eventually(lambda: list(tmp_path.glob("evaluations/store/scratch/*/")) and status_of(config)["next_run"])
        eventually(lambda: api("flow_runs/count") > 3)
    missed = miss_the_schedule(config)
    config.write_text(sound)

    with running(*arguments, log=log) as serve:
        api = ready()
        eventually(lambda: api("flow_runs/count", flow_runs={"state": {"type": {"any_": ["COMPLETED"]}}}))
        states = sorted(run["state_name"] for run in api("flow_runs/filter") if run["state_name"] != "Scheduled")
        assert (missed > 1, states) == (True, ["Completed", "Crashed", *["Skipped"] * (missed - 1)])
        (server,) = [child for child in serve.children() if "server_process.py" in " ".join(command_line(child))]
        server.kill()
        assert serve.wait(120) == 3
    assert "Failed: The schedule has stopped" in log.read_text()
    assert (status_of(config)["state"], status_of(config)["next_run"]) == ("failed", None)
    causes = ("was killed", "overdue", "schedule has stopped")
    assert [cause in message["message"] for cause, message in zip(causes, hook.received, strict=True)] == [True] * 3
    for path in tmp_path.glob("evaluations/**/*.*"):
        assert not path.is_file() or b"hunter2" not in path.read_bytes(), path


def test_the_recipe_for_a_team_s_own_server(tmp_path, hook):
    config, port = warehouse(tmp_path, '[[gates]]\nmodel = "high"\nmetric = "bias"\nmax = 0.1'), free_port()
    environment = os.environ | {
        "PREFECT_HOME": str(tmp_path / "team"),
        "PREFECT_API_URL": f"http://127.0.0.1:{port}/api",
        "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
        "PREFECT_SERVER_UI_ENABLED": "false",
        "PREFECT_SERVER_API_AUTH_STRING": "team:secret",
        "PREFECT_API_AUTH_STRING": "team:secret",
        "ALERT_URL": hook.url.replace("json:", "http:"),
        "PREFECT_WORKER_QUERY_SECONDS": "1",
        "PATH": f"{TOOLS}{os.pathsep}{os.environ['PATH']}",
    }
    options = {"env": environment, "cwd": tmp_path}
    with ExitStack() as stack:
        stack.enter_context(
            running("prefect", "server", "start", "--port", port, log=tmp_path / "server.log", **options)
        )
        eventually(lambda: socket.socket().connect_ex(("127.0.0.1", port)) == 0)
        (recipe,) = documented("operations.md", "python", containing="work_pool_name")
        (automation,) = documented("operations.md", "python", containing="Automation")
        (tmp_path / "deploy.py").write_text(recipe.replace("/srv/forecasting/scorecast.toml", str(config)) + automation)
        (script,) = documented("operations.md", "sh", containing="work-pool create")
        *set_up, worker = script.strip().splitlines()
        subprocess.run(["sh", "-ec", "\n".join(set_up)], check=True, capture_output=True, **options)
        stack.enter_context(running(*worker.split(), log=tmp_path / "worker.log", **options))
        trigger = ["prefect", "deployment", "run", "scorecast-run/daily", "--watch", "--watch-interval", "1"]
        subprocess.run(trigger, check=True, capture_output=True, timeout=200, **options)
        assert "high failed its gate on bias" in eventually(lambda: hook.received)[0]["text"]
        assert "0 scored, 30 reused" in command("run", status=1, **options).stdout
        assert call_api(f"http://127.0.0.1:{port}", "team:secret", "flow_runs/count") >= 2
        environment["PREFECT_API_AUTH_STRING"] = "team:wrong"
        assert "refuses the password. Set PREFECT_API_AUTH_STRING" in command("run", status=2, **options).stderr
        assert "refuses the password" in status_of(config)["message"]
    assert not (tmp_path / "evaluations/.prefect").exists()


_SMALL_BATCHES = """
import sys
from scorecast.cli.main import main
from scorecast.flows.steps import plan
from scorecast.sql.snapshot import staging

plan.DATES_IN_TASK, staging.CHUNK_WORK = 1, 50
sys.exit(main())
"""
_DATES = ["--from", "2024-01-21", "--to", "2024-02-19"]


def test_a_dask_backfill_survives_the_loss_of_a_worker(tmp_path):
    config, address = warehouse(tmp_path), f"tcp://127.0.0.1:{free_port()}"
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    with ExitStack() as stack:
        scheduler = [TOOLS / "dask", "scheduler", "--port", address.rpartition(":")[2], *local]
        stack.enter_context(running(*scheduler, log=tmp_path / "scheduler.log"))
        logs = [tmp_path / f"worker-{index}.log" for index in range(2)]
        worker = [TOOLS / "dask", "worker", address, "--nthreads", 1, "--no-nanny", *local]
        workers = [stack.enter_context(running(*worker, log=log)) for log in logs]
        eventually(lambda: all("Registered to" in log.read_text() for log in logs))
        arguments = ["backfill", *_DATES, "--dask", address, "--config", config, "--out", tmp_path / "out"]
        backfill = stack.enter_context(running(sys.executable, "-c", _SMALL_BATCHES, *arguments, log=tmp_path / "log"))
        written = eventually(lambda: list(tmp_path.glob("evaluations/store/scores/*")))
        workers[0].send_signal(signal.SIGKILL)
        assert len(written) < 30
        assert backfill.wait(300) == 0, (tmp_path / "log").read_text()
    assert "Scoring: 30 of 30" in (tmp_path / "log").read_text()
    assert_same(json.loads((tmp_path / "out/summary.json").read_text()), compare(config=config).summary)


def test_dask_local_stays_on_loopback(tmp_path):
    config, addresses = warehouse(tmp_path), set()
    arguments = ["backfill", *_DATES, "--dask", "local", "--config", config, "--out", tmp_path / "out"]
    with running(SCORECAST, *arguments, log=tmp_path / "log") as backfill:
        eventually(lambda: backfill.poll() is not None or addresses.update(listening_addresses(backfill)))
        assert (backfill.wait(), addresses) == (0, {"127.0.0.1"}), (tmp_path / "log").read_text()
    assert "Traceback" not in (tmp_path / "log").read_text()
    assert_same(json.loads((tmp_path / "out/summary.json").read_text()), compare(config=config).summary)


@pytest.mark.parametrize("dask", [[], ["--dask", "local"]])
def test_ctrl_c_ends_a_backfill_quietly(tmp_path, dask):
    config = warehouse(tmp_path, days=200)
    arguments = ["backfill", "--from", "2024-01-01", "--to", "2024-12-31", *dask, "--config", config]
    script = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)" + _SMALL_BATCHES
    with running(sys.executable, "-c", script, *arguments, log=tmp_path / "log", start_new_session=True) as backfill:
        eventually(lambda: (tmp_path / "evaluations/store/manifest.json").exists())
        os.killpg(backfill.pid, signal.SIGINT)
        assert backfill.wait(90) == 130
    assert "Traceback" not in (tmp_path / "log").read_text()


_FLAKY_DISK = """
import sys
from scorecast.cli.main import main
from scorecast.flows.steps import plan
from scorecast.sql.store import part_writer
from scorecast.sql.snapshot import staging

plan.DATES_IN_TASK, staging.CHUNK_WORK = 1, 50
seal, faults = part_writer.StoredFile.seal, {"scores/2024-01-22": 1, "scores/2024-01-25": 99}

def flaky(folder, file):
    if faults.get(date := file.partition("_")[0], 0):
        faults[date] -= 1
        raise OSError("the disk hiccuped")
    return seal(folder, file)

part_writer.StoredFile.seal = flaky
sys.exit(main())
"""


def test_a_backfill_retries_and_resumes(tmp_path):
    dates = ["--from", "2024-01-21", "--to", "2024-01-26"]
    warehouse(tmp_path)
    failed = subprocess.run(
        [sys.executable, "-c", _FLAKY_DISK, "backfill", *dates], cwd=tmp_path, capture_output=True, text=True
    )
    assert (failed.returncode, failed.stderr.splitlines()[-1]) == (3, "Failed: the disk hiccuped")
    assert "1 scored, 5 reused" in command("backfill", *dates, cwd=tmp_path).stdout
