"""Dates (days since 1970), date-times (seconds since 1970 in UTC) and their differences."""

import datetime
import re

import numpy as np
import pandas as pd

from rstep.base.repeats import once_each
from rstep.base.values import Value, Vector, doubles, inherits, objects, texts
from rstep.display.numbers import format_numbers, nan_as_na
from rstep.errors import DataError, warn

DAY = 86_400
UNIVERSAL = ("", "UTC", "GMT")
UNIT_SECONDS = {"secs": 1, "mins": 60, "hours": 3600, "days": DAY, "weeks": 7 * DAY}


def dates(days: np.ndarray) -> Vector:
    return doubles(days, {"class": ("Date",)})


def date_times(seconds: np.ndarray, zone: str = "") -> Vector:
    """Without a `zone`, the clock is read as UTC."""
    return doubles(seconds, {"class": ("POSIXct", "POSIXt"), "tzone": texts(zone)})


def durations(amounts: np.ndarray, units: str) -> Vector:
    return doubles(amounts, {"class": ("difftime",), "units": texts(units)})


def is_instant(x: object) -> bool:
    return inherits(x, "Date") or inherits(x, "POSIXct")


def is_time(x: object) -> bool:
    return is_instant(x) or inherits(x, "difftime")


def zone_of(x: Value) -> str:
    return x.attrs["tzone"].cells[0] if "tzone" in x.attrs else ""


def unit_seconds(x: Value) -> int:
    """The seconds that one unit of `x` stands for."""
    if inherits(x, "difftime"):
        return UNIT_SECONDS[x.attrs["units"].cells[0]]
    return DAY if inherits(x, "Date") else 1


def _seconds(ticks: np.ndarray) -> np.ndarray:
    # Whole seconds first: nanoseconds since 1970 have more digits than a float.
    whole = ticks.astype(f"{ticks.dtype.kind}8[s]")
    return np.where(
        np.isnat(ticks), np.nan, whole.astype(np.int64) + (ticks - whole) / np.timedelta64(1, "s")
    )


def _zone_name(zone: datetime.tzinfo) -> str:
    """A name that pandas reads back, also for the zones of dateutil and pytz."""
    offset = zone.utcoffset(None)
    if offset is not None:
        return str(datetime.timezone(offset))
    file = re.fullmatch(r"tzfile\('(.*)'\)", str(zone))
    if file is None:
        return str(zone)
    # dateutil knows a zone by its file. R knows it by its name, which is the file's path within the database.
    _, database, name = file[1].rpartition("zoneinfo/")
    return name if database else f"dateutil/{name}"


def from_instants(instants: pd.DatetimeIndex) -> Vector:
    """pandas has one type for both, so instants without a zone that are all at midnight count as dates."""
    if instants.tz is not None:
        return date_times(_seconds(instants.tz_convert(None).to_numpy()), _zone_name(instants.tz))
    seconds = _seconds(instants.to_numpy())
    return date_times(seconds) if (seconds % DAY > 0).any() else dates(seconds / DAY)


def from_durations(spans: np.ndarray) -> Vector:
    seconds = _seconds(spans)
    return durations(seconds, "secs") if (seconds % DAY > 0).any() else durations(seconds / DAY, "days")


def _ticks(x: Value) -> np.ndarray:
    known = np.isfinite(x.cells)
    ticks = np.round(np.where(known, x.cells, 0) * (unit_seconds(x) * 1e6)).astype("m8[us]")
    ticks[~known] = np.timedelta64("NaT")
    return ticks


def clock_ticks(x: Value) -> np.ndarray:
    """NumPy's date-times for what the clock of the value's own zone shows."""
    if zone_of(x) in UNIVERSAL:
        return _ticks(x).view("M8[us]")
    return to_index(x).tz_localize(None).to_numpy()


def to_index(x: Value) -> pd.DatetimeIndex | pd.TimedeltaIndex:
    ticks = _ticks(x)
    if inherits(x, "difftime"):
        return pd.TimedeltaIndex(ticks)
    instants = pd.DatetimeIndex(np.datetime64(0, "us") + ticks)
    if not zone_of(x):
        return instants
    try:
        return instants.tz_localize("UTC").tz_convert(zone_of(x))
    except (LookupError, ValueError, OSError):
        warn(f"there is no time zone {zone_of(x)!r:.60}, so these date-times are shown in UTC")
        return instants.tz_localize("UTC")


def time_texts(x: Value) -> np.ndarray:
    """R's `format` of times, with None for NA."""
    if inherits(x, "difftime"):
        return objects(f"{text} {x.attrs['units'].cells[0]}" for text in format_numbers(nan_as_na(x.cells)))

    def written(cells: np.ndarray) -> np.ndarray:
        clock = clock_ticks(Vector(cells, x.typeof, x.attrs))
        has_time = not inherits(x, "Date") and (_seconds(clock) % DAY > 0).any()
        stamps = np.datetime_as_string(clock, "s" if has_time else "D").tolist()
        return objects([None if text == "NaT" else text.replace("T", " ") for text in stamps])

    return once_each(written, x.cells)


def read_like(written: Value, other: Value) -> Vector:
    """Texts such as "2024-01-04" or "2024/01/04 12:00" as instants in the zone of `other`."""
    try:
        instants = pd.to_datetime(
            [text and text.replace("/", "-") for text in written.cells], format="ISO8601"
        )
    except ValueError:
        raise DataError(f'{written.cells[0]!r} is not a date; write it as "2024-01-31"') from None
    if zone_of(other) and instants.tz is None:
        instants = instants.tz_localize(zone_of(other))
    return from_instants(instants)


def difference(seconds: np.ndarray) -> Vector:
    """In the largest of seconds, minutes, hours and days of which every difference has at least one."""
    least = np.nanmin(np.abs(seconds), initial=np.inf)
    fitting = [units for units in ("mins", "hours", "days") if UNIT_SECONDS[units] <= least < np.inf]
    units = fitting[-1] if fitting else "secs"
    return durations(seconds / UNIT_SECONDS[units], units)
