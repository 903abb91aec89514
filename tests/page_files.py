"""Small pages and their files, written by hand so that no writer of ours is relied on."""

from xml.sax.saxutils import escape, quoteattr

import numpy as np
from PIL import Image

from htrseg.page import Line, Page, Region

TWO_LINES = [((10, 10, 190, 30), "abc"), ((10, 50, 190, 70), "de fg")]


def line(box, text="", score=None):
    x0, y0, x1, y1 = box
    corners = np.array([[x0, y0], [x1, y0], [x1, y1], [x0, y1]], float)
    return Line(polygon=corners, text=text, score=score)


def page(*lines):
    return Page(regions=[Region(lines=list(lines))])


def put(path, content=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content, encoding="utf-8")
    return path


def image(path, size=(200, 100)):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.new("L", size, 255).save(path)
    return path


def page_xml(path, lines=TWO_LINES, size=(200, 100), image_name=None):
    body = "".join(
        f'<TextLine id="l{n}"><Coords points="{x0},{y0} {x1},{y0} {x1},{y1} {x0},{y1}"/>'
        f"<TextEquiv><Unicode>{escape(text)}</Unicode></TextEquiv></TextLine>"
        for n, ((x0, y0, x1, y1), text) in enumerate(lines)
    )
    return put(
        path,
        '<PcGts xmlns="http://schema.primaresearch.org/PAGE/gts/pagecontent/2013-07-15">'
        f"<Page imageFilename={quoteattr(image_name or path.stem + '.png')} "
        f'imageWidth="{size[0]}" imageHeight="{size[1]}">'
        f'<TextRegion id="r"><Coords points="0,0 9,0 9,9"/>{body}</TextRegion></Page></PcGts>',
    )


def alto_xml(path, texts=("alto",), unit="pixel", size=(200, 100)):
    """A page of one line for each text."""
    pages = "".join(
        f'<Page ID="p{n}" WIDTH="{size[0]}" HEIGHT="{size[1]}"><PrintSpace><TextBlock ID="b{n}">'
        f'<TextLine ID="l{n}" HPOS="10" VPOS="10" WIDTH="180" HEIGHT="20">'
        f'<String CONTENT="{text}"/></TextLine></TextBlock></PrintSpace></Page>'
        for n, text in enumerate(texts)
    )
    return put(
        path,
        '<alto xmlns="http://www.loc.gov/standards/alto/ns-v4#"><Description>'
        f"<MeasurementUnit>{unit}</MeasurementUnit></Description><Layout>{pages}</Layout></alto>",
    )
