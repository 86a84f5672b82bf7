"""Flawed data names no wrong winner, and sound data still gets its winner."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
from scorecast.flows import InputError, compare
from scorecast.reports.text.verdicts import doubts_to_mend, verdict_sentence
from store_support import run
from support import MONDAY, assert_same, find, score, write_warehouse

HISTORY = 56


@dataclass
class World:
    """Daily Poisson sales. `true` forecasts their rates, and `other` a multiple of them."""

    other: float
    rate: float = 5
    series: int = 150
    days: int = 7
    history: int = HISTORY
    weekly: bool = False
    seed: int = 0

    def __post_init__(self):
        self.rng = np.random.default_rng(self.seed)
        self.id, self.day = np.indices((self.series, self.history + self.days))
        self.is_scored = self.day >= self.history
        self.rates = self.rate * self.rng.lognormal(0, 0.3, (self.series, 1)) * np.ones(self.day.shape)
        self.sales = self.rng.poisson(self.rates)

    def some(self, share):
        return self.rng.random(self.day.shape) < share

    def _frame(self, keep, **columns):
        dates = np.datetime64(MONDAY) + self.day[keep]
        return pd.DataFrame({"series_id": self.id[keep], "date": dates} | {k: v[keep] for k, v in columns.items()})

    def forecasts(self):
        means, keep = self.rates, self.is_scored
        if self.weekly:
            means = np.repeat(means.reshape(self.series, -1, 7).sum(axis=2), 7, axis=1)
            keep = keep & (self.day % 7 == 0)
        both = [
            self._frame(keep, mean=means * factor).assign(model=model)
            for model, factor in {"true": 1, "other": self.other}.items()
        ]
        return pd.concat(both, ignore_index=True).assign(
            origin=np.datetime64(MONDAY) + np.timedelta64(self.history - 1, "D")
        )

    def actuals(self, keep=True, **columns):
        return self._frame(keep & np.ones(self.day.shape, bool), **{"actual": self.sales} | columns)

    def compare(self, actuals, **options):
        weeks = {"period": "week", "period_label": "start"} if self.weekly else {}
        return compare(self.forecasts(), actuals, **weeks, **options)

    def as_sales_rows(self, lost=False, **options):
        return self.compare(self.actuals((self.sales > 0) & ~np.asarray(lost)), missing="zero", **options)


def sold_out(world, share, stock=0.3, in_units=False, **options):
    limit = np.where(world.some(share), np.ceil(stock * world.rates), 1e4)
    known = {"stock": limit} if in_units else {"in_stock": world.sales < limit}
    return world.compare(world.actuals(actual=np.minimum(world.sales, limit), **known), **options)


def always_short(world, size, **options):
    return sold_out(world, 1, stock=1.3 - size, **options)


def export_cut(world, share, **options):
    return world.as_sales_rows(world.id >= (1 - share) * world.series, **options)


def last_export_cut(world, share, **options):
    return world.as_sales_rows(world.is_scored & (world.id >= (1 - share) * world.series), **options)


def half_loaded(world, share, **options):
    return world.as_sales_rows((world.day >= world.history + world.days - 3) & world.some(share), **options)


def days_lost(world, share, **options):
    weekday = world.day % 7
    return world.as_sales_rows(world.is_scored & (weekday >= 1) & (weekday <= round(7 * share)), **options)


def filled_with_zeros(world, share, **options):
    is_late = world.day >= world.history + round((1 - share) * world.days)
    return world.compare(world.actuals(actual=np.where(is_late, 0, world.sales)), **options)


def sentinels(world, share, **options):
    return world.compare(world.actuals(actual=np.where(world.some(share), -999, world.sales)), **options)


def zeros_dropped(world, share, **options):
    return world.compare(world.actuals((world.sales > 0) | (world.id >= share * world.series)), **options)


FLAWS = {
    "stock-outs": (sold_out, 0.35, {"other": 0.8, "rate": 20}, "sold_out"),
    "stock at the mean": (always_short, 0.4, {"other": 0.9, "rate": 20, "days": 28}, "sold_out"),
    "export cut": (export_cut, 1 / 3, {"other": 0.75, "series": 300}, "absent_series"),
    "export of slow movers cut": (export_cut, 1 / 3, {"other": 0.75, "series": 900, "rate": 0.8}, "absent_series"),
    "export cut, no history": (export_cut, 1 / 3, {"other": 0.75, "history": 0}, "absent_series"),
    "last export cut": (last_export_cut, 1 / 3, {"other": 0.75}, "lost_rows"),
    "half-loaded days": (half_loaded, 0.75, {"other": 0.75}, "lost_rows"),
    "days lost in weeks": (days_lost, 2 / 7, {"other": 0.85, "weekly": True, "days": 56}, "lost_rows"),
    "last days filled with zeros": (filled_with_zeros, 3 / 7, {"other": 0.75}, "lost_rows"),
    "-999": (sentinels, 0.25, {"other": 0.85, "rate": 20}, "negative_actuals"),
    "-999 in weeks": (sentinels, 0.25, {"other": 0.85, "weekly": True, "days": 28}, "negative_actuals"),
    "zeros dropped": (zeros_dropped, 0.45, {"other": 1.4, "rate": 0.5, "days": 28}, "skipped_zeros"),
}
GATES = [{"model": "other", "not_worse_than": "true"}, {"model": "other", "metric": "mrps", "max": 1e6}]


def overall(result):
    return result.record.verdicts[0]


@pytest.mark.parametrize(("flaw", "size", "shape", "kind"), FLAWS.values(), ids=FLAWS)
def test_a_flaw_that_turns_the_ranking_withholds_the_winner(flaw, size, shape, kind):
    result = flaw(World(**shape), size, gates=GATES, champion="true")
    found, summary = overall(result), result.record
    assert (found.leader, found.standing, found.decided, found.doubts) == ("other", "doubtful", False, [kind])
    assert [gate.status for gate in summary.gates] == ["failed", "failed"]
    assert summary.decisions[0].advice == "wait"
    assert not any(pair.sure for pair in summary.pairwise if pair.segment == "all")
    assert "in doubt" in verdict_sentence(found, summary)
    assert f'accept = ["{kind}"]' in doubts_to_mend(summary)[0]


@pytest.mark.parametrize(("flaw", "size", "shape", "kind"), FLAWS.values(), ids=FLAWS)
def test_the_model_that_made_the_data_never_surely_loses(flaw, size, shape, kind):
    clean = World(**shape)
    found = overall(clean.as_sales_rows())
    assert (found.leader, found.standing) == ("true", "best")
    # The closer the other model is, the smaller the flaw that would make it lead.
    for seed, (scale, closeness) in enumerate([(0.3, 0.4), (0.6, 0.6), (1.2, 1.2)], 1):
        world = World(**shape | {"other": 1 + closeness * (shape["other"] - 1), "seed": seed})
        try:
            verdicts = flaw(world, scale * size).record.verdicts
        except InputError as stop:
            assert "Say what an absent row means" in str(stop)
        else:
            assert not [each for each in verdicts if each.leader == "other" and each.standing in ("best", "ahead")]


ZERO_FILLED = {
    "last export cut": ({}, lambda world: world.is_scored & (world.id >= 100), "lost_rows"),
    "outage": ({}, lambda world: np.isin(world.day - HISTORY, [1, 2, 3]), "lost_rows"),
    "days lost in weeks": ({"weekly": True, "days": 28}, lambda w: w.is_scored & (w.day % 7 % 3 == 1), "lost_rows"),
    "export cut": ({}, lambda world: world.id >= 100, "absent_series"),
    "export cut, no history": ({"history": 0}, lambda world: world.id >= 100, "absent_series"),
}


@pytest.mark.parametrize("missing", [None, "zero"])
@pytest.mark.parametrize(("shape", "lost", "kind"), ZERO_FILLED.values(), ids=ZERO_FILLED)
def test_lost_rows_that_were_written_as_zeros_withhold_the_winner(shape, lost, kind, missing):
    world = World(0.75, **shape)
    found = overall(world.compare(world.actuals(actual=np.where(lost(world), 0, world.sales)), missing=missing))
    assert (found.leader, found.standing, found.doubts) == ("other", "doubtful", [kind])


def test_unknown_rows_are_not_lost_rows():
    world = World(1.3, rate=1, days=28)
    assert not world.compare(world.actuals(~world.is_scored | (world.id < 75)), missing="skip").record.doubts


def median_error(forecast, actual):
    return np.abs(forecast.quantile([0.5])[:, 0] - actual)


@pytest.mark.parametrize("metric", ["wape", "rmse", "mase", "rmsse", "own", "mae", "mrps", "cross_entropy"])
def test_a_known_stock_is_a_doubt_for_the_scores_that_ignore_it(metric):
    options = {"rank_by": metric, "metrics": {"own": median_error}, "totals": [{"horizons": "1-7"}]}
    summary = sold_out(World(0.8, rate=20), 0.4, in_units=True, **options).record
    found, is_capped = summary.verdicts[0], metric in ("mae", "mrps", "cross_entropy")
    expected = ("true", "best", []) if is_capped else ("other", "doubtful", ["sold_out"])
    assert (found.leader, found.standing, found.doubts) == expected
    assert (summary.totals[0].verdicts[0].leader, summary.totals[0].doubts) == ("true", [])


def holiday(world, **options):
    world.rates[:, world.history + 2] *= 0.1
    world.sales = world.rng.poisson(world.rates)
    return world.as_sales_rows(**options)


def shut_once(world, **options):
    return world.as_sales_rows(world.day == world.history + 9, **options)


def shut_sundays(world, **options):
    world.rates[world.day % 7 == 6] = 0
    return world.as_sales_rows(world.day % 7 == 6, **options)


def returns(world, **options):
    return world.compare(world.actuals(actual=np.where(world.some(0.01), -1, world.sales)), **options)


SOUND = {
    "a quiet holiday": (holiday, {"days": 28}),
    "a holiday in weeks": (shut_once, {"days": 56, "weekly": True}),
    "shut Sundays": (shut_sundays, {"days": 28}),
    "shut Sundays in weeks": (shut_sundays, {"days": 56, "weekly": True}),
    "returns": (returns, {"days": 28}),
    "stock-outs": (lambda world, **options: sold_out(world, 0.04, **options), {"days": 28}),
    "stock-outs, by WAPE": (lambda w, **options: sold_out(w, 0.04, 0.3, True, rank_by="wape", **options), {"days": 28}),
    "written zeros": (lambda w, **options: w.compare(w.actuals(), **options), {"days": 28, "rate": 0.3, "series": 600}),
    "rare sellers": (World.as_sales_rows, {"days": 28, "rate": 0.05, "series": 2500}),
}


@pytest.mark.parametrize("other", [0.75, 1.25])
@pytest.mark.parametrize(("event", "shape"), SOUND.values(), ids=SOUND)
def test_sound_data_gets_its_winner(event, shape, other):
    gates = [{"model": "true", "not_worse_than": "other"}, {"model": "true", "metric": "mrps", "max": 1e6}]
    summary = event(World(other, **shape), gates=gates).record
    assert (summary.verdicts[0].leader, summary.verdicts[0].standing) == ("true", "best")
    assert summary.passed
    assert not doubts_to_mend(summary)


def test_a_flaw_that_works_against_the_leader_is_named_and_no_more():
    world = World(0.5, days=28)
    summary = sentinels(world, 0.1).summary
    doubt = find(summary["doubts"], segment="all")
    assert (summary["verdicts"][0]["leader"], summary["verdicts"][0]["standing"]) == ("true", "best")
    assert (doubt["kind"], doubt["favours"], doubt["explains_lead"]) == ("negative_actuals", "lower", False)
    assert doubt["at_stake"] == pytest.approx(0.075 / (0.9 + 0.075), rel=0.1)


def test_a_wider_model_does_not_win_by_lost_rows():
    world = World(1, rate=30)
    forecasts = world.forecasts()
    forecasts["size"] = np.where(forecasts["model"] == "other", 3, np.nan)
    found = overall(compare(forecasts, world.actuals((world.id < 90) | ~world.is_scored), missing="zero"))
    assert (found.leader, found.standing) == ("other", "doubtful")


def test_no_model_wins_where_nothing_ever_sold():
    world = World(0.5)
    assert overall(world.compare(world.actuals(actual=0 * world.sales))).standing == "doubtful"


def test_a_quantile_model_s_level_is_known_from_its_median():
    world = World(1.3, weekly=True, days=28)
    levels = {"lo-80": 0.8, "hi-80": 1.2, "median": 1}
    wide = world.forecasts().pivot(index=["series_id", "date", "origin"], columns="model", values="mean")
    columns = {f"{model}-{name}": wide[model] * factor for model in wide for name, factor in levels.items()}
    forecasts = pd.DataFrame(columns).rename_axis(["unique_id", "ds", "cutoff"]).reset_index()
    actuals = world.actuals(~(world.is_scored & (world.day % 7 == 2)))
    actuals["actual"] *= 1.5
    found = compare(forecasts, actuals, missing="zero", period="week", period_label="start").record
    assert (found.verdicts[0].leader, found.verdicts[0].standing) == ("other", "best")
    assert (found.doubts[0].kind, found.doubts[0].at_stake) == ("lost_rows", pytest.approx(1 / 7, abs=0.01))


def test_the_store_doubts_what_compare_does_until_the_rows_arrive(tmp_path):
    world = World(0.75, series=60)
    gate = '[actuals]\nmissing = "zero"\n[[gates]]\nmodel = "true"\nnot_worse_than = "other"'
    for lost, standing in (((world.day >= HISTORY + 4) & world.some(0.75), "doubtful"), (np.False_, "best")):
        tables = {"forecasts": world.forecasts(), "actuals": world.actuals((world.sales > 0) & ~lost)}
        config = write_warehouse(tmp_path, gate, **tables)
        stored = run(config).published.result
        assert (overall(stored).standing, stored.record.gates[0].reason is None) == (standing, standing == "best")
        assert_same(stored.summary["doubts"], compare(config=config).summary["doubts"])


def test_a_doubt_that_was_checked_can_be_accepted():
    summary = half_loaded(World(0.75), 0.75, accept=["lost_rows"], gates=GATES).record
    assert (summary.verdicts[0].doubts, summary.doubts[0].accepted, summary.passed) == ([], True, True)


def test_a_model_alone_fails_its_gate_where_much_is_at_stake():
    gates = [{"model": "other", "metric": "bias", "min": -0.1, "max": 0.1}]
    (gate,) = sentinels(World(0.7), 0.3, models=["other"], gates=gates).record.gates
    assert (abs(gate.value) < 0.1, gate.status, "negative actuals" in gate.reason) == (True, "failed", True)


def test_the_censored_likelihood_needs_no_stock_level():
    rows = {"series_id": ["a", "b"], "mean": 2.0, "actual": 1, "in_stock": [True, False]}
    sold_one, at_least_one = 2 * np.exp(-2), 1 - np.exp(-2)
    expected = -np.log([sold_one, at_least_one]).mean()
    assert score(compare(pd.DataFrame(rows)), "model")["cross_entropy"] == pytest.approx(expected)
    found = overall(sold_out(World(0.8, rate=20), 0.35, rank_by="cross_entropy"))
    assert (found.leader, found.standing) == ("true", "best")


def without(world, omits, model="other"):
    forecasts = world.forecasts()
    return forecasts[(forecasts["model"] != model) | ~omits(forecasts)]


@pytest.mark.parametrize("other_has_more_origins", [False, True])
def test_a_model_that_omits_most_of_the_sales_is_in_doubt(other_has_more_origins):
    world = World(1.5, series=100, days=28)
    world.rates[:4] *= 150
    world.sales = world.rng.poisson(world.rates)
    gates = [{"model": "true", "not_worse_than": "other"}, {"model": "true", "metric": "mrps", "max": 1e6}]
    gates.append({"model": "other", "metric": "mrps", "max": 1e6})
    forecasts = without(world, lambda rows: rows["series_id"] < 4, "true")
    earlier = forecasts[forecasts["model"] == "other"].assign(
        origin=np.datetime64(MONDAY) + np.timedelta64(HISTORY - 8, "D")
    )
    result = compare(pd.concat([forecasts] + [earlier] * other_has_more_origins), world.actuals(), gates=gates)
    doubt = result.record.doubts[0]
    assert (overall(result).leader, overall(result).standing, doubt.model) == ("true", "doubtful", "true")
    assert doubt.at_stake == pytest.approx(world.sales[:4, HISTORY:].sum() / world.sales[:, HISTORY:].sum())
    assert [gate.status for gate in result.record.gates] == ["failed", "failed", "passed"]


@pytest.mark.parametrize("share", [0.05, 0.12, 0.3])
def test_a_model_does_not_win_by_omitting_its_worst_forecasts(share):
    world = World(0.95, rate=20, days=28)
    miss = (world.sales - world.rates)[world.is_scored]
    is_worst = np.tile(miss > np.quantile(miss, 1 - share), 2)
    found = overall(compare(without(world, lambda rows: is_worst), world.actuals()))
    assert found.leader == "true" or found.standing == "doubtful"


@pytest.mark.parametrize(
    "omits",
    [
        lambda rows: rows["date"] < np.datetime64(MONDAY) + np.timedelta64(HISTORY + 20, "D"),
        lambda rows: np.random.default_rng(0).random(len(rows)) < 0.05,
    ],
    ids=["a late start", "a few at random"],
)
def test_a_leader_may_lack_some_forecasts(omits):
    world = World(1.3, days=28)
    gates = [{"model": "true", "better_than": "other"}]
    result = compare(without(world, omits, "true"), world.actuals(), gates=gates)
    assert (overall(result).leader, overall(result).standing, result.record.passed) == ("true", "best", True)


def test_many_models_with_a_few_gaps_each_are_not_ranked_on_what_is_left():
    rng = np.random.default_rng(1)
    model, series, date = np.indices((200, 10, 30)).reshape(3, -1)
    sales = rng.poisson(5, (10, 30))[series, date]
    rows = pd.DataFrame({"model": model, "series_id": series, "date": date, "mean": 5 + model / 50, "actual": sales})
    is_kept = (rng.random((200, 30)) > 0.06)[model, date] | (date == 12)
    found = overall(compare(rows[is_kept]))
    assert (found.standing, found.doubts) == ("doubtful", ["omitted_forecasts"])


def test_a_launch_has_no_zeros_before_it(cases):
    summary = compare(cases / "launch/forecasts.csv", cases / "launch/actuals.csv", missing="zero").summary
    assert {row["segment"] for row in summary["scores"]} == {"all", "fast"}
    assert abs(find(summary["baseline"], segment="all")["skill"]) < 0.05
