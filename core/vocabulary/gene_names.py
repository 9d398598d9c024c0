"""Genes as people type and paste them: old symbols, proteins' names and ids, to the symbols that a cohort has."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import islice

import pandas as pd

from ..ingest.findings import some
from ..ingest.genes import genes

MOST_LISTED = 12
# What a pathologist means by names that HGNC lists for several genes, or for none.
STAINS = {
    "ER": "ESR1", "ERALPHA": "ESR1", "PR": "PGR", "HER2NEU": "ERBB2", "P16": "CDKN2A", "PD1": "PDCD1",
    "ECADHERIN": "CDH1", "CK14": "KRT14", "CK17": "KRT17",
}  # fmt: skip


@dataclass(frozen=True)
class Resolved:
    symbols: dict[str, str]  # for each name that was found, the cohort's symbol
    absent: list[str]  # as typed

    @property
    def genes(self) -> list[str]:
        """Each gene once, in the order given."""
        return list(dict.fromkeys(self.symbols.values()))

    @property
    def notes(self) -> list[str]:
        """Which names were read as other symbols, and which were not found."""
        renamed = [f"{name} as {symbol}" for name, symbol in self.symbols.items() if name.upper() != symbol.upper()]
        parts = (("Read", renamed), ("Not in this cohort's files:", self.absent))
        return [f"{opening} {some(names, MOST_LISTED)}." for opening, names in parts if names]


def split_names(text: str) -> list[str]:
    """The names in pasted text, each once."""
    return list(dict.fromkeys(re.findall(r"""[^\s,;"']+""", text)))


def approved_symbol(name: str) -> str:
    """HGNC's symbol for a symbol in any case, an old one, an alias or an id. An unknown name stays as it is."""
    bare = _bare(name)
    if bare in STAINS:
        return STAINS[bare]
    match = genes().match(name, numbers_are_entrez=True)
    return match[0] if match else _without_punctuation().get(bare) or name


def resolve(names: Iterable[str], known: Collection[str]) -> Resolved:
    """Find each name among the `known` symbols, such as a matrix's columns."""
    symbols, absent = {}, []
    spellings: dict[str, str] = {}
    for name in dict.fromkeys(names):
        if name in known:
            symbols[name] = name
            continue
        spellings = spellings or dict(_in_capitals(known))
        if symbol := spellings.get(name.upper()) or spellings.get(approved_symbol(name).upper()):
            symbols[name] = symbol
        else:
            absent.append(name)
    return Resolved(symbols, absent)


def search(typed: str, known: Collection[str], most: int) -> dict[str, str]:
    """The `known` genes that `typed` may stand for, best first. Each label holds the typed text: "ERBB2 (HER2)"."""
    typed = typed.strip()
    if not typed:
        return {gene: gene for gene in islice(known, most)}
    start = typed.upper()
    begun = [gene for capitals, gene in _in_capitals(known) if capitals.startswith(start)]
    begun.sort(key=lambda gene: (len(gene), gene))
    meant = {gene: gene if gene in begun else f"{gene} ({typed})" for gene in resolve([typed], known).genes}
    return dict(list((meant | {gene: gene for gene in begun}).items())[:most])


def _in_capitals(known: Collection[str]) -> list[tuple[str, str]]:
    """Each symbol in capitals, and as it is. A cohort's are kept, since a search asks at every key."""
    return _with_capitals(tuple(known.tolist() if isinstance(known, pd.Index) else known))


@lru_cache(4)
def _with_capitals(symbols: tuple[str, ...]) -> list[tuple[str, str]]:
    return [(symbol.upper(), symbol) for symbol in symbols]


@cache
def _without_punctuation() -> dict[str, str]:
    """So that Ki67 finds Ki-67. A spelling that several genes share maps to none of them."""
    table = genes()
    found: dict[str, str] = {}
    for names in (table.aliases, table.previous, table.approved):  # each overrides the one before
        own: dict[str, str] = {}
        for name, symbol in names.items():
            bare = _bare(name)
            own[bare] = symbol if own.get(bare, symbol) == symbol else ""
        found |= own
    return found


def _bare(name: str) -> str:
    return name.strip().upper().replace("-", "").replace("/", "").replace("Α", "ALPHA")
