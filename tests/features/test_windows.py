import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from rst_coherence.features.windows import even_at_breaks, even_parts, overlapping

LENGTHS = st.lists(st.integers(1, 120), max_size=60)


@given(LENGTHS, st.integers(100, 500), st.sampled_from([0, 50, 300]), st.sampled_from([0, 50]))
def test_windows_answer_for_each_unit_once_within_the_limit(lengths, limit, before, after):
    windows, units = list(overlapping(lengths, limit, before, after)), range(len(lengths))
    assert [at for w in windows for at in units[w.start : w.end][w.own]] == list(units)
    assert all(sum(lengths[w.start : w.end]) <= limit or w.end - w.start == 1 for w in windows)
    assert after or all(w.last == w.end for w in windows)


@given(LENGTHS)
def test_there_is_context_on_both_sides_wherever_the_text_has_it(lengths):
    for start, first, last, end in overlapping(lengths, 500, 50, 50):
        assert start == 0 or sum(lengths[start:first]) >= 50
        assert end == len(lengths) or sum(lengths[last:end]) >= 50


@given(st.integers(0, 99), st.integers(1, 30))
def test_even_parts_are_numpys(count, limit):
    parts = even_parts(list(range(count)), limit)
    assert parts == [part.tolist() for part in np.array_split(range(count), len(parts))]
    assert len(parts[0]) <= limit and (len(parts) == 1 or (len(parts) - 1) * limit < count)


@given(st.lists(st.tuples(st.integers(1, 6), st.booleans()), min_size=1, max_size=30))
def test_runs_cut_at_breaks_cover_every_unit_and_fit(units):
    lengths, is_break = zip(*units * 40, strict=True)
    runs = [lengths[span] for span in even_at_breaks(lengths, 500, is_break)]
    assert sum(runs, ()) == lengths and all(0 < sum(run) <= 500 for run in runs)
