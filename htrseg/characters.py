"""The units of a text that have a box of their own."""

import unicodedata


def is_mark(character: str) -> bool:
    return unicodedata.category(character)[0] == "M"


def characters_of(text: str) -> list[str]:
    """A letter with its accents is one character. So is a run of white space."""
    characters: list[str] = []
    for code in text:
        if characters and (code.isspace() if characters[-1].isspace() else is_mark(code)):
            characters[-1] += code
        else:
            characters.append(code)
    return characters
