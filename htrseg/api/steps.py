"""What transcribing, segmenting and recognizing do to one page, wherever that runs."""

from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any, Self

from htrseg.api.paths import PathName
from htrseg.errors import InputError
from htrseg.formats.digests import file_digest
from htrseg.imaging import Grey
from htrseg.models import registry
from htrseg.models.interfaces import Recognizer, Segmenter
from htrseg.page import Page
from htrseg.pipeline import transcribe as pipeline


@dataclass(frozen=True, kw_only=True)
class Steps:
    """With both models, a page that has lines keeps them, and only what it lacks is added."""

    model: Path | None = None
    recognizer: Path | None = None
    score: float | None = None
    nms: float | None = None
    replace_text: bool = False

    @classmethod
    def of(
        cls,
        model: PathName | None = None,
        recognizer: PathName | None = None,
        score: float | None = None,
        nms: float | None = None,
        replace_text: bool = False,
    ) -> Self:
        """Finds the models' files and checks the call, before any page is touched."""
        for option, value in (("--score", score), ("--nms", nms)):
            if value is not None and not 0 <= value <= 1:
                raise InputError(f"{option} must be from 0 to 1, not {value}")
        files = [
            None if name is None else registry.model_path(name).absolute()
            for name in (model, recognizer)
        ]
        return cls(
            model=files[0], recognizer=files[1], score=score, nms=nms, replace_text=replace_text
        )

    @property
    def models(self) -> list[Path]:
        return [path for path in (self.model, self.recognizer) if path]

    def settings(self) -> dict[str, object]:
        """A model counts by its content: training again changes it, and moving it does not."""
        files = {"model": self.model, "recognizer": self.recognizer}
        return vars(self) | {role: file_digest(path) for role, path in files.items() if path}

    def load(self, device: str) -> "LoadedSteps":
        return LoadedSteps(
            self,
            _cached(registry.load_segmenter, self.model, device),
            _cached(registry.load_recognizer, self.recognizer, device),
        )


@dataclass(frozen=True)
class LoadedSteps:
    steps: Steps
    segmenter: Segmenter | None
    recognizer: Recognizer | None

    def apply(self, page: Page, image: Grey) -> list[str]:
        """Changes the page, and returns what the user should know about it."""
        if self.segmenter and not (self.recognizer and page.lines):
            given = {"score": self.steps.score, "nms": self.steps.nms}
            thresholds = replace(
                self.segmenter.thresholds, **{k: v for k, v in given.items() if v is not None}
            )
            page.regions = pipeline.segment(image, self.segmenter, thresholds)
        if not self.recognizer:
            return []
        unread = pipeline.recognize(page, image, self.recognizer, self.steps.replace_text)
        if not unread:
            return []
        return [f"{unread} of {len(page.lines)} lines mark no part of the image and were not read"]


def _cached(load: Any, path: Path | None, device: str) -> Any:
    """A loop over pages in Python loads each model once, and again if its file is rewritten."""
    return _load(load, path, device, path.stat().st_mtime_ns) if path else None


@lru_cache(maxsize=4)
def _load(load: Any, path: Path, device: str, _modified: int) -> Any:
    return load(path, device)
