"""Thai orders through the whole pipeline."""

import json
import os
import pickle
import runpy
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rxvigil import thai
from rxvigil.pipes.orders import order_tokens
from rxvigil.pipes.reader.gate import stretches_to_read
from rxvigil.pipes.tokenizer import split


def medications(nlp, text):
    return nlp(text)._.record["medications"]


def regimen(medication):
    """`strength | dose x frequency/period when days duration | ... | route`, as far as it is known."""
    strength = medication["strength"]
    parts = ["/".join(f"{n:g}" for n in strength["values"]) + (strength["unit"] or "")] if strength else []
    for d in medication["dosages"]:
        said = [
            d["dose"] and "-".join(f"{n:g}" for n in (d["dose"]["value"], d["dose"]["max"]) if n),
            d["daily_total"] and f"total {d['daily_total']['value']}",
            d["frequency"] and f"x{d['frequency']}/{d['period']}{d['period_unit']}",
            *d["when"], *d["days"], *d["times"],
            d["as_needed"] and "prn",
            d["duration"] and f"for {d['duration']['value']}{d['duration']['unit']}",
        ]  # fmt: skip
        parts.append(("then " if d["sequence"] > 1 else "") + " ".join(filter(None, said)))
    return " | ".join(filter(None, [*parts, medication["route"]]))


