"""After any history, the store's summary is that of a fresh `compare` on all that the source has shown."""

import datetime
import shutil
import signal

import numpy as np
import pandas as pd
import pytest
from scorecast.flows import InputError, compare
from scorecast.flows.record.windows import Request, Window
from scorecast.sql.snapshot import staging
from store_support import reported, restate, run, start
from support import assert_same, day, frame, shop, write_warehouse

KEYS = ["model", "series_id", "origin", "date"]
SERIES = 20


class Retailer:
    """Its systems hold the truth, and its warehouse shows a changing part of it."""

    def __init__(self, rng, folder, missing, window):
        self.rng, self.folder, self.missing, self.window = rng, folder, missing, window
        self.today, self.held, self.overwrites, self.segments = 25, 99, False, 3
        self.forecasts, self.actuals = shop(series=SERIES, days=40, models="abc", seed=rng.integers(1000))
        self.actuals["stock"] = self.actuals["actual"] + rng.integers(0, 5, len(self.actuals))
        self.products = frame("series_id kind price", *((f"s{s}", f"k{s % 3}", 1.0 + s) for s in range(SERIES)))
        self.shown = {"forecasts": self.forecasts[:0], "actuals": self.actuals[:0], "series": self.products[:0]}

    def recent_day(self):
        return day(self.today - self.rng.integers(1, 5))

    def change(self):
        rng, forecasts, actuals = self.rng, self.forecasts, self.actuals
        self.today += rng.integers(3)
        match rng.choice(["retain", "overwrite", "restate", "cancel", "refit", "add", "reprice", "resegment"]):
            case "retain":
                self.held = rng.integers(4, 12)
            case "overwrite":
                self.overwrites = not self.overwrites
            case "restate":
                some = (actuals["date"] == day(rng.integers(10, self.today))) & (rng.random(len(actuals)) < 0.5)
                actuals.loc[some, ["actual", "stock"]] += rng.choice([1, 0.5, 900])
            case "cancel":
                self.actuals = actuals.drop(rng.choice(actuals.index[actuals["date"] == self.recent_day()]))
            case "refit":
                some = (forecasts["date"] >= self.recent_day()) & (rng.random(len(forecasts)) < 0.2)
                forecasts.loc[some, "mean"] = rng.choice([0, 3, np.nan])
            case "add":
                late = forecasts[(forecasts["model"] == "a") & (forecasts["date"] > self.recent_day())]
                self.forecasts = pd.concat([forecasts, late.assign(model=f"new{len(forecasts)}")], ignore_index=True)
            case "reprice":
                self.products.loc[rng.integers(SERIES), ["kind", "price"]] = "moved", rng.random()
            case "resegment":
                self.segments = rng.integers(1, 9)

    def source(self, fault=None):
        """The warehouse's tables, and the days of actuals that it holds only in part."""
        forecasts, actuals, products, cut = self.forecasts, self.actuals, self.products, []
        oldest = day(self.today - (2 if self.overwrites else self.held))
        forecasts = forecasts[(forecasts["origin"] >= oldest) & (forecasts["origin"] < day(self.today))]
        actuals = actuals[(actuals["date"] >= day(self.today - self.held)) & (actuals["date"] < day(self.today))]
        half = [f"s{s}" for s in self.rng.permutation(SERIES)[: SERIES // 2]]
        if fault == "half_load":
            cut = [date for date in sorted({*self.shown["actuals"]["date"]}) if self.rng.random() < 0.6]
            actuals = actuals[~(actuals["date"].isin(cut) & actuals["series_id"].isin(half))]
            forecasts, products = (table[table["series_id"].isin(half)] for table in (forecasts, products))
        elif fault == "filter":
            forecasts = forecasts[forecasts["model"] != "b"]
        elif fault == "emptied":
            actuals = actuals[:0]
        elif fault == "conflict":
            # The refusal comes after the restatements have been taken in and scored.
            actuals = pd.concat([actuals, actuals[-1:].assign(actual=1e6)])
            forecasts = forecasts.assign(mean=forecasts["mean"] + 1)
        return {"forecasts": forecasts, "actuals": actuals, "series": products}, cut

    def after(self, tables, cut):
        """All that has been shown, once these tables are."""
        shown, days = self.shown, tables["actuals"][~tables["actuals"]["date"].isin(cut)]
        # An empty forecast replaces none.
        forecasts = pd.concat([shown["forecasts"], tables["forecasts"]])
        return {
            "forecasts": forecasts.sort_values("mean", key=pd.notna, kind="stable").drop_duplicates(KEYS, keep="last"),
            "actuals": pd.concat([shown["actuals"][~shown["actuals"]["date"].isin(days["date"])], days]),
            "series": pd.concat([shown["series"], tables["series"]]).drop_duplicates("series_id", keep="last"),
        }

    def write(self, tables, name="store"):
        settings = (
            f"keep_superseded_minutes = 0\n[report]\nwindow = {self.window}\n"
            f'[actuals]\nmissing = "{self.missing}"\n[series]\nweight = "price"\n'
            f"[evaluation]\nsegments = {{ few = 0, many = {self.segments} }}"
        )
        config = write_warehouse(self.folder / name, settings, **{k: rows for k, rows in tables.items() if len(rows)})
        if not len(tables["actuals"]):
            restate(config, "DELETE FROM actuals")
        return config

    def expected(self, shown):
        forecasts = shown["forecasts"]
        last = forecasts["date"][forecasts["date"].isin(shown["actuals"]["date"])].max()
        inside = forecasts["date"].between(last - datetime.timedelta(self.window - 1), last)
        return comparable(compare(config=self.write(shown | {"forecasts": forecasts[inside]}, "fresh")).summary)


def comparable(summary):
    """Without the notes that dates outside the window bear on."""
    return summary | {
        "notes": [note for note in summary["notes"] if not note["kind"].endswith(("_stopped", "spaced_dates"))]
    }


def is_same(one, other):
    try:
        assert_same(comparable(one), comparable(other))
    except AssertionError:
        return False
    return True


@pytest.mark.parametrize("seed", [1, 2])
def test_any_history_meets_the_invariant(tmp_path, monkeypatch, seed):
    rng = np.random.default_rng(seed)
    monkeypatch.setattr(staging, "CHUNK_WORK", [600_000, 400][seed % 2])
    retailer = Retailer(rng, tmp_path, ["zero", "skip"][seed % 2], [4, 99][seed // 2 % 2])
    for event in [None, *rng.permutation(["half_load", "filter", "emptied", "conflict", "kill", "backfill", "plain"])]:
        retailer.change()
        retailer.change()
        tables, cut = retailer.source(event)
        config, after = retailer.write(tables), retailer.after(tables, cut)
        if event == "conflict":
            before = reported(config)
            with pytest.raises(InputError, match="disagree"):
                run(config)
            assert_same(reported(config), before)
            continue
        if event == "kill":
            before, process = reported(config), start(config, rng.integers(5, 150))
            process.communicate()
            assert process.returncode in (0, -signal.SIGKILL)
            # A kill comes before the commit or after it, and nothing lies between.
            found = reported(config)
            assert is_same(found, before) or is_same(found, retailer.expected(after))
        if event == "backfill":
            run(config, Request(Window(day(21), day(23))))
        assert_same(comparable(run(config).published.result.summary), retailer.expected(after))
        retailer.shown = after
    shutil.rmtree(tmp_path / "store/evaluations/store/scores")
    assert_same(comparable(reported(config)), retailer.expected(retailer.shown))
