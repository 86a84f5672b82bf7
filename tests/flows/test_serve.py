"""`serve`, with its real Prefect server on loopback."""

import datetime
import os
import re
import signal
import sqlite3
from contextlib import closing
from functools import partial

import httpx
import psutil
from prefect_support import (
    ENDLESS_QUERY,
    call_api,
    history,
    is_alive,
    listening_addresses,
    running,
    status_of,
    warehouse,
)
from servers import free_port
from support import SCORECAST, command, eventually


def command_line(process):
    try:
        return process.cmdline()
    except psutil.NoSuchProcess:
        return []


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
    config.write_text(config.read_text() + ENDLESS_QUERY)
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
    config.write_text(sound + ENDLESS_QUERY)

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
