"""Lays a page out as books and letters are: which line stands where, in which paragraph."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import count, pairwise
from typing import Literal

import numpy as np
from matplotlib.transforms import Affine2D

from htrseg.errors import InputError
from htrseg.synth.chance import Random, pick, sometimes
from htrseg.synth.figures import figure
from htrseg.synth.scribe import Scribe
from htrseg.synth.settings import PageSettings
from htrseg.synth.sheet import Sheet
from htrseg.synth.texts import number
from htrseg.synth.writing import Pen, SetLine, Written

Alignment = Literal["left", "centre", "right", "justified"]


@dataclass(frozen=True)
class Frame:
    """Room for lines, on a sheet that is neither turned nor bent."""

    left: float
    right: float
    top: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left


def lay_out(scribe: Scribe, settings: PageSettings, random: Random) -> Sheet:
    height = int(random.integers(*settings.height, endpoint=True))
    leaves = 2 if random.random() < settings.spread else 1
    width = int(height * random.uniform(0.62, 0.8 if leaves == 1 else 0.68))
    sheet = Sheet(width * leaves, height, settings, random)
    compositor = _Compositor(sheet, scribe, settings, random)
    for leaf in range(leaves):
        compositor.leaf(Frame(leaf * width, (leaf + 1) * width, 0, height))
    if not sheet.lines:
        raise InputError("no line fits on the page; set a smaller x_height or a greater height")
    return sheet


class _Compositor:
    """Keeps one house style over a page. Methods that write return the y at which they end."""

    def __init__(
        self, sheet: Sheet, scribe: Scribe, settings: PageSettings, random: Random
    ) -> None:
        self.sheet, self.scribe, self.settings, self.random = sheet, scribe, settings, random
        self.pen, self.uniform = scribe.pen, random.uniform
        self.glossed = self.happens(settings.glosses)
        loose = self.uniform(1.0, 1.7) if self.pen.unrest else self.uniform(1.02, 1.35)
        self.leading = self.uniform(1.9, 2.3) if self.glossed else loose
        self.pitch = self.leading * self.pen.body
        self.verse = self.happens(0.12)
        justified = not self.verse and self.happens(0.3 if self.pen.unrest else 0.8)
        self.alignment: Alignment = "justified" if justified else "left"
        mark = pick(("indent", "indent", "indent", "both", "both", "gap", "gap", "hang"), random)
        indent = self.uniform(2, 8 if self.pen.unrest else 5) * self.pen.x_height
        self.indent = 0 if mark == "gap" or self.verse else -indent if mark == "hang" else indent
        gapped = self.verse or mark in ("gap", "both")
        self.gap = self.uniform(0.45, 1.2) * self.pitch if gapped else 0
        self.longest = pick((4, 7, 12, 22), random)
        self.initials = sometimes(0.25, 0.2, 0.8, random)
        self.figures = sometimes(settings.figures, 0.2, 0.7, random)
        self.headings = sometimes(0.7, 0.1, 0.4, random)

    def happens(self, chance: float) -> bool:
        return self.random.random() < chance

    def leaf(self, leaf: Frame) -> None:
        left, right, top, bottom = self.uniform(0.05, 0.14, 4) * (
            *[leaf.width] * 2,
            *[leaf.bottom] * 2,
        )
        body = Frame(
            leaf.left + left, leaf.right - right, top + self.pitch / 2, leaf.bottom - bottom
        )
        margin = None
        if self.happens(self.settings.marginalia):
            room, gutter = (
                self.uniform(0.13, 0.2) * leaf.width,
                self.uniform(1.5, 3) * self.pen.x_height,
            )
            if self.happens(0.5):
                margin = replace(body, left=leaf.left + left / 2, right=leaf.left + left / 2 + room)
                body = replace(body, left=margin.right + gutter)
            else:
                margin = replace(
                    body, left=leaf.right - right / 2 - room, right=leaf.right - right / 2
                )
                body = replace(body, right=margin.left - gutter)
        if self.happens(0.2):  # the end of a chapter or letter
            body = replace(
                body, bottom=body.top + self.uniform(0.4, 0.9) * (body.bottom - body.top)
            )
        self.running_head(body)
        if self.happens(0.3):
            body = replace(body, top=self.heading(body))
        notes = self.uniform(2, 5) * self.pitch if self.happens(0.15) else 0
        y = max(map(self.column, self.columns(replace(body, bottom=body.bottom - notes))))
        if notes:
            y = self.footnotes(replace(body, top=y))
        if self.happens(0.35):
            foot = replace(body, top=y, bottom=leaf.bottom)
            self.label(foot, self.scribe.word(self.pen), self.pen, "right", "catch-word")
            if self.happens(0.5):
                mark = self.scribe.spell(pick("ABCDEFGH", self.random), self.pen)
                self.label(foot, mark, self.pen, "centre", "signature-mark")
        if margin:
            self.marginalia(margin)

    def running_head(self, body: Frame) -> None:
        head = replace(body, top=body.top - self.pen.body * self.uniform(1.4, 2.4))
        side: Alignment = pick(("left", "right", "right", "centre"), self.random)
        if self.happens(0.65):
            figure = self.scribe.spell(str(self.random.integers(1, 400)), self.pen)
            self.label(head, figure, self.pen, side, "page-number")
        if side != "centre" and self.happens(0.4):
            inset = body.width * self.uniform(0.2, 0.35)
            middle = replace(head, left=head.left + inset, right=head.right - inset)
            self.block(middle, self.scribe.other_pen(0.8, 1.1), 1, "centre", "header")

    def columns(self, body: Frame) -> list[Frame]:
        wanted = pick((2, 2, 2, 3), self.random) if self.happens(self.settings.columns) else 1
        columns = max(1, min(wanted, int(body.width / (24 * self.pen.x_height))))
        gutter = self.uniform(2.2, 5) * self.pen.x_height
        step = (body.width + gutter) / columns
        lefts = [body.left + step * column for column in range(columns)]
        for left in lefts[1:] if self.happens(0.25) else ():
            self.sheet.rule((left - gutter / 2, body.top), (left - gutter / 2, body.bottom))
        return [replace(body, left=left, right=left + step - gutter) for left in lefts]

    def column(self, frame: Frame) -> float:
        y, table = frame.top, self.happens(self.settings.tables)
        for turn in count():
            rest = replace(frame, top=y)
            if y + self.pitch > frame.bottom:
                break
            if table and self.happens(0.5):
                y, table = self.table(rest), False
                continue
            if self.happens(self.figures):
                y = self.figure(rest)
                rest = replace(frame, top=y)
                if y + self.pitch > frame.bottom:
                    break
            if turn and y + 5 * self.pitch < frame.bottom and self.happens(self.headings):
                rest = replace(frame, top=self.heading(rest))
            y = self.paragraph(rest, continued=not turn and self.happens(0.5)) + self.gap
        return y - self.gap

    def figure(self, frame: Frame) -> float:
        strokes = figure(frame.width, self.pen.x_height, self.random)
        gap, heights = self.uniform(0.1, 0.5) * self.pitch, np.concatenate(strokes)[:, 1]
        end = frame.top + np.ptp(heights) + 2 * gap
        if end > frame.bottom:
            return frame.top
        corner = np.array([frame.left, frame.top + gap - heights.min()])
        self.sheet.figures += [self.sheet.bend(stroke + corner) for stroke in strokes]
        return end

    def heading(self, frame: Frame) -> float:
        pen, inset = self.scribe.other_pen(1, 1.9), frame.width * self.uniform(0, 0.15)
        alignment: Alignment = "centre" if self.happens(0.75) else "left"
        left = frame.left + inset * (alignment == "centre")
        room = Frame(
            left, frame.right - inset, frame.top + self.uniform(0.2, 1) * self.pitch, frame.bottom
        )
        y = self.block(room, pen, pick((1, 1, 1, 2, 3), self.random), alignment, "heading")
        return y + self.uniform(0.15, 0.8) * self.pitch

    def paragraph(self, frame: Frame, continued: bool) -> float:
        wanted = int(self.random.integers(1 + self.verse, self.longest, endpoint=True))
        rows = max(1, min(wanted, int((frame.bottom - frame.top) / self.pitch)))
        first, others = (0 if continued else max(self.indent, 0)), max(-self.indent, 0)
        indents = [others if continued else first] + [others] * (rows - 1)
        if rows > 3 and not continued and not self.glossed and self.happens(self.initials):
            depth = pick((2, 2, 3), self.random)
            if taken := self.initial(frame, depth):
                indents[:depth] = [taken] * depth
        lines, glosses = [], []
        for row, indent in enumerate(indents):
            room = replace(frame, left=frame.left + indent, top=frame.top + row * self.pitch)
            last = row == wanted - 1
            share = (
                self.uniform(0.6, 0.95) if self.verse else self.uniform(0.12, 0.85) if last else 1
            )
            words = self.scribe.fill(
                room.width * share, self.pen, opens=not row and not continued, closes=last
            )
            y = room.top + self.pitch - self.pen.font.descent * self.pen.size
            lines.append(self.row(words, self.pen, room, y, "left" if last else self.alignment))
            if self.glossed and self.happens(0.5):
                glosses.append(replace(room, right=room.left + room.width * share))
        self.sheet.region(lines, "paragraph")
        for room in glosses:
            self.gloss(room)
        return frame.top + rows * self.pitch

    def initial(self, frame: Frame, rows: int) -> float:
        """Returns the width that it takes."""
        pen = self.scribe.other_pen(1, 1)
        height = (rows - 1) * self.pitch + self.pen.x_height
        pen = replace(pen, size=height / pen.font.ascent, unrest=0, slant=0)
        letter = self.scribe.spell(pick("ABCDEHILMNOPRSTUV", self.random), pen)
        if not letter or letter.width > frame.width / 3:
            return 0
        y = frame.top + rows * self.pitch - self.pen.font.descent * self.pen.size
        self.sheet.region([self.row([letter], pen, frame, y, "left")], "drop-capital")
        return letter.width + 0.6 * self.pen.x_height

    def gloss(self, above: Frame) -> None:
        pen, start = self.scribe.gloss_pen, above.left + self.uniform(0, 0.7) * above.width
        top = above.top + (self.pitch - self.pen.body - pen.body) * 0.7
        right = min(above.right, start + self.uniform(6, 30) * pen.x_height)
        self.block(replace(above, left=start, right=right, top=top), pen, 1, "left", "gloss")

    def footnotes(self, frame: Frame) -> float:
        pen, y = self.scribe.other_pen(0.7, 0.85), frame.top + 0.7 * self.pitch
        self.sheet.rule(
            (frame.left, y - 4), (frame.left + frame.width * self.uniform(0.2, 1), y - 4)
        )
        while y + 2 * pen.body < frame.bottom:
            rows = pick((1, 2, 3), self.random)
            y = self.block(replace(frame, top=y), pen, rows, "left", "footnote") + 0.5 * pen.body
        return y

    def marginalia(self, margin: Frame) -> None:
        pen, y = self.scribe.gloss_pen, margin.top
        if self.happens(0.12):  # along the edge
            words = self.scribe.fill((margin.bottom - y) * self.uniform(0.2, 0.6), self.pen)
            origin = (
                Affine2D().rotate_deg(-90).translate(margin.left + margin.width / 2, margin.bottom)
            )
            if words:
                starts = self.scribe.starts(words, self.pen)
                self.sheet.region([self.sheet.line(words, starts, self.pen, origin)], "marginalia")
            return
        while (y := y + self.uniform(1.2, 8) * self.pitch) < margin.bottom - self.pitch:
            rows, slope = int(self.random.integers(1, 7)), sometimes(0.4, -12, 12, self.random)
            note = replace(margin, top=y)
            y = self.block(note, pen, rows, "left", "marginalia", slope * bool(pen.unrest))

    def table(self, frame: Frame) -> float:
        """Each cell is a paragraph, and they are read across."""
        pen, top = self.scribe.other_pen(0.8, 1), frame.top + self.pitch / 2
        columns = max(2, min(int(self.random.integers(2, 7)), int(frame.width / pen.x_height / 11)))
        shares = self.uniform(1, 2.5, columns)
        edges = frame.left + frame.width * np.r_[0, shares.cumsum()] / shares.sum()
        figures, padding = self.random.random(columns) < 0.4, 0.9 * pen.x_height
        deepest, ruled = pick((1, 1, 2, 3), self.random), self.happens(0.6)
        levels = [top]
        for _ in range(self.random.integers(3, 16)):
            if levels[-1] + 2 * pen.body > frame.bottom:
                break
            ends = [start := levels[-1] + 0.35 * pen.body]
            for (left, right), numeric in zip(pairwise(edges), figures, strict=True):
                cell = Frame(left + padding, right - padding, start, frame.bottom)
                if numeric:
                    self.label(
                        cell, self.scribe.spell(number(self.random), pen), pen, "right", "cell"
                    )
                elif self.happens(0.9):
                    rows = int(self.random.integers(deepest)) + 1
                    ends.append(self.block(cell, pen, rows, "left", "cell"))
            levels.append(max(*ends, start + pen.body) + 0.35 * pen.body)
        for y in levels if ruled else ():
            self.sheet.rule((frame.left, y), (frame.right, y))
        for x in edges if ruled or self.happens(0.5) else ():
            self.sheet.rule((x, top), (x, levels[-1]))
        return levels[-1] + self.pitch / 2

    def block(
        self, frame: Frame, pen: Pen, rows: int, alignment: Alignment, kind: str, slope: float = 0
    ) -> float:
        pitch, lines = pen.body * min(self.leading, 1.25), []
        rows = max(1, min(rows, int((frame.bottom - frame.top) / pitch)))
        for row in range(rows):
            share = self.uniform(0.5, 1) if row == rows - 1 else 1
            words = self.scribe.fill(frame.width * share, pen, opens=not row and kind != "gloss")
            y = frame.top + row * pitch + pen.font.ascent * pen.size
            lines.append(self.row(words, pen, frame, y, alignment, slope))
        self.sheet.region(lines, kind)
        return frame.top + rows * pitch

    def label(
        self, frame: Frame, word: Written | None, pen: Pen, alignment: Alignment, kind: str
    ) -> None:
        if word and word.width <= frame.width:
            y = frame.top + pen.font.ascent * pen.size + 0.1 * pen.body
            self.sheet.region([self.row([word], pen, frame, y, alignment)], kind)

    def row(
        self,
        words: Sequence[Written],
        pen: Pen,
        frame: Frame,
        y: float,
        alignment: Alignment,
        slope: float = 0,
    ) -> SetLine | None:
        if not words:
            return None
        starts = self.scribe.starts(words, pen)
        spare = frame.width - starts[-1] - words[-1].width
        if alignment == "justified":
            starts = starts + np.linspace(
                0, min(spare, 2 * pen.x_height * (len(words) - 1)), len(words)
            )
        dx, dy, tilt = self.random.normal(0, pen.unrest * pen.x_height, 3) * (0.25, 0.1, 0.15)
        x = frame.left + dx + spare * {"centre": 0.5, "right": 1}.get(alignment, 0)
        origin = Affine2D().rotate_deg(slope).skew(0, tilt / frame.width).translate(x, y + dy)
        return self.sheet.line(words, starts, pen, origin)
