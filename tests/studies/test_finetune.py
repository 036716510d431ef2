import pytest
import spacy

pytest.importorskip("spacy_transformers")

from rxvigil.errors import RxvigilError
from rxvigil.studies.config import Encoder
from rxvigil.studies.finetune import blank, check_encoder, fine_tune

TEXTS = [f"{who} {what}" for who in ("he has", "she had", "now", "zanzibar") for what in ("a rash", "no problem")]


@pytest.fixture(scope="module")
def labelled():
    nlp = blank()

    def make():
        docs = list(nlp.pipe(TEXTS))
        for doc in docs:
            positive = "rash" in doc.text
            doc.cats = {"yes": float(positive), "no": float(not positive)}
            doc.ents = [spacy.tokens.Span(doc, t.i, t.i + 1, "FINDING") for t in doc if t.text == "rash"]
        return docs

    return make


def quick(encoder, **settings):
    return Encoder(
        encoder=encoder, **{"epochs": 12, "batch_size": 4, "learn_rate": 0.01, "head_learn_rate": 0.02} | settings
    )


def network(nlp):
    return next(node for node in nlp.pipeline[0][1].model.walk() if node.name == "transformer")


@pytest.mark.parametrize("component", ["textcat", "textcat_multilabel"])
def test_a_classifier_learns(tiny_encoder, labelled, component):
    nlp = fine_tune(quick(tiny_encoder), component, labelled(), [], seed=0).nlp
    assert [doc.cats["yes"] > 0.5 for doc in nlp.pipe(TEXTS)] == ["rash" in text for text in TEXTS]


def test_a_saved_recogniser_joins_another_pipeline_and_holds_no_words_of_the_notes(tiny_encoder, labelled, tmp_path):
    fine_tune(quick(tiny_encoder), "ner", labelled(), labelled(), seed=0, save_to=tmp_path / "new" / "model")
    nlp = spacy.blank("en")
    nlp.add_pipe("ner", source=spacy.load(tmp_path / "new" / "model"))
    found = [[(ent.text, ent.label_) for ent in doc.ents] for doc in nlp.pipe(["she had a rash", "", "now no problem"])]
    assert found == [[("rash", "FINDING")], [], []]
    assert not [path for path in tmp_path.rglob("*") if path.is_file() and b"zanzibar" in path.read_bytes()]


def test_a_recogniser_gives_each_thai_word_pieces_of_its_own(tiny_encoder, labelled):
    nlp = fine_tune(quick(tiny_encoder, epochs=1), "ner", labelled(), [], 0).nlp
    # Unspaced, the letter that the encoder lacks would make one unknown piece of both words.
    vectors = nlp.get_pipe("ner").model.get_ref("tok2vec").predict([nlp.make_doc("ยาж")])
    assert vectors[0].tolist() != vectors[1].tolist()


def test_the_best_epoch_is_kept_and_patience_ends_training(tiny_encoder, labelled, monkeypatch):
    script, outputs = iter([0, 0, 0, 0.5, 0.9, 0.8, 0.7, 1]), []

    def score(nlp, *_):
        outputs.append(nlp("a rash").cats)
        return next(script)

    monkeypatch.setattr("rxvigil.studies.finetune._score", score)
    nlp, epoch, scores = fine_tune(quick(tiny_encoder, patience=2, warmup=0.5), "textcat", labelled(), labelled(), 0)
    assert (epoch, len(scores)) == (5, 7)
    assert nlp("a rash").cats == outputs[4] != outputs[6]


def test_a_seed_fixes_the_result(tiny_encoder, labelled):
    first, again, other = (
        fine_tune(quick(tiny_encoder, epochs=2), "textcat", labelled(), [], seed).nlp("a rash").cats
        for seed in (1, 1, 2)
    )
    assert first == again != other


def test_frozen_embeddings_stay_as_they_were(tiny_encoder, labelled):
    from transformers import AutoModel

    before = AutoModel.from_pretrained(tiny_encoder).get_input_embeddings().weight
    for frozen in (True, False):
        nlp = fine_tune(quick(tiny_encoder, epochs=1, freeze_embeddings=frozen), "textcat", labelled(), [], 0).nlp
        assert network(nlp).transformer.get_input_embeddings().weight.equal(before) == frozen


def test_a_text_longer_than_the_encoder_is_read_whole(tiny_encoder, labelled):
    nlp = fine_tune(quick(tiny_encoder, epochs=1), "textcat", labelled(), [], 0).nlp
    batch = network(nlp).predict([nlp.make_doc("abcde " * 300)])
    assert max(batch.wordpieces.lengths) <= 512
    assert batch.align.lengths.tolist() == [5] * 300
    with pytest.raises(RxvigilError, match="has 9 pieces; the encoder reads 8"):
        fine_tune(quick(tiny_encoder, max_pieces=8), "textcat", labelled(), [], 0)


@pytest.mark.parametrize("global_attention", [True, False])
def test_longformer_takes_its_window_and_global_attention(tiny_longformer, labelled, global_attention):
    settings = quick(
        tiny_longformer, epochs=1, global_attention=global_attention, transformer_config={"attention_window": 8}
    )
    nlp = fine_tune(settings, "textcat", labelled(), [], 0).nlp
    assert network(nlp).transformer.config.attention_window == [8]
    first, second = (network(nlp).predict([nlp.make_doc("abcde " * 300 + end)]) for end in "xy")
    assert first.wordpieces.lengths == [1503]
    starts = [batch.model_output.last_hidden_state[0, 0] for batch in (first, second)]
    assert starts[0].equal(starts[1]) != global_attention


def test_a_folder_that_is_no_encoder_is_named(tmp_path):
    with pytest.raises(RxvigilError, match=f"{tmp_path}: cannot load this encoder"):
        check_encoder(str(tmp_path))
