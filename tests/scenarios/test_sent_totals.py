"""Series that were sent as totals of others are never pooled with them."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from scorecast.flows import InputError, compare
from scorecast.sql.derive.id_parts import split_ids
from scorecast.sql.derive.sent import Sample, find_levels
from support import day, find, frame, score

REGIONS, GOODS = ("nord", "sued", "west"), ("milk", "tea", "rice", "oil")


def level(result, name, model):
    return find(find(result.summary["totals"], name=name)["scores"], model=model, segment="all")


def test_a_total_row_as_sktime_writes_it(cases):
    result = compare(cases / "total-rows/forecasts.csv")
    assert (score(result, "high")["n"], result.summary["sales"]["total"]) == (6, 60)
    assert result.summary["verdicts"][0]["leader"] == "high"
    (total,) = result.summary["totals"]
    assert (total["name"], total["sent"], total["verdicts"][0]["leader"]) == ("sent: total", True, "split")
    assert score(compare(cases / "total-rows/forecasts.csv", sent_totals="pooled"), "high")["n"] == 9


def test_hierarchicalforecasts_levels(cases):
    forecasts = pd.read_parquet(cases / "hierarchy/reconciled.parquet")
    result = compare(forecasts, cases / "hierarchy/actuals.parquet")
    rows = [score(result, "AutoETS"), *(level(result, name, "AutoETS") for name in ("sent: level 2", "sent: total"))]
    assert [row["actual"] for row in rows] == [51_399] * 3
    assert [row["wape"] for row in rows] == pytest.approx([0.566377, 0.364373, 0.276618], abs=1e-6)

    depth = forecasts.unique_id.str.count("/")
    sent, parts = (forecasts[depth == each].groupby(["cutoff", "ds"]).AutoETS.sum() for each in (0, 2))
    gaps = {row["model"]: row["gap"] for row in find(result.summary["totals"], name="sent: total")["coherence"]}
    assert gaps.pop("AutoETS") == pytest.approx((sent - parts).abs().sum() / parts.sum())
    assert list(gaps.values()) == pytest.approx([0, 0, 0], abs=1e-6)


def found_totals(ids, sales, columns=1):
    sample = Sample(sales=sales, known=sales > 0, has_actuals=np.ones(len(ids), bool))
    levels = find_levels(split_ids(pa.array(ids), columns), sample)
    return [{ids[total]: int((each.total_of == total).sum()) for total in each.totals} for each in levels]


def spelled(leaf, region, everything, good=None, periods=12):
    """Ids and sales of a hierarchy, and the number of parts of each total by level."""
    sales = np.random.default_rng(0).poisson(np.arange(2, 26, 2).reshape(3, 4, 1), (3, 4, periods)).astype(float)
    series = {
        leaf.format(r=r, g=g, n=4 * i + j): sales[i, j] for i, r in enumerate(REGIONS) for j, g in enumerate(GOODS)
    }
    levels = [{everything: sales.sum(axis=(0, 1))} if everything else {}]
    levels.append(
        {region.format(r=r): row for r, row in zip(REGIONS, sales.sum(axis=1), strict=True)} if region else {}
    )
    levels.append({good.format(g=g): row for g, row in zip(GOODS, sales.sum(axis=0), strict=True)} if good else {})
    for each in levels:
        series |= each
    return (
        list(series),
        np.array(list(series.values())),
        [dict.fromkeys(each, 12 // len(each)) for each in levels if each],
    )


@pytest.mark.parametrize(
    ("columns", "patterns"),
    [
        (1, ("total/{r}/{g}", "total/{r}", "total", "total/{g}")),
        (1, ("acme/{r}/{g}", "acme/{r}", "acme")),
        (1, ("{r}|{g}", "{r}", None)),
        (2, ("{r}_{g}", "{r}___total", "__total___total")),
        (2, ("{r}_{g}", "{r} Total_", "Grand Total_")),
        (2, ("{r}_{g}", "{r}_Subtotal", None)),
        (2, ("{r}_{g}", "{r}_Gesamt", "Alle_Gesamt", "Alle_{g}")),
        (2, ("{r}_{g}", "{r} Ergebnis_", "Gesamtergebnis_")),
        (1, ("{n}", None, "US")),
        (1, ("{n}", "{r}", "Land", None, 40)),
    ],
)
def test_totals_are_found_whatever_they_are_called(columns, patterns):
    ids, sales, expected = spelled(*patterns)
    assert found_totals(ids, sales, columns) == expected


def named_subtotals(groups, periods, series=240):
    """Products, and a level of sums for each array of their groups. No id says which is which."""
    rng = np.random.default_rng(0)
    sales = rng.poisson(rng.uniform(3, 30, (series, 1)), (series, periods)).astype(float)
    rows, levels = {f"sku{index}": row for index, row in enumerate(sales)}, []
    for name, group in zip("ab", groups, strict=False):
        sums = {f"{name}{each}": sales[group == each].sum(axis=0) for each in np.unique(group)}
        rows, levels = rows | sums, [*levels, set(sums)]
    return rows, levels, sales.sum(axis=0)


@pytest.mark.parametrize("top", [None, "Total", "Gesamt"])
@pytest.mark.parametrize(
    ("groups", "periods"),
    [
        pytest.param([np.arange(240) % 3], 52, id="three"),
        pytest.param([np.arange(240) % 20], 12, id="more than periods"),
        pytest.param([np.arange(240) % 2, np.arange(240) % 6], 26, id="nested"),
        pytest.param([np.arange(240) % 3, np.arange(240) % 4], 26, id="crossed"),
        pytest.param([np.digitize(np.arange(240), [2, 4, 100])], 52, id="small ones"),
    ],
)
def test_subtotals_are_found_among_more_series_than_periods(groups, periods, top):
    rows, levels, total = named_subtotals(groups, periods)
    found = found_totals(
        [*rows, top][: len(rows) + bool(top)], np.array([*rows.values(), total][: len(rows) + bool(top)])
    )
    assert [set(each) for each in found] == [{top}] * bool(top) + levels
    assert not top or found[0][top] >= 240


def test_series_that_move_as_one_hold_no_subtotals():
    sales = np.outer(np.arange(1, 21), np.arange(3, 15)).astype(float)
    assert found_totals([f"sku{index}" for index in range(20)], sales) == []


def test_subtotals_that_cannot_be_told_stop_the_run():
    rows, _, total = named_subtotals([np.arange(240) % 3], 12)
    rows["a0"] += np.arange(12) % 2
    sales = frame(
        "series_id date actual",
        *((k, day(d), v) for k, row in (rows | {"Total": total}).items() for d, v in enumerate(row)),
    )
    with pytest.raises(InputError, match="2 times the total 'Total'"):
        compare(sales.assign(point=5.0))
    sales["series_id"] = sales["series_id"].str.replace(r"^a\d", r"\g<0> subtotal", regex=True)
    assert score(compare(sales.assign(point=5.0)), "model")["actual"] == total.sum()


def test_a_total_may_be_rounded_or_half_loaded():
    ids, sales, expected = spelled("{n}", None, "US")
    sales *= 100
    sales[-1] += np.arange(12) % 3
    sales[:6, -1] = 0
    assert found_totals(ids, sales) == expected


def test_paths_under_a_total_are_levels_even_where_some_of_their_parts_are_absent():
    ids, sales, expected = spelled("total/{r}/{g}", "total/{r}", "total")
    kept = [index for index, name in enumerate(ids) if not name.endswith("tea")]
    found = found_totals([ids[index] for index in kept], sales[kept])
    assert [set(each) for each in found] == [set(each) for each in expected]


@pytest.mark.parametrize("in_actuals", [True, False])
def test_a_sheets_subtotal_rows(tmp_path, in_actuals):
    rows = [("North", "milk", 10, 12), ("North", "tea", 4, 6), ("North Total", "", 14, 18)]
    rows += [
        ("South", "milk", 20, 22),
        ("South", "tea", 2, 4),
        ("South Total", "", 22, 26),
        ("Grand Total", "", 36, 44),
    ]
    sold = frame("Region Product 2024-01 2024-02", *rows)
    sold.assign(**{month: sold[month] + 1 for month in sold.columns[2:]}).to_csv(tmp_path / "plan.csv", index=False)
    sold[in_actuals | (sold.Product != "")].to_csv(tmp_path / "sales.csv", index=False)
    result = compare(tmp_path / "plan.csv", tmp_path / "sales.csv")
    found = [score(result, "plan"), level(result, "sent: Region", "plan"), level(result, "sent: total", "plan")]
    assert [(row["n"], row["actual"]) for row in found] == [(8, 80), (4, 80), (2, 80)]
    assert [row["wape"] for row in found] == pytest.approx([8 / 80, 4 / 80, 2 / 80])


def test_subtotals_that_do_not_name_their_parts_are_still_set_apart():
    ids, sales, expected = spelled("{n}", "{r} total", "Total", periods=6)
    assert [set(each) for each in found_totals(ids, sales)] == [set(each) for each in expected]


@pytest.mark.parametrize("seed", range(30))
def test_ordinary_series_are_left_alone(seed):
    rng = np.random.default_rng(seed)
    names = [
        "colgate_total",
        "colgate_fresh",
        "colgate_kids",
        "shirt",
        "shirt_red",
        "shirt_blue",
        "fage total_1",
        "fage_2",
    ]
    ids = names[: rng.integers(3, 9)] + [f"{n % 3}_{n}" for n in range(rng.choice([0, 5, 200]))]
    rates = np.resize([2.0, 1, 1], len(ids)) * rng.choice([0.02, 0.5, 30, 3000])
    sales = rng.poisson(rates[:, None], (len(ids), rng.choice([12, 100]))).astype(float)
    assert found_totals(ids, sales) == []
    assert found_totals(["a", "b", "c"], np.outer([1.0, 2, 3], np.ones(30))) == []


def shops():
    rows = [(store, good, day(d), 10.0 * (1 + d)) for store in ("x", "y") for good in "pq" for d in range(3)]
    parts = frame("store good date actual", *rows)
    totals = parts.groupby(["store", "date"], as_index=False).actual.sum().assign(good="Total")
    return parts, totals


@pytest.mark.parametrize("with_actuals", [True, False])
def test_a_level_is_named_by_its_columns_and_needs_no_actuals_of_its_own(with_actuals):
    parts, totals = shops()
    sent = pd.concat([parts.assign(point=parts.actual), totals.assign(point=1.5 * totals.actual)])
    columns = {"series_id": ["store", "good"]}
    gates = [{"model": "m", "total": "sent: store", "metric": "bias", "max": 0.1}]
    result = compare(
        sent.drop(columns="actual").assign(model="m"),
        pd.concat([parts, totals]) if with_actuals else parts,
        columns=columns,
        actual_columns=columns,
        gates=gates,
        totals=[{"by": []}],
    )
    assert [score(result, "m")["wape"], level(result, "sent: store", "m")["wape"]] == [0, 0.5]
    assert level(result, "all series", "m")["actual"] == 240
    assert result.summary["totals"][0]["coherence"] == [{"model": "m", "n": 6, "gap": 0.5, "excess": 0.5}]
    assert not result.passed


@pytest.mark.parametrize(("name", "has_actuals"), [("Subtotal", True), ("Dairy total", False)])
def test_a_lone_subtotal_is_neither_pooled_nor_scored_against_zeros(name, has_actuals):
    sold = frame("series_id actual", ("milk", 3), ("cream", 4), ("rice", 9), (name, 7))
    sent = sold.rename(columns={"actual": "point"}).assign(model="m")
    result = compare(sent, sold if has_actuals else sold[:3], missing="zero")
    assert (score(result, "m")["n"], score(result, "m")["wape"]) == (3, 0)
    assert [row["wape"] for row in result.summary["totals"][0]["scores"][:1]] == [0] * has_actuals


def test_the_headline_is_the_lowest_level_that_has_forecasts():
    parts, totals = shops()
    columns = {"series_id": ["store", "good"]}
    sent = totals.rename(columns={"actual": "point"}).assign(model="m")
    result = compare(sent, pd.concat([parts, totals]), columns=columns, actual_columns=columns)
    assert (score(result, "m")["n"], result.summary["totals"]) == (6, [])
    assert result.summary["sales"] == {"total": 240, "unforecast": 0}


def test_vn2_by_department_and_month(data):
    folder = data / "vn2/as_published"
    (sales,) = folder.glob("*Sales.csv")
    wide = pd.read_csv(sales).set_index(["Store", "Product"])
    weeks = pd.to_datetime(wide.columns)
    seen = weeks <= "2023-12-25"
    ahead = wide.columns[~seen][:14]
    forecasts = pd.DataFrame(dict.fromkeys(ahead, wide.loc[:, seen].iloc[:, -13:].mean(axis=1)))
    result = compare(
        {"average": forecasts.reset_index()},
        sales,
        origin="2023-12-25",
        series=folder / "Week 0 - Master.csv",
        totals=[{"by": ["Department"], "period": "month"}],
    )
    department = pd.read_csv(folder / "Week 0 - Master.csv").set_index(["Store", "Product"]).Department
    # A week belongs to the month of its Thursday, so 13 weeks make January to March.
    month = (pd.to_datetime(ahead[:13]) + pd.Timedelta(days=3)).month
    expected, sold = (each[ahead[:13]].groupby(department).sum().T.groupby(month).sum() for each in (forecasts, wide))
    found = level(result, "Department by month", "average")
    assert found["n"] == 3 * department.nunique()
    assert found["wape"] == pytest.approx((expected - sold).abs().sum().sum() / sold.sum().sum(), rel=1e-9)
