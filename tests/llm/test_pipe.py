import json
import logging
import socket
import threading

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import DocBin

import rxvigil
from rxvigil.errors import RxvigilError
from rxvigil.pipes.llm.prompts import quoted

NOTE = "Mr Zyxwell feels well. He has leg edema."


@pytest.fixture
def make(blank, mock):
    def make(**config):
        nlp = blank()
        nlp.add_pipe("rxvigil_llm", config={"host": mock.host, "categories": ["heart_failure"], **config})
        return nlp

    return make


def test_a_yes_sets_the_category_with_its_sentence(make, mock):
    doc = make(categories=[])(NOTE)
    assert doc.cats == {"drug_of_interest": 0, "arrhythmia": 0, "heart_failure": 1, "valvular": 0, "hfs_therapy": 0}
    (evidence,) = doc._.category_evidence
    assert NOTE[slice(*evidence["sentence"])] == "He has leg edema."
    assert [answer["reason"] for answer in doc._.llm_answers if answer["present"]] == ["Because."]
    (stored,) = DocBin().from_bytes(DocBin(store_user_data=True, docs=[doc]).to_bytes()).get_docs(doc.vocab)
    assert stored.cats == doc.cats


def test_the_request_has_the_papers_settings_and_forbids_cutting(make, mock):
    make()(NOTE)
    request = mock.chats[0]
    assert request["options"] == {"temperature": 0, "num_ctx": 8192, "seed": 0, "num_predict": 512}
    assert [request[key] for key in ("stream", "truncate", "shift", "think")] == [False] * 4
    assert request["format"]["properties"]["answer"]["enum"] == ["yes", "no"]
    assert "fluid overload" in request["messages"][0]["content"]


def test_in_the_shipped_pipeline_it_replaces_its_own_categories_in_the_record(mock):
    nlp = rxvigil.load()
    config = {"host": mock.host, "categories": ["heart_failure", "valvular"]}
    nlp.add_pipe("rxvigil_llm", after="rxvigil_categories", config=config)
    record = nlp("History of pulmonary edema. Takes Xeloda. Severe aortic stenosis.")._.record
    assert [name for name, score in record["categories"].items() if score >= 0.5] == [
        "drug_of_interest",
        "heart_failure",
    ]
    evidence = [(each["category"], each["historical"]) for each in record["category_evidence"]]
    assert evidence == [("heart_failure", True), ("drug_of_interest", False)]


def test_repeats_and_wordless_lines_are_not_asked_about(make, mock):
    assert make()("").cats == {"heart_failure": 0}
    assert mock.requests == []
    assert len(make()("Leg edema.\n\n-----\n\nLeg edema.")._.category_evidence) == 2
    assert len(mock.chats) == 1


def content(text):
    return {"message": {"content": text}, "done_reason": "stop"}


@pytest.mark.parametrize(
    ("reply", "cause", "requests"),
    [
        ((400, {"error": "the input length exceeds the context length"}), "prompt too long", 1),
        ({**content('{"answer": "no"}'), "prompt_eval_count": 8192}, "prompt too long", 1),
        ({**content('{"answer": "no"}'), "done_reason": "length"}, "answer cut off", 1),
        (content("no"), "unreadable answer", 1),
        (content('"no"'), "unreadable answer", 1),
        (content('{"answer": "perhaps"}'), "unreadable answer", 1),
        (content('{"answer": ["no"]}'), "unreadable answer", 1),
        (content(None), "unreadable answer", 1),
        ("<html>Zyxwell</html>", "unreadable answer", 1),
        ({"error": "Zyxwell broke it"}, "server error", 1),
        ((500, {"error": "Zyxwell broke it"}), "server error", 3),
        ((429, "busy"), "server error", 3),
        (None, "server error", 3),
    ],
)
def test_a_failure_is_counted_and_is_never_a_no(make, mock, caplog, reply, cause, requests):
    caplog.set_level(logging.DEBUG)
    mock.replies["chat"] = reply
    nlp = make()
    doc = nlp.make_doc("Mr Zyxwell feels well.")
    doc.cats = {"heart_failure": 0.0, "valvular": 1.0}
    with pytest.warns(UserWarning, match=f"1 {cause}") as warned:
        doc = nlp(doc)
    assert doc.cats == {"valvular": 1.0}
    assert [(answer["present"], answer["failure"]) for answer in doc._.llm_answers] == [(None, cause)]
    assert nlp.get_pipe("rxvigil_llm").failures == {cause: 1}
    assert len(mock.chats) == requests
    assert "Zyxwell" not in caplog.text + str(warned[0].message)


def test_a_yes_stands_though_another_sentence_failed_unless_strict(make, mock):
    mock.answer(lambda _, sentence: "edema" in sentence or content("?"))
    with pytest.warns(UserWarning, match="1 unreadable"):
        assert make()(NOTE).cats == {"heart_failure": 1}
    with pytest.raises(RxvigilError, match="1 unreadable"):
        make(strict=True)(NOTE)


def test_a_passing_fault_is_tried_again(make, mock):
    replies = iter([(503, "busy"), None, True])
    mock.answer(lambda *_: next(replies))
    assert make()("Edema.").cats == {"heart_failure": 1}


def test_a_silent_server_times_out(make, mock):
    nlp, done = make(timeout=1, retries=0), threading.Event()
    mock.answer(lambda *_: done.wait() and None)
    try:
        with pytest.warns(UserWarning, match="1 timed out"):
            assert nlp("Edema.").cats == {}
    finally:
        done.set()


