"""What a finished flow leaves in Prefect: a log line, an artifact, and an event for each failed gate."""

from prefect import get_run_logger
from prefect.artifacts import create_markdown_artifact
from prefect.events import emit_event

from ...reports.text.exports import leaderboard_markdown, markdown_text
from ..runs import Finished
from ..watching.assessment import dates_sentence
from ..watching.audience import Audience

GATE_FAILED = "scorecast.gate.failed"


def record_in_prefect(finished: Finished) -> Finished:
    found = finished.found
    get_run_logger().info(finished.message)
    if report := found.published:
        link = Audience.of(finished.settings).link(report.page)
        place = link or str(report.page)
        paragraphs = [
            markdown_text(f"{dates_sentence(report.result.record.window)} {found.staleness or ''}"),
            # Prefect's UI drops a link to a file, so a report with no address is named by its path.
            None if link else f"The report is {markdown_text(place)}",
            leaderboard_markdown(report.result.record, link),
        ]
    else:
        place, paragraphs = None, list(map(markdown_text, found.message.splitlines()))
    create_markdown_artifact("\n\n".join(filter(None, paragraphs)), key="scorecast-report")
    for gate in found.failed_gates:
        resource = {"prefect.resource.id": f"scorecast.model.{gate.model}", "prefect.resource.name": gate.model}
        emit_event(GATE_FAILED, resource, payload=gate.model_dump(mode="json") | {"report": place})
    return finished
