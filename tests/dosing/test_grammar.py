"""Each case is a statement and its reading, written as `field=value` with a bracket for each dosage."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Span


def brief(value):
    if isinstance(value, dict):
        return value.get("text") or " ".join(brief(part) for part in value.values() if part is not None)
    return ",".join(map(brief, value)) if isinstance(value, list) else str(value)


def fields(values, skip):
    return [f"{name}={brief(value)}" for name, value in values.items() if value and not name.startswith(skip)]


def reading(dosing):
    parts = fields(dosing, ("dosages", "dosing_evidence"))
    for d in dosing["dosages"]:
        times, period = ("-".join(str(n) for n in (d[key], d[f"{key}_max"]) if n) for key in ("frequency", "period"))
        rate = [f"{times}/{period}{d['period_unit']}"] if times else []
        parts.append(f"{d['sequence']}[{' '.join(rate + fields(d, ('sequence', 'frequency', 'period')))}]")
    return " ".join(parts)


@pytest.fixture(scope="module")
def read(rules, blank):
    later = blank("ingredients", "dosing")

    def run(text):
        doc = rules(text)
        doc.ents = [Span(doc, span.start, span.end, "DRUG") for span in doc.spans["terms"] if span.label_ != "FINDING"]
        return [span._.dosing for span in later(doc).ents]

    return run


AMOUNTS = {
    "Decadron 2..5 mg": "unread_dosing=2..5 mg",
    "Decadron 2 .5 mg": "unread_dosing=2 .5 mg",
    "digoxin 0. 25 mg daily": "unread_dosing=0. 25 mg",
    "Taxol 80 mg/cm2": "unread_dosing=80 mg/cm2",
    "Taxol resumes at 70%": "percent_of_dose=70",
    "Lyrica helped 60%": "unread_dosing=60%",
    "Zocor 20 mg daily, 10% lower": "strength=20 mg change_by=10 % 1[1/1d]",
    "urea 40%": "strength=40 %",
    "dextrose 50% IV": "strength=50 % route=intravenous",
    "Xeloda 2000 mg (4 tabs) BID": "1[2/1d dose=2000 mg]",
    "Xeloda 2000 mg BID (4 x 500 mg)": "1[2/1d dose=2000 mg]",
    "Xeloda 1150 mg (two 500 mg and one 150 mg tablet) BID": "1[2/1d dose=1150 mg]",
    "Zoloft 150 mg (three 50 mg tablets)": "strength=50 mg form=tablet 1[dose=3 tablet]",
    "Zoloft 25 mg (half of a 50 mg tablet)": "strength=50 mg form=tablet 1[dose=0.5 tablet]",
    "Zoloft 3 tablets 150 mg total daily": "form=tablet 1[1/1d dose=3 tablet]",
    "Zoloft 50 mg (2 tablets daily)": "strength=50 mg form=tablet 1[1/1d dose=2 tablet]",
    "Motrin 200 mg (1-2 tabs)": "strength=200 mg form=tablet 1[dose=1 2 tablet]",
    "Motrin 200 mg (60 tablets) TID": "strength=200 mg unread_dosing=60 tablets 1[3/1d]",
    "Xeloda 500 mg (4 tabs) every morning and (3 tabs) at night": (
        "strength=500 mg form=tablet 1[1/1d dose=4 tablet when=MORN] 1[1/1d dose=3 tablet when=NIGHT]"
    ),
    "Qvar 80 mcg/act 2 puffs": "strength=80 mcg 1[dose=2 puff]",
    "Zoloft two 2 mg tablets": "strength=2 mg form=tablet 1[dose=2 tablet]",
    "Two Tylenol at bedtime": "1[1/1d dose=2 when=HS]",
    "Humalog 1 unit per 12 g carbs": "unread_dosing=1 unit per 12 g",
    "Humalog 1 unit for every 40 over 180": "unread_dosing=1 unit for every 40",
    "Xeloda 1000 mg/m2 BID, D1-D3, q3w": "1[2/1d dose=1000 mg/m2 cycle_days=1,2,3 cycle_length=3 wk]",
    "Sutent 50 mg daily, 4 weeks on, 14 days off": "strength=50 mg 1[1/1d duration=4 wk cycle_length=42 d]",
    "carboplatin cut from AUC 5 to AUC 4": "previous_dose=5 AUC 1[auc=4]",
    "carboplatin AUC 5 -> 4": "1[auc=4]",
    "a 30% reduction in Taxol": "change_by=30 %",
    "reduce Taxol 30%": "change_by=30 %",
    "Taxol DR 30%": "change_by=30 %",
    "change to urea 20% cream": "strength=20 % form=cream",
    "Lasix 40mg": "strength=40 mg",
    "aspirin eighty-one milligrams": "strength=81 mg",
    "Synthroid one hundred twenty-five mcg": "strength=125 mcg",
    "digoxin .125 mg": "strength=0.125 mg",
    "digoxin 0,25 mg": "strength=0.25 mg",
    "Xanax 0.5": "strength=0.5",
    "Percocet 5/325 mg": "strength=5,325 mg",
    "Percocet 5-325 mg": "strength=5,325 mg",
    "Lotrel 5 mg/20 mg": "strength=5,20 mg",
    "Vicodin 5 per 500": "strength=5,500",
    "Keflex 250 per 5 mL, 2 tsp": "strength=250 5 mL 1[dose=2 teaspoon]",
    "Keflex 250/5 mL": "strength=250 5 mL",
    "Advair 250/50": "strength=250,50",
    "amoxicillin 400 mg/5 mL, 1 teaspoon": "strength=400 mg 5 mL 1[dose=1 teaspoon]",
    "Lantus 100 units/mL inject 24 units": "strength=100 U 1 mL 1[dose=24 U]",
    "vitamin D 50,000 IU": "1[dose=50000 U]",
    "penicillin 1.2 million units": "1[dose=1200000 U]",
    "Ativan 0.5-1 mg": "1[dose=0.5 1 mg]",
    "morphine 2 mg to 4 mg": "1[dose=2 4 mg]",
    "Toprol 25 mg half a tablet": "strength=25 mg form=tablet 1[dose=0.5 tablet]",
    "Zestril 20 mg 1 1/2 tabs": "strength=20 mg form=tablet 1[dose=1.5 tablet]",
    "Coumadin 5 1/2 tab": "strength=5 form=tablet 1[dose=0.5 tablet]",
    "Glucophage 500 mg tablet take 2 tablets (1,000 mg total)": "strength=500 mg form=tablet 1[dose=2 tablet]",
    "heparin 18 units/kg/hr": "1[dose=18 U/kg/h]",
    "Taxol 175 mg/m²": "1[dose=175 mg/m2]",
    "fentanyl patch 25 mcg/hr": "strength=25 mcg/h form=patch",
    "Ancef 1 g IV": "route=intravenous 1[dose=1 g]",
    "two 500 mg tablets of Tylenol": "strength=500 mg form=tablet 1[dose=2 tablet]",
    "5 mL of 1% lidocaine": "strength=1 % 1[dose=5 mL]",
    "carboplatin AUC=5": "1[auc=5]",
}
SCHEDULES = {
    "Flagyl 400 mg 8 hourly": "strength=400 mg 1[1/8h]",
    "Herceptin 3-weekly": "1[1/3wk]",
    "Herceptin 600 mg 3 weekly": "strength=600 mg unread_dosing=3 weekly",
    "Synthroid 6 days a week": "1[6/1wk]",
    "Lidoderm 12 hours a day": "1[1/1d]",
    "Ambien 5 mg the first night": "strength=5 mg",
    "Lasix every third day": "1[1/3d]",
    "Ritalin at 7 am and noon": "1[2/1d when=NOON times=07:00]",
    "Ritalin every morning at 7 am": "1[1/1d when=MORN times=07:00]",
    "Cipro 1 tab q12hrx7 days": "form=tablet 1[1/12h dose=1 tablet duration=7 d]",
    "Motrin tidprnas needed": "1[3/1d as_needed=True]",
    "Motrin three (3) times a day with food or milk": "1[3/1d when=C]",
    "Motrin q8h for no more than 5 days": "1[1/8h duration=5 d]",
    "Xeloda BID for 14 days, then a 7-day break": "1[2/1d duration=14 d cycle_length=21 d]",
    "Lidex cream on her elbows, knees and left shin BID": "form=cream 1[2/1d]",
    "Lidex cream to both feet nightly": "form=cream 1[1/1d when=NIGHT]",
    "Lomotil 1 tab after every bowel movement, max 8 tabs/day": (
        "form=tablet ceiling=8 tablet 1 d unread_dosing=after every bowel movement 1[dose=1 tablet]"
    ),
    "Maxalt 10 mg at onset, may repeat, max 30 mg/day": "strength=10 mg ceiling=30 mg 1 d",
    "Motrin 400 mg q6h, up to 1200 mg a day": "strength=400 mg ceiling=1200 mg 1 d 1[1/6h]",
    "Bumex 1 mg daily, limit 2 drinks": "strength=1 mg 1[1/1d]",
    "Lasix B.I.D.": "1[2/1d]",
    "Lasix q.4-6h. p.r.n. swelling": "indication=swelling 1[1/4-6h as_needed=True]",
    "Lovenox q.12h. s.c.": "route=subcutaneous 1[1/12h]",
    "Colace once or twice a day": "1[1-2/1d]",
    "Colace one three times daily": "1[3/1d dose=1]",
    "Procrit 3x/week": "1[3/1wk]",
    "digoxin every other day": "1[1/2d]",
    "Reclast yearly": "1[1/12mo]",
    "Santyl to the left heel daily": "1[1/1d]",
    "Haldol IV p.r.n.": "route=intravenous 1[as_needed=True]",
    "Haldol q6h as needed": "1[1/6h as_needed=True]",
    "Haldol p. o. at bed time": "route=oral 1[1/1d when=HS]",
    "He uses p.r.n. Haldol": "1[as_needed=True]",
    "Zocor q.h.s.": "1[1/1d when=HS]",
    "Synthroid every morning 30 minutes before breakfast": "1[1/1d when=MORN,ACM]",
    "Humalog before meals and at bedtime": "1[when=AC,HS]",
    "Bactrim Mon-Wed": "1[days=mon,tue,wed]",
    "Sinemet one tablet at 8 a.m., 12 p.m. and 16:30": "form=tablet 1[3/1d dose=1 tablet times=08:00,12:00,16:30]",
    "a 10-day course of Keflex q.i.d.": "1[4/1d duration=10 d]",
    "Keflex for 7-10 days": "1[duration=7 d duration_max=10]",
    "Timoptic 1 drop OD": "form=drops route=ophthalmic site=right eye 1[dose=1 drop]",
    "Acular OD q.i.d.": "route=ophthalmic site=right eye 1[4/1d]",
    "Zestril 1 tab od": "form=tablet 1[1/1d dose=1 tablet]",
    "Xeloda BID days 1-3 every 21 days x 6 cycles": "1[2/1d count=6 cycle cycle_days=1,2,3 cycle_length=21 d]",
    "Gemzar over 30 minutes on days 1, 8 and 15": "1[cycle_days=1,8,15 infusion_time=30 min]",
    "Norco q6h, max 4 tabs/day, #20": "quantity=20 ceiling=4 tablet 1 d 1[1/6h]",
    "Neurontin 900 mg a day in three divided doses": "1[3/1d daily_total=900 mg]",
    "Amoxil 90 mg/kg/day divided b.i.d.": "1[2/1d daily_total=90 mg/kg]",
}
SEVERAL_DOSAGES = {
    "Lyrica 75 mg every morning and 2 at night": "strength=75 mg unread_dosing=2 at night 1[1/1d when=MORN]",
    "Imodium 4 mg when it begins, then 2 mg q4h": "strength=4 mg unread_dosing=2 mg q4h",
    "Keflex 5 mL BID for 7 days 5 mL = 250 mg": "unread_dosing=5 mL = 250 mg 1[2/1d dose=5 mL duration=7 d]",
    "Levemir 10 units qhs, raise by 1 unit every 2 days": (
        "change_by=1 U unread_dosing=every 2 days 1[1/1d dose=10 U when=HS]"
    ),
    "prednisone 20 mg daily x 3 days, then 10 mg daily": "1[1/1d dose=20 mg duration=3 d] 2[1/1d dose=10 mg]",
    "prednisone 40mg x2d 20mg x2d": "1[dose=40 mg duration=2 d] 2[dose=20 mg duration=2 d]",
    "Flovent 2 puffs t.i.d. for a week then b.i.d.": "1[3/1d dose=2 puff duration=1 wk] 2[2/1d dose=2 puff]",
    "Lantus 20 units in the morning and 10 at night": "1[1/1d dose=20 U when=MORN] 1[1/1d dose=10 U when=NIGHT]",
    "Mixtard 12-0-8": "1[1/1d dose=12 when=MORN] 1[1/1d dose=8 when=EVE]",
    "Xanax 1 mg t.i.d. and at bedtime": "strength=1 mg 1[3/1d] 1[1/1d when=HS]",
    "warfarin 5mg weekdays, 2mg other days": "1[dose=5 mg days=mon,tue,wed,thu,fri] 1[dose=2 mg days=sat,sun]",
    "warfarin 5mg qd except 2mg weekdays": "1[1/1d dose=5 mg days=sat,sun] 1[dose=2 mg days=mon,tue,wed,thu,fri]",
    "Coumadin 5 mg alternating with 2 mg qd": "1[1/2d dose=5 mg alternating=True] 1[1/2d dose=2 mg alternating=True]",
}
CHANGES = {
    "Lasix was increased from 20 mg daily to 40 mg b.i.d.": "strength=40 mg previous_dose=20 mg 1[2/1d]",
    "Increase Lasix 20 mg to 40 mg": "strength=40 mg previous_dose=20 mg",
    "Zoloft 50 mg, which we will raise to 100 mg": "strength=100 mg previous_dose=50 mg",
    "Zoloft 50 mg, may increase to 100 mg": "strength=50 mg",
    "Mestinon changed from t.i.d. to q.i.d.": "1[4/1d]",
    "Norvasc went from 5 to 10": "strength=10 previous_dose=5",
    "Hytrin 5 mg made him dizzy, so I cut it back to 2 mg": "strength=2 mg previous_dose=5 mg",
    "Lyrica t.i.d. rather than at night": "1[3/1d]",
    "oxaliplatin reduced by 25%": "change_by=25 %",
    "irinotecan at 75% dose": "percent_of_dose=75",
}
NOT_DOSING = {
    "He takes Lasix and his sugar was 120 mg/dL.": "",
    "She is on Coumadin and walks daily.": "",
    "Started Keflex 3 days ago.": "",
    "Hold Plavix for 5 days.": "",
    "Lipitor 2007": "",
    "Her Dilantin was 12.": "",
    "Tylenol for pain and follow up weekly": "",
    "Lasix and IV fluids": "",
    "Lasix and daily weights": "",
    "insulin after two liters of fluid": "",
    "On Lasix. Her eye is red.": "",
    "Lasix was given and the flow was increased to 4 L": "",
    "Tylenol 650 mg last night": "strength=650 mg",
    "Lasix was given this morning": "",
    "Keflex q.i.d. through Sunday": "1[4/1d]",
    "Lantus 14 units and increase 2 units weekly": "unread_dosing=2 units weekly 1[dose=14 U]",
    "Keytruda 2 mg/kg, dose 3": "1[dose=2 mg/kg]",
    "Zoloft, titrate as needed": "",
    "Ortho-Novum 7-7-7": "unread_dosing=7-7-7",
    "Lasix started 2/3/96": "",
    "aspirin 81 mg, zorblex 20 mg daily": "strength=81 mg",
    "1. Lasix\n2. 20 mg of something else daily": "",
    "3 Lasix": "",
    "morphine 3/0 tab": "unread_dosing=3/0 tab",
    "Humalog sliding scale: 150-200 2 units": "unread_dosing=sliding scale,150-200 2 units",
    "prednisone 40, 30, 20 mg": "unread_dosing=40, 30, 20 mg",
}
ONE_DRUG = AMOUNTS | SCHEDULES | SEVERAL_DOSAGES | CHANGES | NOT_DOSING
SEVERAL_DRUGS = {
    "Versed 2 mg fentanyl 50 mcg": ["strength=2 mg", "strength=50 mcg"],
    "given 2 mg Versed 50 mcg fentanyl": ["1[dose=2 mg]", "1[dose=50 mcg]"],
    "Lasix, 40 mg, Zocor, 20 mg": ["strength=40 mg", "strength=20 mg"],
    "Lasix daily and IV Protonix": ["1[1/1d]", "route=intravenous"],
    "switched from Lipitor 20 mg to Crestor 10 mg": ["strength=20 mg", "strength=10 mg"],
    "change Lipitor to 10 mg of Crestor": ["", "1[dose=10 mg]"],
    "Zestril and Norvasc, 10 and 5 mg daily, respectively": [
        "strength=10 mg 1[1/1d]",
        "strength=5 mg 1[1/1d]",
    ],
    "Cipro b.i.d. and Flagyl t.i.d., both for a week": ["1[2/1d duration=1 wk]", "1[3/1d duration=1 wk]"],
    "Diovan and Norvasc, to 80 mg and 5 mg": ["", "unread_dosing=80 mg and 5 mg"],
    "Meds (1) Lasix 20 mg (2) Zocor 40 mg": ["strength=20 mg", "strength=40 mg"],
    "citalopram (Celexa) 40 mg": ["strength=40 mg", "strength=40 mg"],
    "Tylenol or Motrin p.r.n.": ["1[as_needed=True]", "1[as_needed=True]"],
    "Tylenol or Motrin 400 mg": ["", "strength=400 mg"],
    "MEDS:1. Advair 250/50.2. Qvar 40.3. Lasix": ["strength=250,50", "strength=40", ""],
    "Zocor 20 mg\nSig: 1 tab nightly\nLasix": [
        "strength=20 mg form=tablet 1[1/1d dose=1 tablet when=NIGHT]",
        "",
    ],
}


@pytest.mark.parametrize(("text", "expected"), ONE_DRUG.items(), ids=list(ONE_DRUG))
def test_one_drug(text, expected, read):
    assert list(map(reading, read(text))) == [expected]


@pytest.mark.parametrize(("text", "expected"), SEVERAL_DRUGS.items(), ids=list(SEVERAL_DRUGS))
def test_several_drugs(text, expected, read):
    assert list(map(reading, read(text))) == expected


STATEMENTS = st.tuples(st.sampled_from(["Lasix", "Zocor", "Norvasc"]), st.integers(1, 4000), st.sampled_from([1, 2, 3]))


@given(st.lists(STATEMENTS, min_size=1, max_size=6), st.sampled_from([", ", "; ", "\n", "\r\n- ", " and ", " "]))
def test_each_drug_of_a_list_keeps_its_own_numbers(read, statements, separator):
    words = {1: "daily", 2: "b.i.d.", 3: "three times a day"}
    found = read(separator.join(f"{name} {quarters / 4:g} mg {words[n]}" for name, quarters, n in statements))
    assert [(d["strength"]["values"], d["dosages"][0]["frequency"]) for d in found] == [
        ([quarters / 4], n) for _, quarters, n in statements
    ]


SOUP = " ".join([*ONE_DRUG, *SEVERAL_DRUGS, "0 - / ( ) 1/0 999 x respectively"]).split()


@given(st.lists(st.sampled_from(SOUP), max_size=25))
def test_any_word_order_gives_sound_dosing(read, words):
    text = "Lasix " + " ".join(words)
    for dosing in read(text):
        assert all(text[span["start"] : span["end"]] == span["text"] for span in dosing["unread_dosing"])
        assert all(0 <= start < end <= len(text) for start, end in dosing["dosing_evidence"])
        for dosage in dosing["dosages"]:
            assert bool(dosage["frequency"]) == bool(dosage["period"]) == bool(dosage["period_unit"])
            dose = dosage["dose"]
            assert not dose or 0 < dose["value"] < (dose["max"] or float("inf"))