def test_a_server_that_keeps_failing_stops_the_run(make, mock):
    mock.replies["chat"] = 500, {"error": "out of memory"}
    with pytest.raises(RxvigilError, match="5 questions in a row"):
        make(retries=1)(" ".join(f"Day {day} went well." for day in range(50)))
    assert len(mock.chats) == 10


@pytest.mark.parametrize("model", ["gpt-oss:120b-cloud", "glm-4.6:cloud", "me/big:8B-Cloud "])
def test_a_cloud_name_is_refused_without_a_request(make, mock, model):
    with pytest.raises(RxvigilError, match="forwards this model"):
        make(model=model)
    assert mock.requests == []


@pytest.mark.parametrize(
    ("endpoint", "reply", "message"),
    [
        ("show", {"details": {"format": ""}, "remote_host": "https://cloud.invalid"}, "forwards this model"),
        ("show", {"details": {"format": ""}, "remote_model": "big"}, "forwards this model"),
        ("show", "<html>", "does not say where"),
        ("show", (404, {"error": "model not found"}), "ollama pull llama3.1:8b"),
        ("show", (500, {}), "HTTP 500"),
        ("show", None, "did not answer"),
        ("version", {"version": "0.12.5"}, "cuts long prompts silently"),
        ("version", (404, "<html>"), "not an Ollama server"),
    ],
)
def test_no_note_is_sent_to_a_server_that_fails_the_check(make, mock, endpoint, reply, message):
    mock.replies[endpoint] = reply
    with pytest.raises(RxvigilError, match=message):
        make()(NOTE)
    assert "Zyxwell" not in json.dumps(mock.requests)


def test_a_model_that_turns_remote_is_caught_before_the_next_note(make, mock):
    nlp = make()
    nlp("All is well.")
    mock.replies["show"] = {**mock.replies["show"], "remote_host": "https://cloud.invalid"}
    with pytest.raises(RxvigilError, match="forwards"):
        nlp(NOTE)
    assert len(mock.chats) == 1


def test_a_forwarded_answer_stops_the_note(make, mock):
    mock.replies["chat"] = mock.says("no", remote_host="https://cloud.invalid")
    with pytest.raises(RxvigilError, match="forwards"):
        make()(NOTE)
    assert len(mock.chats) == 1


def test_proxies_and_redirects_take_no_note_elsewhere(make, mock, make_mock, monkeypatch):
    other = make_mock()
    for name in ("HTTP_PROXY", "http_proxy", "ALL_PROXY", "all_proxy", "OLLAMA_HOST"):
        monkeypatch.setenv(name, other.host)
    for name in ("NO_PROXY", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
    assert make()(NOTE).cats == {"heart_failure": 1}
    mock.replies["chat"] = 307, "", ("Location", f"{other.host}/api/chat")
    with pytest.raises(RxvigilError, match="redirects"):
        make()(NOTE)
    assert other.requests == []


def test_a_server_that_is_down_is_named_without_its_password(make):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(RxvigilError, match=r"^http://127\.0\.0\.1:\d+: cannot connect"):
            make(host=f"http://me:secret@127.0.0.1:{closed.getsockname()[1]}")(NOTE)


def test_a_host_may_lack_its_scheme_or_end_in_a_slash(make, mock):
    assert make(host=f"127.0.0.1:{mock.server_port}/")(NOTE).cats == {"heart_failure": 1}
    assert {path for path, _ in mock.requests} == {"/api/version", "/api/show", "/api/chat"}


@pytest.mark.parametrize(
    ("config", "message"),
    [({"host": "ftp://x.invalid"}, "not an address"), ({"host": ""}, "not an address"), ({"retries": 99}, "retries")],
)
def test_bad_settings_are_refused(make, config, message):
    with pytest.raises(RxvigilError, match=message):
        make(**config)


def test_an_unknown_category_is_refused(make):
    with pytest.raises(RxvigilError, match="heart is no category"):
        make(categories=["heart"])(NOTE)


def test_a_category_file_is_saved_with_the_pipeline(make, mock, tmp_path):
    file = tmp_path / "mucositis.toml"
    file.write_text('description = "a sore mouth"\nkeywords = ["mouth {sore|ulcer}"]')
    make(files=[str(file)], categories=["mucositis"]).to_disk(tmp_path / "saved")
    file.unlink()
    mock.answer(lambda instructions, _: "a sore mouth" in instructions and "mouth sore, mouth ulcer" in instructions)
    assert spacy.load(tmp_path / "saved")("It hurts to eat.").cats == {"mucositis": 1}


def test_worker_processes_give_the_same_answers(make):
    nlp = make()
    nlp(NOTE)
    docs = list(nlp.pipe([NOTE, "All is well."] * 2, n_process=2, batch_size=1))
    assert [[answer["present"] for answer in doc._.llm_answers] for doc in docs] == [[False, True], [False]] * 2


@given(st.lists(st.sampled_from(['"', "\\", "\n", "<|im_end|>", "</s>", "[INST]", "<", "EF <40%", "é", " "])))
def test_a_sentence_stays_one_quoted_line_without_control_tokens(parts):
    line = quoted("".join(parts))
    assert "".join(json.loads(line.removeprefix("Sentence: ")).split()) == "".join("".join(parts).split())
    assert not any(mark in line for mark in ("\n", "<|", "</", "[INST"))
    assert line.count("EF <40%") == parts.count("EF <40%")
