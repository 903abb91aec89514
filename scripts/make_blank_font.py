"""Writes the font of a PDF's text layer: one empty glyph, half an em wide."""

from pathlib import Path

from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen

NAMES, WIDTH, ASCENT, DESCENT = [".notdef", "blank"], 500, 800, -200


def blank() -> object:
    """A stroke without area, from which readers take the glyph's box."""
    pen = TTGlyphPen(None)
    pen.moveTo((0, DESCENT))
    pen.lineTo((WIDTH, ASCENT))
    pen.closePath()
    return pen.glyph()


font = FontBuilder(1000, isTTF=True)
font.updateHead(created=3_786_912_000, modified=3_786_912_000)
font.setupGlyphOrder(NAMES)
font.setupCharacterMap({0x20: "blank"})
font.setupGlyf({name: blank() for name in NAMES})
font.setupHorizontalMetrics(dict.fromkeys(NAMES, (WIDTH, 0)))
font.setupHorizontalHeader(ascent=ASCENT, descent=DESCENT)
font.setupNameTable({"familyName": "Blank", "styleName": "Regular", "psName": "Blank"})
font.setupOS2(sTypoAscender=ASCENT, sTypoDescender=DESCENT, fsType=0)
font.setupPost()
font.save(Path(__file__).parents[1] / "htrseg/formats/blank.ttf")
