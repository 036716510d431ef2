from hypothesis import given
from hypothesis import strategies as st

from rxvigil.pipes.reader.windows import plan_windows, token_rows


class Letters:
    """A vocabulary with a piece for each character."""

    first, last = -1, -2

    def __call__(self, word):
        return [] if word.isspace() else [ord(character) for character in word[:12]]


WORDS = st.lists(st.sampled_from(["a", "rash", "pneumonitis", ". She", "\n", "  ", "PLAN:"]), min_size=1, max_size=120)


@given(words=WORDS, size=st.integers(40, 100))
def test_every_word_is_read_from_its_own_rows_in_a_window_that_fits(words, size, rules):
    doc = rules(" ".join(words))
    windows = plan_windows(doc, [(0, len(doc))], Letters(), size)
    assert max(len(window.ids) for window in windows) <= size
    pieces = [piece for window in windows for piece in window.ids]
    rows = token_rows(windows)
    assert list(rows) == sorted(rows)
    for token in doc:
        if not token.is_space:
            assert pieces[slice(*rows[token.i])] == Letters()(token.text)


def test_a_window_inside_a_section_repeats_its_heading(rules):
    doc = rules("PLAN: " + "Rest now. " * 30)
    windows = plan_windows(doc, [(0, len(doc))], Letters(), 60)
    assert len(windows) > 2
    assert {"".join(map(chr, window.ids[1:6])) for window in windows} == {"PLAN:"}
