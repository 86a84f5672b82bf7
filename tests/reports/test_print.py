"""Reports as PDF, read back page by page."""

import re

import numpy as np
import pandas as pd
import pytest
from scorecast.flows import compare
from support import frame

MODELS = [f"model{index:02}" for index in range(25)]
CATEGORIES = [f"cat{index:02}" for index in range(60)]


def height_of(word, boxes):
    box = re.search(rf'yMin="([\d.]+)" xMax="[\d.]+" yMax="([\d.]+)">{word}<', boxes)
    return float(box[2]) - float(box[1])


@pytest.fixture(scope="module")
def wide(tmp_path_factory):
    """Tables that are wider than a page, and longer."""
    model, series = np.indices((len(MODELS), len(CATEGORIES))).reshape(2, -1)
    rows = pd.DataFrame({"model": np.take(MODELS, model), "series_id": series, "actual": 5 + series % 3})
    attributes = pd.DataFrame({"series_id": range(len(CATEGORIES)), "category": CATEGORIES})
    return compare(rows.assign(mean=6 + model / 10), series=attributes).save(tmp_path_factory.mktemp("wide"))


@pytest.mark.parametrize("scripts", [True, False])
def test_wide_long_and_folded_tables_print_whole(pdftotext, visit, wide, tmp_path, scripts):
    pdf = visit(wide, java_script_enabled=scripts).pdf(format="A4")
    pages = [page for page in pdftotext(pdf, "-layout").split("\f") if re.search(r"^\s*cat\d\d ", page, re.MULTILINE)]
    assert len(pages) > 4
    for page in pages:
        header, first_row = (re.search(start, page, re.MULTILINE) for start in (r"^\s*category\b", r"^\s*cat\d\d "))
        assert header and header.start() < first_row.start()
    headers = " ".join(re.findall(r"^\s*category\b.*", "".join(pages), re.MULTILINE))
    assert [model for model in MODELS if model not in headers] == []
    assert "No. 12" in pdftotext(pdf) and "rank_by = mrps" in pdftotext(pdf)

    narrow = visit(compare(frame("series_id mean actual", ("a", 2, 4))).save(tmp_path)).pdf(format="A4")
    heights = [height_of("comparison", pdftotext(each, "-bbox", "-l", "1")) for each in (pdf, narrow)]
    assert heights[0] == pytest.approx(heights[1])


def test_print_is_light_and_has_every_segment(visit, demo_page):
    page = visit(demo_page, color_scheme="dark")
    page.emulate_media(media="print")
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(255, 255, 255)"
    assert page.locator("#leaderboard [data-segment]:visible").count() == 4
