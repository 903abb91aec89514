"""How well a given text explains a line's slots, and where each of its characters then lies.

Scores are log odds against an unrelated text. Case, accents, u and v, and i and j do not count,
as editions change them freely.
"""

import unicodedata
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from numpy.typing import NDArray

from htrseg.characters import characters_of, is_mark
from htrseg.direction import CONTROLS, ink_order, rearranged
from htrseg.models.edits import Edits, Scores, Side
from htrseg.models.slots import BOTTOM, END, START, TOP, Slots

NOTHING, SPACE, UNKNOWN = range(3)
"""The symbols that every alphabet has."""

_ALIKE = str.maketrans("vjꝛꝺꞅꞇıȷ’⸗¬", "uirdstii'--")
_CHANCE_OF_A_LETTER, _CHANCE_OF_A_SPACE = 0.05, 0.17
_MISREAD, _MISREAD_IF_UNKNOWN = 0.12, 0.6
_SKIPPED_LETTER, _SKIPPED_SIGN = 0.07, 0.3
_LEAST_INK = 0.3
_LEAST_ROOM = 0.4  # of a usual letter's width


class Symbols:
    """An alphabet's characters, with those that count as one folded together."""

    def __init__(self, alphabet: str) -> None:
        self._numbers = {"": NOTHING, " ": SPACE, "\0": UNKNOWN}
        keys = ["" if is_mark(character) else folded(character) for character in alphabet]
        owners = [self._numbers.setdefault(key, len(self._numbers)) for key in keys]
        self._fold = np.eye(len(self._numbers), dtype=np.float32)[[NOTHING, *owners]]
        self.is_letter = np.array([key.isalnum() for key in self._numbers])
        self.is_letter[UNKNOWN] = True
        self.skip = np.where(self.is_letter, _SKIPPED_LETTER, _SKIPPED_SIGN)
        self.skip[NOTHING] = 1

    def of(self, characters: list[str]) -> NDArray[np.intp]:
        return np.array([self._numbers.get(folded(c), UNKNOWN) for c in characters], np.intp)

    def evidence(self, slots: Slots) -> Evidence:
        chances = (slots.chances @ self._fold).astype(float)
        ink = (1 - chances[:, :1]).clip(1e-3)
        odds = _MISREAD * ink + chances * ((1 - _MISREAD) / _CHANCE_OF_A_LETTER)
        odds[:, UNKNOWN] = _MISREAD_IF_UNKNOWN * (ink[:, 0] - chances[:, SPACE]).clip(0.05)
        odds[:, SPACE] = 0.02 * ink[:, 0] + chances[:, SPACE] / _CHANCE_OF_A_SPACE
        letters = chances @ self.is_letter
        return Evidence(slots, chances, np.log(odds), np.log(chances @ self.skip), letters)


symbols_of = cache(Symbols)


@dataclass(frozen=True)
class Evidence:
    slots: Slots
    chances: Scores
    """(slots, symbols)."""
    match: Scores
    """(slots, symbols)."""
    skip: Scores
    letters: Scores
    """For each slot, the chance that it holds a letter or a digit."""


@dataclass(frozen=True)
class Spelt:
    characters: list[str]
    extents: NDArray[np.float64]
    confidences: NDArray[np.float64]
    inked: NDArray[np.bool_]
    """Which characters have a slot of their own."""
    score: float
    confidence: float
    """Of the whole, which writing that the text lacks lowers too."""


def spell(slots: Slots, text: str) -> Spelt:
    """Places the whole text, which is in the order of the ink, on the whole line."""
    return _spell(slots, characters_of(text))


def spell_logical(slots: Slots, text: str) -> Spelt:
    """The same for a text in logical order, which the result keeps."""
    characters = characters_of(text)
    order = ink_order(characters)
    ink = _spell(slots, rearranged(characters, order))
    places, count = np.array([place for place, _ in order], np.intp), len(characters)
    extents, confidences, inked = np.zeros((count, 4)), np.zeros(count), np.zeros(count, bool)
    extents[places], confidences[places], inked[places] = ink.extents, ink.confidences, ink.inked
    written = [place for place in places.tolist() if not characters[place].isspace()]
    for control in set(range(count)).difference(places.tolist()) if written else ():
        beside = written[abs(np.array(written) - control).argmin()]
        extents[control] = extents[beside, [START, START, BOTTOM, TOP]]
        confidences[control] = confidences[beside]
    return replace(
        ink, characters=characters, extents=extents, confidences=confidences, inked=inked
    )


def _spell(slots: Slots, characters: list[str]) -> Spelt:
    symbols = symbols_of(slots.alphabet)
    numbers, evidence = symbols.of(characters), symbols.evidence(slots)
    sides = Side.whole(np.log(symbols.skip[numbers])), Side.whole(evidence.skip)
    pairing = Edits(evidence.match.T[numbers], *sides).best()
    written = numbers != SPACE
    own, partners = pairing.pairs.T
    # A character that the ink lacks may take a gap or a speck, which has no extent to give.
    ink = 1 - evidence.chances[partners, NOTHING] - evidence.chances[partners, SPACE]
    real = (ink > _LEAST_INK) | (evidence.chances[partners, numbers[own]] > _LEAST_INK / 10)
    own, partners = pairing.pairs[real & written[own]].T
    extents, confidences = np.zeros((len(numbers), 4)), np.zeros(len(numbers))
    inked = np.zeros(len(numbers), bool)
    inked[own], extents[own] = True, slots.extents[partners]
    confidences[own] = evidence.chances[partners, numbers[own]].clip(0, 1)
    _share_out(extents, inked, written, slots)
    unexplained = evidence.letters.sum() - evidence.letters[partners].sum()
    confidence = confidences.sum() / max(written.sum() + unexplained, 1)
    return Spelt(characters, extents, confidences, inked, pairing.score, float(confidence))


@cache
def folded(character: str) -> str:
    if character.isspace():
        return " "
    if character[0] in CONTROLS:
        return ""
    return unicodedata.normalize("NFKD", character[0]).casefold()[0].translate(_ALIKE)


def _share_out(
    extents: NDArray[np.float64], inked: NDArray[np.bool_], written: NDArray[np.bool_], slots: Slots
) -> None:
    """Characters without a slot take the room between their neighbours, or share a neighbour's."""
    known, ribbon, count = extents[inked], slots.ribbon, len(inked)
    usual = np.array([0, ribbon.length / max(count, 1), 0, ribbon.height / 2])
    usual = np.median(known - known[:, :1] * (1, 1, 0, 0), axis=0) if len(known) else usual
    edges = np.flatnonzero(np.diff(inked, prepend=True, append=True)).reshape(-1, 2)
    for first, last in edges.tolist():
        if not written[first:last].any():
            continue
        low = extents[first - 1, END] if first else 0
        high = max(low, extents[last, START] if last < count else ribbon.length)
        follows, precedes = first > 0 and written[first], last < count and written[last - 1]
        wanted, rises = (last - first) * usual[END], usual[[BOTTOM, TOP]]
        if high - low < _LEAST_ROOM * wanted and (follows or precedes):
            shared = first - 1 if follows else last
            low, high = min(low, extents[shared, START]), max(high, extents[shared, END])
            first, last, rises = min(first, shared), max(last, shared + 1), extents[shared, 2:]
        elif follows != precedes and written[first:last].all():
            room = min(high - low, wanted)
            low, high = (low, low + room) if follows else (high - room, high)
        borders = np.linspace(low, high, last - first + 1)
        extents[first:last, 2:] = rises
        extents[first:last, START], extents[first:last, END] = borders[:-1], borders[1:]
