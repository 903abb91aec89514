"""How well text was read: character and word error rates, line by line."""

import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from rapidfuzz.distance import Levenshtein

from htrseg.direction import without_controls
from htrseg.metrics.counts import Counts, rate
from htrseg.metrics.matching import Match, match_lines, outlined
from htrseg.page import Line, Page

Normalization = Literal["NFC", "NFD", "NFKC", "NFKD", "none"]


@dataclass(frozen=True)
class TextCounts(Counts):
    """Add them with `+` or `TextCounts.total(...)`. A rate is None where it is undefined."""

    edits: int = 0
    characters: int = 0
    word_edits: int = 0
    words: int = 0
    pages: int = 0
    missed_lines: int = 0
    extra_lines: int = 0
    pages_without_lines: int = 0
    lines_without_text: int = 0
    lines_without_outline: int = 0
    bag_errors: int = 0
    bag_words: int = 0

    @property
    def cer(self) -> float | None:
        return rate(self.edits, self.characters)

    @property
    def wer(self) -> float | None:
        return rate(self.word_edits, self.words)

    @property
    def bag_wer(self) -> float | None:
        """Of each page's words in lower case, wherever they stand."""
        return rate(self.bag_errors, self.bag_words)


def normalize(text: str, form: Normalization = "NFC") -> str:
    """As it is scored: without bidi controls, which have no ink."""
    return tidy(without_controls(text), form)


def tidy(text: str, form: Normalization = "NFC") -> str:
    """White space becomes single spaces; letter case and punctuation stay."""
    return " ".join((text if form == "none" else unicodedata.normalize(form, text)).split())


def compare_texts(truth: str, predicted: str, form: Normalization = "NFC") -> TextCounts:
    """The edits between two readings of one line, in code points and in words."""
    truth, predicted = normalize(truth, form), normalize(predicted, form)
    return TextCounts(
        edits=Levenshtein.distance(truth, predicted),
        characters=len(truth),
        word_edits=Levenshtein.distance(truth.split(), predicted.split()),
        words=len(truth.split()),
    )


def paired_texts(
    truth: Sequence[Line], predicted: Sequence[Line], matches: Sequence[Match]
) -> Iterator[tuple[str | None, str | None]]:
    """Every line's text once, with its partner's, or with None if it has no partner."""
    partner = {i: j for i, j, _ in matches}
    for i, line in enumerate(truth):
        yield line.text, predicted[partner[i]].text if i in partner else None
    taken = set(partner.values())
    yield from ((None, line.text) for j, line in enumerate(predicted) if j not in taken)


def count_text(truth: Page, predicted: Page, form: Normalization = "NFC") -> TextCounts:
    """Line-matched errors: a missed or extra line costs its whole text.

    Both pages are in the same coordinates. What nobody transcribed is not truth: a true line
    without text is left out with the prediction that it matches, and so is a page of only such.
    """
    true_lines, lines = outlined(truth.lines), outlined(predicted.lines)
    if not true_lines:
        return TextCounts(pages_without_lines=1, lines_without_outline=len(truth.lines))
    blank = sum(not line.text.strip() for line in true_lines)
    if blank == len(true_lines):
        return TextCounts(lines_without_text=blank)
    pairs = [
        (true, read)
        for true, read in paired_texts(true_lines, lines, match_lines(true_lines, lines))
        if true is None or true.strip()
    ]
    true_bag, bag = (
        Counter(normalize(" ".join(pair[side] or "" for pair in pairs), form).lower().split())
        for side in (0, 1)
    )
    page = TextCounts(
        # The published (|N - M| + the sum of the counts' differences) / 2 is the larger surplus.
        bag_errors=max((true_bag - bag).total(), (bag - true_bag).total()),
        bag_words=true_bag.total(),
        pages=1,
        missed_lines=sum(read is None for _, read in pairs),
        extra_lines=sum(true is None for true, _ in pairs),
        lines_without_text=blank,
        lines_without_outline=len(truth.lines + predicted.lines) - len(true_lines + lines),
    )
    return page + TextCounts.total(compare_texts(t or "", r or "", form) for t, r in pairs)
