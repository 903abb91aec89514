"""How far a page's transcription has come, as Transkribus records it."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress

from htrseg.errors import InputError
from htrseg.formats import xml_tree
from htrseg.formats.inputs import PageSource, read_markup
from htrseg.page import Page

NO_STATUS = "NONE"


def status_of(page: Page) -> str:
    """Such as NEW, IN_PROGRESS, DONE, FINAL or GT."""
    xml = getattr(page.source, "xml", b"")
    node = xml_tree.parse(xml).find("{*}Metadata/{*}TranskribusMetadata") if xml else None
    return (node is not None and node.get("status", "").strip().upper()) or NO_STATUS


def with_status(
    sources: Sequence[PageSource], wanted: str | Sequence[str], say: Callable[[str], None]
) -> list[PageSource]:
    """All pages if none is wanted. One that cannot be read stays, so that it is named later."""
    wanted = ",".join([wanted] if isinstance(wanted, str) else wanted)
    if not wanted:
        return list(sources)
    names = {name.strip().upper().replace(" ", "_") for name in wanted.split(",")}
    others: dict[PageSource, str] = {}
    for source in sources:
        with suppress(InputError):
            if source.xml and (status := status_of(read_markup(source))) not in names:
                others[source] = status
    found = ", ".join(f"{count} {name}" for name, count in Counter(others.values()).most_common())
    kept = [source for source in sources if source not in others]
    if others and not any(source.xml for source in kept):
        raise InputError(f"no page has the status {wanted}; there are {found}")
    if others:
        say(f"Pages left out for their status: {found}")
    return kept
