"""What the page shows, in a real browser."""

import io

import pytest

from rxvigil.errors import RxvigilError
from rxvigil.exports.review import page as review
from rxvigil.exports.summaries import Summary


def listed(page):
    return page.locator(".side li b").all_inner_texts()


def test_markup_stays_text_and_highlights_fit_after_emoji_crlf_and_thai(opened, entry):
    markup = '</script><!--<script><img src="x.png" onerror="document.title=1">&amp; {{ 7 }}'
    text = f"😊😊 {markup}\r\nผู้ป่วยมีผื่น\u2028จาก <b>Xeloda</b>"
    page = opened(
        [entry(text, ["<b>Xeloda"], ["ผื่น"], [(0, 0, {"score": 0.9})], id=markup, patient=markup, date="2024-01-01")]
    )
    assert page.text_content("#view .rx-note") == text.replace("\r\n", "\n")
    assert page.locator("#sheet .current").all_inner_texts() == ["ผื่น", "<b>Xeloda"]
    assert page.locator("#sheet svg path").count() == 2
    assert listed(page) == [markup]
    for view in ("events", "medications", "drugs", "patients"):
        page.click(f"#tab-{view}")
        assert "<b>xeloda" in page.inner_text("#view").lower()
        assert page.locator("img").count() == 0
    assert page.title() == "rxvigil review"


def test_the_policy_lets_the_page_load_nothing(browser, clinic, tmp_path):
    (tmp_path / "beside.js").write_text("document.title = 'ran'")
    with (tmp_path / "review.html").open("wb") as stream:
        review.write_page(clinic, stream)
    page = browser.new_page()
    page.goto((tmp_path / "review.html").as_uri())
    breached = page.evaluate("""() => new Promise(resolve => {
        const seen = [];
        addEventListener("securitypolicyviolation", e => seen.push(e.effectiveDirective) === 3 && resolve(seen));
        fetch("beside.js").catch(() => {});
        new Image().src = "beside.png";
        document.body.append(Object.assign(document.createElement("script"), { src: "beside.js" }));
        setTimeout(resolve, 20000, seen);
    })""")
    page.close()
    assert sorted(breached) == ["connect-src", "img-src", "script-src-elem"]


def test_filters_narrow_every_view(opened, clinic, rows):
    page = opened(clinic)

    def events():
        return [(row[0], row[4]) for row in rows(page)]

    page.select_option("[name=drug]", "capecitabine")
    assert listed(page) == ["a2", "a1", "a4", "a3", "b1"]
    page.click("#tab-medications")
    assert {row[3] for row in rows(page)} == {"Xeloda capecitabine"}
    page.click("#tab-events")
    page.select_option("[name=term]", "nausea")
    assert events() == [("a2", "Nausea"), ("a3", "Nausea")]
    page.fill("[name=least]", "0.7")
    assert events() == [("a3", "Nausea")]
    page.click("#clear")
    page.fill("[name=most]", "0.6")
    assert events() == [("a2", "Nausea")]
    page.click("#clear")
    page.select_option("[name=grade]", "2")
    assert events() == [("a2", "diarrhea"), ("b1", "cough")]
    page.fill("[name=words]", "WARFARIN")
    page.click("#tab-patients")
    assert listed(page) == ["B"]
    page.fill("[name=words]", "nowhere")
    assert page.inner_text("#view") == "No patient passes the filters."


def test_the_summary_is_that_of_the_tables_until_an_event_is_rejected(opened, clinic, rows):
    summary = Summary()
    for note in clinic:
        summary.add(note)
    fields = "drug", "term", "affected", "exposed", "grade_3_or_more"
    page = opened(clinic)
    page.click("#tab-drugs")
    shown = sorted([*row[:4], row[5]] for row in rows(page))
    assert shown == sorted([str(row[field]) for field in fields] for row in summary.rate_rows())
    assert ["capecitabine", "diarrhea", "1", "2", "1"] in shown
    page.click("td >> text=diarrhea")
    page.click("td .rejected")
    page.click("#clear")
    page.click("#tab-drugs")
    assert [row[1] for row in rows(page)] == ["nausea", "cough", "hives"]


