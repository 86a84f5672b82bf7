"""What the page says, against what the data holds."""

import math
import re

import numpy as np
import pandas as pd
import pytest
from page_checks import percent, section, table, words
from scipy import stats
from scorecast.flows import compare
from scorecast.reports.charts.geometry import rate_chart
from scorecast.reports.text.periods import rate_range
from support import day, find, frame, shop


def test_every_category_is_reached_and_the_worst_comes_first():
    rows = frame("series_id mean actual", *((i, 10.0 + i, 10 + i + i % 2) for i in range(1, 150)), (0, 9.36, 3))
    series = pd.DataFrame({"series_id": range(150), "category": [f"c{i}" for i in range(150)]})
    _, *lines = table(compare(rows, series=series).to_html(), "Relative MRPS by category")
    assert len(lines) == 150
    assert lines[0][0].startswith("c0 ") and lines[0][1].endswith("bias +212.0%")
    assert (errors := [percent(line[1]) for line in lines]) == sorted(errors, reverse=True)


def test_a_segments_table_shows_its_own_winner():
    """The model that is last of 25 overall is the only good one for slow movers."""
    rows = [(f"m{m:02}", "slow", 0.1 if m == 24 else 0.6, 0) for m in range(25)]
    rows += [(f"m{m:02}", "slow too", 0.6 if m == 24 else 0.3, 1) for m in range(25)]
    rows += [(f"m{m:02}", "fast", 100.0 + 5 * m, 100) for m in range(25)]
    series = pd.DataFrame({"series_id": ["slow", "slow too", "fast"], "shelf": ["low", "low", "high"]})
    result = compare(frame("model series_id mean actual", *rows), series=series)
    assert result.record.scores[24].model == "m24"
    header, line = table(section(result.to_html(), "errors"), "Relative MRPS by shelf", "slow")
    assert line[header.index("Best here")] == "m24"
    assert [name for name, cell in zip(header, line, strict=True) if cell.startswith("*")] == ["m24"]


def test_best_attainable_agrees_with_itself(flusight):
    for best in flusight.summary["best_attainable"]:
        row = next(row for row in flusight.summary["scores"] if row["segment"] == best["segment"])
        assert best["relative_mrps"] == pytest.approx(best["mrps"] * row["n"] / row["actual"])


@pytest.mark.parametrize("rate", [4, 400])
def test_best_attainable_follows_a_fall_or_rise_in_demand(rate):
    rng, (series, date) = np.random.default_rng(0), np.indices((40, 60)).reshape(2, -1)
    actuals = pd.DataFrame({"series_id": series, "date": date, "actual": rng.poisson(np.where(date < 30, 40, rate))})
    result = compare(actuals[date >= 30].drop(columns="actual").assign(origin=29, mean=float(rate)), actuals)
    cdf = stats.poisson(rate).cdf(np.arange(2000))
    assert find(result.summary["best_attainable"], segment="all")["mrps"] == pytest.approx(cdf @ (1 - cdf), rel=0.02)


def test_a_score_that_a_model_beats_is_not_called_the_best_attainable():
    page = compare(frame("series_id point actual", ("a", 7, 7), ("b", 9, 9))).to_html()
    assert "Best attainable" not in page and "No best attainable score is given" in words(page)


@pytest.mark.parametrize(("sold", "chance"), [(3, "1 in 12."), (9, "1 in 890,000."), (200, "under 1 in a million.")])
def test_a_surprise_is_given_the_chance_of_its_tail(sold, chance):
    result = compare(frame("series_id mean size actual", ("a", 1, 1e9, sold)))
    assert result.record.surprises[0].chance == pytest.approx(stats.poisson(1).sf(sold - 1), rel=1e-4, abs=1e-12)
    assert f"Chance of selling that much: {chance}" in words(result.to_html())


def of_each_form(name, mean, sold):
    truth, levels = stats.poisson(mean), [0.05, 0.1, 0.5, 0.9, 0.95]
    keys = {"series_id": name, "actual": sold}
    return {
        "mean": [keys | {"mean": float(mean)}],
        "quantiles": [keys | {"quantile": level, "value": truth.ppf(level)} for level in levels],
        "samples": [keys | {"samples": truth.ppf((np.arange(200) + 0.5) / 200).tolist()}],
        "table": [keys | {"pmf": truth.pmf(np.arange(12_000)).tolist()}],
    }


@pytest.mark.parametrize("form", ["mean", "quantiles", "samples", "table"])
def test_surprises_go_by_the_tail_and_not_by_the_size(form):
    cases = [("inside", 10_000, 10_100), ("just outside", 10_000, 10_190), ("far outside", 2, 14)]
    result = compare(pd.DataFrame([row for case in cases for row in of_each_form(*case)[form]]))
    assert [row.series_id for row in result.record.surprises] == ["far outside", "just outside"]
    assert stats.poisson(10_000).sf(10_189) * 0.9 < result.record.surprises[1].chance < 0.051


