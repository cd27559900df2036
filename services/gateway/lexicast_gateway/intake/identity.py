"""Ids for events that came without one, so that sending them again changes nothing."""

from hashlib import blake2b


class ContentIds:
    """Gives one learner's timed events ids from their content and its occurrence number."""

    def __init__(self) -> None:
        self._occurrences: dict[str, int] = {}

    def next(self, time: int, type: str, subject: str, value: float | None) -> str:
        content = f"{time}\0{type}\0{subject}\0{value!r}"
        occurrence = self._occurrences[content] = self._occurrences.get(content, 0) + 1
        return blake2b(f"{content}\0{occurrence}".encode(), digest_size=10).hexdigest()
