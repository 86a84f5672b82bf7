import pytest
from playwright.sync_api import sync_playwright
from scorecast.cli.demo import make_demo
from scorecast.flows import compare


@pytest.fixture(scope="module")
def browser(chromium):
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-background-networking"])


@pytest.fixture
def visit(browser):
    """Opens a file, and fails the test on any request for another, or any error."""
    contexts, faults = [], []

    def open_page(path, fragment="", **options):
        contexts.append(browser.new_context(**options))
        page = contexts[-1].new_page()
        page.on("request", lambda request: request.is_navigation_request() or faults.append(request.url))
        page.on("console", lambda message: message.type != "error" or faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(error))
        page.goto(path.as_uri() + fragment)
        if options.get("java_script_enabled", True):
            page.wait_for_function("() => !document.querySelector('.explorer[hidden]')")
        return page

    yield open_page
    for each in contexts:
        each.close()
    assert faults == []


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    return compare(config=make_demo(tmp_path_factory.mktemp("demo")))


@pytest.fixture(scope="session")
def demo_page(demo, tmp_path_factory):
    return demo.save(tmp_path_factory.mktemp("page"))


@pytest.fixture(scope="session")
def flusight(data):
    return compare(data / "flusight")
