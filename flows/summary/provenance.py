"""What produced a report."""

import hashlib
from collections.abc import Sequence
from importlib.metadata import version

from ...reports.summary.data import Provenance, ScoringSettings
from ...sql.rules import Rules
from ..settings import Settings


def provenance(rules: Rules, settings: Settings, fingerprints: Sequence[str]) -> Provenance:
    return Provenance(
        version=version("scorecast"),
        fingerprint=hashlib.blake2b("".join(fingerprints).encode(), digest_size=8).hexdigest(),
        forecasts=settings.forecasts.display_name,
        actuals=settings.actuals.display_name,
        settings=ScoringSettings(
            rank_by=settings.evaluation.rank_by,
            models=settings.evaluation.models,
            lags=settings.report.lags,
            **dict(rules),
        ),
    )
