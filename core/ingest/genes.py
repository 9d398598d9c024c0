"""Gene ids of any kind to approved HGNC symbols."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum, StrEnum
from functools import cache, cached_property
from itertools import pairwise, zip_longest

import numpy as np
import pyarrow as pa
from pyarrow import compute, csv

from ..resources import DATA
from .cells import EMPTY, spaced


class IdType(StrEnum):
    SYMBOL = "symbol"
    ENTREZ = "entrez"
    ENSEMBL = "ensembl"
    PROBE = "probe"


class Claim(IntEnum):
    """How surely an id names a gene. A row with a weaker claim never displaces one with a stronger."""

    APPROVED = 0
    PREVIOUS = 1
    ALIAS = 2


Match = tuple[str, Claim]

ENSEMBL = re.compile(r"ENSG\d{11}")
PROBE = re.compile(r"X?(\d+(?:_[A-Z])?_AT)|(ILMN_\d+|AFFX-.*)")
HUMAN_PREFIX = r"(?:GRCH\d\d|HG\d\d|HUMAN)[-_]+"  # as in a xenograft's combined genome
# "ESR1|2099", "ESR1 (2099)", "gene-ESR1", "GRCh38_ESR1", and Affymetrix's "NM_000125 // ESR1 // estrogen receptor 1"
JOINED = re.compile(rf"\s*[|]\s*|\s+\(|\)$|^GENE[-:](?=\D)|^{HUMAN_PREFIX}|\s+//\s+")
SEVERAL = re.compile(r"\s*///\s*")  # the genes of a probe that hits more than one
TRANSCRIPT = re.compile(r"(?:ENST\d{11}|[NX][MR]_\d+|uc\d{3}[a-z]{3}\.\d)")
OTHER_SPECIES = re.compile(
    r"(?:(?i:mm\d\d?|GRCm\d\d|mouse|rn\d)[-_].+|ENS[A-Z]{3}[GT]\d{11}|Trp53|Gm\d{3,}|.*\dRik|Zfp\d{3}|H2-[A-Z]\w*)(\.\d+)?"
)
MOUSE_CASE = re.compile(r"(?!C[\dXY]+orf)(mt-)?[A-Z][a-z\d.-]*[a-z][a-z\d.-]*")  # Esr1, where the human gene is ESR1
MIRNA = re.compile(r"hsa[-._](?:mir|let)|(?:mir|let)-\d|MIMAT\d", re.IGNORECASE)
# GeoMx's NegProbe-WTX and Negative Probe, nCounter's NEG_A, HTG's NEG_CTRL_ANT1; not an array's NegativeControl
NEGATIVE_PROBE = re.compile(r"neg(ative)?[\W_]?probe|neg[\W_]", re.IGNORECASE)
LIKE_A_SAMPLE = re.compile(r"[A-Za-z]{1,3}\d{1,2}")  # F2, C3 and CA12 are genes, but more often samples

MONTHS = {"MAR": "MAR", "MÄR": "MAR", "MRZ": "MAR", "SEP": "SEP", "DEC": "DEC", "DEZ": "DEC"}
MONTH_NUMBERS = {"03": "MAR", "09": "SEP", "12": "DEC"}
DATE_FAMILIES = {"MAR": ("MARCH", "MARC"), "SEP": ("SEPT", "SEP"), "DEC": ("DEC",)}
DATE = re.compile(
    r"(?P<day>\d\d?)[-. ]+(?P<month>[A-ZÄ]{3})(?:[-. ]\d+)?|(?P<month_first>[A-ZÄ]{3})[- ](?P<day_last>\d\d)"
    r"|(?P<year>\d{4})-(?P<iso_month>\d\d)-(?P<iso_day>\d\d)(?:[ T][0:]+)?|\d\d?[/.]\d\d?[/.]\d{2,4}|[34]\d{4}"
)


def _read(file: str, *columns: str) -> pa.Table:
    return csv.read_csv(
        DATA / "genes" / file,
        csv.ReadOptions(use_threads=False),
        csv.ParseOptions(delimiter="\t"),
        csv.ConvertOptions(include_columns=columns, column_types=dict.fromkeys(columns, pa.string())),
    )


def _listed(column: pa.ChunkedArray) -> list[str]:
    return column.to_numpy().tolist()


class Genes:
    """Each lookup table is built on first use: a file needs few of them."""

    def __init__(self) -> None:
        self._hgnc = _read("hgnc.tsv.gz", "symbol", "previous_symbols", "aliases", "entrez", "ensembl", "locus_type")
        self.symbols = _listed(self._hgnc["symbol"])
        self.approved = dict(zip(map(str.upper, self.symbols), self.symbols, strict=True))

    @cached_property
    def coding(self) -> list[str]:
        is_coding = compute.equal(self._hgnc["locus_type"], "gene with protein product")
        return _listed(self._hgnc["symbol"].filter(is_coding))

    @cached_property
    def previous(self) -> dict[str, str]:
        return self._unambiguous("previous_symbols")

    @cached_property
    def aliases(self) -> dict[str, str]:
        return self._unambiguous("aliases")

    @cached_property
    def entrez(self) -> dict[str, str]:
        return dict(zip(_listed(self._hgnc["entrez"]), self.symbols, strict=True)) | {"": ""}

    @cached_property
    def ensembl(self) -> dict[str, str]:
        """HGNC's ids, and the retired ones that older annotations give to an approved symbol."""
        ids, symbols = _listed(self._annotation["ensembl"]), _listed(self._annotation["symbol"])
        older = {gene: self.approved.get(symbol.upper(), "") for gene, symbol in zip(ids, symbols, strict=True)}
        return older | dict(zip(_listed(self._hgnc["ensembl"]), self.symbols, strict=True))

    @cached_property
    def probes(self) -> dict[str, str]:
        files = ("probes_affy_u133plus2.tsv.gz", "probes_illumina_ht12.tsv.gz")
        pairs = (pair for file in files for pair in zip(*map(_listed, _read(file, "probe", "symbol")), strict=True))
        return {probe.upper(): match[0] for probe, symbol in pairs if (match := self.by_symbol(symbol.upper()))}

    def lengths(self, symbols: Sequence[str]) -> np.ndarray:
        """Bases in the union of each gene's exons. NaN if unknown."""
        return np.array([self._lengths.get(symbol, np.nan) for symbol in symbols], np.float32)

    @cached_property
    def _lengths(self) -> dict[str, float]:
        """Of each approved gene, by its Ensembl id or else by its symbol."""
        known = self._annotation[::-1]  # of two rows for a symbol, the last
        rows = compute.coalesce(*(compute.index_in(self._hgnc[key], known[key]) for key in ("ensembl", "symbol")))
        return dict(
            zip(self.symbols, known["length_bp"].take(rows).cast(pa.float32()).to_numpy().tolist(), strict=True)
        )

    @cached_property
    def _annotation(self) -> pa.Table:
        return _read("gene_lengths.tsv.gz", "ensembl", "symbol", "length_bp")

    def _unambiguous(self, column: str) -> dict[str, str]:
        """A name that several genes have borne maps to "" and so to none of them."""
        lists = compute.split_pattern(compute.utf8_upper(self._hgnc[column].combine_chunks()), "|")
        spellings, rows = lists.flatten().dictionary_encode(), lists.value_parent_indices().to_numpy()
        codes, bearer = spellings.indices.to_numpy(), np.empty(len(spellings.dictionary), int)
        bearer[codes] = rows
        bearer[codes[bearer[codes] != rows]] = -1
        symbols = np.array([*self.symbols, ""], object)[bearer].tolist()
        return dict(zip(spellings.dictionary.to_numpy(zero_copy_only=False).tolist(), symbols, strict=True))

    def by_symbol(self, name: str, aliases: bool = True) -> Match | None:
        if name in self.approved:
            return self.approved[name], Claim.APPROVED
        if name in self.previous:
            return (self.previous[name], Claim.PREVIOUS) if self.previous[name] else None
        if aliases and (symbol := self.aliases.get(name)):
            return symbol, Claim.ALIAS
        return self.by_symbol(name.replace(".", "-"), aliases) if "." in name else None  # R writes HLA-A as HLA.A

    def by_date(self, name: str) -> Match | None:
        """Undo Excel's 2-Sep for SEPT2. 1-Mar stays unmatched: it was MARCH1 or MARC1."""
        date = DATE.fullmatch(name)
        if not date or (date["iso_day"] == "01" and "2002" <= date["year"] <= "2015"):  # SEPT7 as September 2007
            return None
        month = MONTHS.get(date["month"] or date["month_first"]) or MONTH_NUMBERS.get(date["iso_month"], "")
        day = int(date["day"] or date["day_last"] or date["iso_day"] or 0)
        readings = {self.previous.get(f"{family}{day}", "") for family in DATE_FAMILIES.get(month, ())} - {""}
        return (readings.pop(), Claim.PREVIOUS) if len(readings) == 1 else None

    def match(self, name: str, numbers_are_entrez: bool, aliases: bool = True) -> Match | None:
        name = name.strip().upper()
        if name in self.approved:
            return self.approved[name], Claim.APPROVED
        if name in EMPTY:  # though NA was once the symbol of XK
            return None
        symbol = None
        if ensembl := ENSEMBL.search(name):
            symbol = self.ensembl.get(ensembl[0])
        elif probe := PROBE.fullmatch(name):
            symbol = self.probes.get(probe[1] or probe[2])
        elif numbers_are_entrez:
            symbol = self.entrez.get(name.removeprefix("X").removesuffix(".0"))
        if symbol:
            return symbol, Claim.APPROVED
        if len(parts := SEVERAL.split(name)) > 1:
            first = next(filter(None, (self.match(part, numbers_are_entrez, aliases) for part in parts)), None)
            return first and (first[0], max(first[1], Claim.PREVIOUS))
        if len(parts := JOINED.split(name)) > 1:
            is_id = sum(map(str.isdecimal, parts)) == 1  # several numbers are scores, places or counts of probes
            in_order = parts if name.endswith(")") else reversed(parts)  # in "ESR1 (2)", the symbol has the last word
            return _best(self.match(part, is_id, aliases) for part in in_order)
        return self.by_symbol(name, aliases) or self.by_date(name)


