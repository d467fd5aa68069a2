"""Reading, writing and stepping through dates and date-times."""

import datetime
import re
import zoneinfo

import numpy as np
import pandas as pd

from rstep.arguments import choose
from rstep.base import times
from rstep.base.calendar import SHORTHANDS, calendar_texts
from rstep.base.calling import builtin
from rstep.base.coercion import numeric_cells, text_cells
from rstep.base.functions.common import ZERO, all_recycled, names_attr, strings
from rstep.base.operators import recycled
from rstep.base.values import (
    Value,
    Vector,
    check_size,
    described,
    doubles,
    inherits,
    is_labelled,
    objects,
    texts,
    with_attrs,
)
from rstep.errors import ArgumentError, DataError

DATE_LAYOUTS = ("%Y-%m-%d", "%Y/%m/%d")
TIME_LAYOUTS = tuple(day + clock for clock in (" %H:%M:%S", " %H:%M", "") for day in DATE_LAYOUTS)
# R's codes that Python's strptime lacks.
SPELLED_OUT = SHORTHANDS | {"%e": "%d", "%OS": "%S"}
LEFT_OVER = "unconverted data remains: "
EPOCH = datetime.datetime(1970, 1, 1)
STEP_SECONDS = {"secs": 1, "mins": 60, "hours": 3600, "days": times.DAY, "weeks": 7 * times.DAY}
STEP_MONTHS = {"months": 1, "quarters": 3, "years": 12}
FIRST_SECOND = (datetime.datetime.min - EPOCH).total_seconds()
# Below this, starting pandas' parser takes longer than it saves.
FEW_TEXTS = 20
QUARTERS = {f"{month:02}": f"Q{(month + 2) // 3}" for month in range(1, 13)}
NOON = doubles(12)
FIRST_MONDAY = 4 * times.DAY


def _read(text: str, layout: str) -> datetime.datetime | None:
    """As in R, what follows the last field is passed over, and a month's name may be long or short."""
    for each in dict.fromkeys([layout, layout.replace("%b", "%B"), layout.replace("%B", "%b")]):
        try:
            return datetime.datetime.strptime(text, each)
        except ValueError as error:
            if str(error).startswith(LEFT_OVER):
                return _read(text[: len(LEFT_OVER) - len(str(error))], each)
        except re.error:
            raise ArgumentError(f"the format {layout!r} has a field twice") from None
    return None


def _read_short_year(text: str, layout: str) -> datetime.datetime | None:
    """To R's %Y, "21" is the year 21."""
    moment = _read(text, layout.replace("%Y", "%y")) if "%Y" in layout else None
    return moment.replace(year=moment.year % 100) if moment and moment.year % 100 else None


def _checked_zone(zone: str) -> str:
    try:
        return zone and str(zoneinfo.ZoneInfo(zone))
    except (zoneinfo.ZoneInfoNotFoundError, ValueError, OSError):
        raise ArgumentError(f'there is no time zone {zone!r}; write one such as "Europe/Paris"') from None


def _exact_seconds(written: list[str], layout: str, zone: str) -> np.ndarray:
    """pandas reads the texts that fit the layout exactly and name one instant. The others are NaN."""
    codes = re.findall("%(.?)", layout)
    if (
        len(written) < FEW_TEXTS
        or len(set(codes)) < len(codes)
        or not {"d"} < set(codes) <= set("YymbBdHMSz")
    ):
        return np.full(len(written), np.nan)
    if layout[-2:] in ("%Y", "%y", "%m", "%d", "%H", "%M", "%S"):
        # What follows the last number is passed over, such as the time after a date.
        end = len(EPOCH.strftime(layout))
        written = [text if len(text) <= end or text[end].isdigit() else text[:end] for text in written]
    # These two words would be read as the present moment.
    usable = [None if text in ("now", "today") else text for text in written]
    clock = pd.to_datetime(objects(usable), format=layout, errors="coerce", utc="z" in codes, cache=False)
    if clock.tz is None and zone not in times.UNIVERSAL:
        clock = clock.tz_localize(zoneinfo.ZoneInfo(zone), ambiguous="NaT", nonexistent="NaT")
    instants = times.from_instants(clock)
    seconds = instants.cells * times.unit_seconds(instants)
    return np.where(seconds < FIRST_SECOND, np.nan, seconds)


def _seconds_written(x: Value, layout: str | None, usual: tuple[str, ...], zone: str = "") -> np.ndarray:
    codes, distinct = pd.factorize(text_cells(x))
    written = list(map(str.strip, distinct.tolist()))
    if layout is None:
        first = next(filter(None, written), None)
        layout = next((each for each in usual if first is None or _read(first, each)), None)
        if layout is None:
            raise DataError(f'{first!r} is not a date like "2024-01-31"; give its format, such as "%d/%m/%Y"')
    layout = re.sub("%OS|%.", lambda code: SPELLED_OUT.get(code[0], code[0]), layout)
    seconds = np.append(_exact_seconds(written, layout, zone), np.nan)
    clock = zoneinfo.ZoneInfo(zone) if zone else datetime.UTC
    for place in np.flatnonzero(np.isnan(seconds[:-1])).tolist():
        if moment := _read(written[place], layout) or _read_short_year(written[place], layout):
            seconds[place] = moment.replace(tzinfo=moment.tzinfo or clock).timestamp()
    return seconds[codes]


