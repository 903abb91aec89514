"""What transcribing, segmenting and recognizing do to one page, wherever that runs."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from htrseg.api.loading import cached, method_in
from htrseg.api.paths import PathName
from htrseg.direction import mostly_right_to_left
from htrseg.errors import InputError
from htrseg.formats.digests import file_digest
from htrseg.imaging import Scan
from htrseg.models import registry
from htrseg.models.files import model_name, model_path
from htrseg.models.interfaces import (
    Grouper,
    Locator,
    Procedure,
    Recognizer,
    Segmenter,
    Use,
    is_paper,
    locator,
)
from htrseg.page import Page
from htrseg.pipeline import transcribe as pipeline
from htrseg.pipeline.grouping import numbered, regroup
from htrseg.pipeline.order import arrange
from htrseg.pipeline.upright import reads_badly, turn_upright

_NEARLY_FULL = 0.8
_NO_GROUPING = "none"


@dataclass(frozen=True, kw_only=True)
class Steps:
    """With both models, a page that has lines keeps them, and only what it lacks is added."""

    model: Path | None = None
    recognizer: Path | None = None
    grouping: Path | None = None
    regroup: bool = False
    """Lines that a file has already are grouped too."""
    score: float | None = None
    nms: float | None = None
    replace_text: bool = False
    glyphs: bool = False
    language_model: bool = True
    base: str | None = None
    protocol: Procedure = "default"

    @classmethod
    def of(
        cls,
        model: PathName | None = None,
        recognizer: PathName | None = None,
        score: float | None = None,
        nms: float | None = None,
        replace_text: bool = False,
        *,
        glyphs: bool = False,
        language_model: bool = True,
        grouping: PathName | None = None,
        base: PathName | None = None,
        protocol: Procedure = "default",
    ) -> Self:
        """Finds the models' files and checks the call, before any page is touched."""
        for option, value in (("--score", score), ("--nms", nms)):
            if value is not None and not 0 <= value <= 1:
                raise InputError(f"{option} must be from 0 to 1, not {value}")
        regroup = grouping not in (None, _NO_GROUPING)
        if not regroup:
            by_default = grouping is None and model and not method_in(model_path(model)).groups
            grouping = "paragraphs" if by_default else None
        files = [
            None if name is None else model_path(name).absolute()
            for name in (model, recognizer, grouping)
        ]
        return cls(
            model=files[0],
            recognizer=files[1],
            grouping=files[2],
            regroup=regroup,
            score=score,
            nms=nms,
            replace_text=replace_text,
            glyphs=glyphs,
            language_model=language_model,
            base=model_name(base) if base else None,
            protocol="paper" if is_paper(protocol) else "default",
        )

    @property
    def models(self) -> list[Path]:
        return [path for path in (self.model, self.recognizer, self.grouping) if path]

    def settings(self) -> dict[str, object]:
        """A model counts by its content: training again changes it, and moving it does not."""
        files = {"model": self.model, "recognizer": self.recognizer, "grouping": self.grouping}
        files["base"] = model_path(self.base) if self.base else None
        return vars(self) | {role: file_digest(path) for role, path in files.items() if path}

    def load(self, device: str, threads: int = 1) -> LoadedSteps:
        use = Use(device, threads, self.base, self.protocol, words=self.recognizer is None)
        reader_use = Use(
            device, threads, protocol=self.protocol, language_model=self.language_model
        )
        recognizer = cached(registry.load_recognizer, self.recognizer, reader_use)
        return LoadedSteps(
            self,
            cached(registry.load_segmenter, self.model, use),
            pipeline.WithGlyphs(locator(recognizer)) if self.glyphs else recognizer,
            cached(registry.load_grouper, self.grouping, Use(device, threads)),
        )


@dataclass(frozen=True)
class LoadedSteps:
    steps: Steps
    segmenter: Segmenter | None
    recognizer: Recognizer | None
    grouper: Grouper | None

    @property
    def locator(self) -> Locator:
        assert self.recognizer
        return locator(self.recognizer)

    def apply(self, page: Page, scan: Scan) -> list[str]:
        """Changes the page, and returns what the user should know about it."""
        warnings = []
        finds_lines = not (self.recognizer and page.lines)
        if self.segmenter and finds_lines:
            given = {"score": self.steps.score, "nms": self.steps.nms}
            thresholds = replace(
                self.segmenter.thresholds, **{k: v for k, v in given.items() if v is not None}
            )
            page.regions = pipeline.segment(scan, self.segmenter, thresholds, self.grouper)
            if (most := self.segmenter.most_lines) and len(page.lines) >= _NEARLY_FULL * most:
                warnings.append(
                    f"{len(page.lines)} lines nearly fill the {most} that this model can find, "
                    "so some may be missing; train it with a larger model.queries"
                )
        elif self.grouper and self.steps.regroup:
            regroup(page, scan, self.grouper)
        if self.recognizer and (
            unread := pipeline.recognize(page, scan, self.recognizer, self.steps.replace_text)
        ):
            warnings.append(
                f"{unread} of {len(page.lines)} lines mark no part of the image and were not read"
            )
        if self.segmenter and finds_lines and self.recognizer:
            self._settle_direction(page, scan, self.recognizer)
        return warnings

    def _settle_direction(self, page: Page, scan: Scan, recognizer: Recognizer) -> None:
        """Only a reading shows for sure which way up the lines stand, and which way they run."""
        lines, leftwards = page.lines, mostly_right_to_left([page.text])
        turned = (leftwards or reads_badly(lines)) and turn_upright(lines, scan, recognizer)
        if turned:
            pipeline.recognize(page, scan, recognizer, replace_text=True)
            lines = numbered(lines, scan, self.grouper)
        if turned or leftwards:
            page.regions = arrange(lines, mostly_right_to_left([page.text]))
