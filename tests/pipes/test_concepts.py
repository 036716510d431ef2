import pytest
from spacy.tokens import DocBin

SPANS = {
    "simvas(20) 1*1 opc กินทุกวัน": "SUB simvas|DEC 20|DEC 1|TIM 1|ROU o|TIM pc|TIM กินทุกวัน",
    "Thyrosit (50) 0.5x1 o ac จ-ศ": "SUB Thyrosit|DEC 50|DEC 0.5|TIM x1|ROU o|TIM ac|TIM จ-ศ",
    "fluimucil (100) 1 ซอง ผสมน้ำ po bid": "SUB fluimucil|DEC 100|DEC 1|UNI ซอง|ROU po|TIM bid",
    "Actrapid 100u/10ml iv": "SUB Actrapid|DEC 100|MEAS u/10ml|ROU iv",
    "Ancef 1 gm IV every 8 hours for 2 days": "SUB Ancef|DEC 1|MEAS gm|ROU IV|TIM every 8 hours|TIM 2 days",
    "Lasix(40) 1x2 ลดเหลือ 1x1": "SUB Lasix|DEC 40|DEC 1|TIM x1",
    "She walks 2 miles daily.": "",
}


def statements(nlp, text):
    """The first drug's edges, with each node as its text or, if it is implicit, its label."""
    graph = nlp(text)._.record["medications"][0]["graph"]
    names = [node["label"] if node["start"] is None else text[node["start"] : node["end"]] for node in graph["nodes"]]
    return [
        (names[e["source"]], e["predicate"], names[e["target"]], target["snomed"] or target["value"])
        for e in graph["edges"]
        for target in [graph["nodes"][e["target"]]]
    ]


@pytest.mark.parametrize(("text", "expected"), SPANS.items(), ids=list(SPANS))
def test_spans(text, expected, nlp):
    doc = nlp(text)
    assert "|".join(f"{span.label_} {span.text}" for span in doc.spans["concepts"]) == expected


def test_the_papers_first_figure(nlp):
    assert statements(nlp, "simvas(20) 1*1 opc กินทุกวัน") == [
        ("PRO", "usingSubstance", "MED", "763158003"),
        ("MED", "ingredient", "simvas", "387584000"),
        ("simvas", "value", "20", 20),
        ("PRO", "doseQuantity", "1", 1),
        ("PRO", "doseTiming", "1", "229797004"),
        ("PRO", "doseRoute", "o", "26643006"),
        ("PRO", "doseTiming", "pc", "24863003"),
        ("PRO", "doseTiming", "กินทุกวัน", "69620002"),
    ]


def test_the_papers_second_figure(nlp):
    assert statements(nlp, "Thyrosit (50) 0.5x1 o ac จ-ศ")[1:] == [
        ("MED", "ingredient", "Thyrosit", "710809001"),
        ("Thyrosit", "value", "50", 50),
        ("PRO", "doseQuantity", "0.5", 0.5),
        ("PRO", "doseTiming", "1", "229797004"),
        ("PRO", "doseRoute", "o", "26643006"),
        ("PRO", "doseTiming", "ac", "307165006"),
        ("PRO", "doseTiming", "จ-ศ", "396117002"),
    ]


def test_a_strength_and_a_dose_of_the_same_number(nlp):
    assert statements(nlp, "Rocephin 1 g, 1 tablet")[2:] == [
        ("Rocephin", "value", "1", 1),
        ("Rocephin", "value", "g", "258682000"),
        ("PRO", "doseQuantity", "1", 1),
        ("MED", "doseForm", "tablet", "732936001"),
    ]


@pytest.mark.parametrize(("name", "holders"), [("lisinopril/HCTZ", [2, 3]), ("Zestoretic", [1, 1])])
def test_numbers_go_to_ingredients_only_where_the_name_gives_their_order(name, holders, nlp):
    graph = nlp(f"{name} 20/25 daily")._.record["medications"][0]["graph"]
    assert [node["label"] for node in graph["nodes"][:4]] == ["PRO", "MED", "SUB", "SUB"]
    assert [edge["source"] for edge in graph["edges"] if edge["predicate"] == "value"] == holders


def test_concepts_survive_a_docbin(nlp):
    doc = nlp("Amlo (5) 1*1 po pc")
    (copy,) = DocBin().from_bytes(DocBin(docs=[doc], store_user_data=True).to_bytes()).get_docs(nlp.vocab)
    assert [span.kb_id_ for span in copy.spans["concepts"]][-3:] == ["229797004", "26643006", "24863003"]
    assert copy.ents[0]._.graph == doc.ents[0]._.graph
