"""The categories that the keyword model has guessed for resources without one."""

from dataclasses import dataclass, field

from pydantic import BaseModel


class Guess(BaseModel):
    category: str | None
    confidence: float


@dataclass(frozen=True, eq=False)
class GuessedCategories:
    guesses: dict[str, Guess] = field(default_factory=dict)

    def updated(self, changed: dict[str, Guess]) -> "GuessedCategories":
        return GuessedCategories(self.guesses | changed)

    def of(self, category: str) -> dict[str, float]:
        return {id: g.confidence for id, g in self.guesses.items() if g.category == category}
