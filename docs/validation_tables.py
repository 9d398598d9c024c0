"""How the Validation page arranges the stored figures: like measures side by side, and each way of measuring said once.

A row is a label and the names of its measures, one for each column. A measure that no table names is listed by itself.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

BLANK = ""
MEASURED = " | "  # between a name and the start of its `how`, where two measures share the name


@dataclass(frozen=True)
class Table:
    introduction: str  # the data, and what the model had not seen
    columns: tuple[str, ...]
    rows: Mapping[str, Sequence[str]]


def each(pattern: str, *fills: str | None) -> list[str]:
    """The names of a row's measures. None leaves that cell empty."""
    return [BLANK if fill is None else pattern.format(fill) for fill in fills]


def listed(introduction: str, names: Mapping[str, str]) -> Table:
    """A table of one measure a row."""
    return Table(introduction, ("Value",), {label: [name] for label, name in names.items()})


SCANB, METABRIC, EXPO = "SCAN-B (RNA-seq)", "METABRIC (Illumina)", "expO (Affymetrix)"
GSE2034, GSE31448 = "GSE2034 (Affymetrix)", "GSE31448 (Affymetrix)"
CALGB, DUKE = "CALGB 9741 (NanoString)", "Duke (Affymetrix U95)"
MIXED, READS, CALLS = ("25%", "50%"), ("100,000", "20,000"), ("four-class PAM50", "BCC")
SHARES, KNOWN = ("0 to 0.1", "0.1 to 0.3", "0.3 to 1"), ("known", "unseen")
CENTRED, MARKERS = ("Four-class PAM50", "BCC"), ("ER", "PR", "HER2")
HELD_OUT = ("cross-validated by patient", "platform left out of training")
SIZES = ("1 sample", "8 samples", "100 samples")
MISREAD = "BCC and PAM50 calls changed by units misread without a question"
IN_RANGE = "Between the 10th and the 90th percentile, ESR1, ERBB2, proliferation and ROR"
EXPERIMENT = "The paper's experiment, METABRIC {}: Fleiss' kappa"
LARGEST = "Largest proportion is the PAM50 subtype"

# The figures that a reviewer would cite, independent cohorts and labels first: what each is, and what was held out.
HEADLINES = {
    "Agreement with the published four classes: Neoadjuvant (z-scores)": (
        "Four-class PAM50 against the published calls of two neoadjuvant series",
        "The cohort",
    ),
    "C-index of ROR: NKI (two-colour)": ("ROR against distant metastasis in NKI, C-index", "The cohort"),
    "METABRIC discovery against its published four classes": (
        "Four-class PAM50 against METABRIC's published discovery calls, `normal_share` under 0.1",
        "The platform",
    ),
    "Agreement with TCGA's published calls": ("Four-class PAM50 against TCGA's published calls", "The patients"),
    "ER against pathology: TCGA": ("ER against TCGA's pathology", "The patients"),
    "PR against pathology: TCGA": ("PR against TCGA's pathology", "The patients"),
    "HER2 against pathology: TCGA": ("HER2 against TCGA's pathology", "The patients"),
    "HER2-high that is HER2-positive by IHC or ISH": ("BCC's HER2-high that is HER2-positive in TCGA", "The patients"),
    "BCC: all five classes": ("BCC against our derived labels in TCGA", "The patients"),
}

