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
_PLACE = re.compile(
    r"(?P<host>(?:(?:\[[\w:.%]+\]|[^@/?:,\[]*)(?::(?:\d+|\$\{\w+\}))?,?)*+)(?P<path>/.*?)??(?:\?(?P<query>\w+=.*))?"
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
    """A source of a settings file in `folder`, with each relative path made absolute."""
    if isinstance(source, list):
        return [located(each, folder) for each in source]
    if isinstance(source, dict):
        return {model: located(each, folder) for model, each in source.items()}
    return str(folder / os.path.expanduser(source)) if isinstance(source, str) and is_local(source) else source  # noqa: PTH111


def filled_in(text: str, setting: str) -> str:
    """With its variables expanded. A password is escaped, whatever characters it has."""
    if scheme_of(text):
        text = _PASSWORD_VARIABLE.sub(lambda match: quote(expanded(match[0], setting), safe=""), text)
    return expanded(text, setting)


def _split(text: str) -> tuple[str, str, str]:
    """The scheme, the login and the place. People type passwords as they are, with @ and / in them."""
    scheme = _SCHEME.match(text)
    start = scheme.end() if scheme else 0
    rest = text[start:]
    before_query = re.split(r"\?\w+=", rest)[0]
    # What looked like a query was part of the password if no server is named before it.
    has_server = _PLACE.fullmatch(before_query.rpartition("@")[2])
    login = (before_query if has_server else rest).rpartition("@")[0]
    if not login or "/" in login.partition(":")[0]:
        return text[:start], "", rest
    return text[:start], login, rest[len(login) + 1 :]


def parse(text: str) -> Address:
    _, login, rest = _split(text)
    scheme, place = scheme_of(text), _PLACE.fullmatch(rest)
    if not (scheme and place):
        raise InputError("A source's address cannot be read. Write it as scheme://user:password@host:port/name.")
    user, _, password = login.partition(":")
    return Address(
        scheme=scheme,
        host=place["host"],
        path=place["path"] or "",
        user=unquote(user),
        password=unquote(password),
        parameters=dict(parse_qsl((place["query"] or "").replace("+", "%2B"))),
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
    scheme, login, place = _split(text)
    user, _, password = login.partition(":")
    if scheme and password and not VARIABLE.fullmatch(password):
        text = f"{scheme}{user}:{variable}@{place}"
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
