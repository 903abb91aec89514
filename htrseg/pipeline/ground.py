"""Finds text on a page, and names the character at a point."""

import math
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from htrseg.characters import characters_of, is_mark
from htrseg.direction import without_controls
from htrseg.geometry import upward
from htrseg.metrics.matching import outlined
from htrseg.models.edits import Edits, Side
from htrseg.models.logical_slots import logical
from htrseg.models.slots import END, START, Slots, reading
from htrseg.models.spelling import folded
from htrseg.page import Glyph, Line, Points

_DOUBT_A_CHARACTER, _MOST_DOUBT = 0.5, 4.0  # how much less likely than the best reading, as logs
_SURE_ALONE = 0.6  # for a single character, which has no neighbours to bear it out
_BARRED = -1e3
_NEAR = 0.2  # of the glyphs' usual height


@dataclass(frozen=True)
class Match:
    """Text on a page, in pixels."""

    text: str
    box: Points
    """(4, 2), clockwise from the top left of the text as it is read."""
    centres: Points
    """(N, 2), of its characters but the spaces."""
    score: float | None

    @classmethod
    def around(cls, text: str, glyphs: Sequence[Points], score: float | None) -> Match:
        """From the outline of each character."""
        centres = np.array([(glyph.min(0) + glyph.max(0)) / 2 for glyph in glyphs])
        sides = np.array([glyph[1] - glyph[0] for glyph in glyphs if len(glyph) == 4] or [[1, 0]])
        along = np.add(sides.sum(axis=0), (1e-9, 0))
        frame = np.array([along, -upward(along)]) / math.hypot(*along)
        corners = np.concatenate(glyphs) @ frame.T
        (left, top), (right, bottom) = corners.min(0), corners.max(0)
        box = np.array([[left, top], [right, top], [right, bottom], [left, bottom]])
        return cls(text, box @ frame, centres, score)


class Written:
    """A page whose text is known, and has glyphs."""

    def __init__(self, lines: Sequence[Line], loose: bool) -> None:
        self._key = _key(loose)
        self._glyphs: list[Glyph | None] = []
        codes: list[str] = []
        for line in lines:
            for word in line.words:
                for glyph in outlined(word.glyphs):
                    codes += map(self._key, characters_of(without_controls(glyph.text)))
                    self._glyphs += [glyph] * (len(codes) - len(self._glyphs))
                codes.append(" ")
                self._glyphs.append(None)
            codes.append("\n")
            self._glyphs.append(None)
        # One code point for each character, so that the search is one in a string.
        self._codes = {code: chr(number) for number, code in enumerate(dict.fromkeys(codes), 1)}
        self._text = "".join(self._codes[code] for code in codes)

    def find(self, text: str) -> list[Match]:
        characters = characters_of(without_controls(text))
        wanted = "".join(self._codes.get(self._key(c), "\0") for c in characters) or "\0"
        matches, start = [], -1
        while (start := self._text.find(wanted, start + 1)) >= 0:
            glyphs = [glyph for glyph in self._glyphs[start : start + len(wanted)] if glyph]
            score = np.mean([1 if g.confidence is None else g.confidence for g in glyphs])
            matches.append(Match.around(text, [g.polygon for g in glyphs], float(score)))
        return matches

    def at(self, point: Points) -> Match | None:
        glyphs, boxes = self._boxes
        if not glyphs:
            return None
        sides = boxes[:, [1, 3]] - boxes[:, :1]
        sizes = np.linalg.norm(sides, axis=2) + 1e-9
        offsets = abs(np.einsum("nij,nj->ni", sides, point - boxes.mean(axis=1))) / sizes
        outside = (offsets - sizes / 2).clip(0) / np.maximum(sizes[:, 1:], np.median(sizes[:, 1]))
        best = np.lexsort([offsets[:, 0] / sizes[:, 0], outside.max(axis=1)])[0]
        if outside[best].max() > _NEAR:
            return None
        return Match.around(glyphs[best].text, [glyphs[best].polygon], glyphs[best].confidence)

    @cached_property
    def _boxes(self) -> tuple[list[Glyph], Points]:
        glyphs = list(dict.fromkeys(filter(None, self._glyphs)))
        shapes = (glyph.polygon for glyph in glyphs)
        return glyphs, np.array(
            [s if len(s) == 4 else Match.around("", [s], 0).box for s in shapes]
        )


