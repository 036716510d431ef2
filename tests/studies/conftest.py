import string

import pytest


@pytest.fixture(scope="session")
def make_encoder(tmp_path_factory):
    """Makes the folder of an untrained one-layer encoder that reads letter by letter, and the given words whole."""
    torch = pytest.importorskip("torch")
    transformers = pytest.importorskip("transformers")

    def make(model_type="bert", words=(), **settings):
        letters = [*string.ascii_lowercase, *string.digits, *map(chr, range(0xE01, 0xE5B))]
        pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *string.punctuation, *letters, *words]
        vocab = {piece: i for i, piece in enumerate(dict.fromkeys(pieces + [f"##{letter}" for letter in letters]))}
        sizes = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 64}
        config = transformers.AutoConfig.for_model(
            model_type, vocab_size=len(vocab), pad_token_id=0, **sizes | settings
        )
        folder = tmp_path_factory.mktemp(model_type)
        torch.manual_seed(0)
        transformers.AutoModel.from_config(config).save_pretrained(folder)
        transformers.BertTokenizer(vocab=vocab).save_pretrained(folder)
        return str(folder)

    return make


@pytest.fixture(scope="session")
def tiny_encoder(make_encoder):
    return make_encoder()


@pytest.fixture(scope="session")
def tiny_longformer(make_encoder):
    return make_encoder("longformer", attention_window=16, max_position_embeddings=4098)
