"""The errors that users can put right."""

import re
from collections.abc import Iterable

_SHOWN = 3
SECRET_NAME = r"(?:passw(?:or)?d|pwd|secret|token|(?:access|account|api|private|secret)[_.]?key|credential)\w*"


class InputError(ValueError):
    """Bad input or settings. The message names the place, the cause and the remedy."""


class NothingToScore(InputError):
    """The inputs are sound, but no forecast has an actual yet."""


class SourceUnavailable(OSError):
    """A source is being written, or its server cannot be reached. Trying again later can succeed."""


def without_logins(text: str) -> str:
    """With the user and password taken out of any address."""
    text = re.sub(r"(?<=\w:)(//?)[^\s/:]*(:\S*)?@", r"\1", text)
    return re.sub(rf"(?i)({SECRET_NAME}\s*=\s*)('[^']*'|[^\s;&]+)", r"\1***", text)


def listed(items: Iterable[object], most: int = _SHOWN) -> str:
    """A few items, quoted, for a message."""
    every = [repr(item if len(item) < 80 else item[:77] + "...") for item in map(str, items)]
    return ", ".join(every[:most]) + (f" and {len(every) - most:,} more" if len(every) > most else "")


def described(rows: Iterable[dict[str, object]]) -> str:
    """Rows by their keys, one to a line."""
    lines = (", ".join(f"{name} {listed([value])}" for name, value in row.items() if value is not None) for row in rows)
    return "".join(f"\n  {line}" for line in lines) + "\n"
