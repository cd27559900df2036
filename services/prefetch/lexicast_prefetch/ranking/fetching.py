"""Which of a list is worth fetching before the learner asks for it."""

import re
from collections.abc import Iterable

from lexicast_prefetch.catalogue.index import Listing
from lexicast_prefetch.ranking.rank import Ranking

_LEAST_CHANCE = 0.05
_LEAST_CHANCE_WITHIN_A_BUDGET = 0.01
# A baseline gives no probabilities, so one is assumed from the place: five reach 5%.
_CHANCE_OF_A_FIRST_PLACE = 0.25
_OTHER_SCHEME = re.compile(r"\s*(?!https?:)[a-z][a-z0-9+.-]*:", re.IGNORECASE)
_FILE = re.compile(
    r"[^?#]*\.(aac|avif|css|docx?|epub|flac|gif|jpe?g|js|json|m3u8|m4[av]|mov|mp[34d]|og[agv]|opus"
    r"|pdf|png|pptx?|srt|svg|txt|vtt|wav|web[amp]|woff2?|xlsx?|zip)($|[?#])",
    re.IGNORECASE,
)


def worth_fetching(ranking: Ranking, budget: int | None) -> list[Listing]:
    """Best first. The top of the list is always a candidate, and an unknown size fits no budget."""
    listings = ranking.listings
    chances = ranking.probabilities or [
        _CHANCE_OF_A_FIRST_PLACE / place for place in range(1, len(listings) + 1)
    ]
    least = _LEAST_CHANCE if budget is None else _LEAST_CHANCE_WITHIN_A_BUDGET
    likely = [
        at
        for at, listing in enumerate(listings)
        if listing.url and (chances[at] >= least or not at) and not _OTHER_SCHEME.match(listing.url)
    ]
    if budget is None:
        return [listings[at] for at in likely]
    sizes = {at: size for at in likely if (size := listings[at].bytes) is not None}

    def filled(order: Iterable[int]) -> list[int]:
        room, taken = budget, []
        for at in order:
            if sizes[at] <= room:
                room -= sizes[at]
                taken.append(at)
        return taken

    # Either order alone can do badly: by a large file first, or by small ones that crowd it out.
    plans = filled(sizes), filled(sorted(sizes, key=lambda at: -chances[at] / (sizes[at] or 1)))
    return [listings[at] for at in sorted(max(plans, key=lambda p: sum(chances[at] for at in p)))]


def is_page(url: str) -> bool:
    """Speculation Rules fetch only what the browser will navigate to."""
    return not _FILE.match(url)
