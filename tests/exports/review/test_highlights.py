from html.parser import HTMLParser

import pytest
from hypothesis import given
from hypothesis import strategies as st

import rxvigil
from rxvigil.exports.review.highlights import note_html


class Parsed(HTMLParser):
    """The text, the elements, and the text under each key."""

    def __init__(self, html):
        super().__init__()
        self.text, self.elements, self.keyed, self.keys = "", [], {}, []
        self.feed(html)
        self.close()

    def handle_starttag(self, tag, attributes):
        self.elements.append((tag, dict(attributes)))
        self.keys = dict(attributes).get("data-keys", "").split()

    def handle_endtag(self, tag):
        self.keys = []

    def handle_data(self, data):
        self.text += data
        for key in self.keys:
            self.keyed[key] = self.keyed.get(key, "") + data


@given(
    st.data(), st.lists(st.sampled_from([*"ab ก😊<>&\"'\r\n", "&amp;", "</mark>", "<img>"]), min_size=1).map("".join)
)
def test_any_overlap_keeps_the_text_whole_and_each_mention_on_its_own_words(entry, data, text):
    spans = st.lists(st.lists(st.integers(0, len(text)), min_size=2, max_size=2, unique=True).map(sorted), max_size=4)
    drugs, findings = data.draw(spans), data.draw(spans)
    mentions = [[{"text": "", "start": start, "end": end} for start, end in own] for own in (drugs, findings)]
    parsed = Parsed(note_html(text, entry(text, *mentions).record))
    assert parsed.text == text
    assert {tag for tag, _ in parsed.elements} <= {"mark"}
    expected = {
        f"{kind}{i}": text[a:b] for kind, own in (("m", drugs), ("f", findings)) for i, (a, b) in enumerate(own)
    }
    assert parsed.keyed == expected


def test_a_thai_tone_mark_stays_with_its_letter(entry):
    record, text = entry("มีไข้สูง", findings=["ไข"])
    assert Parsed(note_html(text, record)).keyed == {"f0": "ไข้"}


def test_what_the_patient_does_not_have_differs_by_more_than_colour(entry):
    findings = [{"text": "rash", "grade": 2}, {"text": "fever", "negated": True}, {"text": "gout", "family": True}]
    record, text = entry(
        "Held aspirin: rash, no fever, mother's gout", [{"text": "aspirin", "action": "hold"}], findings
    )
    elements = [(tag, own.get("data-tag", own["class"])) for tag, own in Parsed(note_html(text, record)).elements]
    assert elements == [
        *[("mark", "rx-drug"), ("span", "hold"), ("mark", "rx-finding"), ("span", "G2")],
        *[("s", "rx-negated"), ("mark", "rx-unreal"), ("span", "not the patient")],
    ]


def test_a_notebook_gets_the_pages_drawing_and_tables_with_no_script(nlp):
    doc = nlp("<script>x</script> Warfarin 5 mg daily was stopped because of epistaxis <b>.")
    html = rxvigil.show(doc)._repr_html_()
    parsed = Parsed(html)
    assert note_html(doc.text, doc._.record) in html
    assert "script" not in dict(parsed.elements)
    assert "Warfarin → epistaxis" in parsed.text
    assert parsed.text.count("epistaxis <b>") == 2  # in the note, and in the evidence
    assert "once a day" in parsed.text


def test_a_drawing_does_not_print_the_note(nlp):
    assert "Somchai" not in repr(rxvigil.show(nlp("Somchai takes aspirin.")))


def test_show_says_what_it_takes(nlp):
    for wrong in ("Takes aspirin.", nlp.make_doc("Takes aspirin.")):
        with pytest.raises(rxvigil.RxvigilError, match="a Doc with a record"):
            rxvigil.show(wrong)
