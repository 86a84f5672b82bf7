"""Addresses of servers, which may hold passwords, and the text about them that is safe to show."""

import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path, PurePath
from urllib.parse import parse_qsl, quote, unquote

from ..environment import VARIABLE, expanded
from ..errors import SECRET_NAME, InputError, without_logins

POSTGRES = ("postgresql", "postgres")
_SCHEME = re.compile(r"(?:jdbc:)?([a-z][a-z0-9]+)(?:\+\w+)?://?", re.IGNORECASE)
# People type passwords as they are, with @ and / in them. So a login runs to the last @ before the host.
_REST = re.compile(
    r"(?:(?P<user>[^:/?]*?)(?::(?P<password>.*?))?@)??"
    r"(?P<host>(?:(?:\[[\w:.%]+\]|[^@/?:,]*)(?::(?:\d+|\$\{\w+\}))?,?)*+)"
    r"(?P<path>/(?(user).*?|(?:[^@]*?|(?<!\d/).*?)))??(?:\?(?P<query>\w+=.*))?",
    re.DOTALL,
)
_PASSWORD_VARIABLE = re.compile(r"(?<=:)\$\{\w+\}(?=@)|(?<=password=)\$\{\w+\}")
_SECRET_VALUE = re.compile(rf"{SECRET_NAME}\s*=\s*([^;&\s]+)|:([^:]+)@", re.IGNORECASE)


@dataclass(frozen=True, kw_only=True)
class Address:
    scheme: str
    host: str
    path: str
    user: str = field(repr=False)
    password: str = field(repr=False)
    parameters: dict[str, str] = field(repr=False)

    def __str__(self) -> str:
        return f"{self.scheme}://{self.host}{self.path}"


def scheme_of(text: str) -> str | None:
    match = _SCHEME.match(text)
    return match[1].lower() if match else None


def is_local(text: str) -> bool:
    """False also where only the environment can tell."""
    return not (scheme_of(text) or VARIABLE.match(text))


def located(source: object, folder: Path) -> object:
    """A source of a settings file in `folder`, with a relative path made absolute."""
    return str(folder / os.path.expanduser(source)) if isinstance(source, str) and is_local(source) else source  # noqa: PTH111


def filled_in(text: str, setting: str) -> str:
    """With its variables expanded. A password is escaped, whatever characters it has."""
    if scheme_of(text):
        text = _PASSWORD_VARIABLE.sub(lambda match: quote(expanded(match[0], setting), safe=""), text)
    return expanded(text, setting)


def parse(text: str) -> Address:
    scheme = _SCHEME.match(text)
    rest = scheme and _REST.fullmatch(text, scheme.end())
    if not (scheme and rest):
        raise InputError("A source's address cannot be read. Write it as scheme://user:password@host:port/name.")
    return Address(
        scheme=scheme[1].lower(),
        host=rest["host"],
        path=rest["path"] or "",
        user=unquote(rest["user"] or ""),
        password=unquote(rest["password"] or ""),
        parameters=dict(parse_qsl((rest["query"] or "").replace("+", "%2B"))),
    )


def display_name(text: str) -> str:
    """Reports travel, so they hold no login, server or folder."""
    scheme = scheme_of(text)
    if scheme in POSTGRES:
        return "PostgreSQL"
    return PurePath(parse(text).path if scheme else text).name or scheme or "."


def with_password_variable(text: str) -> str:
    """An address that is fit for a settings file."""
    variable = "${SCORECAST_PASSWORD}"
    scheme = _SCHEME.match(text)
    rest = scheme and _REST.fullmatch(text, scheme.end())
    if rest and rest["password"] and not VARIABLE.fullmatch(rest["password"]):
        text = text[: rest.start("password")] + variable + text[rest.end("password") :]
    return re.sub(r"(?<=[?&]password=)(?!\$\{)[^&]+", variable, text)


class Secrets:
    """What must be struck from a driver's complaints, which may repeat all that it was given."""

    def __init__(self, values: Iterable[str], options: Mapping[str, object]) -> None:
        found = {*values, *(str(value) for name, value in options.items() if re.search(SECRET_NAME, name, re.I))}
        found |= {part for value in found for match in _SECRET_VALUE.findall(value) for part in match}
        spellings = {spelling for value in found if value for spelling in (value, quote(value, safe=""))}
        self._spellings = sorted(spellings, key=len, reverse=True)

    def struck_from(self, error: BaseException) -> str:
        text = str(error)
        for spelling in self._spellings:
            text = re.sub(rf"(?<![^\W_]){re.escape(spelling)}(?![^\W_])", "***", text)
        return " ".join(without_logins(text).split())
