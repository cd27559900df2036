"""Turns a log into examples: the candidates as they stood before a visit, and which was chosen."""

from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from lexicast_prefetch.associations.learning import Associator
from lexicast_prefetch.catalogue.index import ANYWHERE, ResourceIndex
from lexicast_prefetch.interests.cleaning import Log, programs_in
from lexicast_prefetch.ranking.candidates import gather
from lexicast_prefetch.ranking.features import WIDTH
from lexicast_prefetch.ranking.replay import Replay
from lexicast_prefetch.ranking.situation import Wanted

_MOST_EXAMPLES = 20_000
_MOST_FROM_A_LEARNER = 300
_RELEARNINGS = 10
USUAL = Wanted(10, ANYWHERE, include_seen=False)


class Example:
    """Most features are zero, so only the others are held."""

    def __init__(self, features: NDArray[np.float16], chosen: int) -> None:
        self.chosen = chosen
        """The last row if it was none of the candidates."""
        self.rows = len(features)
        self.held = np.packbits(features != 0, axis=1)
        self.values = features[features != 0]


def features_of(examples: Sequence[Example]) -> NDArray[np.float32]:
    """Their rows, end to end."""
    packed = np.concatenate([each.held for each in examples])
    features = np.zeros((len(packed), WIDTH), np.float32)
    held = np.unpackbits(packed, axis=1, count=WIDTH).view(np.bool_)
    features.put(np.flatnonzero(held), np.concatenate([each.values for each in examples]))
    return features


def examples_from(
    log: Log, replay: Replay, associator: Associator, tell: Callable[[str], None]
) -> list[Example]:
    """Leaves `replay` at the end of the log. No example is shown anything that came after it."""
    index = replay.platform.finder.index
    sampled, examples = sampled_moves(log, index), []
    period = len(log) // _RELEARNINGS + 1
    with_examples = {at // period for at in sampled}
    for at, (learner, event) in enumerate(log):
        if at % period == 0:
            tell(f"replaying the log, {at / len(log):.0%}")
            if at // period in with_examples:
                replay.relearn(associator)
        if at in sampled:
            candidates = gather(replay.situation(learner, event.time), USUAL)
            active = index.active.take(candidates.rows)
            found = np.flatnonzero(candidates.rows[active] == index.rows[event.subject])
            features = candidates.features[np.append(active, True)].astype(np.float16)
            examples.append(Example(features, int(found[0]) if len(found) else len(features) - 1))
        replay.apply(learner, event)
    replay.relearn(associator)
    return examples


def sampled_moves(log: Log, index: ResourceIndex) -> set[int]:
    """Moves to another resource: the newest, and no more than a share from any one learner."""
    moves, programs = [], programs_in(log)
    latest: dict[str, str] = {}
    for at, (learner, event) in enumerate(log):
        if event.type != "search" and latest.get(learner) != event.subject:
            latest[learner] = event.subject
            if learner not in programs and index.active_row(event.subject) is not None:
                moves.append(at)
    totals = Counter(log[at][0] for at in moves)
    chances = np.array([_MOST_FROM_A_LEARNER / totals[log[at][0]] for at in moves])
    fair = np.array(moves, np.int64)[np.random.default_rng(0).random(len(moves)) < chances]
    return set(fair[-_MOST_EXAMPLES:].tolist())
