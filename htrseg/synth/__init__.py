"""Rendered pages and strings, with exact truth."""

import sys
from types import ModuleType
from typing import Any


class _Package(ModuleType):
    """Once imported, this package takes the place of the function `htrseg.synth`."""

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return sys.modules["htrseg"].__getattr__("synth")(*args, **kwargs)


sys.modules[__name__].__class__ = _Package
