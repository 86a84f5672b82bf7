import pytest
from scorecast.sql.environment import expanded
from scorecast.sql.errors import InputError
from scorecast.sql.session import Session


@pytest.mark.parametrize("debug", ["", "1"])
def test_debugging_prints_each_step_and_no_bound_value(tmp_path, monkeypatch, capsys, debug):
    monkeypatch.setenv("SCORECAST_DEBUG", debug)
    Session(tmp_path, "100MB", "Europe/Oslo").close()
    printed = capsys.readouterr().err
    assert ("-- start: " in printed and "SET TimeZone" in printed) == bool(debug)
    assert "Oslo" not in printed


def test_variables_are_expanded_once(monkeypatch):
    monkeypatch.setenv("FIRST", "${SECOND}\\1")
    assert expanded("a${FIRST}$b", "notify.urls") == "a${SECOND}\\1$b"


def test_a_missing_variable_is_named(monkeypatch):
    monkeypatch.delenv("ABSENT", raising=False)
    with pytest.raises(InputError, match=r"`notify\.urls` needs the environment variable ABSENT"):
        expanded("${ABSENT}", "notify.urls")
