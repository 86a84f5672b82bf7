"""A file of the store, with what tells whether it is still as it was written."""

import zlib
from pathlib import Path
from typing import Self

import pyarrow as pa
import pyarrow.parquet as pq
from pydantic import BaseModel, ConfigDict

from ..durable import flush

_BLOCK_BYTES = 1 << 20


class Saved(BaseModel):
    """The base of all that the manifest holds. A new field needs a default, so that older stores open."""

    model_config = ConfigDict(frozen=True, defer_build=True)


def _checksum(path: Path) -> int:
    checksum = 0
    with path.open("rb") as file:
        while block := file.read(_BLOCK_BYTES):
            checksum = zlib.crc32(block, checksum)
    return checksum


class StoredFile(Saved):
    name: str
    """Its path within the store."""
    size: int
    checksum: int | None = None
    """CRC-32. Format 1 had none."""

    @classmethod
    def seal(cls, folder: Path, name: str) -> Self:
        """Force a finished file to disk, and describe it."""
        path = folder / name
        flush(path)
        return cls(name=name, size=path.stat().st_size, checksum=_checksum(path))

    def read(self, folder: Path) -> pa.Table:
        with pq.ParquetFile(folder / self.name) as file:
            return file.read()

    def is_whole(self, folder: Path, checked_ns: int) -> bool:
        """Its content is read only if something has touched it since `checked_ns`, when it was last found whole."""
        path = folder / self.name
        try:
            found = path.stat()
            untouched = self.checksum is None or max(found.st_ctime_ns, found.st_mtime_ns) < checked_ns
            return found.st_size == self.size and (untouched or _checksum(path) == self.checksum)
        except FileNotFoundError:
            return False