DOSING = {
    "simvas(20) 1*1 opc": "20 | 1 x1/1d PC | oral",
    "Thyrosit (50) 0.5x1 o ac จ-ศ": "50 | 0.5 x1/1d AC mon tue wed thu fri | oral",
    "fluimucil (100) 1 ซอง ผสมน้ำ po bid": "100 | 1 x2/1d | oral",
    "Amlodipine (5), 1*1 po pc หลังอาหารเช้า": "5 | 1 x1/1d PCM | oral",
    "Simvastatin 1x1 กินวัน จันทร์ พุธ ศุกร์": "1 x1/1d mon wed fri | oral",
    "Cardura2mg1tabpohs": "2mg | 1 x1/1d HS | oral",
    "Lasix(40) ๑½x๒": "40 | 1.5 x2/1d",
    "Lasix(40) 1 เม็ดครึ่ง เช้า": "40 | 1.5 x1/1d MORN",
    "Lasix(40) 1 เม็ด ครึ่งชั่วโมงก่อนอาหาร": "40 | 1 AC",
    "Lasix(40) 1x1 วันเว้นวัน": "40 | 1 x1/2d",
    "Lasix(40) 1x2 ทุกวัน": "40 | 1 x2/1d",
    "Lasix(40) เช้า 2 เม็ด เที่ยง 1 เม็ด": "40 | 2 x1/1d MORN | 1 x1/1d NOON",
    "Lasix(40) วันละ 2 เม็ด เช้า เที่ยง": "40 | total 2 x2/1d MORN NOON",
    "Lasix(40) 1x2 ขายุบจึงลดเหลือ 1x1": "40 | 1 x1/1d",
    "Lasix(40) 1x9": "40",
    "Mixtard 14-0-6 u sc ac": "14 x1/1d ACM | 6 x1/1d ACV | subcutaneous",
    "Mixtard 14-6 u sc ac": "14 x1/1d ACM | 6 x1/1d ACV | subcutaneous",
    "Orfarin(3) 1x1 จ-พฤ 0.5x1 ศ-อา": "3 | 1 x1/1d mon tue wed thu | 0.5 x1/1d fri sat sun",
    "Orfarin(3) 1x1 ตั้งแต่ พ.ศ. 2560": "3 | 1 x1/1d",
    "Brufen 1 เม็ด x 3 pc 1 อาทิตย์": "1 x3/1d PC for 1wk",
    "Brufen 1x3 ปวดเข่ามา 2 สัปดาห์": "1 x3/1d",
    "Brufen 1-2 เม็ด ทุก 8 ชม. เมื่อปวดฟัน": "1-2 x1/8h prn",
    "Brufen 1x3 ถ้าปวดท้องให้หยุดยา": "1 x3/1d",
    "pred(5) 4x1 3 วัน จากนั้น 2x1 อีก 3 วัน": "5 | 4 x1/1d for 3d | then 2 x1/1d for 3d",
    "Forlax 1 ซอง ละลายน้ำ 200 มล. แล้วดื่มก่อนนอนวันละครั้ง": "1 x1/1d HS | oral",
    "Ativan 1 mg กินเวลา 21.30 น.": "1mg | x1/1d 21:30 | oral",
    "Avamys พ่น 2 กด เข้าจมูก": "2 | nasal",
    "Xalatan หยอดตา 1 หยด od": "1 x1/1d | ophthalmic",
    "Xeloda(500) 3x2 14 วัน หยุด 7 วัน": "500 | 3 x2/1d for 14d",
    "Losec 20 mg\nกินครั้งละ 1 แคปซูล\nวันละ 2 ครั้ง\nก่อนอาหาร": "20mg | 1 x2/1d AC | oral",
    "Concor(5) 1-0-1/2": "5 | 1 x1/1d MORN | 0.5 x1/1d EVE",
    "Concor(5) 1-1/2 tab เช้า": "5 | 1.5 x1/1d MORN",
    "Concor(5) เช้า 2 เย็น 1 ก่อนอาหาร": "5 | 2 x1/1d ACM | 1 x1/1d ACV",
    "Concor(5) 1 เม็ด เช้า ห้ามหักแบ่ง": "5 | 1 x1/1d MORN",
    "Concor(5) วันเว้นวัน 1x2": "5 | 1 x2/2d",
    "Concor(5) 1 tab 7-13-19 น.": "5 | 1 x3/1d 07:00 13:00 19:00",
    "Novomix 18/12 u sc": "18 x1/1d MORN | 12 x1/1d EVE | subcutaneous",
    "Ulsanic 1x3 ac และก่อนนอน": "1 x3/1d AC | 1 x1/1d HS",
    "Ulsanic 1 tab x 4 ac (7,11,15,19 น.)": "1 x4/1d AC 07:00 11:00 15:00 19:00",
    "Orfarin(5) วันคี่ 1x1 วันคู่ 1/2x1 hs": "5 | 1 x1/2d HS | 0.5 x1/2d HS",
    "Orfarin(5) จ-ส 1 เม็ด วันอาทิตย์ 2 เม็ด hs": "5 | 1 x1/1d HS mon tue wed thu fri sat | 2 x1/1d HS sun",
    "Orfarin(5) 1x1 hs (TWD 35 mg/wk)": "5 | 1 x1/1d HS",
    "Orfarin(5) 1x1 hs 6 วัน/สัปดาห์": "5 | 1 x6/1wk HS",
    "Orfarin(5) 1x1 hs ยกเว้นวันอาทิตย์ กิน 2 เม็ด": "5 | 1 x1/1d HS mon tue wed thu fri sat | 2 x1/1d HS sun | oral",
    "Orfarin(5) 2 เม็ด จ-ศ วันอื่น 1 เม็ด": "5 | 2 mon tue wed thu fri | 1 sat sun",
    "Plasil 1 เม็ด เวลาคลื่นไส้ งดของมัน": "1 prn",
    "Xanax 1 เม็ด คืนที่นอนไม่หลับ": "1 prn",
    "Terramycin eo LE ก่อนนอน": "x1/1d HS | ophthalmic",
    "Flixotide (125) 2 puff x 2": "125 | 2 x2/1d",
    "Orfarin(5) 1x1 ยกเว้นวันอาทิตย์ 30 เม็ด": "5 | 1 x1/1d mon tue wed thu fri sat",
    "Orfarin(5) 1x1 ยกเว้น 2x1 hs ส-อา": "5 | 1 x1/1d HS mon tue wed thu fri | 2 x1/1d HS sat sun",
    "Orfarin(5) 1x1 งดวันพุธ": "5 | 1 x1/1d mon tue thu fri sat sun",
    "Orfarin(5) 1x1 จ-พ, ส": "5 | 1 x1/1d mon tue wed sat",
    "Orfarin(5) 1x1 จ-พ-ส": "5 | 1 x1/1d mon wed sat",
    "Lasix(40) 1x1 หากเหนื่อยให้เพิ่มเป็น 1x2": "40 | 1 x1/1d",
    "Lasix(40) 1x2-3 pc": "40 | 1 x2/1d PC",
    "Lasix(40) 1x3 ช-ก-ย 2 เดือนครึ่ง": "40 | 1 x3/1d MORN NOON EVE for 2.5mo",
    "MTX(2.5) 3x1 (7.5 mg/wk)": "2.5 | 3 x1/1wk",
    "dexa(4) วันที่ 1-2 กิน 2 เม็ด วันที่ 3-5 กิน 1 เม็ด": "4 | 2 for 2d | then 1 for 3d | oral",
    "dexa(4) 2x1 วันที่ 1-2 มี.ค.": "4 | 2 x1/1d",
    "dexa(4) 2x1 วันที่ 20-22": "4 | 2 x1/1d",
    "dexa(4) 4x1 ลดอาทิตย์ละ 1 เม็ด": "4 | 4 x1/1d",
    "dexa(4) 1x2 pc 2 วันหลังฉายแสง": "4 | 1 x2/1d PC for 2d",
    "Durogesic 12 mcg/hr 1 แผ่น เปลี่ยนแผ่นทุก 72 ชม.": "12mcg/h | 1 x1/72h",
    "Keflex dry syrup 125 mg/5 ml ป้อน 1 ช้อน วันละ 4 ครั้ง": "125mg | 1 x4/1d | oral",
    "Senokot 2 เม็ด หากท้องผูก 2 วัน": "2 prn",
    "Capoten 1 tab ถ้า SBP > 180 ทุก 8 ชม.": "1 x1/8h prn",
    "Capoten 1x2 ถ้า SBP > 180 ให้เพิ่มเป็น 2x2": "1 x2/1d",
    "Sara 1x4 ถ้าไข้ไม่ลดใน 3 วัน ให้กลับมา": "1 x4/1d",
    "Trusopt 1 gtt RE tid": "1 x3/1d | ophthalmic",
    "Trusopt 1x3 LE": "1 x3/1d | ophthalmic",
    "Lasix 1x1 LE edema": "1 x1/1d",
    "Fortum 2 g in 5%DW 100 ml iv q 8 hr": "2 x1/8h | intravenous",
}
CUES = {
    "หยุดLipitorเริ่มCrestor(10)1x1": ["past stop", "active start"],
    "งด ASA และ Plavix": ["past hold", "past hold"],
    "หยุด Plavix 5 วันก่อนผ่าตัด": ["past hold"],
    "Plavix 1x1 หยุดงาน 2 วัน": ["active None"],
    "Plavix หยุดไปแล้ว": ["past stop"],
    "ห้ามหยุด Plavix": ["active None"],
    "ถ้าเลือดออกให้หยุด Plavix": ["active None"],
    "อาจเริ่ม Plavix": ["planned None"],
    "เพิ่ม Norvasc(5) 1x1": ["active start"],
    "เพิ่ม Norvasc(5) เป็น 2x1, Lasix 1x1": ["active increase", "active None"],
    "ปรับ Norvasc จาก 10 mg เป็น 5 mg": ["active decrease"],
    "เปลี่ยน Lipitor เป็น Crestor": ["past stop", "active start"],
    "ใช้ Crestor แทน Lipitor": ["active start", "past stop"],
    "dopamine iv drip wean off แล้ว": ["past stop"],
    "dexa(4) 2x1 3 วัน -> 1x1 3 วัน -> off": ["active None"],
    "ได้ Keflex แล้วผื่นขึ้น น่าจะแพ้ยา": ["allergy None"],
    "เริ่ม Plavix อีกครั้ง": ["active resume"],
    "กลับมากิน Lipitor": ["active resume"],
    "เคยใช้ Lipitor": ["past None"],
    "ห้ามใช้ Brufen": ["not_taken None"],
    "เเพ้ยา Keflex (ผื่น), Brufen": ["allergy None", "allergy None"],
    "โรคภูมิแพ้ Zyrtec 1x1": ["active None"],
    "แพ้ยา: -\nKeflex 1x4": ["active None"],
    "ยาที่งด:\n1. Lasix\n2. Cozaar\n\nNorvasc 1x1": ["past hold", "past hold", "active None"],
}
NAMES = {
    "amlo(5) 1x1": [("amlo", ["amlodipine"])],
    "spironolac(25) 1x1": [("spironolac", ["spironolactone"])],
    "pred(5) 1x1": [("pred", ["prednisolone"])],
    "enoxa 0.4 ml sc daily": [("enoxa", ["enoxaparin"])],
    "pyrid(60) 1x3": [("pyrid", [])],
    "Zorblex (5) 1x1": [("Zorblex", [])],
    "Depakine zorblex (500) 1x2": [("Depakine", ["valproate"])],
    "กินยามอร์ฟีนทุกวัน": [("มอร์ฟีน", ["morphine"])],
    "เม็ตฟอมิน 1x2": [("เม็ตฟอมิน", ["metformin"])],
    "ให้แคนดีซาร์แทนขนาด 8 มก.": [("แคนดีซาร์แทน", ["candesartan"])],
    "เด็กซ์คลอร์เฟนิรามีน 2 มก.": [("เด็กซ์คลอร์เฟนิรามีน", ["dexchlorpheniramine"])],
    "Norgesic 1x3": [("Norgesic", ["acetaminophen", "orphenadrine"])],
    "Losec 1 cap o ac เช้า": [("Losec", ["omeprazole"])],
    "Rocephin 2 g + NSS 100 ml iv วันละครั้ง": [("Rocephin", ["ceftriaxone"])],
    "Sara มาตามนัด para 2-0-1-2 ระดับ vancomycin ปกติ": [],
    "wound 1x2 cm ล้างแผล DTX 1x2 ac": [],
    "คอเลสเตอรอล 250 มก. ภาวะแทรกซ้อน 5 %": [],
    "Sara walked to the metro.": [],
}


