"""Words to the encoder's vocabulary, by the same code in training and in use."""

from collections.abc import Sequence

from tokenizers import Tokenizer

LINE_BREAK = "¶"
MOST_PIECES = 12
LONGEST_WORD = 64
CACHED_WORDS = 100_000


class WordPieces:
    def __init__(self, serialised: str) -> None:
        self.serialised = serialised
        self._tokenizer = Tokenizer.from_str(serialised)
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self.first, self.last = self._tokenizer.encode("").ids
        self._cache: dict[str, Sequence[int]] = {}

    def __call__(self, word: str) -> Sequence[int]:
        """The ids of a word's pieces; none for white space."""
        ids = self._cache.get(word)
        if ids is None:
            if len(self._cache) >= CACHED_WORDS:
                self._cache.clear()
            spaced = " " + word[:LONGEST_WORD]
            found = [] if word.isspace() else self._tokenizer.encode(spaced, add_special_tokens=False).ids
            ids = self._cache[word] = tuple(found[:MOST_PIECES])
        return ids
