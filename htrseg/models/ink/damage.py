"""What time and scanning do to a page, drawn at random over a crop whose ink stays known."""

from collections.abc import Callable

import cv2
import numpy as np
from scipy.special import expit

from htrseg.imaging import Colour, Mask
from htrseg.models.ink.crops import Crop, Floats
from htrseg.models.learning import log_uniform

_BROWN = np.array([0.75, 1.0, 1.3], np.float32)
"""How much red, green and blue a stain takes."""


def damaged(
    crop: Crop, other_side: Callable[[], Crop], strength: float, random: np.random.Generator
) -> tuple[Colour, Mask]:
    """`strength` scales the chance of each change."""
    page = _Page(crop, random)
    # Some crops stay nearly as they are, and some get everything.
    strength *= random.choice([0.25, 1, 1.5])
    for chance, change in (
        (0.15, page.broaden_pen),
        (0.2, page.fade_hairlines),
        (0.35, page.recolour_ink),
        (0.3, page.fade_ink),
        (0.4, lambda: page.bleed(other_side())),
        (0.15, page.rule),
        (0.25, page.roughen),
        (0.3, page.stain),
        (0.25, page.spot),
        (0.3, page.shade),
        (0.2, page.surround),
        (0.45, page.blur),
        (0.6, page.expose),
        (0.3, page.add_noise),
    ):
        if random.random() < chance * strength:
            change()
    image = cv2.convertScaleAbs(page.image.clip(0, 1), alpha=255)
    if random.random() < 0.25 * strength:
        image = cv2.cvtColor(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)
    if random.random() < 0.2 * strength:
        quality = [cv2.IMWRITE_JPEG_QUALITY, int(random.integers(30, 90))]
        image = cv2.imdecode(cv2.imencode(".jpg", image, quality)[1], cv2.IMREAD_COLOR)
    return image, page.ink