def clock_seconds(x: Value) -> np.ndarray:
    """The seconds since 1970 on the clock of the value's own zone."""
    if times.zone_of(x) in times.UNIVERSAL:
        return x.cells * times.unit_seconds(x)
    clock = times.from_instants(times.to_index(x).tz_localize(None))
    return clock.cells * times.unit_seconds(clock)


def from_clock(seconds: np.ndarray, model: Value) -> Vector:
    """The inverse of `clock_seconds`, for dates or date-times like `model`."""
    if inherits(model, "Date"):
        return times.dates(np.floor(seconds / times.DAY))
    zone = times.zone_of(model)
    if not zone:
        return times.date_times(seconds)
    clock = times.to_index(times.date_times(seconds))
    return times.from_instants(clock.tz_localize(zone, np.ones(len(clock), bool), "shift_forward"))


@builtin("as.Date", rows="each")
def as_date(
    x: Vector, format: str | None = None, origin: Vector | None = None, tz: str | None = None
) -> Vector:
    if is_labelled(x):
        days = _seconds_written(x, format, DATE_LAYOUTS) // times.DAY
    elif inherits(x, "POSIXct"):
        days = clock_seconds(x if tz is None else times.date_times(x.cells, _checked_zone(tz))) // times.DAY
    elif format is not None and origin is None and not inherits(x, "Date"):
        raise ArgumentError("as.Date() reads a format from text, and x holds numbers; use as.character(x)")
    else:
        days = x.cells if origin is None else np.add(*recycled(x.cells, as_date(origin).cells))
    return with_attrs(times.dates(days), names_attr(x))


@builtin("as.POSIXct", rows="each")
def as_date_time(x: Vector, tz: str = "", format: str | None = None, origin: Vector | None = None) -> Vector:
    zone = _checked_zone(tz) or times.zone_of(x)
    if is_labelled(x):
        return times.date_times(_seconds_written(x, format, TIME_LAYOUTS, zone), zone)
    seconds = x.cells * times.unit_seconds(x)
    return times.date_times(
        seconds if origin is None else np.add(*recycled(seconds, as_date_time(origin).cells)), zone
    )


@builtin("strptime", rows="each")
def strptime(x: Vector, format: str, tz: str = "") -> Vector:
    return as_date_time(texts(text_cells(x)), tz, format)


@builtin("strftime", rows="each")
def written_times(x: Vector, format: str | None = None, tz: str | None = None) -> Vector:
    if not times.is_instant(x):
        raise DataError(f"dates are needed here, not {described(x)}; use as.Date()")
    if tz is not None and inherits(x, "POSIXct"):
        x = with_attrs(x, {"tzone": texts(_checked_zone(tz))})
    if not format:
        return texts(times.time_texts(x), names_attr(x))
    return Vector(calendar_texts(x, format), "character", names_attr(x))


@builtin("weekdays", rows="each")
def weekdays(x: Vector, abbreviate: bool = False) -> Vector:
    return written_times(x, "%a" if abbreviate else "%A")


@builtin("months", rows="each")
def months(x: Vector, abbreviate: bool = False) -> Vector:
    return written_times(x, "%b" if abbreviate else "%B")


@builtin("quarters", rows="each")
def quarters(x: Vector) -> Vector:
    return texts(map(QUARTERS.get, written_times(x, "%m").cells.tolist()))


def in_units(x: Value, units: str) -> Vector:
    units = choose("units", units, list(times.UNIT_SECONDS))
    return times.durations(x.cells * times.unit_seconds(x) / times.UNIT_SECONDS[units], units)


@builtin("difftime", rows="each")
def difftime(time1: Vector, time2: Vector, tz: str = "", units: str = "auto") -> Vector:
    seconds = np.subtract(*recycled(as_date_time(time1, tz).cells, as_date_time(time2, tz).cells))
    return times.difference(seconds) if units == "auto" else in_units(times.durations(seconds, "secs"), units)


@builtin("as.difftime", rows="each")
def as_difftime(tim: Vector, units: str) -> Vector:
    return times.durations(numeric_cells(tim), choose("units", units, list(times.UNIT_SECONDS)))


@builtin("units", rows="summary")
def units_of(x: Vector) -> Vector:
    if not inherits(x, "difftime"):
        raise DataError(f"only a difference of times has units, not {described(x)}")
    return x.attrs["units"]


@builtin("units<-")
def with_units(x: Vector, value: str) -> Vector:
    units_of(x)
    return in_units(x, value)