@pytest.mark.parametrize(("text", "expected"), DOSING.items(), ids=list(DOSING))
def test_dosing(text, expected, nlp):
    assert list(map(regimen, medications(nlp, text))) == [expected]


@pytest.mark.parametrize(("text", "expected"), CUES.items(), ids=list(CUES))
def test_status_and_action(text, expected, nlp):
    assert [f"{m['status']} {m['action']}" for m in medications(nlp, text)] == expected


@pytest.mark.parametrize(("text", "expected"), NAMES.items(), ids=list(NAMES))
def test_names(text, expected, nlp):
    assert [(m["text"], m["ingredients"]) for m in medications(nlp, text)] == expected


def test_a_weeks_total_of_warfarin_is_no_weekly_dose(nlp):
    (alone,), (summed,) = (medications(nlp, f"Coumadin {dosing}28 mg/week.") for dosing in ("", "4 mg nightly, "))
    assert (alone["strength"], alone["dosages"], alone["unread_dosing"][0]["text"]) == (None, [], "28 mg/week")
    assert regimen(summed) == "4mg | x1/1d NIGHT"


def test_a_percentage_before_a_name_is_not_the_drug_befores(nlp):
    found = medications(nlp, "Humulin R 10 units + 50% dextrose 50 mL IV")
    assert [m["strength"] and m["strength"]["values"] for m in found] == [None, [50]]


