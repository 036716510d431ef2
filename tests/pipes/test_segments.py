import re

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import DocBin

from rxvigil.errors import RxvigilError
from rxvigil.pipes.segments import factories  # noqa: F401  (registers the components)
from rxvigil.pipes.segments.segmenters import Segmenter, Words

NOTE = "She began\nsertraline in May. A rash came on.  It was stopped.\r\n\r\nNow on (aspirin), and well. No pain."
PIECES = ["a", "rash", "Stop.", "ยา", "😊", "x" * 130, " ", " ", "  ", "\n", "\r\n", "\xa0", "\t"]
texts = st.lists(st.sampled_from(PIECES), max_size=40).map("".join)
sizes = st.integers(1, 8)


@st.composite
def notes(draw):
    """A text, with drugs and sentence starts anywhere: inside words, on spaces, and on top of each other."""
    text = draw(texts)
    offsets = st.integers(0, len(text))
    drugs = draw(st.lists(st.tuples(offsets, offsets).map(sorted).map(tuple), max_size=5))
    return text, drugs, draw(st.lists(offsets, max_size=8))


def squeezed(text):
    return "".join(text.split())


def place(word, text=NOTE):
    return text.index(word), text.index(word) + len(word)


@given(notes(), st.integers(0, 4), sizes, st.booleans(), st.integers(1, 300))
def test_chunks_hold_every_character_once_and_fit(note, words, chunks, by_sentence, limit):
    text = note[0]
    segments = Segmenter(words, chunks, by_sentence)(*note, fits=lambda read: len(read) <= limit)
    targets = [text[slice(*segment.target)] for segment in segments]
    assert squeezed("".join(targets)) == squeezed(text)
    for segment, target in zip(segments, targets, strict=True):
        assert target == target.strip() != ""
        assert segment.text == " ".join(text[slice(*segment.context)].split())
        assert len(segment.text) <= limit or re.fullmatch(r"\S{1,100}", target)


@given(st.lists(sizes, max_size=30), sizes)
def test_a_split_deals_whole_sentences_evenly(lengths, chunks):
    text = "".join("w " * length + ". " for length in lengths)
    segments = Segmenter(chunks=chunks)(text, [], [stop.end() for stop in re.finditer(r"\. ", text)])
    counts = [segment.text.count(".") for segment in segments]
    assert len(segments) == min(chunks, len(lengths))
    assert all(segment.text.endswith(".") for segment in segments)
    assert max(counts, default=0) - min(counts, default=0) <= 1


@given(notes(), sizes, st.booleans())
def test_every_drug_has_a_whole_window_whatever_the_limit(note, words, mark):
    text, drugs, _ = note
    segments = Segmenter(words, mark=mark)(*note, fits=lambda read: False)
    names = [name for drug in drugs if (name := text[slice(*drug)].strip())]
    assert sorted(text[slice(*segment.target)] for segment in segments) == sorted(names)
    for segment in segments:
        assert squeezed(re.sub("[«»]", "", segment.text)) == squeezed(text[slice(*segment.context)])
        if mark:
            assert squeezed(re.search("«(.*)»", segment.text)[1]) == squeezed(text[slice(*segment.target)])


@given(st.integers(0, 12), st.integers(0, 12), sizes)
def test_a_window_counts_words_on_each_side(before, after, words):
    text = "b\n" * before + "(folic acid)," + "  a" * after
    [segment] = Segmenter(words)(text, [place("folic acid", text)], [])
    assert segment.text.split() == ["b"] * min(before, words) + ["(folic", "acid),"] + ["a"] * min(after, words)


@given(notes(), sizes, sizes)
def test_the_hybrid_reads_each_chunk_of_the_split_with_the_windows_of_its_drugs(note, words, chunks):
    hybrid, windows = Segmenter(words, chunks)(*note), Segmenter(words)(*note)
    assert [each.target for each in hybrid] == [each.target for each in Segmenter(chunks=chunks)(*note)]
    for chunk in hybrid:
        own = [window.context for window in windows if chunk.target[0] <= window.target[0] < chunk.target[1]]
        starts, ends = zip(chunk.target, *own, strict=True)
        assert chunk.context == (min(starts), max(ends))


