"""`compare` on M5's shape: beside utilsforecast, and with totals beside the same without."""

import json
import sys
from pathlib import Path

import m5
import peer_kpis
from timing import SCORECAST, check_same, heading, row, run_process

_DUCKDB = '[forecasts]\nsource = "m5.duckdb"\n[series]\ntable = "series"\n'
_NIXTLA = (
    '[forecasts]\nsource = "frame.parquet"\n[actuals]\nsource = "sales.parquet"\n[series]\nsource = "series.parquet"\n'
)
_LEVELS = [f"by = {json.dumps(level)}" for level in m5.LEVELS]


def timed(folder: Path, sources: str, totals: list[str]):
    config = folder / "scorecast.toml"
    config.write_text(sources + "".join(f"[[totals]]\n{total}\n" for total in totals))
    finished = run_process([SCORECAST, "compare", "--config", config, "--out", folder / "report"], 2)
    summary = json.loads((folder / "report/summary.json").read_text())
    # Every level adds up the same sales.
    sold = {summary["scores"][0]["actual"], *(total["scores"][0]["actual"] for total in summary["totals"])}
    assert len(summary["totals"]) == len(totals) and len(sold) == 1, sold
    return finished, summary


def race(work: str, folder: Path, levels: list[list[str]]):
    ours, summary = timed(folder, _NIXTLA, _LEVELS if levels else [])
    peer = run_process([sys.executable, peer_kpis.__file__, folder, json.dumps(levels)])
    for level, expected in zip([summary, *summary["totals"]], json.loads(peer.output), strict=True):
        overall = level["scores"][0]
        for name in ("mase", "rmsse"):
            check_same(overall[name], expected[name][overall["model"]], rtol=1e-4)
    row(work, ours.seconds, peer.seconds, f"{ours.peak_gb:.1f} GB against {peer.peak_gb:.1f}")


def main(folder: Path, scale: float):
    folder = folder / "totals"
    series = m5.write_m5(folder / "m5.duckdb", max(int(m5.ITEMS * scale), len(m5.DEPARTMENTS)))
    size = f"{series * m5.ORIGINS * m5.HORIZONS * m5.MODELS:,} forecasts of {series:,} series"

    heading(f"A Nixtla frame of {size}", "s")
    m5.export_for_nixtla(folder / "m5.duckdb")
    race("The series", folder, [])
    race("M5's twelve levels", folder, m5.LEVELS)

    heading("Totals, from DuckDB", "s", "Without")
    bottom, _ = timed(folder, _DUCKDB, [])
    lead_time = [f'horizons = "1-{m5.HORIZONS}"']
    for work, totals in {"M5's twelve levels": _LEVELS, f"A lead time of {m5.HORIZONS} days": lead_time}.items():
        found, _ = timed(folder, _DUCKDB, totals)
        row(work, found.seconds, bottom.seconds, f"{found.peak_gb:.1f} GB against {bottom.peak_gb:.1f}", inverse=True)
