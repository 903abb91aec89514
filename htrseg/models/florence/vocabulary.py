"""Between questions and answers and their tokens."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from htrseg.errors import InputError
from htrseg.formats.questions import BINS, SEPARATOR, Question
from htrseg.models.florence.library import tokenizers

CUT = "<cut>"
"""Ends an answer that ran out of tokens, so that it cannot pass for a whole one."""
PADDING = -100
"""In rows of tokens. It is what `cross_entropy` ignores."""
_BEGIN, _END = "<s>", "</s>"
_MARKERS = [SEPARATOR, *(f"<loc_{number}>" for number in range(BINS))]


class Vocabulary:
    """It gives the tokens that Florence's processor gives after those of the image.

    The processor itself would take `detect <OD>` or `detect <image>` for orders, not for text.
    """

    def __init__(self, tokenizer_json: str) -> None:
        self._tokenizer = tokenizers.Tokenizer.from_str(tokenizer_json)
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        numbers = self._tokenizer.get_vocab()
        if lacking := [token for token in (_BEGIN, _END, *_MARKERS) if token not in numbers]:
            raise InputError(f"the model's tokenizer lacks the token {lacking[0]}")
        self._begin, self._end = numbers[_BEGIN], numbers[_END]

    def __len__(self) -> int:
        return self._tokenizer.get_vocab_size()

    def question(self, question: Question) -> list[int]:
        return self._encode(str(question), markers=question.kind == "what text on point")

    def answer(self, answer: str) -> list[int]:
        return self._encode(answer, markers=True)

    def decode(self, written: list[int]) -> str:
        """The markers are special tokens, so those cannot be skipped as usual."""
        ended = self._end in written
        tokens = written[: written.index(self._end)] if ended else written
        text = self._tokenizer.decode([t for t in tokens if t != self._begin], False)
        return text if ended else text + CUT

    def _encode(self, text: str, markers: bool) -> list[int]:
        self._tokenizer.encode_special_tokens = not markers
        return [self._begin, *self._tokenizer.encode(text, add_special_tokens=False).ids, self._end]


def bytes_tokenizer() -> str:
    """For random weights: a token for each byte. The first three are numbered as in BART."""
    byte_level = tokenizers.pre_tokenizers.ByteLevel
    framing = [_BEGIN, "<pad>", _END]
    numbers = {token: n for n, token in enumerate(framing + sorted(byte_level.alphabet()))}
    tokenizer = tokenizers.Tokenizer(tokenizers.models.BPE(numbers, []))
    tokenizer.pre_tokenizer = byte_level(add_prefix_space=False)
    tokenizer.decoder = tokenizers.decoders.ByteLevel()
    tokenizer.add_special_tokens(framing + _MARKERS)
    return tokenizer.to_str()


def padded(rows: Sequence[Sequence[int]]) -> NDArray[np.int64]:
    longest = max(map(len, rows))
    return np.array([[*row, *[PADDING] * (longest - len(row))] for row in rows], np.int64)
