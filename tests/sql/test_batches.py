"""How target dates are grouped for scoring."""

from itertools import pairwise
from types import SimpleNamespace

from hypothesis import given
from hypothesis import strategies as st
from scorecast.sql.snapshot.staging import CHUNK_WORK, plan_batches


def parts(*work, slots=1):
    return [SimpleNamespace(key=key, slots=range(slots), work=each * CHUNK_WORK) for key, each in enumerate(work)]


def shapes(batches):
    return [(len(batch.parts), len(batch.chunks)) for batch in batches]


def test_small_dates_share_a_chunk():
    assert shapes(plan_batches(parts(0.4, 0.4, 0.4), models=2, together=1)) == [(2, 1), (1, 1)]


def test_large_dates_are_split_by_series_a_few_at_a_time():
    assert shapes(plan_batches(parts(*[1.5] * 5), models=2, together=3)) == [(3, 5), (2, 3)]


def test_dates_with_many_origins_and_models_are_not_put_together():
    assert shapes(plan_batches(parts(0.9, 0.9, slots=100), models=30, together=7)) == [(1, 1), (1, 1)]


@given(st.lists(st.floats(0.001, 40), min_size=1, max_size=30), st.integers(1, 40), st.integers(1, 30))
def test_every_date_is_in_one_batch_with_room_for_it(work, models, together):
    batches = plan_batches(parts(*work, slots=20), models, together)
    assert [part.key for batch in batches for part in batch.parts] == list(range(len(work)))
    assert all(one.chunks.stop == other.chunks.start for one, other in pairwise(batches))
    assert all(sum(part.work for part in batch.parts) <= len(batch.chunks) * CHUNK_WORK for batch in batches)
