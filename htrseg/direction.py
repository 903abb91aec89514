"""Between logical order, in which text is stored, and the order of the ink from left to right.

Unicode's bidirectional algorithm (UAX #9) leads from the first to the second. In the order of the
ink, marks still follow their letters, a bracket is the one that it looks like, and the characters
that only steer the algorithm are gone.
"""

import re
import unicodedata
from collections.abc import Iterable, Sequence

from htrseg.characters import characters_of

CONTROLS = "\u061c\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069"

type Order = list[tuple[int, bool]]
"""Each character's place in the other order, and whether it stands in a run from right to left."""

_NO_CONTROLS = dict.fromkeys(map(ord, CONTROLS))
_LEFTWARDS = {"L": False, "R": True, "AL": True}
_REORDERING = frozenset({"R", "AL", "AN", "RLE", "RLO", "RLI"})
_TO_TAGS = {code: 0xE0000 + code for code in b"<>0123456789"}
_FROM_TAGS = {tag: code for code, tag in _TO_TAGS.items()}
_TAG = re.compile(r"[<>]\d+.")


def without_controls(text: str) -> str:
    return text.translate(_NO_CONTROLS)


def has_right_to_left(text: str) -> bool:
    kinds = map(unicodedata.bidirectional, set(text))
    return not text.isascii() and not _REORDERING.isdisjoint(kinds)


def mostly_right_to_left(texts: Iterable[str]) -> bool:
    text = "".join(texts)
    letters = _letters(text) if has_right_to_left(text) else []
    return sum(letters) > len(letters) / 2


def runs_leftwards(line: str) -> bool:
    """As its first and last letters do where they agree, else as most do.

    Unicode asks the first letter alone, but the ink does not show which end is the first.
    """
    if not has_right_to_left(line):
        return False
    letters = _letters(line) or [True]
    return letters[0] if letters[0] == letters[-1] else sum(letters) >= len(letters) / 2


def in_ink_order(line: str) -> str:
    """With single spaces."""
    characters = characters_of(line)
    return " ".join("".join(rearranged(characters, ink_order(characters))).split())


def in_logical_order(ink: str) -> str:
    characters = characters_of(ink)
    return "".join(rearranged(characters, logical_order(characters)))


def rearranged(characters: Sequence[str], order: Order) -> list[str]:
    return [
        mirrored(characters[n]) if leftwards else without_controls(characters[n])
        for n, leftwards in order
    ]


def mirrored(character: str) -> str:
    from bidi.mirror import MIRRORED

    return without_controls(MIRRORED.get(character[:1], character[:1]) + character[1:])


def ink_order(characters: Sequence[str]) -> Order:
    """From the characters of a line in logical order."""
    line = "".join(characters)
    if has_right_to_left(line):
        order = _displayed(characters, runs_leftwards(line))
    else:
        order = [(n, False) for n in range(len(characters))]
    return [(n, leftwards) for n, leftwards in order if characters[n].strip(CONTROLS)]


def logical_order(ink: Sequence[str]) -> Order:
    """The reverse. Several texts can look alike; this finds one that looks like the ink."""
    line = "".join(ink)
    if not has_right_to_left(line):
        return [(n, False) for n in range(len(ink))]
    leftwards = runs_leftwards(line)
    order = _displayed(ink, leftwards)
    if rearranged(text := rearranged(ink, order), _displayed(text, leftwards)) == list(ink):
        return order
    # Numbers depend on the letter before them, which in Arabic stands to their right.
    turned = _displayed([mirrored(character) for character in reversed(ink)], leftwards)
    return [(len(ink) - 1 - n, flipped) for n, flipped in reversed(turned)]


def _letters(text: str) -> list[bool]:
    """Whether each runs from right to left."""
    return [_LEFTWARDS[k] for k in map(unicodedata.bidirectional, text) if k in _LEFTWARDS]


def _displayed(characters: Sequence[str], leftwards: bool) -> Order:
    """The library returns only text, so each character carries its number in tag characters.

    The algorithm ignores those, and moves them with the character before (UAX #9, section 5.2).
    """
    from bidi import get_display

    # A line break would begin a new paragraph, and a tag of the text's own would pass for ours.
    bases = (" " if c.isspace() else c[:1].translate(_FROM_TAGS) for c in characters)
    tagged = "".join(base + f"<{n}>".translate(_TO_TAGS) for n, base in enumerate(bases))
    end = "\u200f" if leftwards else "\u200e"  # or the last tags would count as trailing space
    shown = get_display(tagged + end, base_dir="R" if leftwards else "L")
    tags = _TAG.findall("".join(chr(_FROM_TAGS[c]) for c in map(ord, shown) if c in _FROM_TAGS))
    return [(int(t[1:-1]), False) if t[0] == "<" else (int(t[-2:0:-1]), True) for t in tags]
