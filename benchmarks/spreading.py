"""Where the work of a backfill is done, on a Dask cluster of two workers."""

import socket
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path

import psutil
from distributed import Client
from storing import prepare, served, timed
from workloads import FIRST_DAY, Workload

_LOCAL = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
_WORKERS = 2


@contextmanager
def cluster():
    """Gives its address, and the workers' processes."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    address = f"tcp://127.0.0.1:{port}"
    with ExitStack() as stack:

        def start(*arguments):
            command = [Path(sys.executable).with_name("dask"), *arguments, *_LOCAL]
            process = stack.enter_context(subprocess.Popen(command, stderr=subprocess.DEVNULL))
            stack.callback(process.terminate)
            return psutil.Process(process.pid)

        start("scheduler", "--port", str(port))
        workers = [start("worker", address, "--nthreads", "1", "--no-nanny") for _ in range(_WORKERS)]
        with Client(address) as client:
            client.wait_for_workers(_WORKERS)
        yield address, workers


def main(folder: Path, scale: float):
    print("\n| A backfill on two workers | s | The flow, core-seconds | The workers |\n|---|--:|--:|--:|")
    small, large = Workload(40), Workload(int(36_630 * scale))
    dates = ["--from", FIRST_DAY, "--to", FIRST_DAY + large.days - 1]
    with cluster() as (address, workers):

        def backfill(work: str, config: Path):
            before = sum(sum(worker.cpu_times()[:2]) for worker in workers)
            done = timed(config, "backfill", *dates, "--dask", address)
            spent = sum(sum(worker.cpu_times()[:2]) for worker in workers) - before
            print(f"| {work} | {done.seconds:.3g} | {done.core_seconds:.3g} | {spent:.3g} |", flush=True)

        for name, shape in {"few": small, "many": large}.items():
            config = prepare(folder / name, shape)
            with served(config):
                backfill(f"{shape.rows:,} forecasts into an empty store", config)
                config.write_text(config.read_text() + "\n[evaluation]\nservice_level = 0.9")
                backfill("The same again, under another setting", config)
