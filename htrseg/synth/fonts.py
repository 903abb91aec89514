"""Font files, and the outlines that they give to the characters of a word."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache, partialmethod
from pathlib import Path

import numpy as np
import uharfbuzz as hb
from matplotlib.path import Path as Curve
from numpy.typing import NDArray

from htrseg.errors import InputError
from htrseg.formats.folders import absolute
from htrseg.page import Points, no_points

BUNDLED = Path(__file__).with_name("typefaces")
_SUFFIXES = (".ttf", ".otf", ".ttc", ".otc")
_NO_LIGATURES = dict.fromkeys(("liga", "clig", "dlig", "hlig"), False)
_HANDWRITTEN = re.compile(r"hand(writ|\b)|script\b", re.IGNORECASE)
_RIGHT_TO_LEFT_OR_CONTROL = ("R", "AL", "BN")
_EM = 200
"""Curves are cut into straight pieces that are exact to half a pixel at this size."""


def characters(text: str) -> list[str]:
    """Each character with the combining marks that follow it."""
    clusters: list[str] = []
    for character in text:
        if clusters and unicodedata.category(character).startswith("M"):
            clusters[-1] += character
        else:
            clusters.append(character)
    return clusters


@dataclass(frozen=True, eq=False)
class Shape:
    """A word's outlines in ems, from its origin on the baseline, with y downwards."""

    characters: Sequence[str]
    points: Points
    codes: NDArray[np.uint8]
    """(N,): whether each point starts a contour or continues one."""
    counts: NDArray[np.intp]
    """(characters,): how many of the points each has."""


class Font:
    def __init__(self, path: Path) -> None:
        face = hb.Face(path.read_bytes())
        if not face.glyph_count:
            raise InputError(f"{path}: not a TrueType or OpenType font")
        self.path, self._font, self._units = path, hb.Font(face), face.upem
        names = hb.OTNameIdPredefined
        self.family: str = (
            face.get_name(names.TYPOGRAPHIC_FAMILY) or face.get_name(names.FONT_FAMILY) or path.stem
        )
        self.handwritten = path.parent.name.lower() == "hand" or bool(
            _HANDWRITTEN.search(self.family)
        )
        self._outline = cache(self._draw)
        self.draws = cache(self._draws)

    @cached_property
    def x_height(self) -> float:
        return max(0.2, -float(np.median(self._heights("xoenrv", 0) or -0.45)))

    @cached_property
    def ascent(self) -> float:
        """Measured on the letters, since what fonts declare includes leading."""
        return -min(self._heights("bdhklH", 0), default=-0.75)

    @cached_property
    def descent(self) -> float:
        return max([0.1, *self._heights("gpqy", -1)])

    @cached_property
    def word_gap(self) -> float:
        """Between the ink of two words: a space, and what a letter has at its sides."""
        space, letter = (place.x_advance / self._units for place in self._run(" n").glyph_positions)
        ink = np.ptp(shape.points[:, 0]) if (shape := self.shape("n")) else letter
        return max(0.7 * self.x_height, space + letter - float(ink))

    @cached_property
    def stroke(self) -> float:
        """The mean width of strokes, which is twice their area over their circumference."""
        if not (shape := self.shape("nose")):
            return 0.1
        drawn = shape.codes[1:] == Curve.LINETO
        start, end = shape.points[:-1][drawn], shape.points[1:][drawn]
        twice_area = (start[:, 0] * end[:, 1] - start[:, 1] * end[:, 0]).sum()
        return float(abs(twice_area) / np.hypot(*(end - start).T).sum())

    def _heights(self, letters: str, end: int) -> list[float]:
        shapes = filter(None, map(self.shape, letters))
        return [float(np.sort(shape.points[:, 1])[end]) for shape in shapes]

    def _draws(self, character: str) -> bool:
        """With ink of its own: some fonts give a blank, or their box, for what they lack."""
        if unicodedata.bidirectional(character[0]) in _RIGHT_TO_LEFT_OR_CONTROL:
            return False
        outlines = [self._outline(info.codepoint)[0] for info in self._run(character).glyph_infos]
        box = self._outline(0)[0]
        return all(len(points) and not np.array_equal(points, box) for points in outlines)

    @lru_cache(5000)  # noqa: B019 (one bound for all fonts, which last as long as the run)
    def shape(self, word: str) -> Shape | None:
        """None unless the font draws all of it."""
        parts = characters(word)
        if not parts or not all(map(self.draws, parts)):
            return None
        # A font may join characters even with ligatures off. Then each is set by itself.
        return self._set(parts, [word]) or self._set(parts, parts)

    def _set(self, parts: list[str], runs: list[str]) -> Shape | None:
        points, codes, counts, x, first = [], [], np.zeros(len(parts), np.intp), 0, 0
        owners = [number for number, part in enumerate(parts) for _ in part]
        for run in runs:
            buffer = self._run(run)
            for info, place in zip(buffer.glyph_infos, buffer.glyph_positions, strict=True):
                outline, steps = self._outline(info.codepoint)
                origin = (x + place.x_offset) / self._units, -place.y_offset / self._units
                points.append(outline + origin)
                codes.append(steps)
                counts[owners[first + info.cluster]] += len(steps)
                x += place.x_advance
            first += len(run)
        if not counts.all():
            return None
        return Shape(parts, np.concatenate(points), np.concatenate(codes), counts)

    def _run(self, text: str) -> hb.Buffer:
        """Glyphs, kerned and with their marks placed, whose clusters are indices into the text."""
        buffer = hb.Buffer()
        buffer.add_codepoints([*map(ord, text)])
        buffer.direction, buffer.language = "ltr", "und"  # or the locale would choose forms
        buffer.guess_segment_properties()
        hb.shape(self._font, buffer, _NO_LIGATURES)
        return buffer

    def _draw(self, glyph: int) -> tuple[Points, NDArray[np.uint8]]:
        pen = _Pen()
        self._font.draw_glyph_with_pen(glyph, pen)
        vertices = np.array(pen.vertices).reshape(-1, 2) * (_EM / self._units)
        contours = Curve(vertices, pen.codes).to_polygons() if pen.codes else []
        if not contours:
            return no_points(), np.empty(0, np.uint8)
        points = np.concatenate(contours) * (1 / _EM, -1 / _EM)
        codes = np.full(len(points), Curve.LINETO, np.uint8)
        codes[np.cumsum([0, *(np.shape(contour)[0] for contour in contours[:-1])])] = Curve.MOVETO
        return points, codes