class Read:
    """A page as a recognizer sees it: text is found where it is nearly as likely as the best."""

    def __init__(self, lines: Sequence[Slots], loose: bool) -> None:
        self._ink, self._loose = [line for line in lines if len(line)], loose
        self._lines = [logical(line) for line in self._ink]
        alphabet = lines[0].alphabet if lines else ""
        keys = ["", *map(self._codes, alphabet)]
        self._columns = {key: column for column, key in enumerate(dict.fromkeys(keys))}
        self._marks = np.array([bool(key) and is_mark(key[0]) for key in self._columns])
        # A slot that nothing matches or skips ends each line.
        wall = np.zeros((1, len(keys)), np.float32)
        chances = np.concatenate([wall, *(p for s in self._lines for p in (s.chances, wall))])
        if loose:
            owners = [self._columns[key] for key in keys]
            chances = chances @ np.eye(len(self._columns), dtype=np.float32)[owners]
        self._chances, self._best = chances, chances.max(axis=1) + 1e-30
        self._spelt: dict[int, Line] = {}
        self._skip = self._costs([0])[0]
        self._starts = np.cumsum([1, *(len(line) + 1 for line in self._lines)])

    def find(self, text: str) -> list[Match]:
        codes = self._codes(" ".join(without_controls(text).split()))
        if not codes or any(code not in self._columns for code in codes):
            return []
        anywhere = np.zeros(len(self._skip) + 1)
        edits = Edits(
            self._costs([self._columns[code] for code in codes]),
            Side.whole(np.full(len(codes), _BARRED)),
            Side(self._skip, anywhere, anywhere),
        )
        scores = edits.scores[-1]
        ends = np.flatnonzero(scores >= -min(_DOUBT_A_CHARACTER * len(codes), _MOST_DOUBT))
        boxed = [not (code.isspace() or is_mark(code)) for code in codes]
        pairings = (edits.ending_at(len(codes), end) for end in ends[np.argsort(-scores[ends])])
        found = ((pairing.pairs[:, 1], pairing.score) for pairing in pairings)
        matches = list(self._matches(text, found, boxed)) if any(boxed) else []
        return [m for m in matches if sum(boxed) > 1 or (m.score or 0) >= _SURE_ALONE]

    def at(self, point: Points) -> Match | None:
        """Only the lines nearby are spelt out, and each once."""
        within = (self._reach[:, 0] < point) & (point < self._reach[:, 1])
        near = np.flatnonzero(within.all(axis=1)).tolist()
        for number in set(near) - self._spelt.keys():
            self._spelt[number] = Line(words=reading(self._ink[number], glyphs=True).words)
        return Written([self._spelt[number] for number in near], False).at(point)

    @cached_property
    def _reach(self) -> Points:
        """(N, 2, 2): the corners of a wide box around each line."""
        bands = [(slots.ribbon.points, 2 * slots.ribbon.height) for slots in self._ink]
        return np.reshape([(p.min(0) - far, p.max(0) + far) for p, far in bands], (-1, 2, 2))

    def _codes(self, text: str) -> str:
        text = unicodedata.normalize("NFD", text)
        return "".join(folded(c) for c in text if not is_mark(c)) if self._loose else text

    def _costs(self, columns: list[int]) -> np.ndarray:
        with np.errstate(divide="ignore"):
            return np.log(self._chances.T[columns] / self._best, dtype=float).clip(_BARRED)

    def _matches(
        self, text: str, found: Iterator[tuple[np.ndarray, float]], boxed: list[bool]
    ) -> Iterator[Match]:
        """From the best on. Slots that hesitate over one letter must not find it twice."""
        firsts: dict[int, list[np.ndarray]] = {}
        for slots, score in found:
            number = int(self._starts.searchsorted(slots[0], "right")) - 1
            line = self._lines[number]
            extents = line.extents[slots[boxed] - self._starts[number]]
            accented = self._marks[self._chances[slots[-1] + 1].argmax()]
            known = firsts.setdefault(number, [])
            if not accented and not any(_same_place(extents[0], other) for other in known):
                known.append(extents[0])
                sure = math.exp(score) * np.exp(np.log(self._best[slots]).mean())
                yield Match.around(text, list(line.ribbon.boxes(extents)), float(sure))


def _same_place(a: np.ndarray, b: np.ndarray) -> bool:
    shared = min(a[END], b[END]) - max(a[START], b[START])
    return bool(shared > 0.6 * min(a[END] - a[START], b[END] - b[START]))


def _key(loose: bool) -> Callable[[str], str]:
    return folded if loose else lambda c: " " if c.isspace() else unicodedata.normalize("NFC", c)
