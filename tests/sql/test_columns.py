"""No column is ranked as a model unless it is one, and other tools' output is read as it comes."""

import re
import tomllib

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scorecast.flows import InputError, compare
from scorecast.sql.errors import NothingToScore
from scorecast.sql.layouts.levels import levels_of
from scorecast.sql.layouts.names import Role, part_named, whole
from support import day, frame, ids_with_one_hash, note_count, score

LEVELS = np.array([0.1, 0.5, 0.9])
SOLD = np.tile([7, 10, 10, 13], 8)
KEYS = pd.DataFrame({"unique_id": np.repeat(list("abcd"), 8), "ds": [day(n) for n in range(8)] * 4, "y": SOLD})
RATES = np.random.default_rng(0).uniform(8, 12, len(KEYS))


def wis(values, actual, levels=LEVELS):
    errors = np.asarray(actual)[:, None] - np.asarray(values)
    return 2 * np.maximum(levels * errors, (levels - 1) * errors).mean()


def forms(result):
    return {model["model"]: next(iter(model["forms"])) for model in result.summary["models"]}


def advice(error):
    """The `columns` that a message offers first."""
    return tomllib.loads(re.search(r"columns = \{[^}.]*\}", str(error.value))[0])["columns"]


@pytest.mark.parametrize(
    ("names", "model", "levels"),
    [
        ("m-q-0.1 m-q-0.9", "m", [0.1, 0.9]),
        ("m-q-0.5 m-q-99.5", "m", [0.005, 0.995]),
        ("m-lo-80 m-median m-hi-80.0", "m", [0.1, 0.5, 0.9]),
        ("m.lo.95 m.hi.95", "m", [0.025, 0.975]),
        ("P10 P90", "", [0.1, 0.9]),
        ("q025 q50 q975", "", [0.025, 0.5, 0.975]),
        ("0,1 0,9", "", [0.1, 0.9]),
        ("y_q0.100 y_q0.900", "y", [0.1, 0.9]),
        ("y_0.9_lower y_0.9_upper", "y", [0.05, 0.95]),
        ("lower_2.5 upper_97.5", "", [0.025, 0.975]),
        ("Lo_80 Hi_80", "", [0.1, 0.9]),
        ("yhat1_5.0% yhat1_95.0%", "yhat1", [0.05, 0.95]),
        ("ForecastP10 ForecastP90", "Forecast", [0.1, 0.9]),
        ("p10_units p90_units", "units", [0.1, 0.9]),
        ("NHITS_ql0.9", "NHITS", [0.9]),
        ("lgb_2_quantile_0.05", "lgb_2", [0.05]),
    ],
)
def test_the_levels_in_names(names, model, levels):
    parts = [part_named(name) for name in names.split()]
    assert ({part.model for part in parts}, [level for level, _ in levels_of(parts)]) == ({model}, levels)


@pytest.mark.parametrize(
    ("name", "model", "role"),
    [
        ("yhat_lower", "yhat", Role.LOWER),
        ("model_1_upper", "model_1", Role.UPPER),
        ("mean_ci_upper", "mean", Role.UPPER),
        ("prediction_interval_lower_bound", "", Role.LOWER),
        ("lower y", "y", Role.LOWER),
        ("m-sample-12", "m", Role.DRAW),
        ("Std Dev", "", Role.SD),
        ("NHITS-total_count-1", "NHITS", Role.PARAMETER),
    ],
)
def test_the_roles_in_names(name, model, role):
    assert (part_named(name).model, part_named(name).role) == (model, role)


@pytest.mark.parametrize("name", ["AutoETS", "CrostonSBA", "AutoETS/BottomUp", "Stat Fcst", "lgbm_v2", "TiDE", "101"])
def test_a_model_s_name_is_whole(name):
    assert part_named(name) == whole(name)


