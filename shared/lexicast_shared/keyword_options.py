"""The keyword model's settings, from LEXICAST_KEYWORD_*. docs/keywords.md explains each."""

from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

AUTO, OWN = "auto", "own"


def _numbers(given: object) -> object:
    return given if isinstance(given, list | tuple) else str(given).split(",")


_Size = Annotated[int, Field(ge=0, le=32)]
_Width = Annotated[int, Field(ge=1, le=16)]
_Several = Field(min_length=1, max_length=8)


class KeywordOptions(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    vectors: str = AUTO
    adapt: float = Field(default=0.1, ge=0, le=1)
    subwords: bool = True
    find_phrases: bool = True

    positions: Literal["all", "marked", "none"] = "marked"
    category_keywords: bool = False
    widths: Annotated[tuple[_Width, ...], _Several, BeforeValidator(_numbers)] = (1, 3, 4)
    filters: int = Field(default=64, ge=1, le=1024)
    activation: Literal["relu", "morlet", "tanh"] = "relu"
    segments: Annotated[tuple[_Size, ...], _Several, BeforeValidator(_numbers)] = (0, 4)
    """0 is the whole sentence."""
    l2: float = Field(default=0.07, ge=0, le=1)

    entity_features: bool = True
    members: int = Field(default=3, ge=1, le=16)
    epochs: int = Field(default=8, ge=1, le=200)
    other_share: float = Field(default=0.15, ge=0, le=0.9)
    seed: int = Field(default=0, ge=0, lt=2**32)

    bert: str = "google-bert/bert-base-uncased"

    def offline(self) -> "KeywordOptions":
        """Downloads no word vectors unless some are named."""
        return self.model_copy(update={"vectors": OWN}) if self.vectors == AUTO else self

    def as_published(self) -> "KeywordOptions":
        return self.model_copy(update=_PUBLISHED)


_PUBLISHED = {
    "subwords": False,
    "positions": "all",
    "category_keywords": True,
    "widths": (4,),
    "filters": 256,
    "activation": "morlet",
    "segments": (4,),
    "entity_features": False,
    "members": 1,
    "l2": 0.001,
}
