"""How far a run has come, and what follows from that: its rate, its validations and its end."""

from dataclasses import dataclass

from htrseg.training.optimiser import rate_factor
from htrseg.training.recipe import Recipe

_MOST_TIME_VALIDATING = 0.2
_MOST_VALIDATIONS = 100
_FAMILIAR, _STRANGE = 0.3, 0.8  # shares of errors


@dataclass
class Standing:
    """The same on every rank, so that they all decide alike."""

    step: int = 0
    batches: int = 0
    seconds: float = 0.0
    validation_seconds: float = 0.0
    """What the last validation took."""
    before: float | None = None
    strangeness: float = 0.0
    """From 0 to 1: how new the pages are to the starting model."""
    best: float | None = None
    best_step: int = 0
    in_vain: int = 0
    """Validations since the last gain, or since the rate was lowered."""
    lowered: bool = False


@dataclass
class Schedule:
    recipe: Recipe
    batches_per_epoch: int
    standing: Standing

    @property
    def epoch(self) -> float:
        return self.standing.batches / self.batches_per_epoch

    @property
    def progress(self) -> float:
        recipe, standing = self.recipe, self.standing
        if standing.lowered and self._out_of_patience:
            return 1
        if recipe.epochs:
            return self.epoch / recipe.epochs
        budget = 60 * recipe.minutes
        last_validation = min(standing.validation_seconds, _MOST_TIME_VALIDATING * budget)
        spent = standing.seconds / (budget - last_validation)
        if recipe.most_epochs and recipe.start:  # From random weights, more always helps.
            return max(spent, self.epoch / recipe.most_epochs)
        return spent

    @property
    def rate(self) -> float:
        settings = self.recipe.optimiser
        peak = settings.rate if self.recipe.start else settings.scratch_rate or settings.rate
        peak *= settings.boost**self.standing.strangeness
        return peak * rate_factor(self.progress, settings) * (0.1 if self.standing.lowered else 1)

    def begin(self, score: float, higher_is_better: bool) -> None:
        """Takes the starting model's score. A high rate would blur what that already does well."""
        wrong = 1 - score if higher_is_better else score
        self.standing.before = score
        self.standing.strangeness = min(max((wrong - _FAMILIAR) / (_STRANGE - _FAMILIAR), 0), 1)

    def validation_is_due(self, previous: float) -> bool:
        """`previous` is the progress before the last step."""
        recipe, took = self.recipe, self.standing.validation_seconds
        count = recipe.validations or recipe.epochs or _MOST_VALIDATIONS
        if not recipe.epochs and took:
            count = min(count, int(_MOST_TIME_VALIDATING * 60 * recipe.minutes / took))
        return self.progress >= 1 or int(self.progress * count + 1e-9) > int(
            previous * count + 1e-9
        )

    def note(self, gained: bool) -> str | None:
        """Takes a validation's outcome, and tells what it leads to."""
        standing = self.standing
        standing.in_vain = 0 if gained else standing.in_vain + 1
        if not self._out_of_patience:
            return None
        if standing.lowered:
            return f"No gain in {standing.in_vain} validations: the run ends"
        standing.in_vain, standing.lowered = 0, True
        return f"No gain in {self.recipe.patience} validations: the rate falls to a tenth"

    @property
    def _out_of_patience(self) -> bool:
        return self.recipe.patience is not None and self.standing.in_vain >= self.recipe.patience
