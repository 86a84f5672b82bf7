"""`backfill`, in threads and on real Dask workers, all on loopback."""

import json
import os
import signal
import subprocess
import sys
from contextlib import ExitStack

import pytest
from prefect_support import TOOLS, listening_addresses, running, warehouse
from scorecast.flows import compare
from servers import free_port
from support import SCORECAST, assert_same, command, eventually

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