PAM50 = (
    Table(
        "Against NCN, in tumours with a `normal_share` under 0.1, on platforms that the model knows.",
        ("TCGA", "Other cohorts"),
        {
            f"{count.title()} classes": each(
                f"Agreement with NCN in {count} classes: {{}}", "TCGA", "the other cohorts together"
            )
            for count in ("four", "five")
        },
    ),
    Table(
        "The same in four classes, with the platform left out of the model and its calibration. The calibration's "
        "terms were chosen with these figures in view. The confidence is too low on Illumina and too high on U95.",
        ("Agreement", "Calibration error"),
        {
            label: [
                *each("Unseen platform, against NCN in four classes: {}", cohort),
                *each("Calibration error on an unseen platform: {}", platform),
            ]
            for label, cohort, platform in (
                (SCANB, SCANB, "RNA-seq, SCAN-B"),
                (METABRIC, METABRIC, "Illumina"),
                (CALGB, CALGB, "NanoString"),
                (DUKE, DUKE, "Affymetrix U95"),
                ("The three U133 cohorts", None, "Affymetrix U133"),
                ("expO (U133)", EXPO, None),
                ("GSE2034 (U133)", GSE2034, None),
                ("GSE31448 (U133)", GSE31448, None),
            )
        }
        | {
            "Each U133 cohort, the other two known": [
                "Another laboratory on a known platform, against NCN in four classes",
                BLANK,
            ]
        },
    ),
    Table(
        "Confidence and ROR over all cohorts, with a `normal_share` under 0.1 except in Duke's rows. Known risk groups "
        "are TCGA's; on unseen platforms every tumour is scored as small and node-negative.",
        ("Platform known", "Platform unseen"),
        {
            "Calibration error": each("Calibration error of the confidence: {} platforms", *KNOWN),
            "The same against the published LumA and LumB": [
                "Calibration error against other laboratories' LumA-LumB border",
                BLANK,
            ],
            "Calls flagged as close": each("Calls flagged as close: {} platforms", *KNOWN),
            "Other calls that equal NCN's": each(
                "Agreement with NCN of the five-class calls not flagged: {} platforms", *KNOWN
            ),
            "ROR's group equals NCN's": each("ROR risk group against NCN's{}", "", ": unseen platforms"),
            "ROR's mean gap from NCN's": [BLANK, "ROR against NCN's, mean gap in points: unseen platforms"],
            "Duke's luminal calls that are LumB": each(
                f"Luminal calls that are LumB: {DUKE}{MEASURED}Platform {{}}", "known", "left out"
            ),
            "Their median confidence": each(
                f"Median confidence of the luminal calls: {DUKE}{MEASURED}Platform {{}}", "known", "left out"
            ),
        },
    ),
)

BCC = (
    Table(
        "In TCGA, against our derived labels, with genes and settings chosen inside the folds.",
        ("F1, `normal_share` under 0.1", "F1, all tumours", "Share of tumours"),
        {
            subtype: [*each(f"BCC F1: {subtype}{{}}", "", ", whatever the normal_share"), f"Share of {subtype}"]
            for subtype in ("Basal", "HER2-high", "HER2-low")
        }
        | {subtype: [BLANK, BLANK, f"Share of {subtype}"] for subtype in ("LumA", "LumB")},
    ),
    listed(
        "Also in TCGA, except that Ki67 comes from SCAN-B's low-risk luminal tumours. The first two calibration errors "
        "are for a `normal_share` under 0.1. A margin is the log2 or PROGENy distance of HER2-low's median from the "
        "nearest other subtype's; above 0, the paper's finding holds.",
        {
            "F1 of HER2-low from 50 genes": "BCC F1: HER2-low, from the 50 genes alone",
            "Calibration error": "BCC calibration error, counts",
            "The same from 50 genes": "BCC calibration error, 50-gene STAR file",
            "The same against labels derived again": "BCC calibration error, against labels derived again",
            "Calls flagged as close": "BCC calls flagged as close",
            "Other calls that are right": "BCC calls not flagged as close that equal the label",
            "Right at a confidence over 0.99": "BCC calls of confidence over 0.99 that equal the label",
            "Ki67 above 20% that is LumB": "Ki67 above 20% that is LumB (recall)",
            **{
                name: name
                for name in (
                    "LumB that has Ki67 above 20%",
                    "LumB score against Ki67, AUC",
                    "Luminal tumours that are LumB",
                    "Basal with TP53 mutation",
                    "LumA with PIK3CA mutation",
                    "LumA with CDH1 mutation",
                    "HER2-high with ERBB2 amplification",
                    "HER2-high that is amplified by ISH",
                    "HER2-high in the High ERBB2 band",
                )
            },
            "HER2-low in the Medium band": "HER2-low subtype in the Medium ERBB2 band",
            "HER2-low that is HER2-positive": "HER2-low subtype that is HER2-positive by IHC or ISH",
            "HER2-low with ERBB2 amplification": "HER2-low subtype with ERBB2 amplification",
            "Triple-negative HER2-low that is LAR": "Triple-negative HER2-low subtype that is LAR",
            "LAR that is HER2-low": "LAR that is the HER2-low subtype",
            **{
                f"Margin of {finding}": f"HER2-low subtype has the {finding}: margin in {units}"
                for finding, units in (
                    ("highest EGFR", "log2"),
                    ("highest CLDN8", "log2"),
                    ("lowest IGF1R", "log2"),
                    ("highest androgen pathway", "PROGENy SD"),
                    ("lowest oestrogen pathway", "PROGENy SD"),
                )
            },
        },
    ),
    Table(
        "These cohorts were left out of the trees and of the platform correction. METABRIC's first two rows come from "
        "its ER-negative file.",
        ("SCAN-B", "expO", "METABRIC"),
        {
            label: each(f"{{}}: {label}", *cohorts)
            for label, cohorts in {
                "HER2-high that is HER2-positive": (SCANB, EXPO, "METABRIC (ER-negative)"),
                "HER2-positive that is HER2-high": (SCANB, EXPO, "METABRIC (ER-negative)"),
                "HER2-negative that is not HER2-high": (None, None, METABRIC),
                "Basal that is ER-negative": (SCANB, EXPO, METABRIC),
                "luminal that is ER-positive": (SCANB, EXPO, METABRIC),
                "triple-negative HER2-low subtype that is LAR": (None, None, METABRIC),
            }.items()
        },
    ),
    Table(
        "So were these, for which we have no pathology.",
        ("GSE31448", "CALGB 9741"),
        {
            f"Share of {subtype}": each(f"{{}}: share of {subtype}", GSE31448, CALGB)
            for subtype in ("Basal", "HER2-high", "HER2-low")
        }
        | {"Equals the cohort's own cluster": [BLANK, f"{CALGB}: call equals the cohort's own stepwise cluster"]},
    ),
)

