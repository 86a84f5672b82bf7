"""Keeps status.json true, and tells people when it changes."""

import datetime
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import filelock

from ...reports.index.status import HEADLINES, State, Status
from ...reports.text.verdicts import verdict_sentence
from ..progress import announce
from ..shelf import PAGE
from .assessment import Assessment, dates_sentence
from .audience import Audience, audience_of
from .causes import for_readers
from .notifications import Tone, send

_TONES: dict[State, Tone] = {"ok": "success", "failed": "failure", "gate_failed": "failure", "stale": "warning"}


def _now() -> datetime.datetime:
    return datetime.datetime.now(datetime.UTC)


def log_to_stderr(line: str) -> None:
    print(line, file=sys.stderr)


@dataclass(frozen=True)
class Watch:
    config: Path
    log: Callable[[str], None] = log_to_stderr
    last_known: Audience | None = None
    """For when the settings file is gone, or no longer says which workspace it means."""

    def _audience(self) -> Audience | None:
        return audience_of(self.config) or self.last_known

    @contextmanager
    def turn(self, flow_run: str | None = None) -> Iterator[str | None]:
        """Waits for any other run, and records how this one fails. Gives the id of a run that was killed before it."""
        audience = self._audience()
        if audience is None:
            yield None
            return
        audience.workspace.mkdir(parents=True, exist_ok=True)
        announce("Waiting for any other run")
        with filelock.FileLock(audience.workspace / "run.lock"), self.failures():
            killed = audience.shelf.status().flow_run
            try:
                _update(audience, running_since=_now(), flow_run=flow_run)
                # A run that is retried from Prefect's UI keeps its id.
                yield None if killed == flow_run else killed
            finally:
                with self._unrecorded():
                    _update(audience, running_since=None, flow_run=None)

    @contextmanager
    def failures(self) -> Iterator[None]:
        """Records an error of this block, unless an inner block has."""
        began = _now()
        try:
            yield
        except Exception as error:
            self.run_failed(str(error) or type(error).__name__, unless_told_since=began)
            raise

    def run_failed(self, cause: str, *, unless_told_since: datetime.datetime | None) -> None:
        if audience := self._audience():
            last_run = audience.shelf.status().last_run
            if not (last_run and unless_told_since and last_run >= unless_told_since):
                with self._unrecorded():
                    self._set_state(audience, "failed", cause, last_run=_now(), remarks=())

    def schedule_failed(self, cause: str) -> None:
        if audience := self._audience():
            with self._unrecorded():
                self._set_state(audience, "failed", cause, next_run=None)

    def expect_run(self, due: datetime.datetime | None) -> None:
        audience = self._audience()
        if audience and audience.shelf.status().next_run != due:
            _update(audience, next_run=due)

    def run_ended(self, found: Assessment, *, new_data: bool, remarks: tuple[str, ...], by_the_clock: bool) -> None:
        """A run `--as-of` a date is not `by_the_clock`, so its data does not become overdue as time passes."""
        if not (audience := self._audience()):
            return
        now, before, verdict = _now(), audience.shelf.status(), None
        if audience.notify.verdicts and (report := found.published) and report.is_new and report.is_latest:
            summary = report.result.record
            verdict = f"{verdict_sentence(summary.verdicts[0], summary)} {dates_sentence(summary.window)}"
        self._set_state(
            audience,
            found.state,
            found.message,
            verdict=verdict,
            last_run=now,
            last_new_data=now if new_data else before.last_new_data,
            remarks=tuple(self._for_readers(audience, remark) for remark in remarks),
            overdue_from=found.overdue_from if by_the_clock else None,
            # A `serve` that is still there sets it again. One that was stopped for good is no longer waited for.
            next_run=before.next_run if before.next_run and before.next_run > now else None,
        )

    def _set_state(
        self, audience: Audience, state: State, cause: str, verdict: str | None = None, **fields: object
    ) -> None:
        message, is_news = self._for_readers(audience, cause), audience.shelf.status().notified != state
        try:
            _update(audience, state=state, message=message, state_set=_now(), **fields)
        finally:
            # People are told even if the disk is full. If no address takes the message, the next run tries again.
            if is_news or verdict:
                lines = [message if is_news else None, verdict, audience.link(audience.shelf.folder / PAGE)]
                title = f"{audience.report.title}: {HEADLINES[state] if is_news else 'New verdict'}"
                body, tone = "\n".join(filter(None, lines)), _TONES[state] if is_news else "info"
                if send(audience.notify, title=title, body=body, tone=tone, log=self.log):
                    _update(audience, notified=state)

    def _for_readers(self, audience: Audience, text: str) -> str:
        return for_readers(text, audience.workspace, self.config.absolute().parent)

    @contextmanager
    def _unrecorded(self) -> Iterator[None]:
        """A status that cannot be written must not hide the error that it was to give."""
        try:
            yield
        except OSError as error:
            self.log(f"status.json could not be written: {error}")


def _update(audience: Audience, **fields: object) -> None:
    shelf = audience.shelf
    with shelf.changing():
        shelf.save_status(Status.model_validate(dict(shelf.status()) | fields))
