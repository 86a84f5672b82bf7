"""What every page must satisfy, and ways to read one."""

import html
import re

from axe_playwright_python.sync_playwright import Axe

PHONE = {"width": 360, "height": 740}
_REPEATS = (
    "tbody tr:nth-child(n+3), .away, .cards li + li, figure + figure, .fold + .fold + .fold + .fold + .fold, svg *"
)
UNFOLD = "document.querySelectorAll('details').forEach(each => { each.open = true })"


def assert_sound(visit, path, fragment=""):
    """Accessible, no wider than the screen, and free of raw values: by day on a desk, and by night on a phone."""
    for options in ({}, {"color_scheme": "dark", "viewport": PHONE}):
        page = visit(path, fragment, **options)
        page.evaluate(UNFOLD)
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
        assert not re.search(
            r"\b(None|nan|NaN|inf|(?<!or )undefined|null)\b(?! yet| recorded)", page.inner_text("body")
        )
        # The audit's time grows with the cells, and later rows, cards and folds are made like the first.
        page.evaluate(f"document.querySelectorAll('{_REPEATS}').forEach(each => each.remove())")
        findings = Axe().run(page).response["violations"]
        grave = [item for item in findings if item["impact"] in ("serious", "critical")]
        assert [(item["id"], item["nodes"][0]["html"]) for item in grave] == []


def section(page, name):
    """The markup of one section, from the text of a page."""
    return re.search(rf'<section id="{name}".*?</section>', page, re.DOTALL)[0]


def words(markup):
    markup = re.sub(r"<(script|style|svg)\b.*?</\1>|</?(wbr|bdi|b)>", "", markup, flags=re.DOTALL)
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", markup)).split())


def table(markup, title, segment=None):
    """The rows of the first table of that title, header included, as lists of texts. Bold cells begin with *."""
    if segment:
        markup = markup.partition(f'data-segment="{segment}"')[2]
    found = re.search(rf'aria-label="{re.escape(title)}">\s*<table.*?</table>', markup, re.DOTALL)[0]
    return [
        [
            "*" * ("best" in tag) + words(text)
            for tag, text in re.findall(r"(<t[dh]\b[^>]*>)(.*?)(?=<t[dh]\b|$)", row, re.DOTALL)
        ]
        for row in found.split("<tr>")[1:]
    ]


def percent(text):
    return float(re.search(r"[-+]?[\d.]+(?=%)", text.replace("−", "-").replace(",", ""))[0]) / 100
