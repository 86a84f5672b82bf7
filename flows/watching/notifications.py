"""Messages through Apprise. Its addresses hold keys, so one is only ever named by its place in the list."""

import logging
from collections.abc import Callable
from typing import Literal

from pydantic import SecretStr

from ...sql.environment import expanded
from ...sql.errors import InputError
from ...sql.section import Section

Tone = Literal["info", "success", "warning", "failure"]


class Notify(Section):
    urls: list[SecretStr] = []
    verdicts: bool = False
    """Whether each new report's verdict is sent too."""


def send(notify: Notify, *, title: str, body: str, tone: Tone, log: Callable[[str], None]) -> bool:
    """Whether any address took the message. Each that did not is logged, and nothing is raised."""
    delivered = False
    for place, url in enumerate(notify.urls, 1):
        if problem := _problem_in_sending(url, title, body, tone):
            log(f"The message to address {place} of notify.urls was not sent: {problem}")
        else:
            delivered = True
    return delivered


def _problem_in_sending(url: SecretStr, title: str, body: str, tone: Tone) -> str | None:
    import apprise

    # Its log lines, and those of its HTTP client, quote the address.
    for name in ("apprise", "urllib3"):
        logging.getLogger(name).setLevel(logging.CRITICAL + 1)
    service = apprise.Apprise()
    try:
        if not service.add(expanded(url.get_secret_value(), "notify.urls")):
            return "Apprise does not know such an address."
        # As plain text, a model's name is escaped for services that read markup.
        if not service.notify(body, title, tone, body_format="text"):
            return "the service refused it, or could not be reached."
    except InputError as unset:
        return str(unset)
    except Exception as error:
        return f"Apprise raised {type(error).__name__}."
    return None
