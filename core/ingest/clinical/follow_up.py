"""Survival: a time and a status for each endpoint, or the dates from which they follow."""

import re
from collections.abc import Iterable
from datetime import datetime
from functools import partial

import numpy as np
import pandas as pd
from dateutil import parser

from ...vocabulary.fields import DAYS_PER_YEAR, DEATH_CAUSES, ENDPOINTS, counts_any_death
from .coding import ENOUGH, Coding, Evidence, Field, Said, by_words, number

DAYS = {"days": 1.0, "weeks": 7.0, "months": DAYS_PER_YEAR / 12, "years": DAYS_PER_YEAR}
UNIT_WORDS = {"days": "d(ays?)?", "weeks": "weeks?|wks?", "months": "months?|mos?|mths?|m", "years": "years?|yrs?|y"}
UNIT = rf"(_in)?(_?({'|'.join(UNIT_WORDS.values())}))?"
SPELT = {
    "os": "overall_?survival",
    "dss": "bcss|(disease|breast_cancer)_specific_survival",
    "rfs": "(relapse|recurrence)_free(_survival|_status)?",
    "dfs": "disease_free(_survival)?",
    "dmfs": "(distant_)?metastasis_free(_survival)?",
    "drfs": "distant_(relapse|recurrence)_free(_survival)?",
    "pfs": "progress(ion)?_free(_survival)?",
    "pfi": "progression_free_interval",
    "dfi": "disease_free_interval",
}
# Headings that imply their endpoint, and those that could belong to any.
ANY_TIME, ANY_EVENT = rf"time{UNIT}|days|months", r"status|event|cens(or(ed|ing)?)?"
ONE_IS_EVENT = "1_event_0_censored|0_censored_1_event"  # a heading that states its coding
OTHER_TIMES = {
    "os": rf"(surv(ival)?|(last_)?follow_?up|fu)_?(time)?{UNIT}",
    "rfs": rf"(time_to_(relapse|recurrence)|(relapse|recurrence)_time){UNIT}",
}
OTHER_EVENTS = {
    "os": r"(patient_s_)?(vital|surv(ival)?|death|(last_)?follow_?up)_?(status|event)|event_death|dead|death|deceased"
    r"|died|alive|fustat",
    "rfs": r"(relapse|recurrence)d?(_(status|event))?",
}
RELAPSE = r"(recurr|relaps|progress|metasta)[a-z/]*"
NO_EVENT = rf"censored|lost to follow[ -]?up|no event|ned|(event|disease|{RELAPSE})[ -]?free|no[nt]?[ -]?{RELAPSE}.*"
DIED = r"dead|death|deceased|died|expired"
ALIVE, ALIVE_WITH_DISEASE = r"a|alive.*|living|lebend|vivante?|viv[ao]|levend", r"awd|alive,? with (?!no).*"
DEATH = rf"d|{DIED}|tot|verstorben|décédée?|(muert|fallecid|decedut|mort)[ao]|overleden"
# Any phrase that speaks of a death, and neither denies it nor leaves it open
ANY_DEATH = rf"(?!.*\b(alive|living|or)\b|.*\b(no|not|non)[ -]({DIED}))(.*[\W_])?({DIED})([\W_].*)?"
CANCER = r"((breast )?cancer|disease|tumou?r|metasta.*)([ -](related|specific|progression))?|bc|breast ca(rcinoma)?"
BECAUSE = r"[\W_]+((of|from|with|by|due to|related to|caused by)[ _])?(the |her )?"
CANCER_DEATH = rf"dod|d-d\.s\.|({DIED}){BECAUSE}({CANCER})\)?|({CANCER})[ _-]({DIED})"
OTHER_CAUSE = (
    r"(no[nt]|un)[ -]?(breast|cancer|related|disease).*|(other|second).*|.*(cardi|heart|stroke|vascular|infect|pneumon|"
    r"sepsis|accident|suicide|dementia|renal|toxicity|surgical).*|(lung|colon|ovarian|pancreatic) cancer"
)
NOT_OF_CANCER = rf"{OTHER_CAUSE}|.*\b(other|unrelated|without|free|intercurrent)\b.*"
OTHER_DEATH = rf"d-o\.c\.|doc|(?={ANY_DEATH}$)(?!.*unknown)(({DIED}){BECAUSE})?({NOT_OF_CANCER})"
NO_OCCASION = rf"{ALIVE}|{NO_EVENT}|no(ne)?|not .*|never|[\W0x]*"  # in place of the date of a death or a relapse
LONGEST_DAYS = 60 * DAYS_PER_YEAR  # beyond it lie codes for "unknown", such as 999 months
EVENT_CODES = {
    "1-event": ("0 censored, 1 event", "0|no?|false", "1|y(es)?|true"),
    "2-event": ("1 censored, 2 event", "1|no?|false", "2|y(es)?|true"),
    "0-event": ("0 event, 1 censored", "1|y(es)?|true", "0|no?|false"),
    "2-censored": ("1 event, 2 censored", "2|no?|false", "1|y(es)?|true"),
    "any-event": ("0 censored, any other number an event", "0|no?|false", "[1-8]|y(es)?|true"),
}
NUMERIC_DATE = re.compile(r"(\d\d?)[-./ ](\d\d?)[-./ ](\d{2,4})( .*)?")
DATE_ORDERS = {"day-first": "day before month", "month-first": "month before day", "year-first": "year, month, day"}
EXCEL_EPOCH = datetime(1899, 12, 30).toordinal()
REAL_YEARS = range(1901, 3000)  # databases fill an empty date with their first or last day: 1900-01-01, 9999-12-31
NEVER = "Did not happen"
DATES = "dates"  # the one key under which the order of day, month and year is corrected, for all the columns


