"""What a page remembers of the file that it was read from."""

from dataclasses import dataclass, field

from htrseg.page import Element, Page


@dataclass(kw_only=True)
class Source:
    """Holds bytes instead of a tree, so that a page can be copied and sent to another process."""

    format: str
    stem: str = ""
    """Of the file. It names the image where nothing else does."""
    xml: bytes = b""
    page_count: int = 1
    elements: list[Element] = field(default_factory=list)
    """All that the reader made, in its order: reading `xml` again pairs each with its node."""
    scale: tuple[float, float] = (1.0, 1.0)
    """From the file's coordinates to the page's."""
    exhaustive: bool = False
    """Every word is marked, as in HierText: so where none is, that is truth and not undone work."""


def is_exhaustive(page: Page) -> bool:
    return isinstance(page.source, Source) and page.source.exhaustive
