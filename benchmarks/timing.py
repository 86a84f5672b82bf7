"""Clocks and the table that every benchmark prints to."""

import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

SCORECAST = str(Path(sys.executable).with_name("scorecast"))


def best_seconds(work: Callable[[], object], repeats: int = 3) -> float:
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return min(times)


@dataclass
class Finished:
    seconds: float
    core_seconds: float
    peak_gb: float
    output: str


# A child's peak memory starts at that of the process that forks it, so a small one does the forking.
_LAUNCHER = """
import resource, subprocess, sys, time
started = time.perf_counter()
status = subprocess.run(sys.argv[1:]).returncode
seconds, used = time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN)
print(seconds, used.ru_utime + used.ru_stime, used.ru_maxrss / 1e6, status)
"""


def run_process(command: Sequence[object], repeats: int = 1) -> Finished:
    """The quickest of some runs of a whole process, with its peak resident memory."""
    runs = []
    for _ in range(repeats):
        done = subprocess.run([sys.executable, "-c", _LAUNCHER, *map(str, command)], capture_output=True, text=True)
        *output, measured = done.stdout.splitlines()
        seconds, cores, peak, ended = map(float, measured.split())
        if ended:
            raise SystemExit(f"{command} failed: {done.stderr}")
        runs.append(Finished(seconds, cores, peak, "\n".join(output)))
    return min(runs, key=lambda run: run.seconds)


def check_same(ours: object, peer: object, rtol: float = 1e-6) -> None:
    """Both must give the same numbers wherever the peer's are finite."""
    ours, peer = np.asarray(ours, dtype=float), np.asarray(peer, dtype=float)
    finite = np.isfinite(peer)
    np.testing.assert_allclose(ours[finite], peer[finite], rtol=rtol, atol=1e-9)


def heading(title: str, unit: str, other: str = "Peer") -> None:
    print(f"\n| {title} | Scorecast, {unit} | {other}, {unit} | Ratio | |\n|---|--:|--:|--:|---|")


def row(work: str, ours: float, other: float, remark: str = "", inverse: bool = False) -> None:
    ratio = ours / other if inverse else other / ours
    print(f"| {work} | {ours:.4g} | {other:.4g} | {ratio:.3g} | {remark} |", flush=True)
