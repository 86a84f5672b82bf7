"""A result as the command prints it."""

from pathlib import Path

from scorecast.cli.results import show_result
from scorecast.flows import compare
from support import day, frame


def test_lags_totals_steps_and_the_champion(capsys):
    rows = [
        (model, f"s{series}", day(date - lag), day(date), 10.0 + lag * miss, 10)
        for model, miss in (("[red]old", 2), ("new", 1))
        for series in range(12)
        for date in range(6)
        for lag in (1, 2)
    ]
    options = {
        "lags": [1, 2],
        "champion": "new",
        "value_added": ["[red]old", "new"],
        "totals": [{"name": "sum", "by": []}],
    }
    show_result(compare(frame("model series_id origin date point actual", *rows), **options).record, Path("page"))
    lines = [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]
    assert lines[lines.index("WAPE by lag 1 2") + 1 :][:2] == ["new 10.0% 20.0%", "[red]old 20.0% 40.0%"]
    assert "Value added: By MRPS, new is 50.0% better than [red]old." in lines
    for start in ("Total sum: ", "Champion, all: Keep new."):
        assert any(line.startswith(start) for line in lines)