STABILITY = (
    Table(
        "The share of TCGA's tumours that keep their call. The pipelines are counts, RSEM and STAR, and the figure is "
        "the worst pair's. The last row takes the shipped models, which have seen these tumours, from file to result.",
        ("Four-class PAM50", "BCC"),
        {
            "Across pipelines": each("Same {}call from counts, RSEM and STAR (worst pair)", "", "BCC "),
            "The same, two of them unseen": [
                "Same call from counts, RSEM and STAR (worst pair), with two pipelines unseen",
                BLANK,
            ],
            "A fifth of the genes missing": each(
                "Same {} fifth of the genes missing", "call with a random", "BCC call with a"
            ),
            "A fifth of a 50-gene panel missing": each(
                "Same {} fifth of a 50-gene panel missing", "call with a random", "BCC call with a"
            ),
            "The same without SHAP elimination": [
                BLANK,
                "Same BCC call with a fifth of the panel missing, without SHAP elimination",
            ],
            "Only 30 PAM50 genes": [
                "Same call from only 30 of the 50 genes",
                "Same BCC call from a panel at the floor of 30 genes",
            ],
            "Only 15, with other genes": [
                "Same call from 15 of the 50 and 80 other genes",
                "Same BCC call from a transcriptome at the floor of 15 PAM50 genes",
            ],
            "Alone, in a subset and reordered": [
                "Same results alone, in a subset and in another order",
                "Same BCC result alone, in a subset and in reverse order",
            ],
            "A fifth of the file's genes removed": each(
                "Same {} with a fifth of the file's genes removed", "pam50_4class", "bcc"
            ),
        },
    ),
)

