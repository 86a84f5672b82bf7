"""What an earlier release stored opens whole."""

import shutil
from pathlib import Path

import pytest
from scorecast.flows import InputError
from scorecast.flows.record.forgetting import forget
from scorecast.flows.settings import load_settings
from scorecast.sql.store.forgetting import Choice
from store_support import reported, run, stored_scores
from support import day, find, frame, score, write_warehouse

# On each of three days, a series sold 3 and another 40. "near" was certain of 4 and 38, "zero" of 0.
SOLD = {"a": (3.0, 4.0), "b": (40.0, 38.0)}


def workspace(folder, name):
    shutil.copytree(Path(__file__).parents[2] / "data" / name, folder / "evaluations")
    (folder / "scorecast.toml").write_text("")
    return folder / "scorecast.toml"


def source(folder, days, settings="", models=("near", "zero"), more=0):
    forecasts = frame(
        "model series_id origin date point",
        *((m, s, day(1), day(d), near * (m == "near")) for m in models for s, (_, near) in SOLD.items() for d in days),
    )
    actuals = frame("series_id date actual", *((s, day(d), sold + more) for s, (sold, _) in SOLD.items() for d in days))
    return write_warehouse(folder, settings, forecasts=forecasts, actuals=actuals)


def errors(summary):
    return [(row["model"], row["n"], row["mae"]) for row in summary["scores"] if row["segment"] == "all"]


@pytest.mark.parametrize("name", ["format-1", "format-2"])
def test_a_store_opens_without_its_source(tmp_path, name):
    summary = reported(workspace(tmp_path, name))
    assert errors(summary) == [("near", 6, 1.5), ("zero", 6, 21.5)]
    assert score(summary, "near", "fast")["bias"] == pytest.approx(-0.05)


@pytest.mark.parametrize("name", ["format-1", "format-2"])
def test_a_store_goes_on_with_a_trimmed_source(tmp_path, name):
    workspace(tmp_path, name)
    config = source(tmp_path, [4, 5])
    for _ in range(2):
        assert errors(run(config).published.result.summary) == [("near", 8, 1.5), ("zero", 8, 21.5)]
    assert len(stored_scores(config)) == 16
    assert errors(reported(config, day(2), day(3))) == [("near", 4, 1.5), ("zero", 4, 21.5)]


def test_kept_inputs_are_scored_again_without_their_source(tmp_path):
    config = workspace(tmp_path, "format-2")
    config.write_text("[evaluation]\nsegments = { few = 0, many = 10 }")
    assert score(reported(config), "near", "many")["wape"] == pytest.approx(2 / 40)


def test_inherited_scores_give_way_only_to_all_of_their_forecasts(tmp_path):
    workspace(tmp_path, "format-1")
    assert errors(run(source(tmp_path, [4], models=["near"], more=1)).published.result.summary)[0] == ("near", 6, 1.5)
    found = run(source(tmp_path, [4], more=1)).published.result.summary
    assert errors(found)[1] == ("zero", 6, pytest.approx(21.5 + 1 / 3))


def test_inherited_scores_are_left_out_under_other_settings_and_return(tmp_path):
    workspace(tmp_path, "format-1")
    found = run(source(tmp_path, [4, 5], "[evaluation]\nservice_level = 0.5")).published.result.summary
    assert (errors(found)[0], find(found["notes"], kind="inherited_left_out")["n"]) == (("near", 4, 1.5), 2)
    assert errors(run(source(tmp_path, [4, 5])).published.result.summary)[0] == ("near", 8, 1.5)


def test_inherited_scores_are_forgotten_by_model_or_date(tmp_path):
    settings = load_settings(config := workspace(tmp_path, "format-1"))
    with pytest.raises(InputError, match="only their scores were kept"):
        reported(config, horizons="1")
    assert "A series cannot be taken out" in forget(settings, Choice(series=["a"]), really=True)[1]
    forget(settings, Choice(models=["zero"]), really=True)
    forget(settings, Choice(end=day(2)), really=True)
    assert (errors(reported(config)), len(stored_scores(config))) == ([("near", 4, 1.5)], 4)
