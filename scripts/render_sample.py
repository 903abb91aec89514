"""Renders the sample page and its truth.

    python scripts/render_sample.py DancingScript-Regular.otf

Dancing Script is by Pablo Impallari, under the SIL Open Font License.
"""

import re
import sys

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

import htrseg
from htrseg import Line, Page, Region, Word
from htrseg.api.demo import DEMO_PAGE
from htrseg.page import Points

WIDTH, HEIGHT = 1480, 900
HEADING = "Journal of the harbour master, 1832"
LEFT = """On Monday the wind came round
to the north, and three ships left
the harbour before noon. The last
of them carried salt, timber and
forty letters for the islands.
In the evening a stranger asked
for a room, and paid in silver."""
RIGHT = """On Tuesday it rained until dark.
We mended the great lantern and
counted the barrels in the store,
of which two were found empty.
The stranger has not been seen
since morning, but his boat is
still tied up at the old pier."""
NOTE = "Read and found correct in the same year"


def write_line(
    ink: Image.Image, font: ImageFont.FreeTypeFont, text: str, x: float, y: float
) -> Line:
    draw = ImageDraw.Draw(ink)
    top, bottom = y - 0.8 * font.size, y + 0.3 * font.size

    def box(left: float, right: float) -> Points:
        return np.array([[left, top], [right, top], [right, bottom], [left, bottom]])

    start, words = x, []
    for word in re.findall(r"\S+", text):
        draw.text((x, y), word, 255, font, anchor="ls")
        words.append(Word(text=word, polygon=box(x, x + font.getlength(word))))
        x += font.getlength(word) + 0.4 * font.size
    end = words[-1].polygon[1, 0]
    baseline = np.array([[start, y], [end, y]])
    return Line(text=text, words=words, polygon=box(start, end), baseline=baseline)


def sag(x: Points) -> Points:
    """The sheet does not lie flat."""
    return 14 * np.sin(x / WIDTH * 5)


def render(font_file: str) -> tuple[Image.Image, Page]:
    hand, large = ImageFont.truetype(font_file, 40), ImageFont.truetype(font_file, 54)
    ink, margin = Image.new("L", (WIDTH, HEIGHT)), Image.new("L", (HEIGHT, WIDTH))
    blocks = [[write_line(ink, large, HEADING, 380, 140)]]
    for text, x in ((LEFT, 190), (RIGHT, 860)):
        rows = enumerate(text.splitlines())
        blocks.append([write_line(ink, hand, row, x, 290 + 72 * n) for n, row in rows])
    note = write_line(margin, hand, NOTE, 130, 100)
    note.baseline = note.baseline[:, ::-1] * (1, -1) + (0, HEIGHT)
    for part in (note, *note.words):
        part.polygon = part.polygon[:, ::-1] * (1, -1) + (0, HEIGHT)
    page = Page(width=WIDTH, height=HEIGHT, image_name=DEMO_PAGE.name)
    page.regions = [Region(lines=lines) for lines in (*blocks, [note])]
    for line in page.lines:
        line.baseline = np.linspace(*line.baseline, 8)
        line.polygon = np.vstack([np.linspace(*side, 8) for side in line.polygon.reshape(2, 2, 2)])
        for points in (line.baseline, line.polygon, *(word.polygon for word in line.words)):
            points[:, 1] += sag(points[:, 0])

    x, y = np.meshgrid(np.arange(WIDTH, dtype="f"), np.arange(HEIGHT, dtype="f"))
    strokes = np.maximum(ink, np.rot90(margin)) / 255
    strokes = cv2.GaussianBlur(cv2.remap(strokes, x, y - sag(x), cv2.INTER_LINEAR), (0, 0), 0.6)
    random = np.random.default_rng(0)
    stains = cv2.resize(random.random((5, 7)), (WIDTH, HEIGHT), interpolation=cv2.INTER_CUBIC)
    paper = (0.92 + 0.08 * stains + random.normal(0, 0.006, x.shape))[..., None] * (240, 228, 200)
    scan = paper + strokes[..., None] * ((60, 40, 25) - paper)
    return Image.fromarray(scan.clip(0, 255).astype(np.uint8)), page


if __name__ == "__main__":
    scan, truth = render(sys.argv[1])
    scan.save(DEMO_PAGE, quality=80)
    htrseg.write(truth, DEMO_PAGE.with_suffix(".xml"))
