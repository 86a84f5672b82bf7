import itertools
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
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