@cache
def genes() -> Genes:
    return Genes()


def read_ahead() -> None:
    """For a thread of its own: the tables that every file needs, which Arrow reads without holding up Python."""
    genes().lengths(["ESR1"])


def _best(matches: Iterable[Match | None]) -> Match | None:
    return min(filter(None, matches), key=lambda match: match[1], default=None)


def id_type(ids: Sequence[str]) -> IdType:
    def type_of(name: str) -> IdType:
        if ENSEMBL.search(name):
            return IdType.ENSEMBL
        if PROBE.fullmatch(name):
            return IdType.PROBE
        return IdType.ENTREZ if re.fullmatch(r"X?\d+(\.0)?", name) else IdType.SYMBOL

    types = Counter(type_of(name.strip().upper()) for name in spaced(ids, 200) if name)
    return types.most_common(1)[0][0] if types else IdType.SYMBOL


def are_transcripts(ids: Sequence[str]) -> bool:
    sampled = spaced(ids, 200)
    return sum(TRANSCRIPT.match(name) is not None for name in sampled) > len(sampled) / 2


def is_gene(name: str) -> bool:
    """Aliases do not count: many are ordinary words."""
    return genes().match(name, numbers_are_entrez=True, aliases=False) is not None


def gene_share(ids: Sequence[str]) -> float:
    """The share of these labels that can hardly be anything but gene ids. Numbers count for less: most are a gene's."""
    ids = [name for name in spaced(ids, 500) if name]
    if not ids or is_row_numbers(ids):
        return 0
    entrez = id_type(ids) is IdType.ENTREZ
    if all(LIKE_A_SAMPLE.fullmatch(name) for name in ids) and len({name.rstrip("0123456789") for name in ids}) < 3:
        return 0
    matches = (genes().match(name, entrez, aliases=False) for name in ids if len(name) > 1)  # P and T were once genes
    return sum(match is not None for match in matches) / len(ids) * (0.7 if entrez else 1)