@builtin("ISOdatetime", rows="each")
def date_time_of(
    year: Vector, month: Vector, day: Vector, hour: Vector, min: Vector, sec: Vector, tz: str = ""
) -> Vector:
    fields = all_recycled([objects(strings(each)) for each in (year, month, day, hour, min, sec)])
    return as_date_time(texts(map("-".join, zip(*fields, strict=True))), tz, "%Y-%m-%d-%H-%M-%S")


@builtin("ISOdate", rows="each")
def noon_of(
    year: Vector,
    month: Vector,
    day: Vector,
    hour: Vector = NOON,
    min: Vector = ZERO,
    sec: Vector = ZERO,
    tz: str = "GMT",
) -> Vector:
    return date_time_of(year, month, day, hour, min, sec, tz)


@builtin("Sys.time")
def now() -> Vector:
    return times.date_times(np.array([datetime.datetime.now(datetime.UTC).timestamp()]))


@builtin("Sys.Date")
def today() -> Vector:
    return times.dates(np.array([(datetime.datetime.now() - EPOCH).days]))


def _step(text: str) -> tuple[int, str]:
    """ "3 months" as 3 and "months"."""
    parts = re.fullmatch(r"\s*(-?[1-9]\d{0,8})?\s*(\w+)\s*", text)
    unit = choose("the step", parts[2] if parts else text, [*STEP_SECONDS, *STEP_MONTHS])
    return int(parts[1]) if parts and parts[1] else 1, unit


def _month_starts(months: np.ndarray) -> np.ndarray:
    return months.astype("M8[M]").astype("M8[s]").astype(float)


def _month_of(seconds: float) -> int:
    return int(np.datetime64(int(seconds // 1), "s").astype("M8[M]").astype(np.int64))


def _marks(start: float, multiple: int, unit: str, count: int) -> np.ndarray:
    """`count` clock times, a step apart. As in R, a month after 31 January is early in March."""
    check_size(count)
    steps = np.arange(count) * multiple
    if unit in STEP_SECONDS:
        return start + steps * STEP_SECONDS[unit]
    starts = _month_starts(_month_of(start) + steps * STEP_MONTHS[unit])
    return starts + (start - starts[:1])


def _steps_within(span: float, multiple: int, unit: str) -> int:
    """At least as many marks as it takes to pass the end of the span."""
    shortest = STEP_SECONDS.get(unit) or 28 * times.DAY * STEP_MONTHS[unit]
    return int(span / (multiple * shortest)) + 2


def time_sequence(start: Value, stop: Value | None, by: Value | None, count: int | None) -> Vector:
    if not all(each is None or (isinstance(each, Vector) and len(each) == 1) for each in (start, stop, by)):
        raise ArgumentError("in seq() of dates, from, to and by must each be one value")
    if (stop is None) == (count is None) and (by is not None or stop is None):
        raise ArgumentError("seq() of dates takes two of to, by and length.out")
    ends = [
        as_date_time(Vector(each.cells, each.typeof, each.attrs)).cells
        for each in (start, stop)
        if each is not None
    ]
    if not np.isfinite(ends).all():
        raise ArgumentError("in seq(), from and to must each be one date")
    first = ends[0].item()
    last = ends[-1].item()
    unit_seconds = times.unit_seconds(start)
    if by is None and count is not None:
        return Vector(np.linspace(first, last, count) / unit_seconds, "double", start.attrs)
    if by is None or by.typeof == "character":
        multiple, unit = _step("day" if by is None else strings(by)[0])
    else:
        multiple = int(
            np.nan_to_num(numeric_cells(by), posinf=0, neginf=0).item()
            * times.unit_seconds(by if times.is_time(by) else start)
        )
        unit = "secs"
    if not multiple or (last - first) * multiple < 0:
        raise ArgumentError("in seq(), by must lead from the start to the end")
    length = _steps_within(last - first, multiple, unit) if count is None else count
    if unit in STEP_MONTHS:
        cells = from_clock(_marks(clock_seconds(start).item(), multiple, unit, length), start).cells
    else:
        cells = _marks(first, multiple, unit, length) / unit_seconds
    if count is None:
        cells = cells[(last - cells * unit_seconds) * multiple >= 0]
    return Vector(cells, "double", with_attrs(start, {"names": None}).attrs)


def calendar_breaks(x: Value, step: str) -> Vector:
    """The starts of the weeks, months or the like that cover `x`, and of the one after."""
    multiple, unit = _step(step)
    clock = clock_seconds(x)
    clock = clock[np.isfinite(clock)]
    if not len(clock) or multiple < 1:
        raise DataError("cut() needs at least one date, and a step that leads forward")
    first = clock.min()
    if unit in STEP_MONTHS:
        first = _month_starts(np.array([_month_of(first) // STEP_MONTHS[unit] * STEP_MONTHS[unit]])).item()
    else:
        first -= (first - FIRST_MONDAY) % STEP_SECONDS[unit]
    marks = _marks(first, multiple, unit, _steps_within(clock.max() - first, multiple, unit))
    return from_clock(marks[: np.searchsorted(marks, clock.max(), "right") + 1], x)