def test_no_surprise_of_flusight_lies_inside_its_band(flusight):
    rows = flusight.to_pandas("forecasts").astype({"date": str}).set_index(["model", "series_id", "date", "horizon"])
    assert len(flusight.record.surprises) > 20
    for each in flusight.record.surprises:
        row = rows.loc[each.model, each.series_id, each.date, each.horizon]
        assert not row["low"] < each.actual < row["high"]
    assert "at most 1 in 100" in words(section(flusight.to_html(), "surprises"))


def test_the_newest_surprise_comes_first_and_gives_its_origin():
    rows = [("a", day(d - 2), day(d), 5.0, 9.0, {3: 90, 9: 15}.get(d, 5)) for d in range(10)]
    result = compare(frame("series_id origin date mean size actual", *rows))
    assert [(row.actual, row.origin) for row in result.record.surprises] == [(15, str(day(7))), (90, str(day(1)))]
    assert f"Sold 15 on {day(9)} Expected 5 from the origin {day(7)}." in words(result.to_html())


def test_a_bare_number_is_not_given_the_poissons_odds_or_calibration():
    page = compare(frame("series_id mean actual", ("a", 1, 200), ("b", 3, 3))).to_html()
    assert "1 in" not in words(section(page, "surprises"))
    honesty = words(section(page, "honesty"))
    assert "No model states its uncertainty" in honesty and "test the assumed Poisson, not the model" in honesty


def test_a_card_charts_all_that_its_figures_cover():
    """The forecast is far too high for most of a year, and perfect at its end."""
    rows = [("a", day(d - 1), day(d), 10.0 if d >= 248 else 50.0, 10) for d in range(360)]
    card = section(compare(frame("series_id origin date mean actual", *rows)).to_html(), "costliest")
    assert f"bias of +{100 * 4 * 248 / 360:.1f}%, over 360 forecasts" in words(card)
    assert f"origins {day(-1)} to {day(358)}" in words(card)
    assert re.findall(r'<text class="x[^>]*>(.*?)<', card) == ["1 Jan 2024", "25 Dec 2024"]


def test_a_card_says_when_other_lags_hold_the_bias():
    rows = [("a", day(d - lag), day(d), 10.0 * lag, 10) for d in range(9) for lag in (1, 5)]
    card = words(section(compare(frame("series_id origin date mean actual", *rows)).to_html(), "costliest"))
    assert re.search(r"bias of \+200\.0%, over 18 forecasts\. The chart has 9 .* with a bias of 0\.0%", card)


def test_each_column_says_its_own_direction(demo):
    header = table(demo.to_html(), "Leaderboard")[0]
    assert {"MRPS lower is better", "Bias best at 0", "Gain on baseline higher is better"} <= set(header)
    assert "Lower is better" not in section(demo.to_html(), "leaderboard")


def test_the_page_speaks_to_a_planner(demo):
    text = words(demo.to_html().partition('<section id="glossary"')[0])
    assert "0.693" not in text and "Surely reached" not in text
    assert "up to about 5 a week" in text and re.search(r"An error of [\d,]+ units × price", text)


@pytest.mark.parametrize(
    ("low", "high", "period", "expected"),
    [
        (math.log(2), 20, "day", "about 5 a week to 20 a day"),
        (0, math.log(2), "week", "up to about 3 a month"),
        (0, math.log(2), "hour", "up to about 17 a day"),
        (0.7, None, "integer", "7 per 10 periods or more"),
        (1, None, "month", "1 a month or more"),
    ],
)
def test_rates_are_given_in_whole_units(low, high, period, expected):
    assert rate_range(low, high, period) == expected


def test_every_date_on_an_axis_has_its_year(demo):
    labels = re.findall(r'<text class="x[^>]*>([^<]*(?:Apr|May|Jun|Jul)[^<]*)<', demo.to_html())
    assert len(labels) > 20 and all("2025" in label for label in labels)


def test_a_section_that_is_left_out_says_why():
    page = compare(frame("series_id point actual", ("a", 2, 2))).to_html()
    reasons = words(page.partition('class="absent"')[2])
    for name, topic in {
        "errors": "Breakdowns: No origin is given",
        "costliest": "Costliest series: model made no error",
        "surprises": "Surprises: No sale lay outside",
        "honesty": "Uncertainty: Every forecast is certain",
        "stability": "Stability: This needs",
        "rates": "Errors by rate of sales: This needs",
    }.items():
        assert f'id="{name}"' not in page and topic in reasons
    assert "Totals" not in words(page) and "Value added" not in words(page)


