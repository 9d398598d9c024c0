"""What a sample is by its barcode and the clinical sheet: normal tissue, a primary tumour or a later one."""

import re

import numpy as np
import pandas as pd

from .barcodes import tcga_sample_type
from .fields import ENDPOINTS
from .occasions import PRIMARY_SITE, Stage, moment

SAMPLE_TYPE_COLUMN = re.compile(
    r"((sample|specimen|tissue)[ _.]?type|tumou?r[ _.]?descriptor|tissue|specimen|tumou?r)([:.]ch1| \(.*\))?",
    re.IGNORECASE,
)
# Under such a heading, "metastasis" is what became of the patient, and not what the sample is.
OF_THE_PATIENT = re.compile(r"event|outcome|cause|death|relaps|recur|progress|follow|history|resist", re.IGNORECASE)
PLAIN_TUMOUR = re.compile(
    r"(.*: ?)?((primary|breast|invasive|ductal|lobular|tumou?r|cancer|carcinoma|idc|ilc|dcis)[ _-]?)+(tissue|sample)?",
    re.IGNORECASE,
)
NORMAL_WORDS = re.compile(r"normal(?![ _-]?like)|healthy|adjacent|non[ _-]?(tumou?r|cancer)|mammoplasty", re.IGNORECASE)
LATER_WORDS = re.compile(r"metasta|(?<![a-z])mets?(?![a-z])|recurr|relaps", re.IGNORECASE)
DENIED = re.compile(
    r"(?<![a-z])(no[nt]?|without|ab|resembles)[ _-]?(distant[ _-]?)?(normal|met|recurr|relaps)"
    r"|[a-z]+[ _-]free|(?:(?<=tumor)|(?<=tumour)|(?<=primary)),? with .*",
    re.IGNORECASE,
)
NEARLY_ALL = 0.8  # our choice: some sites of relapse go unrecorded, while among pairs only half of the samples have one
PRIMARY_WORD = re.compile(r"(?<!non.)(?<!not.)(?<!non)primary", re.IGNORECASE)
# Where breast cancer spreads. A site may also be a quadrant or a hospital, so "not the breast" would not do.
ELSEWHERE = re.compile(
    r"liver(?!pool)|hepat|lung|pulmon|pleura|bone|osse|vertebr|spin[ea]|femur|marrow|brain|cerebr|cns|mening|skin|cutan"
    r"|lymph|node|nodal|\bln\b|axill(?!ary tail)|clavic|mediastin|chest wall|soft tissue|ovar|periton|ascit|oment"
    r"|adrenal|distant|\bribs?\b|sternum|humer|iliac|sacr(um|al)|skull|pelvi|stomach|gastric|bowel|pericard",
    re.IGNORECASE,
)
# Beside an organ, these say only how it was sampled. Any other word may mean the breast, as in "WLE and sentinel node".
SAMPLING_WORDS = re.compile(r"left|right|of|core|needle|biopsy|bx|fna|aspirate|effusion|fluid|lesion|tissue")


def normal_and_later(table: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """Which rows are called normal tissue, and which a metastasis or a recurrence."""
    type_codes = np.array([tcga_sample_type(str(sample)) or 1 for sample in table.index], dtype=int)
    normal, later = (type_codes >= 10) & (type_codes < 20), np.isin(type_codes, (2, 6, 7))
    for name in (name for name in table if _holds_sample_types(table[name])):
        normal |= _mentions(table[name], NORMAL_WORDS)
        later |= _mentions(table[name], LATER_WORDS)
    for name in filter(SAMPLE_TYPE_COLUMN.fullmatch, map(str, table)):
        if organs := [kind for kind in table[name].dropna().unique() if _is_another_organ(str(kind))]:
            later |= table[name].isin(organs).to_numpy() & ~_called_primary(table)
    for name in table.columns.intersection(["timepoint", "site"]):
        normal |= _mentions(table[name], NORMAL_WORDS)
    if "timepoint" in table:  # a site says less: it may be where a primary tumour spread to years later
        later |= _mentions(table["timepoint"], LATER_WORDS)
    return normal, later


def not_primary(table: pd.DataFrame) -> np.ndarray:
    """Which rows are a metastasis or a recurrence, by their barcode, sample type, timepoint or site.

    The site of a tumour that the sheet calls primary is where it spread to later, and so are sites that go with
    the relapses of the follow-up.
    """
    normal, later = normal_and_later(table)
    if "site" in table:
        elsewhere = table["site"].isin([site for site in table["site"].dropna().unique() if is_elsewhere(str(site))])
        elsewhere &= not _follows_relapse(table, elsewhere)
        later |= elsewhere.to_numpy() & ~_called_primary(table)
    return later & ~normal


def _called_primary(table: pd.DataFrame) -> np.ndarray:
    primary = np.zeros(len(table), bool)
    for name in filter(SAMPLE_TYPE_COLUMN.fullmatch, map(str, table)):
        primary |= _mentions(table[name], PRIMARY_WORD)
    return primary


def _is_another_organ(specimen: str) -> bool:
    """Whether it says no more than "Liver biopsy" does."""
    words = [word for word in re.findall(r"[^\W\d_]+", specimen.casefold()) if not SAMPLING_WORDS.fullmatch(word)]
    return bool(words) and bool(ELSEWHERE.fullmatch(" ".join(words)) or all(map(ELSEWHERE.search, words)))


def _follows_relapse(table: pd.DataFrame, sited: pd.Series) -> bool:
    """Whether the sites say where primary tumours came back: only patients who relapsed have one, and nearly all."""
    events = (table[name] for name in table.columns.intersection([f"{key}_event" for key in ENDPOINTS]))
    return any(
        (event == 0).any() and not sited[event == 0].any() and sited[event == 1].mean() >= NEARLY_ALL
        for event in events
        if event.name not in ("os_event", "dss_event")
    )


def is_breast(site: str) -> bool:
    return moment(site)[0] == Stage.BASELINE


def is_elsewhere(site: str) -> bool:
    site = DENIED.sub("", site.lower().replace("_", " ").strip())
    return moment(site)[0] == Stage.RELAPSE or (not PRIMARY_SITE.match(site) and bool(ELSEWHERE.search(site)))


def _holds_sample_types(column: pd.Series) -> bool:
    """By its heading, or because it calls some samples tumours and most others normal tissue or metastases."""
    if SAMPLE_TYPE_COLUMN.fullmatch(str(column.name)):
        return True
    if column.dtype.kind != "O" or OF_THE_PATIENT.search(str(column.name)):
        return False
    if not (tumours := [value for value in column.unique() if PLAIN_TUMOUR.fullmatch(str(value))]):
        return False
    others = column[~column.isin(tumours)].dropna()
    return 2 * (_mentions(others, NORMAL_WORDS) | _mentions(others, LATER_WORDS)).sum() >= len(others)


def _mentions(column: pd.Series, words: re.Pattern[str]) -> np.ndarray:
    return column.isin([value for value in column.unique() if words.search(DENIED.sub("", str(value)))]).to_numpy()