def test_a_bracketed_strength_is_no_item_number(nlp):
    found = medications(nlp, "1. Lasix (40) 1x1\n2. warfarin (3) ครึ่งเม็ด")
    assert [m["strength"]["values"] for m in found] == [[40], [3]]


def test_a_sites_own_thai_name_is_found(blank, tmp_path):
    (tmp_path / "names.csv").write_text("ยาเขียวโรงพยาบาล,metformin\n", "utf-8")
    nlp = blank("sentences", "terms")
    nlp.get_pipe("rxvigil_terms").add_terms(tmp_path / "names.csv")
    doc = nlp("ให้ยาเขียวโรงพยาบาลวันละครั้ง")
    assert [span.text for span in doc.spans["terms"]] == ["ยาเขียวโรงพยาบาล"]


def test_thai_cues_tie_a_drug_to_an_english_finding(nlp):
    caused, treated = (nlp(text)._.record for text in ("หยุด enalapril เนื่องจาก cough", "ให้ Romilar สำหรับ cough"))
    assert [[f["text"] for f in record["findings"]] for record in (caused, treated)] == [["cough"], ["cough"]]
    assert [len(record["adverse_events"]) for record in (caused, treated)] == [1, 0]


def test_the_encoder_skips_an_order_that_blames_no_drug(rules):
    doc = rules("GERD: Losec(20) 1x1 ก่อนอาหาร\nNorvasc(5) 1x1 มี edema")
    assert [doc[start:end].text for start, end in stretches_to_read(doc)] == ["Norvasc(5) 1x1 มี edema"]


