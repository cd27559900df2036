"""Numbers, times and lists as people type them. Each reader raises ValueError with the cause."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from datetime import UTC, datetime
from functools import lru_cache

import dateutil.parser

from lexicast_shared.errors import Invalid
from lexicast_shared.names import DateOrder

_COMMA_EITHER_WAY = re.compile(r"-?[1-9]\d{0,2},\d{3}")
_POINT_EITHER_WAY = re.compile(r"-?[1-9]\d{0,2}\.\d{3}")
_POINT_IS_NO_DECIMAL = re.compile(r"[-\d.]+,(\d{1,2}|\d{4,})|-?\d+(\.\d{3}){2,}")
_GROUPED = re.compile(r"-?[1-9]\d{0,2}([,. ])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?")
_CLOCK = re.compile(r"(\d+):([0-5]\d):([0-5]\d(?:\.\d+)?)")
_DAY_AND_MONTH = re.compile(r"(?<![\d/.:-])(\d{1,2})([/.-])(\d{1,2})\2(\d{4}|\d{2})(?!\d)")
_DAY_NUMBER = re.compile(r"[2-6]\d{4}([.,]\d{1,16})?")
_UNIX_TIME = re.compile(r"\d{9,10}(\.\d+)?|\d{12,13}")
_DATE_CELL = re.compile(r"\d{4}-\d\d-\d\dT00:00:00")
_FORMULA_ERRORS = {"#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!", "#NULL!"}
_MADE_A_DATE = "was turned into a date by the spreadsheet: format the column as text"
_CHINESE_DATE = str.maketrans("年月日", "-- ")
_ACTIONS = {
    "viewed": "view",
    "clicked": "click",
    "bookmarked": "bookmark",
    "completed": "complete",
    **dict.fromkeys(("enroll", "enrolled"), "enrol"),
}


class DateOrderNeeded(Exception):
    """The file writes day and month as numbers, and their order is not known yet."""


def number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        plain = unicodedata.normalize("NFKC", text)
    if _COMMA_EITHER_WAY.fullmatch(plain):
        whole, decimal = plain.replace(",", ""), plain.replace(",", ".")
        raise ValueError(f"{text!r} could be {whole} or {decimal}: write it as one of those")
    if grouped := _GROUPED.fullmatch(plain):
        plain = plain.replace(grouped[1], "")
    try:
        return float(plain.replace(",", "."))
    except ValueError:
        raise ValueError(f"{text[:40]!r} is not a number") from None


def in_one_style(column: str, read: Callable[[str], object]) -> Callable[[str], object]:
    """For one file's column. Beside 425,5, the point in 1.200 may well mark thousands."""
    doubtful = telling = ""

    def checked(text: str) -> object:
        nonlocal doubtful, telling
        if text[-4:-3] == "." and _POINT_EITHER_WAY.fullmatch(text):
            doubtful = text
        elif ("," in text or text.count(".") > 1) and _POINT_IS_NO_DECIMAL.fullmatch(text):
            telling = text
        if doubtful and telling:  # the whole file, as rows before this one are in doubt too
            raise Invalid(
                f"the column {column} has both {telling} and {doubtful}, whose point could mark "
                "thousands or decimals: save it with no thousands separators"
            )
        return read(text)

    return checked


def share(text: str) -> float:
    """A score from 0 to 1, a percentage, or true or false."""
    if text[-1] in "%％":
        return round(number(text[:-1].strip()) / 100, 12)
    if text[0] in "tTfF" and text.lower() in ("true", "false"):
        return float(text.lower() == "true")
    return number(text)


def seconds(text: str) -> float:
    if clock := _CLOCK.fullmatch(text):
        return 3600 * int(clock[1]) + 60 * int(clock[2]) + float(clock[3])
    return number(text)


def plain_text(text: str) -> str:
    if text in _FORMULA_ERRORS:
        raise ValueError(f"holds the spreadsheet error {text}")
    return text