NORMAL_TISSUE = (
    Table(
        "TCGA's tumours are mixed, by share of reads, with their matched normal tissue, which is held out with them. "
        "A withheld call counts as changed, and a confident one has a confidence of 0.9 or more.",
        ("25% normal", "50% normal"),
        {
            **{
                label: each(name, *MIXED)
                for call in CALLS
                for label, name in {
                    f"Same {call} call": f"Same {call} call with {{}} normal tissue",
                    f"{call} from 50 genes": f"Same {call} call with {{}} normal tissue, from the 50 genes",
                    f"{call} on simulated arrays": f"Same {call} call with {{}} normal tissue, on simulated arrays",
                    f"{call} changed, yet confident": (
                        f"Changed {call} call with a confidence of 0.9 or more, {{}} normal tissue"
                    ),
                }.items()
            },
            "Size of ROR's mean shift": each("Size of ROR's mean shift with {} normal tissue", *MIXED),
            "Same marker call": each("Same marker call with {} normal tissue", *MIXED),
            "Same `admixture_subtype`": each("Same largest proportion with {} normal tissue", *MIXED),
            "Mean shift of `p_luma`": each("pLumA: mean shift with {} normal tissue", *MIXED),
            "Mean error of `normal_share`": each("Mean error of normal_share with {} normal tissue", *MIXED),
            "Its AUC against unmixed": each("AUC of normal_share, {} against unmixed", "25%", None),
            "AUC from 50 genes": each("AUC of normal_share, {} against unmixed, from the 50 genes", "25%", None),
            "AUC on simulated arrays": each(
                "AUC of normal_share, {} against unmixed, on simulated arrays", "25%", None
            ),
        },
    ),
    Table(
        "Real tumours of every training cohort, by their `normal_share`. NCN reads the normal tissue too.",
        SHARES,
        {
            "Agreement with NCN in four classes": each("Agreement with NCN in four classes, normal_share {}", *SHARES),
            "Removal raises ROR by": each("Mean rise of ROR on removing normal tissue, normal_share {}", *SHARES),
            **{
                f"Removal keeps the {call} call": each(
                    "Tumours with a normal_share under 0.1 that keep their {} call", call, None, None
                )
                for call in CALLS
            },
        },
    ),
    Table(
        "ROR against relapse or metastasis.",
        ("METABRIC", "GSE2034"),
        {
            "C-index": each("C-index of ROR: {}", METABRIC, GSE2034),
            "Its gain from the removal": each(
                "Gain in that C-index from removing normal tissue: {}", METABRIC, GSE2034
            ),
        },
    ),
)

POOR_MEASUREMENTS = (
    Table(
        "TCGA's reads are drawn at random.",
        ("100,000 reads", "20,000 reads"),
        {
            label: each(name, *READS)
            for call in CALLS
            for label, name in {
                f"Same {call} call": f"Same {call} call from {{}} reads",
                f"{call} changed, yet confident": f"Changed {call} call with a confidence of 0.9 or more, {{}} reads",
            }.items()
        },
    ),
    listed(
        "These use the shipped models, which have seen the tumours unspoilt. The faults are simulated.",
        {
            "ERBB2 zeroed: HER2-high called HER2-negative": (
                "HER2-high tumours called HER2-negative when ERBB2 is zeroed"
            ),
            "ERBB2 zeroed: HER2-high kept": "HER2-high tumours still so called when ERBB2 is zeroed",
            "Marked with noise of 1.5 log2": "Marked by the quality check: noise of 1.5 log2 in every gene",
            "Marked with 0.7 log2 lost per doubling of length": (
                "Marked by the quality check: a loss of 0.7 log2 per doubling of length"
            ),
            "Real tumours marked as poor RNA": "Real tumours marked as poor RNA",
        },
    ),
)

CENTRED_DATA = (
    Table(
        "Up to 200 tumours of each reference cohort, at each share of ER-positive tumours, are z-scored among "
        "themselves. Only TCGA's are held out. The calls are compared with the uncentred ones.",
        CENTRED,
        {
            label: each(f"{{}} from z-scores equals the uncentred call: {label}", *CENTRED)
            for label in (
                "20% to 90% ER-positive",
                "the worst of those make-ups",
                "the worst cohort",
                "0% ER-positive",
                "100% ER-positive",
            )
        }
        | {
            "Calibration error": each("{} from z-scores: calibration error", *CENTRED),
            "ROR's mean gap in points": ["ROR from z-scores: mean gap in points", BLANK],
        },
    ),
    listed(
        "No model of ours has seen NKI or UNC. But the 70 genes were chosen on 61 of NKI's patients, and Parker's "
        "centroids were made from UNC's, so those two figures are partly circular.",
        {
            "C-index of the 70-gene score in NKI": "C-index of the 70-gene score: NKI (two-colour)",
            "UNC's published four classes": "Agreement with the published four classes: UNC (two-colour)",
        },
    ),
)

