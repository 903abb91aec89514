"""The words that pages are filled with."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, cycle, islice
from pathlib import Path

import numpy as np

from htrseg.errors import InputError
from htrseg.formats.folders import gather, is_image, is_markup
from htrseg.formats.inputs import find_pages, read_markup
from htrseg.formats.plain_text import read_plain_text
from htrseg.synth.chance import Random, pick

BUNDLED = Path(__file__).with_name("prose")
_WORD = re.compile(r"\S{1,60}")  # a text without spaces is cut up
_ROMAN = ("I", "II", "III", "IV", "V", "VI", "VII", "IX", "X", "XII", "XIV", "XXIII", "XL", "LXV")


class Text:
    """The user's text runs on as it is written."""

    def __init__(self, documents: Sequence[str]) -> None:
        self.documents = documents

    def words(self, random: Random) -> Iterator[str]:
        """Without end, from a random place."""
        lengths = np.array([*map(len, self.documents)])
        first = int(random.choice(len(lengths), p=lengths / lengths.sum()))
        start = random.integers(lengths[first])
        rest = cycle([*self.documents[first + 1 :], *self.documents[: first + 1]])
        opening = islice(_WORD.finditer(self.documents[first], int(start)), 1, None)
        return (word[0] for word in chain(opening, chain.from_iterable(map(_WORD.finditer, rest))))


class BundledText(Text):
    """It is so short that a recognizer would learn it by heart, so its phrases are shuffled."""

    def __init__(self) -> None:
        super().__init__([path.read_text("utf-8") for path in sorted(BUNDLED.glob("*.txt"))])

    def words(self, random: Random) -> Iterator[str]:
        words = pick(self.documents, random).split()
        while True:
            start, chance = random.integers(len(words)), random.random()
            yield from words[start : start + random.integers(1, 6)]
            if chance < 0.08:
                yield number(random)
            elif chance < 0.3:  # a new word, from the ends of two
                head, tail = pick(words, random), pick(words, random)
                word = head[: (len(head) + 1) // 2] + tail[len(tail) // 2 :]
                yield (
                    word.capitalize() if chance < 0.13 else word.upper() if chance < 0.14 else word
                )


def number(random: Random) -> str:
    small, large = random.integers(1, 32), random.integers(10 ** random.integers(2, 5))
    year, cents = random.integers(1400, 1960), random.integers(100)
    forms = (small, large, year, f"{small}.", f"{large},{cents:02}", f"{small}.{cents:02}")
    return str(pick((*forms, pick(_ROMAN, random)), random))


def read_text(paths: Sequence[Path], exclude: Path) -> Text:
    """Text files, or ground truth. A folder gives its ground truth, or else its `.txt` files."""
    documents = [document for path in paths for document in _documents(path, exclude)]
    if not (documents := [document for document in documents if document.strip()]):
        raise InputError(f"there is no text in {', '.join(map(str, paths))}")
    return Text(documents)


def _documents(path: Path, exclude: Path) -> list[str]:
    if path.is_file() and not is_markup(path) and not is_image(path):
        return [read_plain_text(path)]
    files = [f for f in sorted(path.rglob("[!.]*.[tT][xX][tT]")) if f.is_file()]
    if files and not any(is_markup(given.path) for given in gather([path], exclude)):
        return [*map(read_plain_text, files)]
    return [read_markup(source).text for source in find_pages([path], exclude=exclude)]