def items(text: str) -> list[str]:
    if _DATE_CELL.fullmatch(text):
        raise ValueError(_MADE_A_DATE)
    return [item for part in re.split("[;；]", plain_text(text)) if (item := part.strip())]


def options(texts: list[str]) -> list[str]:
    """From one cell each."""
    stripped = [plain_text(text.strip()) for text in texts]
    filled = [text for text in stripped if text]
    if filled != stripped[: len(filled)]:
        raise ValueError("has an empty option before a filled one, which would shift the letters")
    if any(map(_DATE_CELL.fullmatch, filled)):
        raise ValueError(_MADE_A_DATE)
    return filled


def name(text: str) -> str:
    return "_".join(re.split(r"[\s/-]+", text.lower()))


def gaps(text: str) -> list[dict[str, object]]:
    return [_gap(each) for each in items(text)]


def _gap(text: str) -> dict[str, object]:
    """`has|'s` is typed or from the word bank, `*was|were` a drop-down, and `cat -> 猫` a match."""
    label, _, rest = text.rpartition("->")
    parts = [part.strip() for part in re.split("[|｜]", rest)]
    options = [part.removeprefix("*").strip() for part in parts]
    if starred := [option for option, part in zip(options, parts, strict=True) if option != part]:
        return {"label": label.strip() or None, "options": options, "answer": starred}
    return {"label": label.strip() or None, "answer": parts}


def action(text: str) -> str:
    return _ACTIONS.get(text.lower(), text.lower())


def moment(text: str, order: DateOrder | None) -> datetime:
    if text[4:5] == "-":
        try:
            return datetime.fromisoformat(text)
        except ValueError:
            pass
    return _spelt_moment(text, order)


@lru_cache(maxsize=4_096)
def _spelt_moment(text: str, order: DateOrder | None) -> datetime:
    if _UNIX_TIME.fullmatch(text):
        value = float(text)
        return datetime.fromtimestamp(value / 1000 if value > 1e11 else value, UTC)
    if _DAY_NUMBER.fullmatch(text):
        raise ValueError(f"{text!r} may be a spreadsheet's number for a day: format it as a date")
    plain = unicodedata.normalize("NFKC", text[:100]).translate(_CHINESE_DATE)
    if found := _DAY_AND_MONTH.search(plain):
        first, second, year = int(found[1]), int(found[3]), found[4]
        if order is None and first != second:
            raise DateOrderNeeded
        day, month = (first, second) if order == "day-first" else (second, first)
        if month > 12:
            raise ValueError(f"{text!r} is not {order}, as the file's dates are taken to be")
        century = "" if len(year) == 4 else "19" if year >= "80" else "20"
        plain = plain.replace(found[0], f"{century}{year}-{month:02}-{day:02}")
    # dateutil reads "GMT+8" the POSIX way, as eight hours behind.
    plain = re.sub(r"(?:GMT|UTC)(?=[+-])", "", plain)
    try:
        # A part that the text leaves out shows as a difference between the two defaults.
        one, other = (
            dateutil.parser.parse(plain, default=datetime(n, n, n), tzinfos=_zone)  # noqa: DTZ001
            for n in (1, 3)
        )
    except (dateutil.parser.ParserError, OverflowError):
        raise ValueError(f"{text[:40]!r} is not a date such as 2026-03-01T09:30:00Z") from None
    if one != other:
        raise ValueError(f"{text[:40]!r} is not a whole date, with year, month and day")
    return one


def _zone(name: str | None, offset: int | None) -> int | None:
    if name and offset is None:
        raise ValueError(f"the zone {name} is ambiguous: write an offset such as +08:00")
    return offset


def date_order(times: Iterable[str]) -> DateOrder | None:
    """The order shown by the first date that can be read only one way."""
    for text in times:
        if found := _DAY_AND_MONTH.search(unicodedata.normalize("NFKC", text[:100])):
            if int(found[1]) > 12 and len(found[4]) == 4:  # 26/03/14 could be year first
                return "day-first"
            if int(found[3]) > 12:
                return "month-first"
    return None
