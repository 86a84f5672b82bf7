"""Runs the benchmarks and prints Markdown tables: uv run --group bench benchmarks/run.py [GROUP ...]"""

import argparse
import tempfile
from pathlib import Path

import comparing
import growth
import kernels
import sources
import spreading
import storing
import totals

GROUPS = {
    "kernels": lambda folder, scale: kernels.main(scale),
    "compare": comparing.headline,
    "variety": comparing.variety,
    "start": comparing.first_start,
    "store": storing.main,
    "history": storing.history,
    "dask": spreading.main,
    "totals": totals.main,
    "growth": growth.main,
    "sources": sources.main,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("groups", nargs="*", metavar="GROUP", help=f"any of {', '.join(GROUPS)}; by default all")
    parser.add_argument("--scale", type=float, default=1.0, help="multiplies the number of rows")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for group in arguments.groups or GROUPS:
            GROUPS[group](Path(scratch), arguments.scale)
