"""What is kept of a learner. Its tables are bytes, so that it is quick to load and save."""

from struct import Struct
from typing import Any, NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

Records = NDArray[Any]
"""An array whose rows have named fields."""

AREA_VARIANCE = 0.5
"""How far a learner's level in one area strays from their ability, in logits squared."""
OVERALL = 0
"""The first row of the skills."""
_ENOUGH_OVERALL = 5


class Skill(NamedTuple):
    variance: float
    typical: float = 0.0
    """The difficulty of a typical question in its area."""
    anchor: float = 0.0
    """The part of the level that does not follow the learner's ability."""
    answers: int = 0
    evidence: float = 0.0
    """The number of answers, with a quick repeat of a question counted as a part of one."""
    total_score: float = 0.0
    recent_rate: float = 0.0
    """The mean score by evidence, with all but the latest ten or so fading."""
    excess: float = 0.0
    """The total score, less what the average learner would have had on the same questions."""
    surprise: float = 0.0
    """How far the latest answers beat what those before them predicted."""
    noise: float = 0.0
    """The variance that `surprise` has by luck alone."""
    last_time: int = 0
    weak_since: int = 0
    """The time of the last answer that did not find it weak already."""

    def packed(self) -> bytes:
        return _PACKED.pack(*self)


_CODES = {name: "q" if kind is int else "d" for name, kind in Skill.__annotations__.items()}
_PACKED = Struct("<" + "".join(_CODES.values()))
SKILL = np.dtype([(name, f"<{code}") for name, code in _CODES.items()])
UNPRACTISED = Skill(AREA_VARIANCE)


class Mastery(msgspec.Struct, array_like=True, gc=False):
    skills: bytes
    types: dict[str, int] = {}
    """Each one's row in the skills."""
    points: dict[str, int] = {}
    attempts: bytes = b""
    memory: bytes = b""
    """The recurrent network's."""
    squared_excess: float = 0.0
    """The sum of the squares of what makes up the overall skill's `excess`."""
    waiting_answers: int = 0
    announced: list[tuple[str, int]] | None = None
    """The weak points last announced from this state, each with its number of answers."""

    def __copy__(self) -> "Mastery":
        return msgspec.structs.replace(self, types=self.types.copy(), points=self.points.copy())

    def table(self) -> Records:
        return np.frombuffer(self.skills, SKILL)

    def skill(self, row: int | None) -> Skill:
        """Without a row, that of an area with no answers."""
        if row is None:
            return UNPRACTISED
        return Skill._make(_PACKED.unpack_from(self.skills, row * _PACKED.size))

    @property
    def overall(self) -> Skill:
        return self.skill(OVERALL)

    @property
    def ability(self) -> float:
        return self.overall.anchor

    @property
    def is_known(self) -> bool:
        """Whether there is evidence enough to judge the learner as a whole."""
        return self.overall.evidence >= _ENOUGH_OVERALL
