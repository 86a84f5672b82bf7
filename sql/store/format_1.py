"""Reads a manifest of format 1, which kept scores but no inputs. No other file changes in the migration."""

from ...metrics.findings import Note
from ..rules import Rules
from .files import Saved, StoredFile
from .manifest import Manifest, StoredPart

_SUMS = ("totals", "slices", "counts", "surprises")


class _Part(Saved):
    key: int
    fingerprint: str
    rules: str
    id: int
    scores: list[str]
    sums: str
    """The stem of its files of sums."""
    sizes: list[int]
    """The bytes in each of its files: the scores, then the sums."""
    forecasts: int
    newest: int | None

    def migrated(self) -> StoredPart:
        names = [*self.scores, *(f"sums/{self.sums}-{table}.parquet" for table in _SUMS)]
        files = [StoredFile(name=name, size=size) for name, size in zip(names, self.sizes, strict=True)]
        scores, sums = files[: len(self.scores)], dict(zip(_SUMS, files[len(self.scores) :], strict=True))
        return StoredPart(**self.model_dump(exclude={"scores", "sums", "sizes"}), scores=scores, sums=sums)


class _Manifest(Saved):
    rules: dict[str, Rules]
    notes: list[Note]
    parts: list[_Part]


def migrate(text: bytes) -> Manifest:
    old = _Manifest.model_validate_json(text)
    parts = {part.key: part.migrated() for part in old.parts}
    return Manifest(inherited=parts, inherited_notes=old.notes, rules=old.rules)
