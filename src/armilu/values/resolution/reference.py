"""What a value is resolved against: the current time, the locale, and what the schema says about its slot."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, datetime, time
from typing import NamedTuple
from zoneinfo import ZoneInfo

from armilu.errors import DataError

#: What a caller may give as `now`.
type Now = datetime | date | str | None

#: The years that `now` may have. Further out, date arithmetic would overflow.
_YEARS = range(1000, 9000)


class Reference(NamedTuple):
    """The reference time and locale of a turn, with the `direction` and the usual `hours` of one slot."""

    now: datetime
    locale: str = ""
    direction: str = ""
    hours: tuple[time, time] | None = None
    #: The other end of a range. It takes the place of today for a date that recurs, such as `Thursday`.
    anchor: date | None = None

    def __eq__(self, other: object) -> bool:
        # Two datetimes are equal if they are the same instant, but their zones may give `tomorrow` different dates.
        return isinstance(other, Reference) and tuple.__eq__(self, other) and repr(self.now) == repr(other.now)

    def __hash__(self) -> int:
        return tuple.__hash__(self)

    @property
    def today(self) -> date:
        """The date of `now`, in its own time zone."""
        return self.now.date()

    @property
    def origin(self) -> date:
        """The day from which the next and the last occurrence of a recurring date are counted."""
        return self.anchor or self.today

    def choose[T](self, future: Iterable[T], past: Iterable[T]) -> list[T]:
        """Return the readings that the slot's direction allows. With no direction, the future ones come first."""
        return list(dict.fromkeys({"future": future, "past": past}.get(self.direction, (*future, *past))))


def current_time() -> datetime:
    """Return the local time, to the second. It is the default of `now`."""
    return datetime.now().replace(microsecond=0)


def given_text(value: object) -> str:
    """Return an argument or a cell as text, which is empty for None and for a missing cell of a data frame."""
    return "" if (text := str(value).strip()) in ("None", "NaT", "nan", "<NA>") else text


def check_now(now: object, place: str = "") -> datetime | None:
    """Convert a datetime, a date or ISO 8601 text to a datetime. Text may end in a zone's name, in square brackets.

    Returns None if nothing was given. Raises DataError, with `place` at the start of its message.

    >>> check_now("2027-07-01T09:00Z[Europe/London]").isoformat()
    '2027-07-01T10:00:00+01:00'
    """
    if not (text := given_text(now)):
        return None
    stamp, _, name = text.removesuffix("]").partition("[")
    with suppress(ValueError, LookupError, OSError, OverflowError):
        moment = datetime.fromisoformat(stamp).replace(microsecond=0)
        if zone := ZoneInfo(name) if name else getattr(now, "tzinfo", None):
            moment = moment.astimezone(zone) if moment.tzinfo else moment.replace(tzinfo=zone)
        if moment.year in _YEARS and not re.fullmatch(r"\d{9,}(\.\d*)?", stamp):  # A Unix time can look like a date.
            return moment
    forms = "2027-03-01T09:00, 2027-03-01T09:00+01:00 or 2027-03-01T09:00[Europe/Paris]"
    raise DataError(f"{place}now must be written like {forms}, not {now!r:.60}")
