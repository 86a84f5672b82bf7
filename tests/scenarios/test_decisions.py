"""A verdict says what is known, and a champion gets advice."""

import numpy as np
import pandas as pd
import pytest
from scorecast.flows import compare
from scorecast.flows.summary.verdicts import MAX_HEAD_TO_HEAD
from scorecast.metrics.ranking.contest import Contest
from scorecast.metrics.ranking.evidence import Clusters, Evidence
from scorecast.reports.text import verdicts as text
from support import find, score


def table(errors, actual=100.0):
    """Points that are too high by each model's errors, which are in shape series × periods."""
    series, date = np.indices(next(iter(errors.values())).shape).reshape(2, -1)
    keys = {"series_id": series, "date": date, "actual": actual}
    return pd.concat(pd.DataFrame({"model": name, "point": actual + e.ravel(), **keys}) for name, e in errors.items())


def errors(level, noise=1.0, seed=0, shape=(40, 12)):
    return level + noise * np.random.default_rng(seed).uniform(-1, 1, shape)


SWINGS = 4 * np.cos(np.linspace(0, np.pi, 12))
RIVALS = {
    "best": (errors(13, seed=1), "switch"),
    "level": (errors(10) + errors(0.002, 0.1, seed=1), "keep"),
    "ahead": (errors(10.4, seed=1) + SWINGS, "wait"),
    "open": (errors(10.2, seed=1) + np.linspace(-5, 5, 40)[:, None], "wait"),
}


@pytest.mark.parametrize("standing", RIVALS)
def test_standings_and_advice(standing):
    own, (theirs, advice) = errors(10), RIVALS[standing]
    rows = table({"new": own, "old": theirs, "poor": errors(30, seed=2)})
    summary = compare(rows, champion="old").record
    found, decision = summary.verdicts[0], summary.decisions[0]
    assert (found.leader, found.standing, found.decided) == ("new", standing, standing == "best")
    assert (found.confidence, "poor" in found.ruled_out) == (0.95, True)
    assert found.series_won == pytest.approx(np.mean(own.sum(axis=1) < theirs.sum(axis=1)))
    assert found.periods_won == pytest.approx(np.mean(own.sum(axis=0) < theirs.sum(axis=0)))
    assert (decision.challenger, decision.advice, decision.interval) == ("new", advice, found.interval)
    assert decision.skill == pytest.approx(1 - own.mean() / theirs.mean())
    # No number of periods settles a lasting difference between series.
    assert (decision.periods_needed is not None) == (standing == "ahead")
    assert text.decision_sentence(decision, summary).lower().startswith(advice)
    words = {"best": "new is best", "level": "either will do", "ahead": "more periods", "open": "Ruled out: poor"}
    assert words[standing] in text.verdict_sentence(found, summary)


@pytest.mark.parametrize(("champion", "advice", "words"), [("a", "keep", "higher"), ("typo", "wait", "no forecasts")])
def test_a_champion_that_leads_is_kept_and_an_absent_one_is_named(champion, advice, words):
    summary = compare(table({"a": errors(10), "b": errors(11)}), champion=champion).record
    assert summary.decisions[0].advice == advice
    assert words in text.decision_sentence(summary.decisions[0], summary)


def test_a_champion_with_few_forecasts_is_met_on_those():
    rows = table({"a": errors(10), "b": errors(11), "old": errors(20, seed=1)})
    (decision, *_) = compare(rows[(rows["model"] != "old") | (rows["date"] < 6)], champion="old").record.decisions
    assert (decision.challenger, decision.advice) == ("a", "switch")
    assert decision.skill == pytest.approx(1 - errors(10)[:, :6].mean() / errors(20, seed=1)[:, :6].mean())


def test_the_interval_is_that_against_the_model_that_blocks():
    own, erratic = errors(10), errors(11.5, seed=1) + 2 * SWINGS
    found = compare(table({"a": own, "steady": own + 0.5, "erratic": erratic})).record.verdicts[0]
    assert (found.runner_up, found.against, found.ruled_out) == ("steady", "erratic", ["steady"])
    assert found.skill_against == pytest.approx(1 - own.mean() / erratic.mean())
    assert found.interval[0] < 0 < found.skill_against < found.interval[1]


def test_the_head_to_head_agrees_with_the_verdict_and_grows_with_the_models_alone():
    count = 3 * MAX_HEAD_TO_HEAD
    summary = compare(table({f"m{k}": errors(10 + k / 100, seed=k) for k in range(count)})).record
    found, pairs = summary.verdicts[0], [pair for pair in summary.pairwise if pair.segment == "all"]
    assert found.ruled_out and found.not_ruled_out
    assert {pair.against for pair in pairs if pair.model == found.leader and pair.sure} == set(found.ruled_out)
    assert len(pairs) == MAX_HEAD_TO_HEAD * (MAX_HEAD_TO_HEAD - 1) + 2 * (count - MAX_HEAD_TO_HEAD)


