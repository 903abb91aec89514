"""Groups a page's lines into paragraphs with a model, whoever found them."""

from collections.abc import Hashable

from htrseg.formats.source import Source
from htrseg.formats.xml_tree import parse
from htrseg.imaging import Scan
from htrseg.models.interfaces import Grouper
from htrseg.page import Line, Page, Region
from htrseg.pipeline.order import region_around

_IN_TABLES = (
    "//*[local-name() = 'TableRegion']//@id"
    " | //*[local-name() = 'ComposedBlock'][translate(@TYPE, 'TABLE', 'table') = 'table']//@ID"
)


def regroup(page: Page, scan: Scan, grouper: Grouper) -> None:
    """For a file's own lines. Paragraphs stand where their first lines stood.

    What only a region can say is kept: lines of regions of different types are never joined, and
    the cells of tables stay as they are, like regions that are illegible or have no placed lines.
    """
    numbered(page.lines, scan, grouper)
    cells = _ids_in_tables(page)
    groups: dict[Hashable, tuple[Region, list[Line]]] = {}
    for region in page.regions:
        placed = region.lines and all(
            len(line.polygon) + len(line.baseline) for line in region.lines
        )
        if placed and region.legible and region.id not in cells:
            for line in region.lines:
                groups.setdefault((region.kind, line.paragraph), (region, []))[1].append(line)
        else:
            groups[region] = region, region.lines

    # The first group that begins in a region inherits it, with its ID and all else that it holds.
    page.regions, taken = [], set()
    for home, lines in groups.values():
        page.regions.append(_holding(Region(kind=home.kind) if home in taken else home, lines))
        taken.add(home)


def numbered(lines: list[Line], scan: Scan, grouper: Grouper | None) -> list[Line]:
    """With the grouper's paragraphs in place of the segmenter's."""
    if grouper:
        for line, number in zip(lines, grouper.paragraphs(scan, lines), strict=True):
            line.paragraph = number
    return lines


def _ids_in_tables(page: Page) -> set[str]:
    if isinstance(page.source, Source) and page.source.xml:
        return set(parse(page.source.xml).xpath(_IN_TABLES, smart_strings=False))
    return set()


def _holding(region: Region, lines: list[Line]) -> Region:
    if lines != region.lines:
        region.lines, region.polygon = lines, region_around(lines).polygon
    return region
