"""PAGE's `custom` attribute, such as `readingOrder {index:3;} abbrev {offset:4; length:2;}`."""

import re

from htrseg.formats.xml_tree import Node, set_attribute, storable

_TAG = re.compile(r"([^\s{}]+)\s*\{([^}]*)\}\s*")
_OFFSET = re.compile(r"(^|;)\s*offset\s*:")
_ESCAPE = re.compile(r"\\u([0-9a-fA-F]{4})")
_NEEDS_ESCAPE = re.compile(r"[;{}\\]")


def get(node: Node, tag: str, key: str) -> str:
    custom = node.get("custom", "")
    if tag in custom:
        for name, body in _TAG.findall(custom):
            if name == tag and (value := _fields(body).get(key)):
                return _ESCAPE.sub(lambda code: chr(int(code[1], 16)), value)
    return ""


def put(node: Node, tag: str, key: str, value: str | None) -> None:
    """Sets one field, or removes it. All else stays as it is written."""
    custom = node.get("custom", "")
    found = next((match for match in _TAG.finditer(custom) if match[1] == tag), None)
    fields = _fields(found[2]) if found else {}
    fields[key] = _NEEDS_ESCAPE.sub(lambda sign: f"\\u{ord(sign[0]):04x}", storable(value or ""))
    body = " ".join(f"{name}:{text};" for name, text in fields.items() if text)
    written = f"{tag} {{{body}}} " if body else ""
    if found:
        custom = custom[: found.start()] + written + custom[found.end() :]
    elif tag == "structure":  # eScriptorium matches it greedily, so it has to come last
        custom = f"{custom} {written}"
    else:
        custom = written + custom
    set_attribute(node, "custom", custom.strip() or None)


def drop_spans(node: Node) -> None:
    """Removes the tags that point into the text."""
    custom = node.get("custom", "")
    if "offset" in custom:
        kept = _TAG.sub(lambda tag: "" if _OFFSET.search(tag[2]) else tag[0], custom)
        set_attribute(node, "custom", kept.strip() or None)


def _fields(body: str) -> dict[str, str]:
    pairs = (field.partition(":") for field in body.split(";"))
    return {key.strip(): value.strip() for key, _, value in pairs if key.strip()}