TISSUE = (
    Table(
        "Each figure is that of the worst cohort.",
        ("Platform known", "Platform unseen"),
        {
            "Tumours refused": each("Real tumours refused as not breast, {}", *HELD_OUT),
            "Primaries refused or atypical": each(
                "Primary tumours refused as not breast or flagged as atypical, {}", *HELD_OUT
            ),
            "Primaries with too little tumour": each(
                "Primary tumours with too little tumour for a call, {}", *HELD_OUT
            ),
        },
    ),
    Table(
        "In TCGA. Shuffling deals a sample's values to genes at random.",
        ("All genes", "50 genes"),
        {
            "Normal breast given no call": each(
                "Normal breast recognised and given no call, from {} genes", "all", "50"
            ),
            "Shuffled samples refused or flagged": each(
                "Shuffled samples refused or flagged, from {} genes", "all", "50"
            ),
        },
    ),
    listed(
        "No model has seen these, but the rules were written with them in view.",
        {
            "I-SPY2 (FFPE) refused or atypical": "Refused or flagged as atypical: I-SPY2 (Agilent, FFPE)",
            "Metastases (GSE46141) refused or atypical": "Refused or flagged as atypical: GSE46141 (metastases)",
            "Lymphoblast line refused": "Lymphoblast line refused, with no subtype",
            "Lung tumour refused": "Lung tumour refused, with no subtype",
        },
    ),
)

PREDICTED_MARKERS = (
    Table(
        "Agreement with pathology. Calibration is over every cohort that has reports.",
        MARKERS,
        {
            "TCGA, 50 genes": each("{} against pathology: TCGA's 50-gene file", *MARKERS),
            "SCAN-B": each("{} against pathology: SCAN-B", "ER", None, "HER2"),
            "expO left out": each("{}: expO", "ER", None, "HER2"),
            "expO, platform unseen": each("{}: expO, as a new platform", "ER", None, "HER2"),
            "METABRIC, platform unseen": each("{}: METABRIC, as a new platform", "ER", None, None),
            "Calibration error": each("Calibration error of predicted {}", *MARKERS),
            "Gene pairs, TCGA": each("Gene pairs against pathology, {}", *MARKERS),
            "The same by ER status": [BLANK, BLANK, "Gene pairs against pathology, HER2 by ER status"],
            "Gene pairs, expO left out": each("Gene pairs on expO, {}", "ER", None, "HER2"),
        },
    ),
    Table(
        "Ki67 is given as agreement, and grade as kappa.",
        ("Ki67", "Grade"),
        {
            "SCAN-B": ["Ki67 against pathology: SCAN-B", "Grade against pathology, kappa: SCAN-B"],
            "Its ER+ tumours, AUC": ["Ki67 within SCAN-B's ER+ tumours, AUC", BLANK],
            "expO left out": [BLANK, "Grade, kappa: expO"],
            "METABRIC, platform unseen": [BLANK, "Grade, kappa: METABRIC, as a new platform"],
            "Calibration error": each("Calibration error of predicted {}", "Ki67", "grade"),
            "Gene pairs, SCAN-B": each("Gene pairs against pathology, {}", "Ki67", "grade (kappa)"),
        },
    ),
    listed(
        "TCGA's calls of all five markers that stay the same, where the key genes remain.",
        {
            "From counts and from 50 genes": "Same marker call from TCGA's counts and 50-gene file",
            "From 80% of those": "Same marker call from 80% of the 50 genes",
            "From 60%": "Same marker call from 60% of the 50 genes",
        },
    ),
)

