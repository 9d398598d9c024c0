"""Survival: a time and a status for each endpoint, or the dates from which they follow."""

import re
from collections.abc import Iterable
from datetime import datetime
from functools import partial

import numpy as np
import pandas as pd
from dateutil import parser

from core.fields import ENDPOINTS
from core.ingest.clinical.coding import Coding, Evidence, Field, Said, by_words, number
from core.ingest.clinical.tumour import DAYS_PER_YEAR

DAYS = {"days": 1.0, "weeks": 7.0, "months": DAYS_PER_YEAR / 12, "years": DAYS_PER_YEAR}
UNIT_WORDS = {"days": "d(ays?)?", "weeks": "weeks?|wks?", "months": "months?|mos?|mths?|m", "years": "years?|yrs?|y"}
UNIT = rf"(_in)?(_?({'|'.join(UNIT_WORDS.values())}))?"
SPELT = {
    "os": "overall_?survival",
    "dss": "bcss|(disease|breast_cancer)_specific_survival",
    "rfs": "(relapse|recurrence)_free(_survival|_status)?",
    "dfs": "disease_free(_survival)?",
    "dmfs": "(distant_)?metastasis_free(_survival)?",
    "pfs": "progress(ion)?_free(_survival)?",
    "pfi": "progression_free_interval",
    "dfi": "disease_free_interval",
}
# Headings that do not name their endpoint.
OTHER_TIMES = {
    "os": rf"((surv(ival)?|(last_)?follow_?up|fu)_?(time)?|time){UNIT}|days|months",
    "rfs": rf"(time_to_(relapse|recurrence)|(relapse|recurrence)_time){UNIT}",
}
OTHER_EVENTS = {
    "os": r"(patient_s_)?(vital|surv(ival)?|death|(last_)?follow_?up)_?(status|event)|event_death|dead|death|deceased"
    r"|died|alive|fustat|status|event|censor(ed|ing)?",
    "rfs": r"(relapse|recurrence)d?(_(status|event))?",
}
NO_EVENT = (
    r"a|alive.*|living|censored|event[ -]free|no event|ned|(disease|relapse|progression)[ -]?free"
    r"|no[nt]?[ -](recurr|relaps|progress|metasta).*"
)
OTHER_DEATH = r"d-o\.c\.|(died|dead) (of|from) other.*|doc"
EVENT = r"d|dead|deceased|died.*|death|dod|d-d\.s\.|event|(recurr|relaps|progress|metasta)[a-z/]*"
EVENT_CODES = {
    "1-event": ("0 censored, 1 event", "0|no?|false", "1|y(es)?|true"),
    "2-event": ("1 censored, 2 event", "1|no?|false", "2|y(es)?|true"),
    "0-event": ("0 event, 1 censored", "1|y(es)?|true", "0|no?|false"),
    "2-censored": ("1 event, 2 censored", "2|no?|false", "1|y(es)?|true"),
    "any-event": ("0 censored, any other number an event", "0|no?|false", "[1-8]|y(es)?|true"),
}
NUMERIC_DATE = re.compile(r"(\d\d?)[-./](\d\d?)[-./]\d{2,4}( .*)?")
EXCEL_EPOCH = datetime(1899, 12, 30).toordinal()
DATES = "dates"  # the one key under which the order of day and month is corrected, for all the columns


def endpoint_fields(headings: Iterable[str]) -> list[Field]:
    """The familiar endpoints, and any other that has the columns <name>_days (or months...) and <name>_event."""
    headings = list(headings)
    timed = [found[1] for key in headings if (found := re.fullmatch(r"(.+)_(days|months|years|time)", key))]
    own = [name for name in timed if {f"{name}_event", f"{name}_status"} & set(headings)]
    familiar = "|".join([*SPELT, *SPELT.values(), r"surv(ival)?|(last_)?follow_?up|relapse|recurrence|death"])
    names = dict.fromkeys([*ENDPOINTS, *(name for name in own if not re.fullmatch(familiar, name))])
    return [field for name in names for field in (_event_field(name), _time_field(name))]


def _time_field(endpoint: str) -> Field:
    name = rf"({re.escape(endpoint)}|{SPELT.get(endpoint, '$^')})"
    headings = (rf"{name}(_?time)?{UNIT}|(t|time|days|months|years)_{name}", OTHER_TIMES.get(endpoint, "$^"))
    return _duration(f"{endpoint}_days", headings)


def _duration(field: str, headings: tuple[str, ...]) -> Field:
    return Field(field, headings, {unit: Coding(unit, partial(_time, field, unit)) for unit in DAYS}, _time_coding)


def _time(field: str, unit: str, cell: str) -> Said:
    digits, _, word = re.sub(r"(?<=\d)(?=[dmwy])", " ", cell).partition(" ")
    own = next((name for name, words in UNIT_WORDS.items() if re.fullmatch(words, word)), None) if word else unit
    value = number(digits)
    return None if value is None or own is None else {field: round(value * DAYS[own], 4)}