def test_the_timeline_has_doses_holds_and_grades_in_the_order_of_time(opened, clinic, rows):
    page = opened(clinic)
    page.click("#to-patient")
    assert page.locator(".timeline thead th").all_inner_texts() == [
        *["2024-01-01\na1", "2024-01-22\n+21 days · a2", "2024-01-29\n+28 days · a3", "2024-02-05\n+35 days · a4"]
    ]
    assert [row for row in rows(page) if len(row) > 2] == [
        ["capecitabine", "▶ Start 2000 mg", "‖ Hold", "mentioned", "▶ Resume 1500 mg"],
        ["diarrhea from capecitabine", "", "Grade 3", "", "Grade 1"],
        ["nausea from capecitabine", "", "● no grade stated", "● no grade stated repeated wording", ""],
        ["aspirin", "mentioned", "", "", ""],
    ]
    bars = page.eval_on_selector_all("td.lane", "cells => cells.map(cell => cell.classList[1])")
    assert bars[:4] == ["on", "held", "held", "on"]
    page.click(".side >> text=B")
    assert "warfarin" not in page.inner_text(".timeline")
    page.click("#patient-2")
    assert "Allergies: penicillin (hives)" in page.inner_text("article")
    assert "Left out: 1 note with no date" in page.inner_text("article")


@pytest.mark.parametrize(
    ("dates", "columns"),
    [(["02/03/2024", "25/01/2024"], ["2024-01-25", "2024-03-02"]), (["02/03/2024", "2024-01-25"], ["2024-01-25"])],
    ids=["settled by another date", "ambiguous"],
)
def test_a_date_is_never_guessed(opened, entry, dates, columns):
    page = opened([entry("aspirin", ["aspirin"], patient=7, date=date) for date in dates])
    page.click("#tab-patients")
    assert [heading[:10] for heading in page.locator(".timeline thead th").all_inner_texts()] == columns


def test_a_start_long_ago_does_not_put_the_patient_on_the_drug(opened, entry):
    drug = {"text": "warfarin", "status": "past", "action": "start"}
    page = opened([entry("Was started on warfarin in 2010.", [drug], patient="A", date="2024-01-01")])
    page.click("#to-patient")
    assert page.inner_text("td.lane.past").strip() == "Past"


def test_a_long_timeline_is_paged_and_a_hold_carries_over(opened, entry, rows):
    days = [{"patient": "A", "date": f"2024-01-{day:02}"} for day in range(1, 23)]
    held = entry("aspirin; hold warfarin", ["aspirin", {"text": "warfarin", "action": "hold"}], **days[0])
    page = opened([held, *(entry("Well.", **day) for day in days[1:])])
    page.click("#to-patient")
    page.click("#next-days")
    assert rows(page) == [["Drugs", ""], ["warfarin", "", ""]]
    assert page.locator("td.held").count() == 2
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert page.locator("#paper thead th").count() == 22


def test_long_tables_are_paged_and_sorted_on_screen_and_whole_on_paper(opened, entry, rows):
    page = opened(
        [entry("aspirin: rash", ["aspirin"], ["rash"], [(0, 0, {"score": 1 - n / 1000})], id=n) for n in range(230)]
    )
    page.click("#next-notes")
    assert listed(page) == [str(n) for n in range(100, 200)]
    page.click("#tab-events")
    page.click("th >> text=Score")
    assert [row[0] for row in rows(page)] == [str(n) for n in range(229, 129, -1)]
    page.emulate_media(media="print")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert len(rows(page, "#paper")) == 230
    assert [page.is_visible(part) for part in ("#paper", "#privacy", "#view", "#filters")] == [True, True, False, False]


def test_printing_all_notes_takes_those_that_pass_the_filters_and_says_so(opened, clinic):
    page = opened(clinic)
    page.select_option("[name=term]", "nausea")
    page.evaluate("() => { window.print = () => dispatchEvent(new Event('beforeprint')); }")
    page.click("#print-all")
    assert page.locator("#paper .rx-note").all_text_contents() == [clinic[0].text, clinic[3].text]
    assert "Filtered by term: nausea." in page.text_content("#paper")


def test_no_notes_give_a_page_that_says_so(opened):
    page = opened([])
    assert page.inner_text("#view") == "There are no notes."
    for key in "jknpa":
        page.keyboard.press(key)
    page.click("#tab-patients")
    assert "need a patient and a date" in page.inner_text("#view")


@pytest.mark.parametrize(
    ("limit", "value", "message"), [("MOST_NOTES", 5, "5 notes"), ("MOST_CHARACTERS", 99, "note 1 ")]
)
def test_too_much_is_refused_before_anything_is_written(clinic, monkeypatch, limit, value, message):
    monkeypatch.setattr(review, limit, value)
    stream = io.BytesIO()
    with pytest.raises(RxvigilError, match=message):
        review.write_page(clinic, stream)
    assert stream.getvalue() == b""