@pytest.mark.parametrize(
    ("file", "model", "metric", "expected"),
    [
        ("names/fractions.csv", "honest", "wis", 0.9),
        ("names/fractions.csv", "low", "wis", 2.733333),
        ("names/percentiles.csv", "percentiles", "wis", 2.366667),
        ("names/draws.csv", "m", "mrps", 1.833333),
        ("names/bounds.csv", "yhat", "mae", 4),
        ("names/one-series.csv", "yhat", "mae", 2),
    ],
)
def test_parts_of_a_forecast_are_one_model(cases, file, model, metric, expected):
    result = compare(cases / file)
    assert score(result, model)[metric] == approx(expected, rel=1e-6)
    assert len(forms(result)) == (2 if "fractions" in file else 1)


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ({"q10": 8, "q50": 10, "q90": 12}, {"model": "quantiles"}),
        ({"NHITS_ql0.9": 12}, {"NHITS": "quantiles"}),
        ({"NHITS": 9, "NHITS-total_count-1": 4, "NHITS-probs-1": 0.3}, {"NHITS": "poisson"}),
        ({"ets": RATES, "price": RATES[::-1], "is_promo": SOLD % 2}, {"ets": "poisson"}),
        (
            {"CrostonClassic": RATES, "CrostonSBA": RATES - 1},
            dict.fromkeys(["CrostonClassic", "CrostonSBA"], "poisson"),
        ),
        ({"ours": RATES, "low": RATES * 0.8}, {"ours": "poisson", "low": "poisson"}),
        ({"ses_0.1": RATES, "ses_0.3": RATES[::-1]}, {"ses_0.1": "poisson", "ses_0.3": "poisson"}),
        ({"gbm_0.1": RATES, "gbm_0.9": RATES + 4}, {"gbm": "quantiles"}),
        ({"rolling_mean": 9, "rolling_median": 8}, {"rolling_mean": "poisson", "rolling_median": "poisson"}),
        ({"0": 9, "1": 12, "2": 7}, {"model": "samples"}),
        ({"ets": 9, "Actuals": SOLD, "y_true": SOLD, "sales": SOLD, "on_hand": RATES}, {"ets": "poisson"}),
        ({"ets": 9, "Mean": 8, "Median": 7}, {"ets": "poisson", "Mean": "poisson", "Median": "poisson"}),
        ({"y_s0": 9, "y_s1": 12}, {"model": "samples"}),
        ({"predictions": 10, "0.1": 8, "0.9": 12, "target_name": "y"}, {"predictions": "quantiles"}),
        ({"a": 10, "a_sd": 5, "b": 9}, {"a": "negative_binomial", "b": "poisson"}),
    ],
)
def test_what_is_a_model(columns, expected):
    assert forms(compare(KEYS.assign(**columns))) == expected


@pytest.mark.parametrize(
    ("columns", "doubt"),
    [
        ({"ours": RATES, "cautious": RATES - 2 * np.sqrt(RATES)}, "'cautious' never lies above 'ours'"),
        ({"ours": RATES, "worst": RATES * 0.8, "best": RATES * 1.2}, "never lies above"),
        ({"ets": RATES, "ets_upside": RATES + 3}, "never lies above"),
        ({"ets": RATES, "aktion": SOLD % 2}, "only 0 and 1"),
        ({"ets": RATES, "verkauf": SOLD}, "repeats the actuals"),
        ({"ets": RATES, "competitor_price": RATES[::-1]}, "may be an input"),
        ({"ets": RATES, "p10": 5, "p90": 15}, "whose"),
    ],
)
def test_an_open_reading_is_asked_about(columns, doubt, tmp_path):
    KEYS.assign(**columns).to_csv(tmp_path / "f.csv", index=False)
    with pytest.raises(InputError, match=doubt) as error:
        compare(tmp_path / "f.csv")
    assert list(forms(compare(tmp_path / "f.csv", columns=advice(error)))) == sorted(advice(error)["mean"])


def test_bounds_count_once_their_level_is_given():
    table = KEYS.assign(yhat=14, yhat_lower=10, yhat_upper=18)
    assert note_count(compare(table), "unused_spread") == 2
    result = compare(table, columns={"q10": "yhat_lower", "q90": "yhat_upper"})
    assert score(result, "yhat")["wis"] == approx(wis([10, 18], SOLD, LEVELS[::2]))
    table = KEYS.assign(a=14, b=9, one=10, other=5)
    result = compare(table, columns={"mean": ["a", "b"], "q2.5": ["one", "other"]})
    assert [score(result, name)["wis"] for name in "ab"] == approx([wis([q], SOLD, np.array([0.025])) for q in (10, 5)])


def test_a_model_of_only_quantiles_can_be_listed():
    table = KEYS.assign(a_q10=5, a_q90=15, b=9, c=8)
    assert forms(compare(table, columns={"mean": ["a", "b"]})) == {"a": "quantiles", "b": "poisson"}


def test_draws_beside_a_column_per_model():
    rows = pd.concat(KEYS.assign(sample_id=n, a=value, b=11) for n, value in enumerate([10, 14, 18]))
    result = compare(rows)
    assert [score(result, name)["mrps"] for name in "ab"] == approx([1.833333, 2], rel=1e-6)