class _Pen:
    """Takes a glyph's curves from HarfBuzz, under the names that it calls."""

    def __init__(self) -> None:
        self.vertices: list[tuple[float, float]] = []
        self.codes: list[np.uint8] = []

    def _add(self, code: np.uint8, *points: tuple[float, float]) -> None:
        self.vertices += points
        self.codes += [code] * len(points)

    moveTo = partialmethod(_add, Curve.MOVETO)
    lineTo = partialmethod(_add, Curve.LINETO)
    qCurveTo = partialmethod(_add, Curve.CURVE3)
    curveTo = partialmethod(_add, Curve.CURVE4)
    closePath = partialmethod(_add, Curve.CLOSEPOLY, (0, 0))


def find_fonts(paths: Iterable[Path]) -> list[Path]:
    """Those named, and those in and below the folders that are named."""
    found: list[Path] = []
    for path in map(absolute, paths):
        if not path.exists():
            raise InputError(f"{path}: no such font or folder")
        below = (file for file in path.rglob("[!.]*") if file.suffix.lower() in _SUFFIXES)
        if not (files := sorted(filter(Path.is_file, below)) if path.is_dir() else [path]):
            raise InputError(f"{path}: it has no {', '.join(_SUFFIXES)} files")
        found += files
    return list(dict.fromkeys(found))


def by_family(fonts: Iterable[Font]) -> list[list[Font]]:
    """So that a family of forty styles is not chosen forty times as often as one of one."""
    families = defaultdict(list)
    for font in fonts:
        families[font.family].append(font)
    return [families[name] for name in sorted(families)]