def endpoint_fields(headings: Iterable[str]) -> list[Field]:
    """The familiar endpoints, and any other that has the columns <name>_days (or months...) and <name>_event."""
    headings = list(headings)
    timed = [found[1] for key in headings if (found := re.fullmatch(r"(.+)_(days|months|years|time)", key))]
    own = [name for name in timed if {f"{name}_event", f"{name}_status"} & set(headings)]
    own += [name for name in timed if name in headings and name.endswith(("fs", "fi"))]  # DRFS beside DRFS.time
    familiar = "|".join([*SPELT, *SPELT.values(), r"surv(ival)?|(last_)?follow_?up|relapse|recurrence|death"])
    names = dict.fromkeys([*ENDPOINTS, *(name for name in own if not re.fullmatch(familiar, name))])
    return [field for name in names for field in (_event_field(name), _time_field(name))]


def _spellings(endpoint: str) -> str:
    return f"({endpoint}|{SPELT[endpoint]})" if endpoint in SPELT else re.escape(endpoint)


def _time_field(endpoint: str) -> Field:
    name = _spellings(endpoint)
    headings = [rf"{name}((_event?)?_?time)?{UNIT}|(t|time|days|months|years)_(of_)?{name}"]  # "even" in GSE25066
    headings += [OTHER_TIMES[endpoint]] if endpoint in OTHER_TIMES else []
    return _duration(f"{endpoint}_days", tuple(headings))


def _duration(field: str, headings: tuple[str, ...]) -> Field:
    return Field(field, headings, {unit: Coding(unit, partial(_time, field, unit)) for unit in DAYS}, _time_coding)


def _time(field: str, unit: str, cell: str) -> Said:
    digits, _, word = re.sub(r"(?<=\d)(?=[dmwy])", " ", cell).partition(" ")
    own = next((name for name, words in UNIT_WORDS.items() if re.fullmatch(words, word)), None) if word else unit
    value = number(digits)
    if value is None or own is None or value * DAYS[own] > LONGEST_DAYS:
        return None
    return {field: round(value * DAYS[own], 4)}


def _time_coding(seen: Evidence) -> str:
    if stated := [unit for unit, words in UNIT_WORDS.items() if seen.says(words) or seen.heading.endswith(unit)]:
        return stated[0]
    longest = seen.numbers[~np.isin(seen.numbers, (999, 9999))].max(initial=0)
    if seen.numbers.size > 2 and seen.only(*range(1970, 2050)):
        return "years"  # under which they are too long to be understood: they are years of the calendar
    if longest > 600 or not seen.numbers.size:
        return "days"
    if longest <= 40:
        return "years|months|days"
    return "months" if len(seen.numbers) >= ENOUGH and longest <= 360 else "months|days"


def _event_words(endpoint: str) -> dict[str, float | None]:
    """A relapse is no death, and to be alive is not to be free of disease."""
    other_death = float(counts_any_death(endpoint))
    words: dict[str, float | None] = {NO_EVENT: 0.0, f"event|{DEATH}|{CANCER_DEATH}": 1.0, OTHER_DEATH: other_death}
    # A death of any other cause counts, unless the endpoint hangs on the cause.
    words |= {ANY_DEATH: 1.0} if other_death else {f"(?=.*unknown){ANY_DEATH}": None}
    if endpoint in ("os", "dss"):
        return words | {f"{ALIVE}|{ALIVE_WITH_DISEASE}": 0.0}
    return words | {RELAPSE: 1.0, f"(?!{ALIVE_WITH_DISEASE})({ALIVE})": 0.0}


def endpoint_spoken_of(statuses: Iterable[str]) -> str | None:
    """The endpoint that the words imply, if they are of life and death alone, or of relapse alone."""
    words = " ".join(set(statuses)).casefold()
    death, relapse = re.search(DIED, words), re.search(RELAPSE, words)
    if relapse:
        return None if death else "rfs"
    return "os" if death or re.search("alive|living", words) else None