@given(notes(), sizes)
def test_a_distance_is_the_smallest_window_that_holds_the_event(note, size):
    words = Words(note[0])
    places = list(filter(None, map(words.trimmed, note[1])))
    for drug in places:
        start, end = Segmenter(size)(note[0], [drug], [])[0].context
        for event in places:
            assert (abs(words.distance(drug, event)) <= size) == (start <= event[0] and event[1] <= end)


def test_a_note_without_spaces_has_small_windows():
    text = "aspirin," * 2000
    segments = Segmenter(2)(text, [match.span() for match in re.finditer("aspirin", text)], [])
    assert len(segments) == 2000
    assert max(len(segment.text) for segment in segments) <= 600


def test_an_overlong_chunk_is_halved_at_a_word():
    segments = Segmenter(chunks=2)("a b c d e. f g.", [], [0, 11], lambda read: len(read.split()) <= 2)
    assert [segment.text for segment in segments] == ["a b", "c", "d e.", "f g."]


def pipeline(name, **config):
    nlp = spacy.blank("en")
    nlp.add_pipe("entity_ruler").add_patterns(
        [
            {"label": label, "pattern": word}
            for word, label in (("sertraline", "Drug"), ("aspirin", "DRUG"), ("rash", "X"))
        ]
    )
    nlp.add_pipe(f"rxvigil_{name}", config=config)
    return nlp


@pytest.mark.parametrize(
    ("name", "config", "expected"),
    [
        ("windows", {"words": 1}, ["began sertraline in", "on (aspirin), and"]),
        ("windows", {"words": 1, "drug_labels": ["x"]}, ["A rash came"]),
        (
            "splits",
            {"chunks": 2},
            ["She began sertraline in May. A rash came on.", "It was stopped. Now on (aspirin), and well. No pain."],
        ),
        (
            "splits",
            {"chunks": 1, "max_words": 9},
            ["She began sertraline in May. A rash came on.", "It was stopped. Now on", "(aspirin), and well. No pain."],
        ),
        (
            "hybrid",
            {"chunks": 3, "words": 4, "by_sentence": False},
            [
                "She began sertraline in May. A rash",
                "rash came on. It was stopped.",
                "was stopped. Now on (aspirin), and well. No pain.",
            ],
        ),
    ],
)
def test_the_pipes_cut_in_any_pipeline_and_survive_saving(name, config, expected, tmp_path):
    pipeline(name, **config).to_disk(tmp_path)
    nlp = spacy.load(tmp_path)
    doc, empty = DocBin().from_bytes(DocBin(docs=nlp.pipe([NOTE, " \n"])).to_bytes()).get_docs(nlp.vocab)
    assert [" ".join(span.text.split()) for span in doc.spans[name]] == expected
    assert not empty.spans.get(name)


def test_windows_follow_the_shipped_pipeline_on_notes_with_and_without_drugs(nlp):
    windows = nlp.create_pipe("rxvigil_windows", config={"words": 1})
    found = [windows(nlp(text)) for text in ("We held warfarin today for a bleed.", "Seen today.", "")]
    assert [[span.text for span in doc.spans["windows"]] for doc in found] == [["held warfarin today"], [], []]


def test_windows_refuse_a_doc_in_which_nothing_looked_for_drugs(blank):
    with pytest.raises(RxvigilError, match=r"rxvigil_windows needs the drugs in doc\.ents"):
        blank("windows")(NOTE)


@pytest.mark.parametrize(("name", "config"), [("windows", {"words": 0}), ("hybrid", {"chunks": -1})])
def test_sizes_are_positive(name, config):
    with pytest.raises(RxvigilError, match="must be 1 or more"):
        pipeline(name, **config)
