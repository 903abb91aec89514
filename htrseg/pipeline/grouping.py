"""Groups a page's lines into paragraphs with a model, whoever found them."""

from collections import Counter, defaultdict

import cv2
import numpy as np

from htrseg.formats.source import Source
from htrseg.formats.xml_tree import parse
from htrseg.imaging import Scan
from htrseg.models.interfaces import Grouper
from htrseg.page import Line, Page, Points, Region
from htrseg.pipeline.order import arrange

_IN_TABLES = (
    "//*[local-name() = 'TableRegion']//@id"
    " | //*[local-name() = 'ComposedBlock'][translate(@TYPE, 'TABLE', 'table') = 'table']//@ID"
)


def group(page: Page, scan: Scan, grouper: Grouper) -> None:
    """For lines that were just found, whose regions and order are only a guess."""
    page.regions = arrange(_numbered(page.lines, scan, grouper))


def regroup(page: Page, scan: Scan, grouper: Grouper) -> None:
    """For a file's own lines, which keep their order within and between the new regions.

    What only a region can say is kept: lines of regions of different types are never joined,
    and the cells of tables and regions without lines stay as they are.
    """
    _numbered(page.lines, scan, grouper)
    cells = _ids_in_tables(page)
    homes = {line: region for region in page.regions for line in region.lines}
    groups: dict[Region | tuple[str, int | None], list[Line]] = defaultdict(list)
    for region in page.regions:
        if region.id in cells or not all(len(_points([line])) for line in region.lines or [Line()]):
            groups[region] = region.lines
        else:
            for line in region.lines:
                groups[region.kind, line.paragraph].append(line)

    # The largest share of an old region's lines inherits it, with its ID and all that it holds.
    shares = Counter((key, homes[line]) for key, lines in groups.items() for line in lines)
    heirs = {key: key for key in groups if isinstance(key, Region)}
    inherited: dict[object, Region] = dict(heirs.items())
    taken = set(heirs)
    for (key, home), _ in shares.most_common():
        if key not in inherited and home not in taken:
            inherited[key] = home
            taken.add(home)
    page.regions = [
        _holding(inherited.get(key) or Region(kind=homes[lines[0]].kind), lines)
        for key, lines in groups.items()
    ]


def _numbered(lines: list[Line], scan: Scan, grouper: Grouper) -> list[Line]:
    for line, number in zip(lines, grouper.paragraphs(scan, lines), strict=True):
        line.paragraph = number
    return lines


def _ids_in_tables(page: Page) -> set[str]:
    if isinstance(page.source, Source) and page.source.xml:
        return set(parse(page.source.xml).xpath(_IN_TABLES, smart_strings=False))
    return set()


def _holding(region: Region, lines: list[Line]) -> Region:
    if lines != region.lines:
        points = _points(lines)
        hull = cv2.convexHull(points.astype(np.float32), returnPoints=False).ravel()
        region.lines, region.polygon = lines, points[hull]
    return region


def _points(lines: list[Line]) -> Points:
    return np.vstack([part for line in lines for part in (line.polygon, line.baseline)])