def _event_field(endpoint: str) -> Field:
    field, name = f"{endpoint}_event", _spellings(endpoint)
    headings = [rf"{name}_?({ANY_EVENT}|ind(icator)?|{ONE_IS_EVENT})|(e|event|status)_{name}", name]
    headings += [OTHER_EVENTS[endpoint]] if endpoint in OTHER_EVENTS else []
    words = {rf"(\d ?: ?)?({pattern})": value for pattern, value in _event_words(endpoint).items()}  # as in 1:DECEASED
    codings = {
        key: Coding(label, by_words(field, words | {rf"({censored})( ?:.*)?": 0.0, rf"({event})( ?:.*)?": 1.0}))
        for key, (label, censored, event) in EVENT_CODES.items()
    }
    prefixes = {"0 ?:.*": 0.0, "1 ?:.*": 1.0}  # they overrule the words after them, as in cBioPortal
    label, censored, event = EVENT_CODES["1-event"]
    codings["1-event"] = Coding(label, by_words(field, prefixes | words | {censored: 0.0, event: 1.0}))
    meanings = {"Event": {field: 1.0}, "Censored": {field: 0.0}}
    return Field(field, tuple(headings), codings, _event_coding, meanings=meanings)


def _event_coding(seen: Evidence) -> str:
    if re.search(ONE_IS_EVENT, seen.heading):
        return "1-event"

    def has(cell: str) -> bool:
        return any(map(re.compile(cell).fullmatch, seen.distinct))

    if has("2 ?:.*") and not has("0 ?:.*"):
        return "2-event"
    if has(rf"1 ?: ?({ALIVE}|{NO_EVENT})") and has(rf"0 ?: ?({DEATH}|{RELAPSE})"):  # the words gainsay both codes
        return "0-event|1-event"
    if seen.says("alive") and not seen.says(DIED) and not has("[01] ?:.*"):
        return "2-event|2-censored" if 2 in seen.numbers else "0-event"
    # "Yes" may be the good news. Under the name of an endpoint, only 1 is by custom the event.
    is_good = seen.says("cens(or(ed|ing)?)?|free(?= |$)|alive") and has(r"\d|y(es)?|no?|true|false")
    is_survival = seen.says(r"vital|surv(ival)?|os|dss|[a-z]{1,2}fs") and not seen.says(f"event|{DIED}")
    if is_good or (is_survival and has("y(es)?|no?")):
        return "2-event|2-censored" if 2 in seen.numbers and 0 not in seen.numbers else "0-event|1-event"
    if seen.only(1) and len(seen.numbers) > 3 and not seen.says("event"):
        return "1-event|2-event"
    if 2 not in seen.numbers:
        return "1-event"
    return "2-event" if 0 not in seen.numbers else "1-event|any-event"  # 1 and 2 as R's survival package reads them


_death_cause = by_words(
    "death_cause",
    {
        rf"(\d ?: ?)?({CANCER_DEATH}|{CANCER})": DEATH_CAUSES[0],
        rf"(\d ?: ?)?({ALIVE}|{ALIVE_WITH_DISEASE}|{NO_EVENT}|{DEATH}|.*unknown.*|-|none)": None,
        rf"(\d ?: ?)?({OTHER_DEATH}|{OTHER_CAUSE})": DEATH_CAUSES[1],
    },
)
DEATH_CAUSE = Field(
    "death_cause", (r"(primary_)?(cause_(of_)?death|death_(cause|reason))|cod",), {"": Coding("", _death_cause)}
)


def _date(field: str, order: str, cell: str) -> Said:
    if re.fullmatch(NO_OCCASION, cell):
        return {}
    if re.fullmatch(r"[2-5]\d{4}", cell):
        return {field: float(EXCEL_EPOCH + int(cell))}
    found = NUMERIC_DATE.fullmatch(cell)
    if re.fullmatch(r"\d{6}", cell) or (found and order == "year-first" and len(found[3]) > 2):
        return None  # nothing tells its order
    try:
        # A date that lacks its day or year takes it from the default, so two defaults give it away.
        first, second = (
            parser.parse(
                cell, default=default, dayfirst=bool(found) and order == "day-first", yearfirst=order == "year-first"
            )
            for default in (datetime(1, 1, 1), datetime(2, 3, 3))
        )
    except (ValueError, OverflowError):
        return None
    return {field: float(first.toordinal())} if first == second and first.year in REAL_YEARS else None


