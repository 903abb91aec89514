"""Answers the questions about one page."""

from collections.abc import Sequence

import torch

from htrseg.errors import InputError
from htrseg.formats.questions import parse_question
from htrseg.imaging import Scan
from htrseg.models.florence.network import Florence, question_tokens, stretched
from htrseg.models.florence.settings import Settings
from htrseg.models.florence.vocabulary import Vocabulary, padded
from htrseg.models.torch_bridge import Placed

_SEQUENCES_AT_ONCE = 24  # Each beam holds the keys and values of all the image's tokens.


class GenerativeGrounder:
    def __init__(
        self, placed: Placed[Florence], vocabulary: Vocabulary, settings: Settings
    ) -> None:
        self._placed, self._vocabulary, self._settings = placed, vocabulary, settings
        self._longest = question_tokens(settings)

    def answer(self, scan: Scan, questions: Sequence[str]) -> list[str]:
        settings, device = self._settings, self._placed.device
        assert settings.shape
        tokens = {question: self._tokens(question) for question in questions}
        # Those of one kind have answers of like length, and a batch waits for its longest.
        asked, size = sorted(tokens), max(1, _SEQUENCES_AT_ONCE // settings.beams)
        image = torch.tensor(stretched(scan.colour, settings.shape.picture.size), device=device)
        answers: dict[str, str] = {}
        with self._placed.running() as network:
            seen = network.see(image[None])
            for some in (asked[first : first + size] for first in range(0, len(asked), size)):
                rows = torch.tensor(padded([tokens[question] for question in some]), device=device)
                written = network.write(seen, rows, settings.answer_tokens, settings.beams)
                answers |= zip(some, map(self._vocabulary.decode, written.tolist()), strict=True)
        return [answers[question] for question in questions]

    def _tokens(self, question: str) -> list[int]:
        tokens = self._vocabulary.question(parse_question(question))
        if len(tokens) > self._longest:
            raise InputError(
                f"`{question[:40]}...` has {len(tokens)} tokens; this model takes {self._longest}"
            )
        return tokens
