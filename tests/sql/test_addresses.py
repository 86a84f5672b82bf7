"""An address is taken apart rightly, and its password is never shown. Nothing here connects."""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scorecast.sql.errors import InputError, without_logins
from scorecast.sql.sources.addresses import Secrets, filled_in, located, parse, with_password_variable
from scorecast.sql.sources.spec import Location

PASSWORDS = st.text("xyz19@/:#?&!$,[]+", min_size=1, max_size=12)


@given(PASSWORDS, st.sampled_from(["db", "db:5432", "[::1]:5432", "a:1,b:2"]), st.sampled_from(["", "?role=a@b"]))
def test_a_password_may_be_typed_as_it_is(password, host, query):
    text = f"postgresql://me:{password}@{host}/shop{query}"
    address = parse(text)
    assert (address.user, address.password, str(address)) == ("me", password, f"postgresql://{host}/shop")
    assert address.parameters == ({"role": "a@b"} if query else {})
    assert with_password_variable(text) == f"postgresql://me:${{SCORECAST_PASSWORD}}@{host}/shop{query}"
    assert "me:" not in without_logins(f"no way to {text} now") + repr(address) + repr(Location(source=text))


@pytest.mark.parametrize(
    ("text", "host", "path", "user"),
    [
        ("s3://lake/team@shop/12:00/part-?.csv", "lake", "/team@shop/12:00/part-?.csv", ""),
        ("s3://KEY:a/b+c@lake/f", "lake", "/f", "KEY"),
        ("postgresql://db:5432/shop?user=me@corp", "db:5432", "/shop", ""),
        ("postgresql://me@corp:x?y=z@db/shop", "db", "/shop", "me@corp"),
        ("postgresql:///shop?host=/run/postgresql", "", "/shop", ""),
    ],
)
def test_what_only_looks_like_a_login(text, host, path, user):
    address = parse(text)
    assert (address.host, address.path, address.user) == (host, path, user)


def test_an_address_with_no_host_is_not_repeated():
    with pytest.raises(InputError, match="address cannot be read") as caught:
        parse("postgresql://me:hunter2")
    assert "hunter2" not in str(caught.value)


def test_a_password_from_the_environment_is_taken_literally(monkeypatch):
    monkeypatch.setenv("SECRET", secret := "a%41&b=c?d=e@f +")
    assert parse(filled_in("postgresql://me:${SECRET}@db/shop", "source")).password == secret
    assert parse(filled_in("postgresql://db/shop?password=${SECRET}", "source")).parameters == {"password": secret}


def test_secrets_are_struck_from_a_driver_s_complaint():
    secrets = Secrets(["me:hunter2@account/shop"], {"adbc.x.auth_token": "t0ken", "warehouse": "big"})
    assert secrets.struck_from(ValueError("bad hunter2 or t0ken for big")) == "bad *** or *** for big"
    assert without_logins("host=db password='a b' user=me") == "host=db password=*** user=me"


@pytest.mark.parametrize(
    ("settings", "name"),
    [
        ({"source": "s3://KEY:hunter2@lake/team/f.csv?session_token=x", "where": "a"}, "f.csv, filtered"),
        ({"source": "postgresql://me:hunter2@db/shop", "table": "plans"}, "PostgreSQL, plans"),
        ({"source": "me:hunter2@account/shop", "driver": "snowflake"}, "snowflake"),
        ({"source": ["/home/me/a.csv", "${LAKE}"]}, "a.csv, ${LAKE}"),
    ],
)
def test_the_name_that_a_report_shows(settings, name):
    assert Location(**settings).display_name == name


def test_only_paths_are_relative_to_the_settings_file():
    assert located("f.csv", Path("/shop")) == "/shop/f.csv"
    for source in ("s3://lake/f", "postgresql://db/shop", "${WAREHOUSE}"):
        assert located(source, Path("/shop")) == source