@pytest.mark.parametrize("text", ["A 1 x 2 cm ulcer.", "Gravida 2, para 1-0-0-1.", "She takes it po pc.", "H/o HS."])
def test_english_prose_is_no_order(text, rules):
    assert not any(order_tokens(rules(text)))


def test_tokens():
    assert split("หยุดยาamlo(5)1x2opcเช้า")[0] == ["หยุด", "ยา", "amlo", "(", "5", ")", "1", "x2", "o", "pc", "เช้า"]


def test_a_long_unspaced_run_is_read_in_pieces_that_keep_its_words(monkeypatch):
    lengths, segment = [], thai._short_run
    monkeypatch.setattr(thai, "_short_run", lambda run: lengths.append(len(run)) or segment(run))
    words = ["ผู้ป่วย", "รับประทาน", "มะม่วง", "ที่", "โรงพยาบาล"] * 300
    assert thai.thai_words("".join(words)) == words
    assert max(lengths) <= thai.LONGEST_RUN
    assert sum(lengths) < 2 * sum(map(len, words))


SOUP = [*" ".join([*DOSING, *CUES, *NAMES]).split(), " ", " ", "\n", "0", "x", "-", "ั", "\u200b", "🙂", "๐"]


@settings(max_examples=120)
@given(st.lists(st.sampled_from(SOUP), max_size=14), st.sampled_from(["", " "]))
def test_any_mixture_keeps_its_text_and_offsets(nlp, words, space):
    text = "Lasix " + space.join(words)
    doc = nlp(text)
    assert doc.text == text
    for m in doc._.record["medications"]:
        assert text[m["start"] : m["end"]] == m["text"]
        assert all(0 <= n["start"] < n["end"] <= len(text) for n in m["graph"]["nodes"][2:])
        assert all(not d["dose"] or d["dose"]["value"] > 0 for d in m["dosages"])


def test_the_rules_still_pickle_after_reading_thai(rules, blank):
    later = blank("dosing", "actions")
    doc = rules("หยุด Lasix 1x2")
    doc.ents = list(doc.spans["terms"])
    later(doc).ents[0]._.action = None
    for _, pipe in later.pipeline:
        doc = pickle.loads(pickle.dumps(pipe))(doc)
    assert doc.ents[0]._.action == "stop"


def test_pythainlp_loads_only_for_thai_and_leaves_the_home_folder_alone(tmp_path):
    script = """if True:
        import json, os, sys, rxvigil
        nlp, seen = rxvigil.load(), []
        for text in ("Lasix 40 mg daily. Amlo (5) 1x1 opc", "Lasix วันละครั้ง"):
            nlp(text)
            seen.append("pythainlp" in sys.modules)
        print(json.dumps([seen, [name for name in os.environ if name.startswith("PYTHAINLP")]]))"""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("PYTHAINLP")}
    environment |= {"HOME": str(tmp_path), "USERPROFILE": str(tmp_path)}
    run = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True, text=True, check=True)
    assert json.loads(run.stdout) == [[False, True], []]
    assert not list(tmp_path.iterdir())


FLOORS = {"medication": 0.98, "dosing": 0.97, "ingredients": 0.95, "regimen_exact": 0.85, "action": 0.93}


@pytest.mark.parametrize("own", [True, False], ids=["the project's orders", "the development cases"])
def test_figures_hold(own, nlp, root, shared):
    scorer = runpy.run_path(str(shared / "cases" / "score.py"))
    path = root / "tests" / "data" / "thai_orders.jsonl" if own else shared / "cases" / "thai.jsonl"
    cases = list(scorer["read_lines"](path))
    figures = scorer["score"](cases, [{**nlp(case["text"])._.record, "id": case["id"]} for case in cases]).figures()
    assert {name: figures[name] for name, floor in FLOORS.items() if figures[name] < floor} == {}
    assert figures["wrong_numbers"] <= 0.01
