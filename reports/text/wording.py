"""Names and sentences on scores, shared by the page, the terminal and messages."""

import math
from collections.abc import Iterable, Sequence

from ...metrics.catalog import Metric
from ...metrics.findings import Form
from ..summary import Summary
from ..summary.scores import BaselineGain, ValueAdded
from ..summary.totals import TotalScores
from .figures import gain, share

_FORMS: dict[str, str] = {
    Form.POISSON: "Poisson (a bare mean)",
    Form.NEGATIVE_BINOMIAL: "negative binomial",
    Form.POINT: "certain",
    Form.PMF: "probability table",
    Form.SAMPLES: "samples",
    Form.QUANTILES: "quantiles",
}


def label(metric: Metric) -> str:
    """A metric's name within a sentence."""
    name = metric.label
    return name if name[:2].isupper() or name == metric.name else name[0].lower() + name[1:]


def names(models: Sequence[str], most: int = 3) -> str:
    shown = models if len(models) <= most else [*models[: most - 1], f"{len(models) - most + 1:,} others"]
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def sentences(*parts: str | None) -> str:
    return " ".join(filter(None, parts))


def form_names(forms: Iterable[str]) -> str:
    return ", ".join(_FORMS.get(form, form.replace("_", " ")) for form in forms) or "nothing scored"


def baseline_sentence(rows: Sequence[BaselineGain]) -> str | None:
    """From one segment's rows of `baseline`. None where every model beats it."""
    if not (behind := [row.model for row in rows if row.skill <= 0]):
        return None
    if len(behind) == len(rows):
        return "No model beats the built-in baseline, a trailing average of sales."
    return sentences(
        f"The built-in baseline, a trailing average of sales, is not beaten by {names(behind)}.",
        "A model that sent one number meets it without its spread." if any(row.bare for row in rows) else None,
    )


def lacking_scores(summary: Summary, metrics: Iterable[Metric]) -> list[str]:
    """Why some models have no value for some of these metrics."""
    labels = {metric.name: metric.label for metric in metrics}
    owners: dict[tuple[str, str], list[str]] = {}
    for facts in summary.models:
        for metric, reason in facts.unavailable.items():
            if metric in labels:
                owners.setdefault((metric, reason), []).append(facts.model)
    alike: dict[tuple[str, str], list[str]] = {}
    for (metric, reason), models in owners.items():
        whose = "" if len(models) == len(summary.models) else f" for {names(models)}"
        alike.setdefault((whose, reason), []).append(labels[metric])
    return [f"{names(which, len(which))} cannot be given{whose}: {why}." for (whose, why), which in alike.items()]


def selection(summary: Summary) -> str:
    """How the report was narrowed, if it was."""
    settings = summary.provenance.settings
    lags = ", ".join(str(low) if low == high else f"{low} to {high}" for low, high in settings.horizons)
    parts = [f"lag {lags}"] if lags else []
    if settings.models:
        parts.append(f"the models {names(settings.models, 6)}")
    parts += [f"{name} {' or '.join(values)}" for name, values in settings.only.items()]
    return f"A part of the data: only {'; '.join(parts)}." if parts else ""


def value_added_sentence(steps: Sequence[ValueAdded], summary: Summary) -> str:
    metric = summary.catalog[summary.verdicts[0].metric]
    return f"By {label(metric)}, {names([_effect(step) for step in steps], len(steps))}."


def _effect(step: ValueAdded) -> str:
    if math.isnan(step.skill):
        return f"{step.model} cannot be set against {step.against}"
    if not step.skill:
        return f"{step.model} scores the same as {step.against}"
    if step.skill < -1:
        return f"{step.model} is {gain(step.skill)} than {step.against}"
    return f"{step.model} is {share(abs(step.skill))} {'better' if step.skill > 0 else 'worse'} than {step.against}"


def seen_from(total: TotalScores, summary: Summary) -> Summary:
    """For sentences on a total's verdict, which count in its own periods and use its own metric."""
    return summary.model_copy(
        update={"window": total.window or summary.window, "doubts": total.doubts, "verdicts": total.verdicts}
    )
