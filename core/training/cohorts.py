"""Each reference cohort, described once. Everywhere else a cohort is known by its key."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from enum import Enum, auto

OWN = "own/"  # a user's cohort is a folder in here, and its key is its path


class Use(Enum):
    LABELLED = auto()  # has enough PAM50 genes and both ER groups to be labelled by centring; every step may learn
    PLATFORM = auto()  # teaches the profile model its platform, and nothing else
    OTHER = auto()  # a test, unless a step names it


@dataclass(frozen=True)
class Reference:
    key: str
    study: str
    title: str
    platform: str  # cohorts of one platform are left out of training together
    expression: str
    units: str
    use: Use = Use.OTHER
    clinical: str = ""
    portal_sheets: tuple[str, ...] = ()  # cBioPortal's clinical files, joined to `clinical`
    alterations: tuple[str, ...] = ()
    patients_of: str = ""  # the cohort whose patients these are, measured again
    ids: str = ""  # a pattern that this study's sample ids follow, in any public copy
    pathology: dict[str, str] = field(default_factory=dict)  # marker: the column that holds the pathologist's report
    published: str = ""  # the column of the study's own PAM50 calls
    tnbc_type: str = ""  # the column of Lehmann's types
    outcome: tuple[str, ...] = ()  # the columns of time and event
    dead_probes: tuple[str, ...] = ()
    strata: tuple[str, ...] = ()  # the matrix is a biased subset: these columns weight it back to the whole study
    her2_high_share: float | None = None  # where selection has moved it far from a population's


REFERENCES: dict[str, Reference] = {}


def _add(reference: Reference) -> str:
    REFERENCES[reference.key] = reference
    return reference.key


def _same_names(*markers: str) -> dict[str, str]:
    return {marker: marker for marker in markers}


def _tcga_again(key: str, pipeline: str, expression: str, units: str) -> Reference:
    names = {"key": key, "title": f"TCGA ({pipeline})", "platform": f"RNA-seq, {pipeline}", "patients_of": TCGA}
    return replace(REFERENCES[TCGA], **names, expression=expression, units=units)  # type: ignore[arg-type]


# fmt: off
TCGA = _add(Reference(
    "tcga", "TCGA-BRCA", "TCGA (counts)", "RNA-seq, HTSeq", "tcga/counts.parquet", "counts", Use.LABELLED,
    "tcga/clinical.csv", alterations=("tcga/mutations.maf.gz", "tcga/cna_gistic.tsv.gz"), ids=r"TCGA.\w\w.\w{4}.*",
    pathology={"er": "er_ihc", "pr": "pr_ihc", "her2": "her2_final"}, published="pam50_published",
    tnbc_type="tnbctype4_lehmann2021", outcome=("OS_days", "OS"),
))
TCGA_STAR = _add(_tcga_again("tcga_star", "STAR", "tcga/pam50_star_log2fpkm.tsv.gz", "log2-fpkm"))
TCGA_RSEM = _add(_tcga_again("tcga_rsem", "RSEM", "../example/expression.tsv.gz", "log2-rsem"))
SCANB = _add(Reference(
    "scanb", "SCAN-B (GSE96058)", "SCAN-B (RNA-seq)", "RNA-seq, SCAN-B", "scanb/log2fpkm.tsv.gz", "log2-fpkm-0.1",
    Use.LABELLED, "scanb/clinical.csv", ids=r"F\d{3,4}(repl)?|GSM25(28|29|30)\d{3}|GSM2531[0-4]\d\d",
    pathology={"er": "er_status", "pr": "pr_status", "her2": "her2_status", "ki67": "ki67_status", "grade": "nhg"},
    published="pam50", strata=("er_status", "pam50"),
))
# METABRIC's ER_STATUS, PR_STATUS and HER2_STATUS come from its arrays, not from pathology.
METABRIC = _add(Reference(
    "metabric", "METABRIC", "METABRIC (Illumina)", "Illumina", "metabric/data_mrna_illumina_microarray.txt",
    "log2-array", Use.LABELLED, "metabric-extra/labels.csv",
    portal_sheets=("metabric/data_clinical_patient.txt", "metabric/data_clinical_sample.txt"), ids=r"MB.\d{4}",
    pathology={"er": "ER_IHC", "grade": "GRADE"}, published="pam50_published", tnbc_type="tnbctype4_lehmann",
    outcome=("RFS_MONTHS", "RFS_STATUS"), dead_probes=("MYBL2", "ORC6"), her2_high_share=0.0,
))
METABRIC_ER_NEGATIVE = _add(replace(
    REFERENCES[METABRIC], key="metabric_er_negative", title="METABRIC (ER-negative)", use=Use.OTHER,
    expression="metabric-extra/er_negative_log2.tsv.gz", patients_of=METABRIC, her2_high_share=None,
))
METABRIC_INTCLUST = _add(Reference(
    "metabric_intclust", "METABRIC", "METABRIC (discovery, z-scores)", "Illumina", "metabric-intclust/zscores.tsv.gz",
    "centred", Use.OTHER, "metabric-intclust/clinical.csv", patients_of=METABRIC, ids=REFERENCES[METABRIC].ids,
))
EXPO = _add(Reference(
    "expo", "expO (GSE2109)", "expO (Affymetrix)", "Affymetrix U133", "expo/log2.tsv.gz", "log2-array", Use.LABELLED,
    "expo/clinical.csv", pathology=_same_names("er", "pr", "her2", "grade"),
))
VDX = _add(Reference(
    "vdx", "GSE2034", "GSE2034 (Affymetrix)", "Affymetrix U133", "vdx/log2.tsv.gz", "log2-array", Use.LABELLED,
    "vdx/clinical.csv", ids=r"VDX_\d+|GSM36[89]\d\d|GSM370[0-5]\d", pathology=_same_names("er", "grade"),
    outcome=("t.dmfs", "e.dmfs"),
))
GSE31448 = _add(Reference(
    "gse31448", "GSE31448", "GSE31448 (Affymetrix)", "Affymetrix U133", "gse31448/log2.tsv.gz", "log2-array",
    Use.LABELLED, ids=r"GSM781(29\d|[3-5]\d\d)",
))
CALGB = _add(Reference(
    "calgb9741", "CALGB 9741 (GSE74821)", "CALGB 9741 (NanoString)", "NanoString", "calgb9741/counts.tsv.gz",
    "nanostring", Use.LABELLED, ids=r"GSM1934[7-9]\d\d|GSM1935\d{3}",
))
DUKE = _add(Reference(
    "duke", "the Duke cohort (GSE3143)", "Duke (Affymetrix U95)", "Affymetrix U95", "duke/log2.tsv.gz", "log2-array",
    Use.PLATFORM, "duke/clinical.csv", ids=r"KF.\d{3}|T(9\d|0[01]).0\d{3}", outcome=("os_months", "os_event"),
    dead_probes=("ESR1",), her2_high_share=0.3,
))
ISPY2 = _add(Reference(
    "ispy2", "I-SPY2 (GSE173839)", "I-SPY2 (Agilent, FFPE)", "Agilent", "ispy2/log2.tsv.gz", "log2-array", Use.OTHER,
    "ispy2/clinical.csv",
))
METASTASES = _add(Reference(
    "metastases", "GSE46141", "GSE46141 (metastases)", "Affymetrix, Rosetta's", "metastases/log2.tsv.gz", "log2-array",
    Use.OTHER, "metastases/clinical.csv",
))
NKI = _add(Reference(
    "nki", "NKI", "NKI (two-colour)", "Two-colour, NKI", "nki/log2ratio.tsv.gz", "centred", Use.OTHER,
    "nki/clinical.csv", outcome=("dmfs_days", "dmfs_event"),
))
UNC = _add(Reference(
    "unc", "UNC", "UNC (two-colour)", "Two-colour, UNC", "unc/log2ratio.tsv.gz", "centred", Use.OTHER,
    "unc/clinical.csv", published="pam50_published",
))
NEOADJUVANT = _add(Reference(
    "neoadjuvant", "GSE25066 and GSE16446", "Neoadjuvant (z-scores)", "Z-scores", "neoadjuvant/zscores.tsv.gz",
    "centred", Use.OTHER, "neoadjuvant/clinical.csv", published="pam50_published",
))
# fmt: on

# Specimens of other kinds, which are no platform's reference.
CELL_LINES, CELL_LINE_SHEET = "cell-lines/log2fpkm.tsv.gz", "cell-lines/clinical.csv"
REPLICATES, REPLICATE_SHEET = "bone-pairs/counts.tsv.gz", "bone-pairs/clinical.csv"
PSEUDOBULK = "pseudobulk/counts.tsv.gz"
OTHER_ORGANS = {
    "other-organs/endometrium_log2.tsv.gz": "log2-rsem",
    "other-organs/ovary_log2_array.tsv.gz": "log2-array",
}
OTHER_FILES = (CELL_LINES, CELL_LINE_SHEET, REPLICATES, REPLICATE_SHEET, PSEUDOBULK, *OTHER_ORGANS)

PIPELINES = (TCGA, TCGA_RSEM, TCGA_STAR)
UNCENTRED = tuple(key for key, known in REFERENCES.items() if known.units != "centred")


def described(key: str) -> Reference:
    """A user's own cohort has the clinical fields that ingest recognises, and is a platform by itself."""
    if key in REFERENCES:
        return REFERENCES[key]
    name, markers = key.removeprefix(OWN), _same_names("er", "pr", "her2", "ki67", "grade")
    return Reference(key, name, name, key, key, "", Use.LABELLED, pathology=markers)


def title(key: str) -> str:
    return described(key).title


def platform_of(key: str) -> tuple[str, ...]:
    """The cohorts to leave out for this one's platform to be unseen."""
    platform, taught = described(key).platform, (known for known in REFERENCES.values() if known.use is not Use.OTHER)
    return tuple(known.key for known in taught if known.platform == platform) or (key,)


def by_platform(keys: Iterable[str]) -> dict[str, tuple[str, ...]]:
    grouped: dict[str, tuple[str, ...]] = {}
    for key in keys:
        platform = described(key).platform
        grouped[platform] = (*grouped.get(platform, ()), key)
    return grouped
