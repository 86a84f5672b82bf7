"""Damaged files, failed runs and runs that overtake each other."""

import shutil

import pytest
from scorecast.flows import InputError
from scorecast.flows.pipeline import Pipeline
from scorecast.flows.record.windows import Request
from scorecast.flows.settings import load_settings
from store_support import reported, restate, run, stored_scores, summary, trim
from support import assert_same


def test_a_lost_folder_is_mended_from_a_whole_source(config, whole):
    shutil.rmtree(config.parent / "evaluations/store/kept/actuals")
    assert_same(summary(config), whole)


def test_a_run_that_cannot_publish_leaves_the_store_as_it_was(config, whole, monkeypatch):
    def fail(*arguments):
        raise OSError("No space left on device")

    restate(config)
    monkeypatch.setattr(Pipeline, "publish", fail)
    with pytest.raises(OSError, match="space"):
        run(config)
    assert_same(reported(config), whole)


def test_a_run_that_is_overtaken_starts_again(config):
    class Slow(Pipeline):
        def plan(self, request, scratch):
            plan = super().plan(request, scratch)
            if not plans:
                restate(config, "UPDATE forecasts SET mean = 2 WHERE date = '2024-01-22'")
                run(config)
                restate(config, "DELETE FROM forecasts WHERE date = '2024-01-22'")
            plans.append(plan)
            return plan

    plans = []
    restate(config)
    Slow(load_settings(config)).execute(Request())
    assert (len(plans), (stored_scores(config)["mean"] == 2).sum()) == (2, 48)


def flip_a_byte(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 3] ^= 1
    path.write_bytes(content)


def test_damage_is_mended_or_named(config, whole):
    store = config.parent / "evaluations/store"
    trim(config)
    for pattern in ("scores/2024-01-22*", "kept/actuals/2024-01-30*", "kept/forecasts/2024-01-30*"):
        flip_a_byte(next(store.glob(pattern)))
    outcome = run(config)
    assert outcome.scored == 1
    assert_same(outcome.published.result.summary, whole)
    next(store.glob("kept/forecasts/census*")).unlink()
    assert_same(summary(config), whole)
    flip_a_byte(next(store.glob("kept/forecasts/2024-01-23*")))
    for _ in range(2):
        with pytest.raises(InputError, match=r"kept/forecasts/2024-01-23.*forget --side forecasts --from 2024-01-23"):
            run(config)


def test_a_lost_manifest_takes_nothing_with_it(config, whole):
    manifest = config.parent / "evaluations/store/manifest.json"
    manifest.unlink()
    with pytest.raises(InputError, match=r"Copy manifest\.spare\.json"):
        run(config)
    shutil.copy(manifest.with_name("manifest.spare.json"), manifest)
    trim(config)
    assert_same(summary(config), whole)