def test_no_gain_is_claimed_where_nothing_sold():
    forecasts, actuals = shop(series=3, days=5)
    page = compare(forecasts, actuals.assign(actual=0)).to_html()
    assert "Nothing sold here" in words(page) and not re.search(r"−[\d,]{4,}%|Gain on baseline", words(page))


def test_a_vast_loss_is_a_multiple():
    forecasts, actuals = shop(series=3, days=5, models=["a"])
    result = compare(forecasts.assign(mean=forecasts["mean"] * 4), actuals)
    own = find(result.summary["baseline"], segment="all")
    assert table(result.to_html(), "Leaderboard")[1][-1] == f"{own['score'] / own['baseline_score']:.0f}× worse"


def test_wape_and_accuracy_by_lag():
    rows = [("a", day(d - lag), day(d), 10.0 + lag, 10) for d in range(5) for lag in (1, 2, 3, 4)]
    page = compare(frame("series_id origin date mean actual", *rows), lags=[1, 4, 9]).to_html()
    assert table(page, "WAPE by lag")[1] == ["model", "10.0% accuracy 90.0%", "40.0% accuracy 60.0%", "–"]
    assert "No compared forecast has the lag 9." in words(page)


def test_the_champions_advice_leads_the_page():
    result = compare(*shop(series=40, days=60, horizons=1), champion="high")
    assert result.record.decisions[0].advice == "switch"
    assert words(section(result.to_html(), "verdict")).startswith("Should the champion be replaced? Switch to good")


def test_doubtful_data_crowns_nobody():
    forecasts, actuals = shop(series=40, days=30, horizons=1)
    left_out = (forecasts["model"] == "good") & forecasts["series_id"].isin([f"s{i}" for i in range(34, 40)])
    result = compare(
        forecasts[~left_out].assign(mean=lambda rows: rows["mean"].where(rows["model"] == "good", rows["mean"] / 1.4)),
        actuals,
    )
    assert result.record.verdicts[0].standing == "doubtful"
    top = section(result.to_html(), "verdict").partition('class="calls"')[0]
    assert 'class="warnings"' in top and 'class="model' not in top and 'class="lead' not in top


def test_the_stair_steps():
    steps = {"naive": [14, 6, 14, 6], "stat": [12, 8, 12, 8], "final": [13, 10, 12, 8]}
    rows = [(model, series, point, 10) for model, points in steps.items() for series, point in enumerate(points)]
    page = compare(frame("model series_id point actual", *rows), value_added=list(steps)).to_html()
    _, stat, final = table(page, "Value added")
    assert stat[:6] == ["stat after naive", "4", "4.000", "2.000", "+50.0%", "100.0%"]
    assert final[4:] == ["+12.5%", "50.0%", "+25.0% 50.0% of the rows", "– none"]


def test_the_grid_of_totals_shows_where_the_leader_changes():
    """One model is a little low every day. The other misses by more, in turns that cancel."""
    rows = [
        (model, f"s{series}", day(origin), day(origin + lag), point, 10)
        for series in range(8)
        for origin in range(0, 20, 2)
        for lag in (1, 2)
        for model, point in (("steady", 9), ("swings", 10 + 3 * (-1) ** lag))
    ]
    result = compare(
        frame("model series_id origin date point actual", *rows), totals=[{"name": "both", "horizons": "1-2"}]
    )
    totals = section(result.to_html(), "totals")
    assert "steady leads in the single forecasts, but swings leads in “both”" in words(totals)
    assert [[cell.split()[0] for cell in row] for row in table(totals, "Models by total")[1:]] == [
        ["steady", "1.000", "2.000"],
        ["swings", "3.000", "0.000"],
        ["Verdict", "steady", "swings"],
    ]


def test_a_part_of_the_data_is_named_as_one():
    page = compare(*shop(days=5), horizons="1", only={"series_id": ["s8", "s9"]}).to_html()
    assert "A part of the data: only lag 1; series_id s8 or s9." in words(page)


def test_errors_by_rate_are_drawn_at_what_then_sold():
    """Series that sold 2 and 5 a period both go on to sell 30, and one that sold 50 falls to 3."""
    rates = {"a": (2, 30), "b": (5, 30), "c": (50, 3)}
    actuals = frame("series_id date actual", *((s, d, rate[d >= 12]) for s, rate in rates.items() for d in range(24)))
    summary = compare(actuals[actuals["date"] >= 12].drop(columns="actual").assign(origin=11, point=12), actuals).record
    chart = rate_chart(summary.by_rate, summary.catalog["relative_mae"], {"model": "m0"}, "")
    drawn = np.array(chart.marks[-2].path.removeprefix("M").split(), float).reshape(-1, 2) / 1000
    expected = [[chart.x.place(sold), 1 - chart.y.place(abs(12 - sold) / sold)] for sold in (3, 30)]
    assert drawn == pytest.approx(np.array(expected), abs=1e-3)
