"""What went wrong, in words that may leave this machine."""

import re
from pathlib import Path

from ...sql.errors import without_logins

_FOLDERS = re.compile(r"""(?<![^\s'"(=])(?:[A-Za-z]:)?[/\\](?:[^\s/\\'"]+[/\\])+""")
_LONGEST = 1500
"""Chat services cut or refuse a message of much more."""


def for_readers(text: str, *folders: Path) -> str:
    """With no login and no folder, like the reports beside it. `folders` may have spaces in their names."""
    for folder in folders:
        if folder.name:
            text = re.sub(re.escape(str(folder)) + r"[/\\]", "", text)
    text = _FOLDERS.sub("", without_logins(text)).strip()
    return text if len(text) <= _LONGEST else text[: _LONGEST - 1] + "…"
