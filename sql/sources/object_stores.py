"""S3, and any other store that fsspec knows. An object is fetched once, and then read as a local file."""

import errno
import os
import re
import threading
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path, PurePath, PurePosixPath
from typing import Any

from ..environment import expanded
from ..errors import InputError, SourceUnavailable
from .addresses import Address, Secrets
from .disks import DiskEntry
from .object_cache import ObjectCache
from .patience import CONNECT_SECONDS
from .protocol import SourceRequest

_REQUESTS_AT_ONCE = 8
"""A request to a store is mostly waiting."""
_LONGEST_S3_SILENCE = 60
"""No query runs there, so a silent minute is a dead connection. The client then tries twice more."""
_DENIED = re.compile(r"ACCESS_DENIED|INVALID_ACCESS_KEY|SIGNATURE|EXPIRED|INVALID_TOKEN|HTTP status (30\d|40[013])")
_NO_METADATA = "AWS_EC2_METADATA_DISABLED"
_ENVIRONMENT = threading.Lock()


@contextmanager
def _no_metadata_service() -> Iterator[None]:
    """Left alone, Amazon's client asks a fixed address for keys and a region. Users may still allow that."""
    with _ENVIRONMENT:
        is_ours = _NO_METADATA not in os.environ
        os.environ.setdefault(_NO_METADATA, "true")
        try:
            yield
        finally:
            if is_ours:
                del os.environ[_NO_METADATA]


def _endpoint(request: SourceRequest) -> str:
    usual = os.environ.get("AWS_ENDPOINT_URL_S3") or os.environ.get("AWS_ENDPOINT_URL", "")
    return expanded(request.spec.endpoint or usual, f"{request.section}.endpoint").rstrip("/")


def _s3(address: Address, request: SourceRequest, options: dict[str, Any]) -> Any:
    from fsspec.implementations.arrow import ArrowFSWrapper
    from pyarrow import fs

    spec = request.spec
    usual: dict[str, Any] = {
        "connect_timeout": min(spec.timeout, CONNECT_SECONDS),
        "request_timeout": min(spec.timeout, _LONGEST_S3_SILENCE),
    }
    if endpoint := _endpoint(request):
        usual["endpoint_override"] = endpoint
    if address.user:
        usual |= {"access_key": address.user, "secret_key": address.password}
    with _no_metadata_service():
        return ArrowFSWrapper(fs.S3FileSystem(**usual | options), skip_instance_cache=True)


def _filesystem(address: Address, request: SourceRequest, options: dict[str, Any]) -> Any:
    import fsspec

    if address.scheme in ("s3", "s3a"):
        return _s3(address, request, options)
    if address.scheme.startswith("http") or address.scheme not in fsspec.available_protocols():
        raise InputError(
            f"Scorecast does not read {address.scheme}:// addresses. Give a path, an object store such as s3://, "
            "postgresql://, or another database with its `driver`."
        )
    return fsspec.filesystem(address.scheme, skip_instance_cache=True, use_listings_cache=False, **options)


class ObjectStore:
    """Its paths are /bucket/key."""

    def __init__(self, address: Address, request: SourceRequest) -> None:
        options = address.parameters | request.spec.expanded_options(request.section)
        self._secrets = Secrets([address.user, address.password], options)
        self._scheme, self._bucket = address.scheme, PurePosixPath("/", address.host)
        self._mirror = request.session.scratch / request.session.new_name("objects")
        self._cache = request.needs.cache and ObjectCache(request.needs.cache)
        try:
            self._store = _filesystem(address, request, options)
        except InputError:
            raise
        except (ImportError, TypeError, ValueError) as error:
            raise InputError(f"{address} cannot be opened: {self._secrets.struck_from(error)}") from None
        self._home = _endpoint(request)
        self._fetched: set[PurePath] = set()

    @contextmanager
    def _explained(self, path: PurePath) -> Iterator[None]:
        try:
            yield
        except FileNotFoundError:
            raise SourceUnavailable(f"{self.shown(path)} changed while it was being read. Try again.") from None
        except Exception as error:
            if getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT):
                raise
            cause = self._secrets.struck_from(error)
            if isinstance(error, PermissionError) or _DENIED.search(str(error)):
                raise InputError(
                    f"{self.shown(path)} refused access. Check the keys, the region and `endpoint`: {cause}"
                ) from None
            if not isinstance(error, OSError):
                raise InputError(f"{self.shown(path)} cannot be read: {cause}") from None
            raise SourceUnavailable(f"{self.shown(path)} cannot be reached: {cause}") from None

    def _entry(self, facts: dict[str, Any]) -> DiskEntry:
        path = PurePosixPath("/", facts["name"].lstrip("/"))
        if ".." in path.parts:
            raise InputError(f"{self.shown(path)} has '..' in its name. Rename it.")
        return DiskEntry(
            path=path, is_folder=facts["type"] == "directory", stamp=repr(sorted(facts.items())), disk=self
        )

    def _listing(self, folder: PurePath) -> list[DiskEntry]:
        if folder == folder.parent:
            raise InputError(f"{self.shown(self._bucket)} is no bucket that can be found.")
        with self._explained(folder):
            try:
                listing = self._store.ls(_key(folder), detail=True)
            except FileNotFoundError:
                listing = []
        entries = sorted(map(self._entry, listing), key=lambda entry: entry.path)
        return [entry for entry in entries if entry.path != folder]

    def entry(self, path: PurePath) -> DiskEntry | None:
        if path == path.parent:
            return None
        with self._explained(path):
            try:
                facts = self._store.info(_key(path))
            except FileNotFoundError:
                return None
        return self._entry(facts)

    def children(self, folders: Sequence[PurePath]) -> list[list[DiskEntry]]:
        with ThreadPoolExecutor(_REQUESTS_AT_ONCE) as pool:
            return list(pool.map(self._listing, folders))

    def local(self, path: PurePath) -> Path:
        return self._mirror / _key(path)

    def shown(self, path: PurePath) -> str:
        return f"{self._scheme}://{_key(path)}"

    def fetch(self, files: Iterable[DiskEntry]) -> None:
        wanted = {file.path: file for file in files if file.path not in self._fetched}
        with ThreadPoolExecutor(_REQUESTS_AT_ONCE) as pool:
            list(pool.map(self._fetch, wanted.values()))
        self._fetched |= wanted.keys()
        if self._cache:
            self._cache.prune()

    def _fetch(self, file: DiskEntry) -> None:
        target = self.local(file.path)
        target.parent.mkdir(parents=True, exist_ok=True)
        name = self._home + self.shown(file.path)
        if self._cache and self._cache.restore(name, file.stamp, target):
            return
        with self._explained(file.path):
            before = self._store.info(_key(file.path))
            self._store.get_file(_key(file.path), str(target))
            # An object comes in several requests, so one that is replaced meanwhile would mix two versions.
            if self._store.info(_key(file.path)) != before or target.stat().st_size != before["size"]:
                raise FileNotFoundError
        if self._cache:
            self._cache.keep(name, file.stamp, target)


def _key(path: PurePath) -> str:
    return path.as_posix().lstrip("/")
