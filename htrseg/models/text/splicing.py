"""New text in a page's own hand, joined from its letters (StackMix, Shonenkov et al., 2021)."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from htrseg.crops import level_ribbon
from htrseg.imaging import Grey
from htrseg.models.slots import END, START, Slots, characters_of
from htrseg.models.spelling import Spelt, spell
from htrseg.ribbon import CELL, Ribbon, straighten

_BAND, _ROWS = 48, 64  # the pixels of a usual cut, and those kept for distortions to reach into
_SURE_LINE, _SURE_LETTER = 0.6, 0.3
_FEWEST_LINES = 3
_PIECE_CHANCES = (0.15, 0.25, 0.25, 0.2, 0.15)  # of 1 to 5 characters at most
_SLANTS = np.linspace(-0.4, 1.2, 17)
_BORDER, _UNSURE = "\1", "\2"
_PAPER = 200
_CURSIVE = 0.25  # a slant


@dataclass(frozen=True)
class Hand:
    strip: Grey
    """(_ROWS, W): a page's lines end to end, at one scale, with their slant taken out."""
    letters: str
    """Their characters, each between two borders."""
    places: NDArray[np.int32]
    """For each border in `letters`, its column in the strip."""
    slant: float
    margin: float

    def write(
        self, words: Iterator[str], length: float, random: np.random.Generator
    ) -> tuple[Grey, Ribbon, str] | None:
        """About `length` cuts' heights of those words whose letters the hand has."""
        pieces, text, room = [], "", length * _BAND
        for word in words:
            spans = self._spans(characters_of(f" {word}" if text else word), random)
            width = sum(end - start for start, end in spans)
            if spans and width <= room:
                pieces += [self.strip[:, start:end] for start, end in spans]
                text, room = f"{text} {word}".lstrip(), room - width
            if room < 1.2 * _BAND:
                break
        if not text or room > 0.15 * length * _BAND + _BAND:
            return None
        image = _slanted(
            np.pad(np.hstack(pieces), ((0, 0), (_ROWS, _ROWS)), constant_values=_PAPER), -self.slant
        )
        start = (_ROWS, _ROWS / 2)
        return image, level_ribbon(start, length * _BAND - room, _BAND / self.margin), text

    def _spans(self, characters: list[str], random: np.random.Generator) -> list[tuple[int, int]]:
        spans, done = [], 0
        for most in random.choice(len(_PIECE_CHANCES), len(characters), p=_PIECE_CHANCES).tolist():
            if done == len(characters):
                break
            for count in range(min(most + 1, len(characters) - done), 0, -1):
                if span := self._find(characters[done : done + count], random):
                    spans.append(span)
                    done += count
                    break
            else:
                # Romance hands seldom have a w, but in cursive half a u before a v makes one.
                u, v = self._find("u", random), self._find("v", random)
                if characters[done] != "w" or self.slant < _CURSIVE or not u or not v:
                    return []
                spans += [(u[0], u[0] + (u[1] - u[0]) * 3 // 5), v]
                done += 1
        return spans

    def _find(self, wanted: Sequence[str], random: np.random.Generator) -> tuple[int, int] | None:
        key = _BORDER.join(["", *wanted, ""])
        at = self.letters.find(key, int(random.random() * len(self.letters)))
        at = self.letters.find(key) if at < 0 else at
        return None if at < 0 else (int(self.places[at]), int(self.places[at + len(key) - 1]))


def hand_of(page: Grey, lines: Sequence[tuple[Slots, str]], margin: float) -> Hand | None:
    """From lines as a recognizer sees them, with their true texts. None if it follows too few."""
    if not lines:
        return None
    height = float(np.median([slots.ribbon.height for slots, _ in lines]))
    middle = float(np.median([slots.ribbon.middle for slots, _ in lines]))
    spelt = [
        (slots.ribbon, known)
        for slots, text in lines
        if 0.7 < slots.ribbon.height / height < 1.4
        and (known := spell(slots, text)).confidence > _SURE_LINE
    ]
    if len(spelt) < _FEWEST_LINES:
        return None
    pixel = height * margin / _BAND
    rises = (_ROWS / 2 - np.arange(0, _ROWS + 1, CELL)) * pixel + middle
    strips, letters, places, offset = [], "", [], 0
    for ribbon, known in spelt:
        distances = np.arange(-CELL, ribbon.length / pixel + 2 * CELL, CELL) * pixel
        strip = straighten(page, ribbon.grid(distances, rises - ribbon.middle))
        strips.append(cv2.convertScaleAbs(strip, alpha=_PAPER / (np.percentile(strip, 70) + 1)))
        borders = (_borders(known) / pixel + CELL).clip(0, strip.shape[1]).round() + offset
        sure = (known.confidences > _SURE_LETTER) | [c == " " for c in known.characters]
        sure &= (np.diff(borders) > 1) & (np.diff(borders) < 1.5 * _BAND)
        parts = [c if ok else _UNSURE for c, ok in zip(known.characters, sure, strict=True)]
        letters += "".join(_BORDER + part for part in [*parts, _UNSURE])
        places.append(borders.repeat([len(part) + 1 for part in [*parts, _UNSURE]]))
        offset += strip.shape[1]
    whole = np.hstack(strips)
    slant = max(_SLANTS, key=lambda slant: _uprightness(_slanted(whole[:, :6000], slant)))
    upright = np.hstack([_slanted(strip, slant) for strip in strips])
    return Hand(upright, letters, np.concatenate(places).astype(np.int32), float(slant), margin)


def _borders(spelt: Spelt) -> NDArray[np.float64]:
    """(N + 1,) along the line. A space reaches from one letter to the next."""
    starts, ends = spelt.extents[:, START], spelt.extents[:, END]
    borders = np.concatenate([starts[:1], (ends[:-1] + starts[1:]) / 2, ends[-1:]])
    spaces = np.flatnonzero([character == " " for character in spelt.characters[1:-1]]) + 1
    gap = (starts[spaces + 1] - ends[spaces - 1]) / 2
    centres = ends[spaces - 1] + gap
    half = np.maximum(0.7 * gap, 0.15 * np.median(ends - starts))
    borders[spaces], borders[spaces + 1] = centres - half, centres + half
    return borders


def _slanted(strip: Grey, slant: float) -> Grey:
    matrix = np.array([[1, slant, -slant * _ROWS / 2], [0, 1, 0]])
    return cv2.warpAffine(strip, matrix, strip.shape[::-1], borderValue=[_PAPER])


def _uprightness(strip: Grey) -> float:
    return float(strip[_ROWS // 5 : -_ROWS // 5].mean(axis=0).var())