OTHER_CLASSIFIERS = (
    Table(
        "Each is judged against the labels that it learns: NCN's four classes, cohort-centred PAM50's five, "
        "pathology's receptor groups, and Lehmann's types. Inconsistent counts as wrong. Each cohort but TCGA was left "
        "out of training.",
        ("Gene pairs", "CM1 ensemble", "IHC signature", "TNBC type"),
        {
            "TCGA": [
                "Gene pairs against NCN, four classes",
                "Agreement with PAM50",
                "Agreement with pathology",
                "TNBC type on TCGA",
            ],
            "SCAN-B": [BLANK, "Agreement with PAM50, SCAN-B", "Agreement with pathology, SCAN-B", BLANK],
            "METABRIC": [
                "Gene pairs on METABRIC, four classes",
                "Agreement with PAM50, Illumina arrays",
                BLANK,
                "TNBC type on METABRIC, left out",
            ],
            "Affymetrix": [BLANK, "Agreement with PAM50, Affymetrix arrays", BLANK, BLANK],
            "NanoString": [f"Gene pairs on {CALGB}, four classes", "Agreement with PAM50, NanoString", BLANK, BLANK],
            "Same across pipelines": [
                "Gene pairs: same four-class call from three pipelines",
                f"Same label across pipelines{MEASURED}TCGA's counts, RSEM and 50-gene",
                f"Same label across pipelines{MEASURED}TCGA's counts and RSEM",
                BLANK,
            ],
            "Calibration error": [BLANK, BLANK, "Calibration error", "TNBC type: calibration error"],
        },
    ),
    listed(
        "Further figures come from TCGA unless they name a cohort. The fewest genes are those that a method accepts. "
        "IntClust's clusters and genes were derived from the tumours that judge it, so a new cohort will do worse.",
        {
            "Gene pairs: five classes": "Gene pairs against NCN, five classes",
            "Gene pairs: binned ROR, R²": "Gene pairs against NCN, binned ROR, R²",
            **{
                f"Gene pairs: same with {share} missing": (
                    f"Gene pairs: same four-class call with {share} of the genes missing"
                )
                for share in ("20%", "30%")
            },
            "CM1: Inconsistent": "Inconsistent",
            "CM1: agreement from the fewest genes": "Agreement with PAM50 at the coverage floor",
            "CM1: same alone and in company": "Same alone and in any company",
            **{
                f"Signature: {group} recognised": f"{group} recognised"
                for group in ("HR+/HER2-", "HR+/HER2+", "HR-/HER2+", "HR-/HER2-")
            },
            "Signature: agreement from the fewest genes": "Agreement with pathology at the coverage floor",
            "Signature: genes, with the folds' range": "Genes",
            "TNBC type: METABRIC, platform known": "TNBC type on METABRIC",
            "TNBC type: F1 of LAR, both cohorts": "TNBC type: F1 of LAR",
            "TNBC type: same from the fewest genes": "Same TNBC type at the coverage floor",
            "IntClust: METABRIC's published clusters": "IntClust against the published clusters",
            "IntClust: from 40% of its genes": "IntClust from the 40% of its genes that the example has",
        },
    ),
    Table(
        "The IHC signature's genes are chosen on four folds, and the fifth is clustered.",
        ("F-value", "Rand index"),
        {
            "Signature": ["F-value", "Rand index"],
            "Above PAM50's genes": each("{} above that of PAM50's genes", "F-value", "Rand index"),
            "Above all its differential genes": ["F-value above that of all its differential genes", BLANK],
        },
    ),
    Table(
        "Milioli's experiment, as Fleiss' kappa. The ensemble learns PAM50's genes in METABRIC's discovery set, here "
        "without HER2-positive tumours.",
        ("Discovery", "Validation"),
        {
            **{
                label: each(f"{EXPERIMENT}, {label}", "discovery", "validation")
                for label in ("majority against original", "among classifiers")
            },
            "Largest distance from the paper's": [BLANK, "Largest distance of those kappas from the paper's"],
            "Processor seconds for both": [BLANK, "Seconds for the paper's experiment"],
        },
    ),
)

ADMIXTURE = (
    listed(
        "How often the largest proportion is NCN's subtype, without Normal-like tumours.",
        {
            "TCGA": LARGEST,
            "TCGA's published calls": "Largest proportion is the published PAM50 subtype",
            "SCAN-B": f"{LARGEST}: SCAN-B",
            "SCAN-B, pipeline unseen": f"{LARGEST}: SCAN-B, an unseen pipeline",
            "GSE31448": f"{LARGEST}: Affymetrix, whole array",
            "expO, unseen, 657 genes": f"{LARGEST}: Affymetrix, 657 genes",
        },
    ),
    Table(
        "In LumA tumours. A hazard ratio is crude, for overall survival, and sets the most admixed tertile against the "
        "purest: in TCGA for pLumA, and in METABRIC for DRC.",
        ("pLumA", "DRC"),
        {
            "Hazard ratio": [
                "pLumA: hazard ratio, lowest against highest tertile (published LumA)",
                "DRC: hazard ratio, most against least admixed tertile",
            ],
            "The same in derived LumA": ["pLumA: hazard ratio, lowest against highest tertile (derived LumA)", BLANK],
            "Correlation between pipelines": [
                "pLumA: correlation between pipelines",
                "DRC: correlation between two pipelines",
            ],
            "With METABRIC's platform unseen": [BLANK, "DRC: correlation on an unseen platform"],
            "With 15% of the genes": ["pLumA: correlation at the coverage floor", BLANK],
            "With expO's 657": ["pLumA: correlation on a 657-gene list", BLANK],
            "Span, 10th to 90th centile": ["Span of pLumA, 10th to 90th centile", BLANK],
            "Processor seconds to fit": ["Seconds for a full TCGA fit", BLANK],
        },
    ),
)

