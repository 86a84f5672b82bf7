"""`${NAME}` in a setting, which keeps passwords and keys out of the settings file."""

import os
import re

from .errors import InputError

VARIABLE = re.compile(r"\$\{([A-Za-z_]\w*)\}")


def expanded(text: str, setting: str) -> str:
    """With each `${NAME}` replaced from the environment. Expand at the last moment, and never keep the result."""

    def value(match: re.Match[str]) -> str:
        if not os.environ.get(match[1]):
            raise InputError(f"`{setting}` needs the environment variable {match[1]}, which is not set or is empty.")
        return os.environ[match[1]]

    return VARIABLE.sub(value, text)