class _Page:
    def __init__(self, crop: Crop, random: np.random.Generator) -> None:
        self.image, self.ink = crop.image, crop.ink
        self._paper, self._contrast = crop.paper, crop.contrast
        self._random, self._uniform, self._side = random, random.uniform, len(crop.ink)

    def broaden_pen(self) -> None:
        """A broad nib, whose ink may gather at the edges of a stroke."""
        nib = np.eye(self._random.choice([3, 5, 7]), dtype=np.uint8)[::-1].copy()
        broad = cv2.dilate(self.ink.view(np.uint8), nib)
        near = cv2.dilate(broad, None)[..., None]  # or the grain of the paper would spread too
        self.image = self.image + (cv2.erode(self.image, nib) - self.image) * near
        self.ink = broad > 0
        inside = cv2.blur(cv2.erode(broad, None).astype(np.float32), (3, 3))
        self._fade(inside * self._uniform(0, 0.5))

    def fade_hairlines(self) -> None:
        """A pointed pen leaves little ink in its thin strokes."""
        ink = self.ink.view(np.uint8)
        pen = np.ones((self._random.choice([3, 5]),) * 2, np.uint8)
        broad = cv2.dilate(cv2.morphologyEx(ink, cv2.MORPH_OPEN, pen), None)
        thin = cv2.dilate(ink, None) & ~broad
        self._fade(cv2.blur(thin.astype(np.float32), (3, 3)) * self._uniform(0.3, 0.8))

    def recolour_ink(self) -> None:
        """Paler or darker, and sometimes red or blue. A part of the page may keep its own ink."""
        contrast = log_uniform(self._random, 0.12, 0.9)
        gain = float(np.clip(contrast / self._contrast, 0.2, 2.5))
        hue = self._tint(0.15)
        if self._random.random() < 0.3:
            hue[self._random.choice([0, 0, 2])] *= self._uniform(0, 0.6)
        change = (self._paper - self.image) * (1 - gain * hue)
        if self._random.random() < 0.3:
            change *= self._patches(self._side / 2, 0, 10)[..., None]
            gain = min(gain, 1)
        self.image = self.image + change
        self._contrast = min(0.9, self._contrast * gain)

    def fade_ink(self) -> None:
        fading = self._uniform(0.3, 0.8) * self._patches(log_uniform(self._random, 4, 150), 0.3, 2)
        self._fade(fading)
        self._contrast *= 1 - float(fading.mean())

    def bleed(self, other: Crop) -> None:
        """Mirrored writing, softer and fainter than this side's."""
        taken = 1 - other.image[..., 1] / (other.paper[..., 1] + 0.01)
        taken = (taken / other.contrast).clip(0, 1.2) * cv2.dilate(other.ink.view(np.uint8), None)
        softness = log_uniform(self._random, 0.6, 4)
        taken = cv2.GaussianBlur(cv2.flip(taken, 1), (0, 0), softness)
        taken *= 1 - self._uniform(0, 0.7) * self._patches(log_uniform(self._random, 3, 60), 0, 2)
        depth = self._uniform(0.15, min(0.55 + 0.2 * softness, 1)) * self._contrast
        self._darken(taken * depth, self._stain_colour())

    def rule(self) -> None:
        """Ruling, squared paper or a fold."""
        lines = np.zeros(self.ink.shape, np.uint8)
        period = log_uniform(self._random, 12, 400)
        width = int(self._random.choice([1, 1, 1, 2, 3]))
        for upright in self._random.permutation(2)[: self._random.integers(1, 3)]:
            slant = self._random.normal(0, 5)
            for place in np.arange(self._uniform(0, min(period, self._side)), self._side, period):
                ends = np.rint([[0, place], [self._side, place + slant]]).astype(int)
                cv2.line(lines, *(ends[:, ::-1] if upright else ends).tolist(), 255, width, 16)
        soft = cv2.GaussianBlur(lines.astype(np.float32) / 255, (0, 0), self._uniform(0.3, 1.2))
        self._darken(soft * self._uniform(0.1, 0.6) * self._contrast, self._tint(0.3))

    def roughen(self) -> None:
        """The grain of parchment and microfilm, or the fibres of papyrus."""
        size = log_uniform(self._random, 1.5, 12)
        grain = self._clouds(size, size)
        if self._random.random() < 0.35:
            grain = 0.5 * grain + self._clouds(*self._random.permutation([size, 12 * size]))
        self._darken(grain * self._uniform(0.03, 0.18) * self._contrast, self._stain_colour())

    def stain(self) -> None:
        """Water leaves a darker rim where it dries."""
        sharpness = log_uniform(self._random, 1.5, 40)
        wet = self._patches(log_uniform(self._random, 25, 250), self._uniform(0, 1.3), sharpness)
        rim = wet * (1 - wet) * self._uniform(0, 2) if self._random.random() < 0.4 else 0
        self._darken((wet + rim) * self._uniform(0.1, 0.6), self._stain_colour())

    def spot(self) -> None:
        """Foxing, mould and dirt."""
        size = log_uniform(self._random, 3, 24)
        spots = self._patches(size, self._uniform(1, 2.6), log_uniform(self._random, 1.5, 6))
        spots *= self._patches(120, 0, 2)
        self._darken(spots * self._uniform(0.3, 1.4) * self._contrast, self._stain_colour())

    def shade(self) -> None:
        self._darken(self._patches(self._side, 0, 1.5) * self._uniform(0.1, 0.7), self._tint(0.05))

    def surround(self) -> None:
        """The page ends, or has a hole: the edges of other leaves, then the scanner's bed."""
        angle = self._random.integers(4) * np.pi / 2 + self._random.normal(0, 0.05)
        steps = np.arange(self._side, dtype=np.float32) - self._side / 2
        beyond = steps * float(np.cos(angle)) + steps[:, None] * float(np.sin(angle))
        beyond += self._side * self._uniform(-0.48, 0.45)
        beyond += self._fractal(60) * log_uniform(self._random, 0.3, 25)
        if self._random.random() < 0.15:
            beyond = 20 * (self._fractal(log_uniform(self._random, 60, 200)) - 1)
        gone = (beyond / log_uniform(self._random, 1, 6) + 0.5).clip(0, 1)[..., None]
        light = self._uniform(0, 0.25) if self._random.random() < 0.7 else self._uniform(0.25, 1.1)
        bed = light * self._tint(0.12) + self._fractal(6)[..., None] * log_uniform(
            self._random, 0.002, 0.06
        )
        if self._random.random() < 0.5:
            places = np.cumsum(self._uniform(1, log_uniform(self._random, 2, 12), 12))
            leaves = np.interp(beyond, places, self._uniform(0.15, 1, 12)).astype(np.float32)
            bed = np.where((beyond < places[-1])[..., None], leaves[..., None] * self._paper, bed)
        self.image = self.image + (bed - self.image) * gone
        self.ink = self.ink & (beyond < 0)

    def blur(self) -> None:
        soft = cv2.GaussianBlur(self.image, (0, 0), log_uniform(self._random, 0.5, 1.6))
        sharpen = self._random.random() < 0.2
        self.image = 2 * self.image - soft if sharpen else soft

    def expose(self) -> None:
        """Up to paper that is burnt out to white."""
        image = cv2.pow(self.image.clip(1e-3, 1), log_uniform(self._random, 0.6, 1.8))
        if self._random.random() < 0.25:
            gain = self._uniform(0.9, 1.03) / max(float(np.median(image[::8, ::8])), 0.3)
            image = image * gain
        else:
            image = image * (self._uniform(0.5, 1.1) * self._tint(0.06))
        self.image = image + (1 - image) * max(0, self._uniform(-0.4, 0.4))

    def add_noise(self) -> None:
        noise = self._random.standard_normal((*self.ink.shape, 1), np.float32)
        spread = self._uniform(0, 0.12) * self._contrast * float(self.image[::8, ::8].mean())
        self.image = self.image + noise * spread

    def _fade(self, amount: Floats) -> None:
        self.image = self.image + (self._paper - self.image) * amount[..., None]

    def _darken(self, amount: Floats, colour: Floats) -> None:
        self.image = self.image * cv2.merge(
            [np.maximum(1 - amount * share, 0.1) for share in colour.tolist()]
        )

    def _tint(self, spread: float) -> Floats:
        return np.exp(self._random.normal(0, spread, 3)).astype(np.float32)

    def _stain_colour(self) -> Floats:
        return _BROWN ** self._uniform(-0.2, 1.2) * self._tint(0.05)

    def _clouds(self, width: float, height: float) -> Floats:
        """Smooth noise, of about unit spread, whose shapes have this size."""
        shape = (int(self._side / height) + 2, int(self._side / width) + 2)
        coarse = self._random.standard_normal(shape, np.float32)
        return cv2.resize(coarse, self.ink.shape, interpolation=cv2.INTER_CUBIC)

    def _fractal(self, size: float) -> Floats:
        clouds = self._clouds(size, size)
        return clouds + 0.35 * self._fractal(size / 3) if size > 6 else clouds

    def _patches(self, size: float, rarity: float, sharpness: float) -> Floats:
        """Ragged areas, from 0 to 1."""
        return expit((self._fractal(size) - rarity) * sharpness)
