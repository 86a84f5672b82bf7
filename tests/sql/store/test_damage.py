"""Damaged files, failed runs and runs that overtake each other."""

import json
import shutil

import pytest
from scorecast.flows import InputError, compare
from scorecast.flows.pipeline import Pipeline
from scorecast.flows.record.windows import Request
from scorecast.flows.settings import load_settings
from store_support import EVERYTHING, reported, restate, run, stored_scores, summary, trim
from support import assert_same, frame, ids_with_one_hash, shop, write_warehouse


def test_a_lost_folder_is_mended_from_a_whole_source(config, whole):
    shutil.rmtree(config.parent / "evaluations/store/kept/actuals")
    assert_same(summary(config), whole)


def test_a_store_counted_by_another_method_can_still_be_mended(config, whole):
    store = config.parent / "evaluations/store"
    manifest = json.loads((store / "manifest.json").read_text())
    for table in manifest["archive"]["tables"]:
        table["census_method"] = "another"
        for day in table["days"].values():
            day["digest"] = 1
    (store / "manifest.json").write_text(json.dumps(manifest))
    assert not run(config).new_data
    shutil.rmtree(store / "kept/actuals")
    assert_same(summary(config), whole)


@pytest.mark.parametrize("table", ["actuals", "forecasts", "series"])
def test_values_that_change_places_between_ids_with_one_hash_are_taken_in(tmp_path, table):
    ids = dict(zip(("s0", "s2"), ids_with_one_hash(), strict=True))
    forecasts, actuals = (rows.replace({"series_id": ids}) for rows in shop(series=3, days=3))
    series = frame("series_id price", *((name, 1.0 + n) for n, name in enumerate(actuals["series_id"].unique())))
    tables = {"forecasts": forecasts, "actuals": actuals, "series": series}
    settings = f'{EVERYTHING}\n[series]\ntable = "series"\nweight = "price"'
    config = write_warehouse(tmp_path, settings, **tables)
    before = summary(config)
    one, other = ids.values()
    write_warehouse(tmp_path, settings, **{table: tables[table].replace({"series_id": {one: other, other: one}})})
    after = summary(config)
    assert after["scores"] != before["scores"]
    assert_same(after["scores"], compare(config=config).summary["scores"])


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
