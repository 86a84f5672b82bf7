import itertools
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from scorecast.flows import InputError
from scorecast.flows.serving.report_server import serving_reports
from scorecast.sql.durable import replace_text


@pytest.mark.parametrize(
    ("address", "file", "kind"),
    [("", "index.html", "text/html"), ("latest/summary.json", "latest/summary.json", "application/json")],
)
def test_a_file_that_a_run_replaces_arrives_whole_and_is_never_cached(tmp_path, address, file, kind):
    (tmp_path / "latest").mkdir()
    versions, finished = ["short", "longer " * 2000], threading.Event()
    replace_text(tmp_path / file, versions[0])

    def publish():
        for version in itertools.takewhile(lambda _: not finished.is_set(), itertools.cycle(versions)):
            replace_text(tmp_path / file, version)

    with (
        serving_reports(tmp_path, "127.0.0.1", 0) as url,
        httpx.Client(timeout=60) as web,
        ThreadPoolExecutor() as pool,
    ):
        publisher = pool.submit(publish)
        try:
            answers = [web.get(url + address)]
            while (len(answers) < 200 or len({answer.text for answer in answers}) < 2) and not publisher.done():
                answers.append(web.get(url + address))
        finally:
            finished.set()
    assert {answer.text for answer in answers} == set(versions)
    assert {answer.headers["cache-control"] for answer in answers} == {"no-cache"}
    assert answers[0].headers["content-type"].startswith(kind)


def test_a_series_id_is_text_and_never_a_path(tmp_path):
    (tmp_path / "index.html").write_text("<form data-needs-serve hidden>")
    asked, odd_id = [], "../a b/&=#?%2e<é>"

    def series_page(series_id):
        asked.append(series_id)
        if series_id != odd_id:
            raise InputError(f"{tmp_path}/store has no series {series_id}.")
        return "<p>its page"

    with serving_reports(tmp_path, "127.0.0.1", 0, series_page) as url, httpx.Client(timeout=60) as web:
        found, unknown, unnamed = (web.get(url + "explain", params={"series": id}) for id in (odd_id, "<b>", ""))
        assert web.get(url).text == "<form data-needs-serve>"
    assert (asked, found.text, unnamed.status_code) == ([odd_id, "<b>"], "<p>its page", 400)
    assert (unknown.status_code, unknown.text) == (404, "store has no series <b>.")
    assert unknown.headers["content-type"].startswith("text/plain")