def test_an_interval_is_in_the_terms_of_a_root_metric():
    own = errors(10)
    found = compare(table({"a": own, "b": 2 * own}), rank_by="rmse").record.verdicts[0]
    assert (found.skill, *found.interval) == pytest.approx((0.5, 0.5, 0.5))


@pytest.mark.parametrize(("factor", "size", "source"), [(1, 2, "spread"), (1.5, 1e9, "points"), (1.5, 2, "both")])
def test_a_lead_comes_from_the_points_or_the_spread(factor, size, source):
    series, date = np.indices((50, 20)).reshape(2, -1)
    sales = np.random.default_rng(3).negative_binomial(size, size / (size + 20), series.size)
    keys = {"series_id": series, "date": date, "actual": sales}
    bare = pd.DataFrame({"model": "bare", "mean": 20 * factor, **keys})
    summary = compare(pd.concat([bare, bare.assign(model="full", mean=20, size=size)])).record
    assert (summary.verdicts[0].leader, summary.verdicts[0].on_points.lead_from) == ("full", source)
    assert "The forms differ" in text.remarks(summary.verdicts[0], summary)[0]


@pytest.mark.parametrize(("rate", "misleads"), [(0.3, True), (30, False)])
def test_wape_is_flagged_where_it_rewards_a_low_forecast(rate, misleads):
    series, date = np.indices((50, 20)).reshape(2, -1)
    sales = np.random.default_rng(4).poisson(rate, series.size)
    rows = pd.DataFrame({"unique_id": series, "ds": date, "y": sales, "true": rate, "low": rate / 3})
    found = compare(rows, rank_by="wape").record.verdicts[0]
    assert (found.leader, found.wape_favours_low, found.on_points) == ("low" if misleads else "true", misleads, None)


def test_a_model_that_loses_every_week_fails_its_gate(cases):
    gates = [{"model": "Naive", "not_worse_than": "lgb_tweedie"}, {"model": "lgb_tweedie", "not_worse_than": "Naive"}]
    summary = compare(cases / "naive-gate/cv.parquet", gates=gates).summary
    found = find(summary["verdicts"], segment="all")
    assert (found["leader"], found["standing"] in ("ahead", "best")) == ("lgb_tweedie", True)
    assert (found["periods_won"], round(found["series_won"], 2)) == (1, 0.92)
    assert [gate["status"] for gate in summary["gates"]] == ["failed", "passed"]
    assert [score(summary, name)["wape"] for name in ("Naive", "lgb_tweedie")] == pytest.approx(
        [0.639387, 0.522296], abs=1e-6
    )


def contest_of(losses, error_span):
    series, periods, _ = losses.shape
    order = np.argsort(losses.sum(axis=(0, 1)))
    by_series = Clusters(np.arange(series), np.full(series, float(periods)), losses.sum(axis=1)[:, order])
    by_period = Clusters(np.arange(periods), np.full(periods, float(series)), losses.sum(axis=0)[:, order])
    return Contest(models=order.tolist(), scores=by_period.means, evidence=Evidence(by_series, by_period, error_span))


def share_foretold_within_twofold(periods, error_span, gap, shared):
    """The truth is the wait after which half of the open trials are decided, found by letting them run on."""
    rng, waits = np.random.default_rng(5), np.unique(np.geomspace(2, 10 * periods, 12).round().astype(int))
    foretold, decided = [], []
    while len(foretold) < 60:
        gaps = gap + shared * rng.normal(size=11 * periods) + 0.5 * rng.normal(size=(60, 11 * periods))
        losses = np.stack([2 - gaps / 2, 2 + gaps / 2], axis=-1)
        now = contest_of(losses[:, :periods], error_span)
        if now.standing != "best" and now.models[0] == 0:
            foretold.append(now.periods_needed([1]) or np.inf)
            decided.append([contest_of(losses[:, : periods + wait], error_span).standing == "best" for wait in waits])
    truth = np.interp(0.5, np.maximum.accumulate(np.mean(decided, axis=0)), waits)
    return np.mean(np.abs(np.log2(np.array(foretold) / truth)) <= 1)


def test_the_periods_needed_are_about_right_in_most_trials():
    worlds = [(13, 4, 0.1, 0.15), (8, 1, 0.07, 0.1), (28, 7, 0.06, 0.12), (14, 7, 0.05, 0)]
    shares = [share_foretold_within_twofold(*world) for world in worlds]
    assert np.mean(shares) > 0.6, shares