def date_orders(sheet: Iterable[str], column: Iterable[str]) -> list[str]:
    """The ways round that a column's 01/02/03 may be, judged by all the dates of the sheet."""
    dates, own = (
        [tuple(map(int, found.groups()[:3])) for found in map(NUMERIC_DATE.fullmatch, cells) if found]
        for cells in (sheet, column)
    )
    short = [date for date in dates if date[2] < 100]
    fits = {
        "day-first": all(day <= 31 and month <= 12 for day, month, _ in dates),
        "month-first": all(day <= 31 and month <= 12 for month, day, _ in dates),
    }
    if own and all(date[2] < 100 for date in own):
        # A 30 is a day, as that year has yet to come. A date may be planned, so this never proves the rarer order.
        first, last = (any(datetime.now().year % 100 < date[end] <= 31 for date in short) for end in (0, 2))
        fits["year-first"] = all(0 < day <= 31 and month <= 12 for _, month, day in short) and (last or not first)
    return [order for order in fits if fits[order]] or list(fits)


def _date_field(name: str, *occasions: str) -> Field:
    codings = {order: Coding(label, partial(_date, name, order)) for order, label in DATE_ORDERS.items()}
    headings = tuple(rf"(date_(of_)?)?({occasion})_?(date)?" for occasion in occasions)
    return Field(name, headings, codings, meanings={NEVER: {}})


LAST_CONTACT = r"(last_)?(follow_?up|fu|contact)|last_(seen|visit|known_alive)"
DATE_FIELDS = (
    _date_field("diagnosis_date", "diagnosis|dx", "surgery|operation|start|entry|inclusion"),
    _date_field("death_date", "death"),
    _date_field("relapse_date", "relapse|recurrence"),
    _date_field("last_contact_date", rf"(death_or_)?({LAST_CONTACT})(_or_death)?|end"),
)
SPANS = (
    _duration("days_to_death", (r"death_days_to",)),
    _duration("days_to_last_contact", (rf"days_to_(?!follow)({LAST_CONTACT})|last_contact_days_to",)),
    _duration("days_to_last_visit", (r"days_to_follow_?up",)),  # in the GDC's follow_up.tsv
)


def from_dates(values: pd.DataFrame, undated: pd.DataFrame) -> dict[str, pd.Series]:
    """The times and statuses that follow from dates, or from the days to death and to the last contact.

    Nothing follows from the events' dates alone: a curve without the other patients would fall to zero. Nor is an
    event without a usable date, which `undated` marks by field, censored or put at the last contact.
    """
    names = [*(field.name for field in (*DATE_FIELDS, *SPANS)), "os_days", "os_event", "rfs_days", "rfs_event"]
    known, undated = values.reindex(columns=names).astype(float), undated.reindex(columns=names, fill_value=False)
    start = known["diagnosis_date"]
    death = (known["death_date"] - start).fillna(known["days_to_death"])
    last = (known["last_contact_date"] - start).fillna(
        known[["days_to_last_contact", "days_to_last_visit"]].max(axis=1)
    )
    derived = {}
    if last.notna().any() or death.notna().all():
        unknown_date = (undated["death_date"] | undated["days_to_death"]) & (known["os_event"] != 0)
        died = unknown_date | ((known["os_event"] == 1) & death.notna().any())
        derived["os_days"] = death.fillna(last.mask(died))
        if death.notna().any():
            derived["os_event"] = death.notna().astype(float).where(derived["os_days"].notna())
    relapse, followed = known["relapse_date"] - start, known["os_days"].fillna(derived.get("os_days", np.nan))
    relapsed = known["relapse_date"].notna() | (undated["relapse_date"] & (known["rfs_event"] != 0))
    relapsed |= known["rfs_event"] == 1
    timed = known["rfs_days"].notna()
    if timed.any() and relapsed[timed].all():  # a time to relapse, left empty for those who had none
        derived["rfs_days"] = followed.where(known["rfs_event"] == 0)
    if relapse.notna().any() and followed.notna().any():
        derived["rfs_days"] = relapse.fillna(followed.mask(relapsed))
        derived["rfs_event"] = relapsed.astype(float).where(followed.notna() | relapse.notna())
    return derived


def from_cause(known: pd.DataFrame) -> dict[str, pd.Series]:
    """Disease-specific survival from the cause of death, and the reverse. A death of unknown cause has no status."""
    known = known.reindex(columns=["os_days", "os_event", "dss_event", "death_cause"])
    of_cancer = known["death_cause"].map({DEATH_CAUSES[0]: 1.0, DEATH_CAUSES[1]: 0.0}).astype(float)
    if of_cancer.notna().any() and known["os_event"].notna().any():  # without the living, the curve would fall to zero
        event = of_cancer.mask(known["os_event"] == 0, 0.0)
        return {"dss_event": event, "dss_days": known["os_days"].where(event.notna())}
    causes = known["dss_event"].map({1.0: DEATH_CAUSES[0], 0.0: DEATH_CAUSES[1]}).astype(object)
    return {"death_cause": causes.where(known["os_event"] == 1)}
