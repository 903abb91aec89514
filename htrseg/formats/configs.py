"""Settings in YAML: the bundled files, a user's, and changes from the command line."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError

from htrseg.errors import InputError

_PACKAGE = Path(__file__).parents[1]
# The build copies the files into the package; a checkout has them beside it.
CONFIGS = _PACKAGE / "configs" if (_PACKAGE / "configs").is_dir() else _PACKAGE.parent / "configs"


def parse_changes(changes: Sequence[str]) -> dict[str, Any]:
    """From `a.b=1` to {"a": {"b": 1}}."""
    values: dict[str, Any] = {}
    for change in changes:
        key, equals, text = change.partition("=")
        if not equals:
            raise InputError(f"--set needs KEY=VALUE, not {change!r}")
        value = parse_yaml(text, f"--set {key}")
        for part in reversed(key.strip().split(".")):
            value = {part: value}
        values = merged(values, value)
    return values


def merged(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    result = dict(base)
    for key, value in changes.items():
        nested = isinstance(value, dict) and isinstance(base.get(key), dict)
        result[key] = merged(base[key], value) if nested else value
    return result


@contextmanager
def checking(what: str, listing: str) -> Iterator[None]:
    """Names the faults in `what`. `listing` is the option that shows its keys."""
    try:
        yield
    except ValidationError as error:
        faults = "; ".join(
            ".".join(map(str, fault["loc"]))
            + (
                f" is no key (see {listing})"
                if fault["type"] == "extra_forbidden"
                else f": {fault['msg']}"
            )
            for fault in error.errors()
        )
        raise InputError(f"{what} is wrong: {faults}") from error


def parse_yaml(text: str | bytes, origin: str) -> Any:
    try:
        return yaml.safe_load(text)
    except yaml.YAMLError as error:
        raise InputError(f"{origin} is not YAML: {error}") from error
