"""Splits a file into its entries, forgiving blank lines that are missing or out of place."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from lexicast_gateway.formats.gift.escapes import masked
from lexicast_gateway.formats.moodle import embedded
from lexicast_gateway.formats.moodle.items import counted
from lexicast_gateway.formats.moodle.texts import lines_of

CATEGORY = "$CATEGORY:"


@dataclass(slots=True)
class Block:
    line: int
    lines: list[str] = field(default_factory=list)
    """Masked, except for a category."""
    comments: list[str] = field(default_factory=list)
    rejoined: bool = False

    @property
    def text(self) -> str:
        """Spaces that end a line would change its id, and mean nothing outside Markdown."""
        is_markdown = any("[markdown]" in line for line in self.lines)
        lines = self.lines if is_markdown else (line.rstrip(" \t") for line in self.lines)
        return "\n".join(lines).strip()


def blocks_of(text: str) -> Iterator[Block]:
    return _with_clozes_whole(counted(_between_blank_lines(text)))


def _between_blank_lines(text: str) -> Iterator[Block]:
    block, comments = Block(0), list[str]()
    ended, in_braces = True, False
    for number, line in enumerate(lines_of(text), 1):
        start = line.lstrip()
        if start.startswith("//"):
            comments.append(start[2:].strip())
            continue
        if not start:
            block.comments += [] if ended else comments
            comments, ended = [], True
            continue
        is_category = start.startswith(CATEGORY)
        goes_on = in_braces and start[0] in "=~#}"
        if is_category or start.startswith("::") or (ended and not goes_on):
            if block.lines:
                yield block
            block, in_braces = Block(number), False
        line = start if is_category else masked(line)
        block.lines.append(line)
        block.comments += comments
        comments, ended = [], is_category
        if "{" in line or "}" in line:
            in_braces = not is_category and line.rfind("{") > line.rfind("}")
    if block.lines:
        block.comments += [] if ended else comments
        yield block


def _with_clozes_whole(blocks: Iterable[Block]) -> Iterator[Block]:
    """Embedded answers come from Moodle's cloze editor, where a blank line ends nothing."""
    head: Block | None = None
    held: list[Block] = []
    for block in blocks:
        text = block.text
        gaps = len(embedded.OPENING.findall(text))
        is_prose = text.count("{") == gaps and not text.startswith(CATEGORY)
        if head and is_prose and not text.startswith("::") and not block.comments:
            held.append(block)
            if gaps:
                head.lines += [line for each in held for line in ("", *each.lines)]
                head.rejoined, held = True, []
            continue
        yield from [head, *held] if head else []
        head, held = None, []
        if is_prose and text.startswith("::"):
            head = block
        else:
            yield block
    yield from [head, *held] if head else []
