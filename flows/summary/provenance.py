"""What produced a report."""

import hashlib
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import PurePath

from ...reports.summary.data import Provenance, ScoringSettings
from ...sql.layouts.spec import TableSpec
from ...sql.rules import Rules
from ..settings import Settings

_SOURCES_NAMED = 5


def _source_name(spec: TableSpec) -> str | None:
    """Reports travel, so they hold no folder, query or filter."""
    if spec.source is None:
        return spec.table
    sources = spec.source if isinstance(spec.source, list | tuple) else [spec.source]
    names = [PurePath(source).name if isinstance(source, str | PurePath) else "in memory" for source in sources]
    extras = [spec.table, "a query" if spec.query else None, "filtered" if spec.where else None]
    return ", ".join(filter(None, [*names[:_SOURCES_NAMED], "…" if names[_SOURCES_NAMED:] else None, *extras]))


def provenance(rules: Rules, settings: Settings, fingerprints: Sequence[str]) -> Provenance:
    return Provenance(
        version=version("scorecast"),
        fingerprint=hashlib.blake2b("".join(fingerprints).encode(), digest_size=8).hexdigest(),
        forecasts=_source_name(settings.forecasts),
        actuals=_source_name(settings.actuals),
        settings=ScoringSettings(rank_by=settings.evaluation.rank_by, **dict(rules)),
    )
