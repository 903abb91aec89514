"""The result of scoring: counts for each page, each folder, and all."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from htrseg.formats.inputs import PageSource
from htrseg.formats.journal import Failure
from htrseg.metrics.counts import Counts


@dataclass
class Scores[AnyCounts: Counts]:
    kind: type[AnyCounts]
    settings: dict[str, Any]
    """How it was measured."""
    counts: dict[PageSource, AnyCounts] = field(default_factory=dict, repr=False)
    failures: list[Failure] = field(default_factory=list)
    missing_predictions: list[str] = field(default_factory=list)
    """True pages that cost all their lines, because nothing was predicted for them."""
    unpaired_predictions: list[str] = field(default_factory=list)
    images_without_truth: list[str] = field(default_factory=list)
    trained_on: list[str] = field(default_factory=list)
    """Pages that one of the models learned from."""
    uncorrected: list[str] = field(default_factory=list)
    """True pages that are htrseg's own output, unchanged."""

    @cached_property
    def total(self) -> AnyCounts:
        return self.kind.total(self.counts.values())

    @property
    def by_page(self) -> dict[str, AnyCounts]:
        return dict(sorted((source.name, counts) for source, counts in self.counts.items()))

    @property
    def by_folder(self) -> dict[str, AnyCounts]:
        folders = defaultdict(list)
        for source, counts in self.counts.items():
            folders[source.collection].append(counts)
        return {name: self.kind.total(folders[name]) for name in sorted(folders)}

    def as_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        return self.total.as_dict() | {
            **self.settings,
            "missing_predictions": self.missing_predictions,
            "unpaired_predictions": self.unpaired_predictions,
            "images_without_truth": self.images_without_truth,
            "trained_on": self.trained_on,
            "uncorrected": self.uncorrected,
            "failures": [{"file": f.file, "cause": f.cause} for f in self.failures],
            "by_folder": {name: counts.as_dict() for name, counts in self.by_folder.items()},
            "by_page": {name: counts.as_dict() for name, counts in self.by_page.items()},
        }