def _time_coding(seen: Evidence) -> str:
    if stated := [unit for unit, words in UNIT_WORDS.items() if seen.says(words) or seen.heading.endswith(unit)]:
        return stated[0]
    longest = seen.numbers.max(initial=0)
    if longest > 600 or not seen.numbers.size:
        return "days"
    if longest <= 40:
        return "years|months|days"
    return "months" if len(seen.numbers) >= 10 and longest <= 360 else "months|days"


def _event_field(endpoint: str) -> Field:
    field, name = f"{endpoint}_event", rf"({re.escape(endpoint)}|{SPELT.get(endpoint, '$^')})"
    headings = (rf"{name}_?(event|status|ind(icator)?|censor(ed|ing)?)|(e|event|status)_{name}", name)
    codings = {}
    for key, (label, censored, event) in EVENT_CODES.items():
        words = {NO_EVENT: 0.0, OTHER_DEATH: float(endpoint in ("os", "dfs", "pfs")), EVENT: 1.0}
        labelled = {rf"(\d ?: ?)?({pattern})": value for pattern, value in words.items()}  # as in 1:DECEASED
        codes = {rf"({censored})( ?:.*)?": 0.0, rf"({event})( ?:.*)?": 1.0}
        codings[key] = Coding(label, by_words(field, labelled | codes))
    return Field(field, (*headings, OTHER_EVENTS.get(endpoint, "$^")), codings, _event_coding)


def _event_coding(seen: Evidence) -> str:
    if seen.says("alive"):
        return "0-event"
    if seen.says("censor(ed|ing)?") and not all(re.fullmatch(f"{NO_EVENT}|{EVENT}", cell) for cell in seen.cells):
        return "0-event|1-event"
    if seen.only(1) and len(seen.numbers) > 3 and not seen.says("event"):
        return "1-event|2-event"
    if 2 not in seen.numbers:
        return "1-event"
    return "2-event" if 0 not in seen.numbers else "1-event|any-event"  # 1 and 2 as R's survival package reads them


def _date(field: str, day_first: bool, cell: str) -> Said:
    if re.fullmatch(r"[2-5]\d{4}", cell):
        return {field: float(EXCEL_EPOCH + int(cell))}
    try:
        # A date that lacks its day or year takes it from the default, so two defaults give it away.
        first, second = (
            parser.parse(cell, default=default, dayfirst=day_first and bool(NUMERIC_DATE.fullmatch(cell)))
            for default in (datetime(1, 1, 1), datetime(2, 3, 3))
        )
    except (ValueError, OverflowError):
        return None
    return {field: float(first.toordinal())} if first == second else None


def date_order(cells: Iterable[str]) -> str:
    """Which way round 01/02/2024 is, judged by all the dates of the sheet."""
    dates = [found for cell in cells if (found := NUMERIC_DATE.fullmatch(cell)) and found[1] != found[2]]
    day_first, month_first = (any(int(found[place]) > 12 for found in dates) for place in (1, 2))
    if not dates or day_first != month_first:
        return "month-first" if month_first else "day-first"
    return "day-first|month-first"


def _date_field(name: str, occasion: str) -> Field:
    codings = {
        "day-first": Coding("day before month", partial(_date, name, True)),
        "month-first": Coding("month before day", partial(_date, name, False)),
    }
    return Field(name, (rf"(date_(of_)?)?({occasion})_?(date)?",), codings)


LAST_CONTACT = r"(last_)?(follow_?up|fu|contact)|last_(seen|visit|known_alive)"
DATE_FIELDS = (
    _date_field("diagnosis_date", "diagnosis|dx|surgery|operation|start|entry|inclusion"),
    _date_field("death_date", "death"),
    _date_field("relapse_date", "relapse|recurrence"),
    _date_field("last_contact_date", rf"(death_or_)?({LAST_CONTACT})(_or_death)?|end"),
)
SPANS = (
    _duration("days_to_death", (r"death_days_to",)),
    _duration("days_to_last_contact", (rf"days_to_({LAST_CONTACT})|last_contact_days_to",)),
)


def from_dates(values: pd.DataFrame) -> dict[str, pd.Series]:
    """The times and statuses that follow from dates, or from the days to death and to the last contact.

    Nothing follows from the events' dates alone: a curve without the other patients would fall to zero.
    """
    known = values.reindex(columns=[*(field.name for field in (*DATE_FIELDS, *SPANS)), "os_days"]).astype(float)
    start = known["diagnosis_date"]
    death = (known["death_date"] - start).fillna(known["days_to_death"])
    last = (known["last_contact_date"] - start).fillna(known["days_to_last_contact"])
    derived = {}
    if last.notna().any() or death.notna().all():
        derived["os_days"] = death.fillna(last)
        if death.notna().any():
            derived["os_event"] = death.notna().astype(float).where(derived["os_days"].notna())
    relapse, followed = known["relapse_date"] - start, known["os_days"].fillna(derived.get("os_days", np.nan))
    if relapse.notna().any() and followed.notna().any():
        derived["rfs_days"] = relapse.fillna(followed.where(known["relapse_date"].isna()))
        derived["rfs_event"] = known["relapse_date"].notna().astype(float).where(followed.notna() | relapse.notna())
    return derived
