"""The subgroups that the user has had in hand in one run, for Undo and Redo."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

_MOST_STEPS = 200


class Step(NamedTuple):
    """`value` is its class, if the run has several. `origin` is the rank of the finding that it came from."""

    where: str
    value: str | None = None
    origin: int | None = None
    is_edit: bool = False


@dataclass(frozen=True)
class EditHistory:
    steps: tuple[Step, ...]
    at: int = 0

    @property
    def current(self) -> Step:
        return self.steps[self.at]

    def then(self, step: Step) -> Self:
        """Browsing from one finding to the next leaves no trail, and loses no edit that was undone."""
        if step[:2] == self.current[:2]:
            return self
        if not (step.is_edit or self.current.is_edit):
            return replace(self, steps=(*self.steps[: self.at], step, *self.steps[self.at + 1 :]))
        steps = (*self.steps[: self.at + 1], step)[-_MOST_STEPS:]
        return replace(self, steps=steps, at=len(steps) - 1)

    def moved(self, by: int) -> Self:
        return replace(self, at=min(max(self.at + by, 0), len(self.steps) - 1))

    def summary(self) -> dict[str, object]:
        return {**self.current._asdict(), "can_undo": self.at > 0, "can_redo": self.at + 1 < len(self.steps)}