@pytest.mark.parametrize("sd", [2.0, 5.0])
def test_the_variance_is_the_square_of_sd(sd):
    table = KEYS.rename(columns={"unique_id": "series_id"}).assign(mean=10.0)
    with_sd, with_variance = (
        score(compare(table.assign(**each)), "model") for each in ({"SD": sd}, {"variance": sd**2})
    )
    assert with_sd["mrps"] == with_variance["mrps"] != score(compare(table), "model")["mrps"]


def test_a_planner_s_columns_are_a_model_each(cases):
    columns = {"series_id": "SKU", "date": "Week", "origin": "Snapshot"}
    result = compare(cases / "planner/forecasts.csv", cases / "planner/sales.csv", columns=columns)
    assert [score(result, name)["mae"] for name in ("Stat Fcst", "Final Fcst")] == [1, 0.5]


def test_unknown_numbers_outside_nixtla_are_asked_about():
    with pytest.raises(InputError, match="nothing says that 'menge' holds a forecast"):
        compare(KEYS.rename(columns={"unique_id": "series_id"}).assign(menge=3))


def test_prophet(cases, data):
    for file, actuals in (("prophet_cv.csv", None), ("prophet_predict.csv", data / "vn2/actuals.parquet")):
        result = compare(cases / "tools" / file, actuals)
        assert forms(result) == {"yhat": "poisson"}
        assert score(result, "yhat")["n"] == 4


@pytest.mark.parametrize(("file", "header"), [("darts_q.csv", 1), ("sktime_q.csv", 3)])
def test_darts_and_sktime(cases, data, file, header):
    sent, sales = pd.read_csv(cases / "tools" / file, skiprows=header, header=None), data / "vn2/actuals.parquet"
    ids, dates, values = (sent[4], sent[0], sent[[1, 2, 3]]) if header == 1 else (sent[0], sent[1], sent[[2, 3, 4]])
    sold = pd.read_parquet(sales).astype({"date": str}).set_index(["series_id", "date"])["actual"]
    actual = [sold[name, date[-10:]] for name, date in zip(ids, dates, strict=True)]
    assert score(compare(cases / "tools" / file, sales), file[:-4])["wis"] == approx(wis(values, actual))


def test_a_forecast_named_y_is_asked_about(cases, data):
    sources = cases / "tools/sktime_pt.csv", data / "vn2/actuals.parquet"
    with pytest.raises(InputError, match="If 'y' is the forecast") as error:
        compare(*sources)
    assert score(compare(*sources, columns=advice(error)), "sktime_pt")["n"] == 4


def test_files_of_yhat_are_rivals_only_if_they_disagree():
    early, late = (KEYS[side(KEYS["ds"] < day(4))].assign(yhat=9) for side in (np.asarray, np.logical_not))
    assert list(forms(compare({"early": early, "late": late}))) == ["yhat"]
    assert list(forms(compare({"a": early, "b": early.assign(yhat=8)}))) == ["a", "b"]


def test_a_column_per_series(cases):
    assert score(compare(cases / "by-column/forecasts.csv", cases / "by-column/actuals.csv"), "forecasts")["mae"] == 1
    sheet = pd.DataFrame(np.arange(1800).reshape(3, 600), pd.date_range("2024-01-01", periods=3)).add_prefix("sku ")
    assert score(compare(sheet + 1, sheet), "model")["mae"] == 1
    quantiles = pd.DataFrame({f"sku {n}_q{q}": sheet[f"sku {n}"] + 1 for n in (0, 1) for q in LEVELS})
    assert score(compare(quantiles, sheet), "model")["wis"] == approx(1)


def test_one_series_needs_no_id():
    forecasts = frame("date point", (day(0), 3), (day(1), 3))
    actuals = frame("sku date actual", ("a", day(0), 1), ("a", day(1), 3))
    for named in (actuals, actuals.rename(columns={"sku": "series_id"})):
        assert score(compare(forecasts, named), "model")["mae"] == 1
    with pytest.raises(InputError, match="no column for the series"):
        compare(forecasts, pd.concat([actuals, actuals.assign(sku="b")]), transactions=True)


def test_the_columns_beside_one_series_of_actuals_are_models():
    sales = KEYS[:8].drop(columns="unique_id")
    forecasts = sales[["ds"]].assign(cutoff=day(-1), north=RATES[:8], blend=RATES[8:16])
    assert list(forms(compare(forecasts, sales))) == ["blend", "north"]


