"""Who writes a page: chooses its fonts and pens, and hands out the text a line at a time."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, islice

import numpy as np

from htrseg.errors import InputError
from htrseg.page import Points
from htrseg.synth.chance import Random, pick, shuffled, sometimes
from htrseg.synth.fonts import Font, characters
from htrseg.synth.settings import PageSettings
from htrseg.synth.texts import Text
from htrseg.synth.writing import Pen, Written, write

_SAMPLE = 40
"""Words by which a font is tried."""
_TRIES = 200
_THINNEST = 1.2
_BLACK, _BROWN, _BLUE = (0.08, 0.07, 0.07), (0.33, 0.21, 0.11), (0.14, 0.16, 0.38)
_RED = (0.68, 0.17, 0.12)


class Scribe:
    def __init__(
        self,
        families: Sequence[Sequence[Font]],
        text: Text,
        settings: PageSettings,
        random: Random,
    ) -> None:
        self._families, self._random = families, random
        words = text.words(random)
        self._sample = [*islice(words, _SAMPLE)]
        self._words, self._held = chain(self._sample, words), ""
        by_hand = random.random() < settings.handwritten
        self.pen = self._new_pen(by_hand, random.uniform(*settings.x_height))
        self._space = random.uniform(0.8, 1.7 if self.pen.unrest else 1.25)
        self._hyphen = pick("---=¬", random)
        self._rubrics = sometimes(0.25, 0.3, 1, random)
        small = self.pen.body * random.uniform(0.55, 0.75)
        pen = self._new_pen(True, self.pen.x_height) if random.random() < 0.5 else self.pen
        self.gloss_pen = _visible(pen, max(small / pen.body, 6 / pen.x_height) * pen.size)
        self._second = self._font(self.pen.font.handwritten)

    def _font(self, by_hand: bool) -> Font:
        """One that draws at least half of the words, or else the one that draws the most."""
        families = shuffled(self._families, self._random)
        families.sort(key=lambda family: family[0].handwritten != by_hand)
        best, most = families[0][0], 0
        for font in (pick(family, self._random) for family in families):
            drawn = sum(all(map(font.draws, characters(word))) for word in self._sample)
            if drawn >= _SAMPLE / 2:
                return font
            best, most = (font, drawn) if drawn > most else (best, most)
        if not most:
            raise InputError(
                f"no font draws {' '.join(self._sample)[:40]!r}; name one with --fonts"
            )
        return best

    def _new_pen(self, by_hand: bool, x_height: float) -> Pen:
        random, font = self._random, self._font(by_hand)
        # Book hands are as regular as print, and a scribe may borrow a printer's letters.
        by_hand = font.handwritten or random.random() < 0.15
        colour = pick((_BLACK, _BROWN, _BROWN, _BLUE) if by_hand else (_BLACK,), random)
        pen = Pen(
            font,
            min(x_height / font.x_height, 3.2 * x_height / (font.ascent + font.descent)),
            tuple((np.array(colour) + random.uniform(-0.05, 0.12)).tolist()),
            stretch=random.uniform(0.92, 1.08),
            tracking=sometimes(0.3, -0.01, 0.03, random),
            weight=sometimes(0.5, 0.1, 0.7, random),
        )
        pen = _visible(pen, pen.size)
        if not by_hand:
            return pen
        slant, stretch = sometimes(0.6, -0.15, 0.45, random), random.uniform(0.85, 1.3)
        return replace(pen, slant=slant, stretch=stretch, tracking=0, unrest=random.uniform(0.3, 1))

    def other_pen(self, smallest: float, largest: float) -> Pen:
        """For what is not the main text, at a multiple of its size."""
        random, pen = self._random, self.pen
        font = self._second if random.random() < 0.35 else pen.font
        size = pen.body * random.uniform(smallest, largest) / (font.ascent + font.descent)
        colour = _RED if random.random() < self._rubrics else pen.colour
        return _visible(replace(pen, font=font, colour=colour), size)

    def spell(self, text: str, pen: Pen) -> Written | None:
        shape = pen.font.shape(text)
        return write(shape, pen, self._random) if shape else None

    def word(self, pen: Pen, capital: bool = False) -> Written | None:
        """The next that the font draws. Words with a character that it lacks are passed over."""
        for _ in range(_TRIES):
            text, self._held = self._held or next(self._words), ""
            if word := self.spell(text[0].upper() + text[1:] if capital else text, pen):
                return word
        return None

    def fill(
        self, width: float, pen: Pen, opens: bool = False, closes: bool = False
    ) -> list[Written]:
        """The words of a line that `opens` or `closes` a paragraph, or neither."""
        words: list[Written] = []
        while word := self.word(pen, opens and not words):
            if word.width > width:
                self._held = "".join(word.shape.characters)
                if not words or (not closes and self._random.random() < 0.6):
                    words += self._head(word, width, pen, least=3 if words else 1)
                break
            words.append(word)
            width -= word.width + self._gap(pen)
        if closes and words:
            text = "".join(words[-1].shape.characters).rstrip(".,;:!?-=¬")
            words[-1] = self.spell(f"{text}.", pen) or words[-1]
        return words

    def _head(self, word: Written, width: float, pen: Pen, least: int) -> list[Written]:
        """As much of a word as fits with a hyphen. The rest opens the next line."""
        parts = word.shape.characters
        cut = min(int(len(parts) * width / word.width) - 1, len(parts) - 2)
        if cut >= least:
            start = "".join(parts[:cut])
            if head := self.spell(start + self._hyphen, pen) or self.spell(start, pen):
                self._held = "".join(parts[cut:])
                return [head]
        return []

    def starts(self, words: Sequence[Written], pen: Pen) -> Points:
        """(N,): the x of each word in its line."""
        uneven = self._random.normal(1, 0.06 + 0.25 * pen.unrest, len(words) - 1).clip(0.65, 1.5)
        steps = [word.width for word in words[:-1]] + uneven * self._gap(pen)
        return np.r_[0, steps.cumsum()]

    def _gap(self, pen: Pen) -> float:
        usual = (pen.font.word_gap * pen.stretch + 2 * pen.tracking) * pen.size
        return self._space * usual + pen.weight


def _visible(pen: Pen, size: float) -> Pen:
    """At this size, with strokes broad enough to show in an ink mask."""
    weight = max(pen.weight * min(1, size / pen.size), _THINNEST - pen.font.stroke * size)
    return replace(pen, size=size, weight=weight)
