"""Which models are ranked together, and on which forecasts."""

import pytest
from scorecast.metrics.ranking.common_rows import Pattern, count_cases, made_by, ranked_models


def patterns(*rows):
    """Each row has the models as letters, their cases, and optionally the first and last origin, at horizon 1."""
    found = []
    for key, (models, cases, *origins) in enumerate(rows):
        first, last = origins or (0, 9)
        dates = {"oldest": first + 1, "newest": last + 1, "first_origin": first, "last_origin": last}
        found.append(Pattern(key=key, models=frozenset(models), cases=cases, **dates))
    return found


def test_common_rows_are_those_that_every_named_model_made():
    given = patterns(("abc", 100), ("ab", 20), ("a", 3))
    assert [count_cases(made_by(given, models)) for models in ("a", "ab", "bc", "abc", "x")] == [123, 120, 100, 100, 0]


@pytest.mark.parametrize(
    ("rows", "ranked"),
    [
        pytest.param([("a", 5)], "a", id="one model"),
        pytest.param([("ab", 1), ("a", 999)], "ab", id="two are compared on whatever they share"),
        pytest.param([("abc", 80), ("ab", 20)], "abc", id="four fifths are enough"),
        pytest.param([("abc", 79), ("ab", 21)], "ab", id="less stands apart"),
        pytest.param([("abc", 10), ("a", 990)], "abc", id="one model's extra forecasts set no standard"),
        pytest.param([("abcd", 10), ("ab", 990)], "abcd", id="nor do those of half the models"),
        pytest.param([("ab", 10), ("bc", 10), ("ac", 10)], "abc", id="none is full, so none is preferred"),
        pytest.param([("a", 50, 0, 4), ("b", 50, 5, 9)], "b", id="a model that was replaced"),
        pytest.param([("a", 50, 0, 5), ("b", 50, 5, 9)], "ab", id="models that overlap but share nothing"),
    ],
)
def test_who_is_ranked(rows, ranked):
    assert ranked_models(patterns(*rows)) == list(ranked)
    assert ranked_models(patterns(*rows[::-1])) == list(ranked)
