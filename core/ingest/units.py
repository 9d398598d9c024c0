"""The units that expression comes in. Imported by `subtypes --help`, so it needs no library."""

import re
from dataclasses import dataclass
from enum import StrEnum

from subtype_explorer.errors import InputError


class Quantity(StrEnum):
    COUNTS = "counts"
    RSEM = "rsem"
    CPM = "cpm"
    TPM = "tpm"
    FPKM = "fpkm"
    FPKM_UQ = "fpkm-uq"
    TAG_COUNTS = "tag-counts"
    ARRAY = "array"
    NANOSTRING = "nanostring"
    CENTRED = "centred"

    @property
    def grows_with_length(self) -> bool:
        return self in (Quantity.COUNTS, Quantity.RSEM, Quantity.CPM)

    @property
    def is_rna_seq(self) -> bool:
        return self not in (Quantity.ARRAY, Quantity.NANOSTRING, Quantity.CENTRED)


NAMES = {
    Quantity.COUNTS: "read counts",
    Quantity.RSEM: "RSEM or normalised counts",
    Quantity.CPM: "CPM",
    Quantity.TPM: "TPM",
    Quantity.FPKM: "FPKM",
    Quantity.FPKM_UQ: "upper-quartile FPKM",
    Quantity.TAG_COUNTS: "3′ tag counts",
    Quantity.ARRAY: "array intensity",
    Quantity.NANOSTRING: "NanoString counts",
    Quantity.CENTRED: "z-scores or centred log ratios",
}
SYNONYMS = {
    "count": "counts", "raw-counts": "counts", "rpkm": "fpkm", "microarray": "array", "intensity": "array",
    "centered": "centred", "zscore": "centred", "zscores": "centred", "z-score": "centred", "z-scores": "centred",
}  # fmt: skip
SHORTHANDS = {"vst": "vst-rsem", "rlog": "log2-rsem-0", "logcpm": "log2-cpm-0", "log-cpm": "log2-cpm-0"}
BITS = {"vst": 1.0, "log2": 1.0, "ln": 1.4426950408889634, "log10": 3.321928094887362}  # per unit of each
LARGEST_LOG = 32  # no logged expression is larger; hardly any linear profile is smaller
GRAMMAR = re.compile(r"(?:(log2|log10|ln|vst)-?)?([a-z-]+?)(?:-(\d+(?:\.\d+)?))?")


@dataclass(frozen=True)
class Units:
    quantity: Quantity
    log: str = ""  # a key of BITS, in which "vst" is DESeq2's transformation; empty for linear values
    offset: float = 1  # added before the logarithm was taken

    @classmethod
    def parse(cls, text: str) -> "Units":
        """Read "counts", "log2-tpm" or "log2-fpkm-0.1"."""
        key = re.sub(r"[\s_()+]+", "-", text.lower()).strip("-")
        found = GRAMMAR.fullmatch(SHORTHANDS.get(key, key))
        name = SYNONYMS.get(found[2], found[2]) if found else ""
        if not found or name not in NAMES:
            raise InputError(
                f"'{text}' is not a unit. Give one of {', '.join(Quantity)}, with log2- before it for logged values "
                "and, if the offset is not 1, the offset after it: log2-fpkm-0.1."
            )
        return cls(Quantity(name), found[1] or "", float(found[3] or 1))

    @property
    def key(self) -> str:
        offset = f"-{self.offset:g}" if self.offset != 1 else ""
        return f"{self.log}-{self.quantity}{offset}" if self.log else str(self.quantity)

    @property
    def treatment(self) -> tuple[object, ...]:
        """Units with the same treatment, such as TPM and FPKM, give the same calls."""
        kind = self.quantity.grows_with_length if self.quantity.is_rna_seq else self.quantity
        return kind, BITS.get(self.log)

    @property
    def label(self) -> str:
        name = NAMES[self.quantity]
        if not self.log or self.quantity is Quantity.CENTRED:
            return name
        if self.log == "vst":
            return "DESeq2's variance-stabilised counts"
        offset = f" + {self.offset:g}" if self.offset and self.quantity is not Quantity.ARRAY else ""
        return f"{self.log}({name}{offset})"


def choices(*keys: str) -> dict[str, str]:
    return {key: Units.parse(key).label for key in keys}


UNITS = choices(
    *Quantity,
    *(f"log2-{quantity}" for quantity in Quantity if quantity is not Quantity.CENTRED),
    *(f"log2-{quantity}-0.1" for quantity in ("counts", "rsem", "cpm", "tpm", "fpkm")),
    "log2-rsem-0", "log2-cpm-0", "log2-tpm-0", "vst-rsem",
    "ln-counts", "ln-cpm", "ln-tpm", "log10-counts", "log10-tpm", "log10-array",
)  # fmt: skip