def names_genes(heading: str, cells: Sequence[str], least: float = 0.3) -> bool:
    """Whether a column holds gene ids. Any number is some gene's Entrez id by chance, so numbers need a heading too."""
    is_headed = re.search("gene|entrez|ncbi|locus", heading.lower())
    return (
        bool(is_headed or id_type(cells) is not IdType.ENTREZ)
        and gene_share([cell for cell in cells if cell not in EMPTY]) > least
    )


def is_row_numbers(ids: Sequence[str]) -> bool:
    if len(ids) < 2 or not all(name.isdecimal() and len(name) < 16 for name in ids):
        return False
    return len({int(after) - int(before) for before, after in pairwise(ids)}) == 1


@dataclass(frozen=True, eq=False)
class GeneMap:
    rows: dict[str, list[int]]  # the rows of each gene, in order of symbol
    id_type: IdType = IdType.SYMBOL
    ids: Sequence[str] = ()  # the column that was matched first
    unmatched: Sequence[str] = ()
    foreign: Sequence[str] = ()  # the rows of another species, which are left out
    repaired_dates: Sequence[str] = ()
    lost_dates: Sequence[str] = ()
    negatives: Sequence[int] = ()  # the rows of probes that have no gene, and so measure the background

    @cached_property
    def symbols(self) -> tuple[str, ...]:
        return tuple(self.rows)

    @cached_property
    def first_rows(self) -> np.ndarray:
        return np.array([rows[0] for rows in self.rows.values()], np.intp)

    @cached_property
    def repeated(self) -> list[str]:
        return [symbol for symbol, rows in self.rows.items() if len(rows) > 1]

    @cached_property
    def _further_rows(self) -> list[np.ndarray]:
        """The genes that have a second row, with those rows; then those with a third, and so on."""
        repeats = [[(gene, row) for row in rows[1:]] for gene, rows in enumerate(self.rows.values()) if len(rows) > 1]
        return [np.array([pair for pair in layer if pair]).T for layer in zip_longest(*repeats)]

    def gather(self, values: np.ndarray) -> np.ndarray:
        """From samples x rows to new float32 samples x genes. Of a gene's rows, each sample takes its highest."""
        gathered = np.take(values, self.first_rows, axis=1).astype(np.float32, copy=False)
        for places, rows in self._further_rows:
            gathered[:, places] = np.fmax(gathered[:, places], values[:, rows])
        return gathered

    def without(self, symbols: Iterable[str]) -> "GeneMap":
        dropped = set(symbols)
        if not dropped:
            return self
        return replace(self, rows={name: rows for name, rows in self.rows.items() if name not in dropped})


