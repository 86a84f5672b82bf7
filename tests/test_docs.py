"""The manual's examples run, and its tables are complete."""

import json
import re
import shlex
from pathlib import Path

import duckdb
import pytest
from scorecast.cli.demo import make_demo
from scorecast.cli.main import main
from scorecast.flows import compare
from scorecast.flows.settings import SECTIONS
from support import command, documented

ROOT = Path(__file__).parents[1]


def run_lines(blocks, folder):
    lines = [shlex.split(line) for block in blocks for line in block.splitlines()]
    assert lines
    return [command(*line[1:], cwd=folder).stdout for line in lines]


def test_getting_started(tmp_path):
    for name, text in zip(("forecasts.csv", "sales.csv"), documented("getting-started.md", "csv"), strict=True):
        (tmp_path / name).write_text(text)
    compared, _, run = run_lines(documented("getting-started.md", "sh")[1:], tmp_path)
    assert "negbin" in compared and "Scored 4 forecasts" in run


def test_the_demo_then_operations_and_settings(tmp_path, monkeypatch):
    (shown,) = run_lines(documented("getting-started.md", "sh")[:1], tmp_path)
    assert "calibrated is best" in shown
    monkeypatch.chdir(tmp_path / "scorecast-demo")
    outputs = run_lines([block for block in documented("operations.md", "sh") if "prefect" not in block], ".")
    assert "0 scored, 98 reused" in outputs[0]
    reported, forgotten = run_lines(documented("store.md", "sh"), ".")
    assert "overconfident  " not in reported and "--yes" in forgotten

    (query,) = documented("store.md", "sql")
    scores = duckdb.connect().sql(query).df()
    summary = compare(config="scorecast.toml").summary
    assert scores[scores["model"] == "calibrated"]["rps"].mean() == pytest.approx(summary["scores"][0]["mrps"])
    columns = [name for name in scores if not name.startswith("slice:")]
    assert not [name for name in columns if f"`{name}`" not in (ROOT / "docs/store.md").read_text()]
    manual = (ROOT / "docs/python.md").read_text()
    assert not [key for key in (*summary, *summary["scores"][0], *summary["verdicts"][0]) if f"`{key}`" not in manual]

    Path("example.toml").write_text(*documented("settings.md", "toml"))
    assert [gate["status"] for gate in compare(config="example.toml").summary["gates"]] == ["passed"]


def test_from_wape_to_a_decision(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(make_demo(tmp_path).parent)
    lines = [block.split()[1:] for block in documented("challenger.md", "sh")]
    assert [main(line) for line in lines] == [0, 0, 0]
    ours, decision, by_wape = (json.loads(Path(line[-1], "summary.json").read_text()) for line in lines)
    names = {}
    exec(*documented("challenger.md", "python"), names)
    assert ours["scores"][0]["wape"] == pytest.approx(names["wape"])
    assert (decision["decisions"][0]["challenger"], decision["decisions"][0]["advice"]) == ("calibrated", "switch")
    assert by_wape["verdicts"][0]["leader"] == "lowball"

    Path("rule.toml").write_text("".join(documented("challenger.md", "toml")))
    gates = compare("warehouse.duckdb", config="rule.toml").summary["gates"]
    assert [gate["status"] for gate in gates] == ["passed", "passed"]


def test_python(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for block in documented("python.md", "python"):
        exec(block, {})
    assert (tmp_path / "report/index.html").exists()


def test_every_setting_is_documented():
    manual = (ROOT / "docs/settings.md").read_text()
    keys = {key for section in SECTIONS.values() for key in section.model_fields}
    assert not [key for key in keys if not re.search(rf"`\[*{key}\b", manual)]


def test_links_lead_somewhere():
    for page in (ROOT / "README.md", *ROOT.glob("docs/*.md")):
        for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            path = page.parent / (target or page.name)
            assert path.exists(), (page.name, target)
            assert not anchor or f"# {anchor.replace('-', ' ')}\n" in path.read_text().lower(), (page.name, anchor)
