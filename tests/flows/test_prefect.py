"""`run` against real Prefect servers and workers, all on loopback."""

import os
import re
import signal
import socket
import subprocess
from contextlib import ExitStack

import psutil
from prefect_support import (
    ENDLESS_QUERY,
    TOOLS,
    call_api,
    history,
    is_alive,
    listening_addresses,
    running,
    status_of,
    warehouse,
)
from servers import free_port
from support import SCORECAST, command, documented, eventually


def test_run_starts_a_server_and_keeps_its_history(tmp_path):
    config = warehouse(tmp_path, '[[gates]]\nmodel = "high"\nmetric = "bias"\nmax = 0.1')
    done = command("run", "--out", "copy", cwd=tmp_path, status=1)
    assert "30 scored, 0 reused" in done.stdout
    assert "Gate failed: the bias of high overall must be at most +10.0%" in done.stdout
    page = (tmp_path / "copy/index.html").read_text()
    assert page.index("1 gate failed") < page.index("Which model")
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
    config.write_text(config.read_text() + ENDLESS_QUERY)
    with running(SCORECAST, "run", "--config", config, log=tmp_path / "log") as run:
        eventually(lambda: any(file.path.endswith("warehouse.duckdb") for file in run.open_files()))
        busy = sum(run.cpu_times()[:2])
        eventually(lambda: sum(run.cpu_times()[:2]) > busy + 2)
        (server,) = run.children()
        run.send_signal(signal.SIGTERM)
        assert (run.wait(90), is_alive(server)) == (130, False)
    assert (tmp_path / "log").read_text() == "Interrupted.\n"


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
