"""Fine-tunes a Hugging Face encoder under one of spaCy's own components."""

import random
from collections.abc import Callable, Sequence
from functools import partial
from math import ceil
from pathlib import Path
from typing import Any, Literal, NamedTuple

import spacy
import torch
import transformers
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from thinc.api import Adam, Model, fix_random_seed

from rxvigil.errors import RxvigilError
from rxvigil.studies.blank import blank
from rxvigil.studies.config import Encoder
from rxvigil.studies.encoder import ARCHITECTURE, fits

Component = Literal["textcat", "textcat_multilabel", "ner"]
HEADS: dict[str, dict[str, Any]] = {
    "textcat": {"@architectures": "spacy.TextCatCNN.v2", "exclusive_classes": True},
    "textcat_multilabel": {"@architectures": "spacy.TextCatCNN.v2", "exclusive_classes": False},
    "ner": {
        "@architectures": "spacy.TransitionBasedParser.v2",
        "state_type": "ner",
        "extra_state_tokens": False,
        "hidden_width": 64,
        "maxout_pieces": 2,
        "use_upper": False,
    },
}
BATCHES_SORTED_TOGETHER = 8


class Tuned(NamedTuple):
    nlp: Language
    epoch: int  # the one whose weights were kept, from 1
    scores: list[float]  # on validation, after each epoch


def check_encoder(name: str) -> None:
    """Fails now, and not hours into a study, if an encoder cannot be found."""
    try:
        transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)
    except (OSError, ValueError) as error:
        raise _unavailable(name, error) from None


def fit_test(settings: Encoder) -> Callable[[str], bool]:
    """Tells whether the encoder can read a text at once."""
    try:
        config = transformers.AutoConfig.from_pretrained(
            settings.encoder, **settings.transformer_config | {"trust_remote_code": False}
        )
        tokenizer = transformers.AutoTokenizer.from_pretrained(settings.encoder, trust_remote_code=False)
    except (OSError, ValueError) as error:
        raise _unavailable(settings.encoder, error) from None
    return partial(fits, tokenizer, config, settings.max_pieces)


def fine_tune(
    settings: Encoder,
    component: Component,
    fit: Sequence[Doc],
    validation: Sequence[Doc],
    seed: int,
    save_to: Path | None = None,
) -> Tuned:
    """Learns the Docs' `cats` or `ents`, and keeps the epoch that is best on `validation`, or else the last."""
    fix_random_seed(seed)
    nlp = blank()
    examples, held_out = ([Example(nlp.make_doc(doc.text), doc) for doc in docs] for docs in (fit, validation))
    pipe, encoder = _add_component(nlp, settings, component, examples)
    weights = [weight for weight in encoder.parameters() if weight.requires_grad]
    optimizer = torch.optim.AdamW(weights, settings.learn_rate, weight_decay=settings.weight_decay, fused=True)
    head_optimizer = Adam(settings.head_learn_rate, use_averages=False)
    steps = settings.epochs * ceil(len(examples) / (settings.batch_size * settings.accumulate))
    schedule = transformers.get_linear_schedule_with_warmup(optimizer, int(settings.warmup * steps), steps)
    shuffler, scores, best, restore = random.Random(seed), [], settings.epochs, None
    for epoch in range(1, settings.epochs + 1):
        for step in spacy.util.minibatch(_batches(examples, settings.batch_size, shuffler), settings.accumulate):
            for batch in step:
                pipe.update(batch, sgd=None, losses={})
            torch.nn.utils.clip_grad_norm_(weights, 1.0)
            optimizer.step()
            optimizer.zero_grad()  # which leaves spaCy's optimizer the head alone
            head_optimizer.learn_rate = settings.head_learn_rate * schedule.get_last_lr()[0] / settings.learn_rate
            pipe.finish_update(head_optimizer)
            schedule.step()
        if held_out:
            scores.append(
                _score(nlp, held_out, settings.best_by or ("ents_f" if component == "ner" else "cats_macro_f"))
            )
            if scores[-1] >= max(scores):
                best, restore = epoch, _checkpoint(pipe.model, weights)
            # A model that still scores nothing has not yet begun to learn.
            if any(scores) and 0 < settings.patience < epoch - scores.index(max(scores)):
                break
    if restore:
        restore()
    if save_to:
        save(nlp, save_to)
    return Tuned(nlp, best, scores)


def save(nlp: Language, folder: Path) -> None:
    """Saves a fine-tuned pipeline without its string store, which holds every word of the notes."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    nlp.to_disk(folder, exclude=["vocab"])
    vocab = blank().vocab
    for labels in nlp.pipe_labels.values():
        for label in labels:
            vocab.strings.add(label)
    vocab.to_disk(folder / "vocab")


def _add_component(nlp: Language, settings: Encoder, component: str, examples: list[Example]) -> tuple[Any, Any]:
    tok2vec = settings.model_dump(include={"max_pieces", "global_attention", "transformer_config"})
    tok2vec |= {"@architectures": ARCHITECTURE, "name": settings.encoder, "by_token": component == "ner"}
    model = HEADS[component] | {"tok2vec": tok2vec}
    pipe: Any = nlp.add_pipe(component, config={"model": model, **({"threshold": 0.5} if "multi" in component else {})})
    nlp.batch_size = settings.batch_size
    transformer = next(node for node in pipe.model.walk() if node.name == "transformer")
    transformers.logging.disable_progress_bar()
    try:
        transformer.initialize()
    except (OSError, ValueError) as error:
        raise _unavailable(settings.encoder, error) from None
    encoder = transformer.transformer.float()  # a checkpoint may be stored in half precision
    encoder.get_input_embeddings().requires_grad_(not settings.freeze_embeddings)
    nlp.initialize(lambda: examples)
    return pipe, encoder


def _unavailable(name: str, error: Exception) -> RxvigilError:
    cause = str(error).strip().partition("\n")[0]
    return RxvigilError(f"{name}: cannot load this encoder. Name a Hugging Face model or a folder. ({cause})")


def _batches(examples: list[Example], size: int, shuffler: random.Random) -> list[list[Example]]:
    """Shuffled batches of texts of like length, so that little work goes into padding."""
    batches = []
    for pool in spacy.util.minibatch(shuffler.sample(examples, len(examples)), size * BATCHES_SORTED_TOGETHER):
        batches += spacy.util.minibatch(sorted(pool, key=len), size)
    return shuffler.sample(batches, len(batches))


def _score(nlp: Language, examples: list[Example], name: str) -> float:
    scores = {key: value for key, value in nlp.evaluate(examples).items() if not isinstance(value, dict | str)}
    if name not in scores:
        raise RxvigilError(f"best_by: {name} is not a score. Choose from {', '.join(scores)}.")
    return scores[name] or 0.0


def _checkpoint(model: Model, weights: list[Any]) -> Callable[[], None]:
    """Copies what training changes, and returns a function that puts it back."""
    encoder = [weight.detach().to("cpu", copy=True) for weight in weights]
    head = [(node, name, node.get_param(name).copy()) for node in model.walk() for name in node.param_names]

    def restore() -> None:
        for weight, saved in zip(weights, encoder, strict=True):
            weight.data.copy_(saved)
        for node, name, value in head:
            node.set_param(name, value)

    return restore