def test_stock_outs_under_other_names_are_read_or_asked_about():
    forecasts, is_out = KEYS.drop(columns="y").assign(ets=9), np.arange(len(KEYS)) < 5
    sales = KEYS.assign(y=SOLD * ~is_out)
    with pytest.raises(InputError, match="does the column 'oos_hours' mark stock-outs") as error:
        compare(forecasts, sales.assign(oos_hours=6 * is_out))
    for flag, columns in (
        ({"Out of stock": is_out}, None),
        ({"available_mask": 1 - is_out}, None),
        ({"oos_hours": 6 * is_out}, advice(error)),
    ):
        (rows,) = compare(forecasts, sales.assign(**flag), actual_columns=columns).summary["rows"]
        assert rows["excluded"] == {"nothing_to_sell": 5}


def test_own_actuals_must_agree_with_the_separate_ones(cases):
    sources = cases / "own-actuals/cv.csv", cases / "own-actuals/sales.csv"
    with pytest.raises(InputError, match=r"(?s)2 of 2 differ.*own '20.0', separate '5.0'") as error:
        compare(*sources)
    assert score(compare(*sources, columns=advice(error)), "lgb")["mae"] == 15
    restated = KEYS.assign(y=SOLD + (np.arange(len(SOLD)) < 3))
    assert note_count(compare(KEYS.assign(ets=9), restated), "restated_actual") == 3


@pytest.mark.parametrize(
    "columns",
    [
        {"predicted": 3, "scale": ["natural", "log"]},
        {"output_type": "mean", "output_type_id": None, "value": 3, "target_variable": ["cases", "deaths"]},
    ],
)
def test_targets_are_never_pooled(columns):
    table = pd.DataFrame({"location": "a", "target_end_date": day(0), "observed": 3, **columns})
    with pytest.raises(InputError, match="never pooled") as error:
        compare(table)
    assert score(compare(table, where=re.search('where = "(.*)"', str(error.value))[1]), "model")["n"] == 1


def test_m5_s_two_halves():
    sales = frame("id d_1 d_2 d_3", ("a_evaluation", 1, 2, 9))
    forecasts = frame("id F1", ("a_validation", 2), ("a_evaluation", 9))
    with pytest.raises(InputError, match="_validation and in _evaluation"):
        compare(forecasts, sales, origin=1)
    assert score(compare(forecasts, sales, origin=1, where="id LIKE '%_validation'"), "model")["mae"] == 0


def test_an_id_saved_as_two_types_stops(tmp_path):
    for name, series_id in (("part-0.csv", "0"), ("part-1.csv", "0.0")):
        (tmp_path / name).write_text(f"series_id,date,mean,actual\n{series_id},2024-01-0{len(series_id)},1,1\n")
    with pytest.raises(InputError, match=r"'0' and '0\.0' both occur"):
        compare(tmp_path)


def test_a_frame_without_rows_is_nothing_to_score(tmp_path):
    (tmp_path / "cv.csv").write_text("unique_id,ds,cutoff,y,AutoETS\n")
    for source in (tmp_path / "cv.csv", KEYS.assign(ets=1.0)[:0]):
        with pytest.raises(NothingToScore):
            compare(source)


def test_a_hub_s_rounds_are_no_series(tmp_path):
    (folder := tmp_path / "model-output/team").mkdir(parents=True)
    for name, date in (("first", day(0)), ("second", day(7))):
        rows = frame(
            "round_id location target_end_date output_type output_type_id value", (name, "a", date, "median", None, 3)
        )
        rows.to_csv(folder / f"{name}-team.csv", index=False)
    actuals = frame("location date observation", ("a", day(0), 1), ("a", day(7), 3))
    assert score(compare(tmp_path, actuals), "team")["mae"] == 1


def test_draws_whose_ids_have_one_hash_are_different_draws():
    rows = pd.concat(
        KEYS.assign(sample_id=name, value=value, actual=11)
        for name, value in zip(ids_with_one_hash(), [10, 14], strict=True)
    )
    assert compare(rows).to_pandas("forecasts")["mean"].tolist() == [12] * len(KEYS)


def test_a_restated_actual_is_found_under_any_origin_and_between_similar_ids():
    ids = [f"store00{store}_sku000{sku}" for store in range(4) for sku in range(4)]
    sales = frame("unique_id ds y", *((name, day(d), n + d) for n, name in enumerate(ids) for d in range(4)))
    early, late = (sales.assign(cutoff=day(origin), ets=9) for origin in (-2, -1))
    assert not [
        note for note in compare(pd.concat([early, late]), sales).summary["notes"] if "restated" in note["kind"]
    ]
    late.loc[[4, 16], "y"] = late.loc[[16, 4], "y"].to_numpy()
    late.loc[late["ds"] == day(3), "y"] = 0
    assert note_count(compare(pd.concat([early, late]), sales), "restated_actual") == 2 + len(ids)