SCORES = (
    listed(
        "TCGA set these scales, so nothing is held out. The shares are of its ER+/HER2- tumours, and a gap is the mean "
        "difference in points between its counts and RSEM files.",
        {
            **{
                name: name
                for name in (
                    "21-gene score: share over 25",
                    "21-gene score: the largest tie",
                    "21-gene score: correlation between pipelines",
                    "70-gene score: correlation between pipelines",
                    "70-gene score: share at 0.3 or less",
                )
            },
            "70-gene score against ROR in SCAN-B": "70-gene score: correlation with ROR",
            **{
                f"{score} percentile: gap": f"{score} percentile: mean gap between pipelines, in points"
                for score in ("GGI", "EndoPredict", "Immune score", "Stromal score")
            },
            "Immune plus stromal score against ABSOLUTE's purity": "Immune plus stromal score: correlation with purity",
        },
    ),
    Table(
        "The platform correction has seen these cohorts. On the reference map, a tumour should lie next to one of its "
        "own BCC subtype. Four in five values of ESR1, ERBB2, proliferation and ROR should lie between the 10th and "
        "90th percentiles of the subtype.",
        ("Next to its own", "Within the percentiles"),
        {
            label: [
                *each("Placed next to a tumour of its own BCC subtype: {}", mapped),
                *each(IN_RANGE + ": {}", ranged),
            ]
            for label, mapped, ranged in (
                ("TCGA", "TCGA (counts)", None),
                ("METABRIC", METABRIC, None),
                ("expO", EXPO, EXPO),
                ("SCAN-B", None, SCANB),
                ("CALGB 9741", None, CALGB),
            )
        },
    ),
)

FILES = (
    Table(
        "BCC and PAM50 calls that change because the units were misread without a question. The files are each "
        "reference cohort in each of its units; those cohorts also set the thresholds.",
        SIZES,
        {genes: each(f"{MISREAD}: {genes}, {{}}", *SIZES) for genes in ("PAM50 panel", "all genes")},
    ),
    listed(
        "Ordinary files are those cohorts as published. Only the two rows on TPM, from TCGA, are held out.",
        {
            "Ordinary panels that raise a question": "Ordinary files that raise a question about units: PAM50 panel",
            "The same with all genes": "Ordinary files that raise a question about units: all genes",
            "Questions that offer the right units": "Questions whose few choices include the right units",
            "One sample converted rightly, unasked": (
                "Units of one sample, given alone, are converted rightly with no question"
            ),
            "Same ERBB2 band from 8,962 genes": (
                "ERBB2 band from a partial RSEM matrix equals that from the full counts"
            ),
            "Error of log2 TPM from 1,000 genes": (
                "Error of log2 TPM estimated from the smallest panel that is allowed (mean, absolute)"
            ),
            "Genes with a percentile on SCAN-B that carry over to RSEM": (
                "Other genes whose level also carries over to TCGA (RSEM)"
            ),
            "Same results from one sample, a subset or another order": (
                "Same results from a file of one sample, of a subset, and in another order"
            ),
        },
    ),
)

SECTIONS = {
    "PAM50 and ROR": PAM50,
    "BCC": BCC,
    "Pipelines and missing genes": STABILITY,
    "Normal tissue": NORMAL_TISSUE,
    "Poor measurements": POOR_MEASUREMENTS,
    "Centred data": CENTRED_DATA,
    "Tissue check": TISSUE,
    "Predicted markers": PREDICTED_MARKERS,
    "Other classifiers": OTHER_CLASSIFIERS,
    "Admixture": ADMIXTURE,
    "Scores, percentiles and the map": SCORES,
    "Reading files": FILES,
}
