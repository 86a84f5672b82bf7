"""What has changed from one report to the next, in sentences."""

import re

from ..text.wording import names
from .entry import Entry


def changes(before: Entry, now: Entry) -> list[str]:
    found = [_of_verdict(before, now), *_of_models(before.ranking, now.ranking)]
    if now.window == before.window:
        found.insert(0, "The dates are the same, but their data or the settings have changed.")
    if now.verdict.metric != before.verdict.metric and before.verdict.headline:
        found.append("The models are now ranked by another score.")
    if now.failed_gates != before.failed_gates:
        found.append(f"Failed gates: {now.failed_gates or 'none'} now, and {before.failed_gates or 'none'} before.")
    found += [f"New warning: {warning}" for warning in _only_in(now.warnings, before.warnings)]
    return found + [f"No longer so: {warning}" for warning in _only_in(before.warnings, now.warnings)]


def _of_verdict(before: Entry, now: Entry) -> str:
    old, new = before.verdict, now.verdict
    if new.leader is None:
        return "No model can be ranked now." if old.leader else "Still no model can be ranked."
    if new.leader != old.leader:
        lead = f"{new.leader} has taken the lead" + (f" from {old.leader}" if old.leader else "")
        return f"{lead}, though that is not sure." if new.runner_up and not new.decided else f"{lead}."
    if new.decided != old.decided:
        return f"{new.leader} still leads, and that is {'now' if new.decided else 'no longer'} sure."
    return f"{new.leader} still leads."


def _of_models(before: list[str], now: list[str]) -> list[str]:
    found = []
    if added := [model for model in now if model not in before]:
        found.append(f"Newly ranked: {names(added)}.")
    if gone := [model for model in before if model not in now]:
        found.append(f"No longer ranked: {names(gone)}.")
    # A model that only makes room for a newcomer, or takes the place of one that left, has not moved.
    old, new = [model for model in before if model in now], [model for model in now if model in before]
    if risen := [model for model in new if new.index(model) < old.index(model) and model != now[0]]:
        found.append(f"Moved up: {names(risen)}.")
    return found


def _only_in(these: list[str], those: list[str]) -> list[str]:
    """A warning whose counts or dates have merely moved on is the same warning."""

    def gist(warning: str) -> str:
        return re.sub(r"\d[\d,.]*", "0", warning)

    known = set(map(gist, those))
    return [warning for warning in these if gist(warning) not in known]