def map_genes(columns: Sequence[Sequence[str]]) -> GeneMap:
    """Match each row by the first of its id columns, or by another where that one names a gene more surely."""
    kind, table = id_type(columns[0]), genes()
    are_entrez = kind is IdType.ENTREZ
    approved, surely = table.approved, Claim.APPROVED  # most ids need no more than this
    matches = [(approved[name], surely) if name in approved else table.match(name, are_entrez) for name in columns[0]]
    for column in columns[1:]:
        entrez = id_type(column) is IdType.ENTREZ
        for row, match in enumerate(matches):
            if match is None or match[1] > surely:
                other = table.match(column[row], entrez)
                matches[row] = _best((match, other and (other[0], max(other[1], Claim.PREVIOUS))))
    foreign = set().union(*map(_foreign_rows, columns))
    unknown = (row for row, match in enumerate(matches) if not match)
    negatives = [row for row in unknown if any(NEGATIVE_PROBE.match(column[row]) for column in columns)]
    claims: dict[str, Claim] = {}
    rows: dict[str, list[int]] = {}
    for row, match in enumerate(matches):
        if match and row not in foreign:
            symbol, claim = match
            if symbol not in claims or claim < claims[symbol]:
                claims[symbol], rows[symbol] = claim, [row]
            elif claim == claims[symbol]:
                rows[symbol].append(row)
    named = enumerate(zip(columns[0], matches, strict=True))
    doubtful = [
        (name, match) for row, (name, match) in named if (not match or match[1] > surely) and row not in foreign
    ]
    dates = [(name, match) for name, match in doubtful if kind is IdType.SYMBOL and _is_date(name.upper())]
    return GeneMap(
        rows={symbol: rows[symbol] for symbol in sorted(rows)},
        id_type=kind,
        ids=columns[0],
        foreign=[columns[0][row] for row in sorted(foreign)],
        unmatched=[name for name, match in doubtful if not match and not _is_no_gene(name)],
        repaired_dates=[f"{name} as {match[0]}" for name, match in dates if match],
        lost_dates=[name for name, match in dates if not match],
        negatives=negatives,
    )


def _is_no_gene(name: str) -> bool:
    """The summaries of HTSeq and STAR, and negative probes."""
    return name.startswith(("__", "N_")) or NEGATIVE_PROBE.match(name) is not None


def _foreign_rows(ids: Sequence[str]) -> set[int]:
    """The mouse's rows in a xenograft or a mouse study. Esr1 is a way to write ESR1, unless both are there."""
    suspects = [row for row, name in enumerate(ids) if not name.isupper() or name.startswith(("ENS", "H2-", "MM"))]
    marked = {row for row in suspects if not ids[row].startswith("ENSG0") and OTHER_SPECIES.fullmatch(ids[row])}
    in_mouse_case = {row for row in suspects if MOUSE_CASE.fullmatch(ids[row])}
    names = set(ids) if in_mouse_case else ()
    twins = {row for row in in_mouse_case if ids[row].upper() in names}
    if len(twins) >= 3 or len(marked & in_mouse_case) > 0.005 * len(in_mouse_case) or len(marked) > 0.005 * len(ids):
        return marked | in_mouse_case
    return twins


def _is_date(name: str) -> bool:
    date = DATE.fullmatch(name)
    return date is not None and (date["month"] or date["month_first"] or "MAR") in MONTHS
