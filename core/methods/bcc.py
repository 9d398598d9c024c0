"""The Breast Cancer Classifier (Turova 2025): Basal, then HER2-high, then HER2-low; what is left is LumA or LumB."""

from dataclasses import dataclass
from itertools import compress

import numpy as np
import pandas as pd

from ..cohort import Cohort, Specimen
from ..findings import Finding, Severity
from ..profile.centroids import pam50_genes
from ..profile.features import DECIMALS, best_class, capped, ranks, reported
from ..profile.normal_tissue import Profiles
from ..profile.platforms import PAM50_SIZE
from .citations import TUROVA_2025
from .cutoffs import ESR1_POSITIVE, her2_status
from .inputs import Inputs
from .luminal_split import LuminalSplit
from .method import Column, Correction, Method, Needs, Output, Role
from .pam50 import CLOSE_CALL, MOST_IF_INFERRED, close_calls, hidden_basal
from .trees import Trees

STEPS = ("Basal", "HER2-high", "HER2-low")
LUMINAL = "Luminal"
CLASSES = (*STEPS, "LumA", "LumB")
PROBABILITIES = {name: f"bcc_p_{name.lower().replace('-', '_')}" for name in CLASSES}

ADDED_GENES = ("ACE2", "FABP7", "AKR1B15", "GATA3")
ERBB2_NEIGHBOURS = ("GRB7", "MIEN1", "PGAP3", "STARD3")  # amplified with it almost every time
GENES_NAMED = 4

# The three steps see past some normal tissue by themselves, and their labels were derived with it. So for them its
# removal fades in between these shares. They were chosen among three pairs with the cross-validated F1 in view.
MUCH_NORMAL = (0.3, 0.5)


def panel() -> list[str]:
    return [*pam50_genes(), *ADDED_GENES]


@dataclass(frozen=True)
class BccModel:
    centre: np.ndarray  # the panel's genes in an average tumour, in log2 TPM
    steps: tuple[Trees, ...]
    split: LuminalSplit
    temperatures: np.ndarray  # for the three steps and the split: weights of the profile's doubt terms

    def predict(self, cohort: Cohort, profile: Profiles) -> Output:
        centred = centred_panel(cohort, profile, self.centre)
        measured = ~np.isnan(cohort.values(panel()))
        has_erbb2 = measured[:, panel().index("ERBB2")]
        inferred = np.outer(~has_erbb2, np.isin(CLASSES, STEPS[1:]))
        inferred[:, CLASSES.index("Basal")] = hidden_basal(profile)
        probabilities = capped(self._probabilities(centred, profile), inferred, MOST_IF_INFERRED).round(DECIMALS)
        driving = self._driving_genes(centred, profile, probabilities.argmax(axis=1), measured)
        blind = np.isnan(cohort.values(["ERBB2", *ERBB2_NEIGHBOURS])).all(axis=1)
        blind &= best_class(probabilities, CLASSES) != "Basal"
        probabilities[blind] = np.nan
        call, runner_up = (best_class(probabilities, CLASSES, place) for place in (0, 1))
        confidence = reported(probabilities.max(axis=1))
        columns = dict(zip(PROBABILITIES.values(), reported(probabilities).T, strict=True)) | {
            "bcc": call,
            "bcc_confidence": confidence,
            "bcc_runner_up": runner_up,
            "bcc_genes": np.where(blind, np.nan, np.array(driving, dtype=object)),
        }
        esr1, luminal = (
            (profile.centred + self.centre[:PAM50_SIZE])[:, panel().index("ESR1")],
            np.isin(call, CLASSES[len(STEPS) :]),
        )
        estimated = "BCC estimated ERBB2, which was not measured"
        low_esr1 = [f"BCC's {name} is in doubt: ESR1 is too low for a luminal tumour" for name in call]
        withheld = "BCC withheld: without ERBB2 or GRB7 a tumour cannot be told from HER2-high"
        findings = (
            close_calls("BCC", call, runner_up, confidence < CLOSE_CALL),
            Finding("erbb2-estimated", Severity.NOTE, estimated, ~has_erbb2 & ~blind),
            Finding("low-esr1", Severity.DOUBT, low_esr1, luminal & (esr1 < ESR1_POSITIVE)),  # it is only what is left
            Finding("no-erbb2", Severity.WITHHELD, withheld, blind),
        )
        return Output(pd.DataFrame(columns, cohort.samples), findings)

    def _probabilities(self, centred: np.ndarray, profile: Profiles) -> np.ndarray:
        """Samples x CLASSES. Each step shares out the probability that the steps before it have left."""
        values, scores = features(centred), self.split.scores(profile.centred + self.centre[:PAM50_SIZE])
        margins = np.column_stack([*(trees.log_odds(values) for trees in self.steps), -self.split.margin(scores)])
        temperatures = np.exp((profile.doubt_terms[:, None] * self.temperatures).sum(axis=2))
        taken = 1 / (1 + np.exp(-np.clip(margins / temperatures, -12, 12)))
        ones = np.ones(len(taken))
        return np.c_[taken, ones] * np.c_[ones, np.cumprod(1 - taken, axis=1)]

    def _driving_genes(
        self, centred: np.ndarray, profile: Profiles, called: np.ndarray, measured: np.ndarray
    ) -> list[str]:
        """The measured genes that pushed hardest towards the call in the step that made it."""
        pushes: np.ndarray = np.zeros(centred.shape)
        above: np.ndarray = centred > 0
        for step, trees in enumerate(self.steps):
            by_rank, by_level = np.hsplit(trees.contributions(features(centred[called == step])), 2)
            pushes[called == step] = by_rank + by_level
        luminal = called >= len(STEPS)
        expression = profile.centred[luminal] + self.centre[:PAM50_SIZE]
        towards_call = np.where(called[luminal] == CLASSES.index("LumB"), 1, -1)[:, None]
        pushes[luminal, :PAM50_SIZE] = towards_call * self.split.contributions(expression)
        above[luminal, :PAM50_SIZE] = expression > self.split.boundary
        pushes = (pushes * measured).round(DECIMALS)
        strongest = np.argsort(-pushes, axis=1, kind="stable")[:, :GENES_NAMED]
        pushes, above = (np.take_along_axis(part, strongest, axis=1) for part in (pushes, above))
        names = np.array([[f"{gene} low", f"{gene} high"] for gene in panel()], dtype=object)[strongest, above * 1]
        worth_naming = pushes > np.maximum(pushes[:, :1] / 10, 0)
        return [", ".join(row[kept]) for row, kept in zip(names, worth_naming, strict=True)]


def centred_panel(cohort: Cohort, profile: Profiles, centre: np.ndarray) -> np.ndarray:
    """Samples x the panel, for the trees.

    The added genes have no platform correction, so they count only in TPM of whole RNA, which single cells do not give.
    """
    specimen, removed = profile.specimen.centred, np.interp(np.nan_to_num(profile.normal_share), MUCH_NORMAL, [0, 1])
    genes = (specimen + removed[:, None] * (profile.centred - specimen)).round(DECIMALS)
    added = cohort.values(ADDED_GENES) - centre[PAM50_SIZE:]
    comparable = cohort.scale.is_tpm and cohort.specimen is not Specimen.SINGLE_CELL
    return np.c_[genes, added if comparable else np.full(added.shape, np.nan)]


def features(centred: np.ndarray) -> np.ndarray:
    """Each gene's rank within the sample, then each gene's level."""
    return np.c_[ranks(centred), centred]


def her2_conflicts(calls: pd.Series, clinical: pd.DataFrame, earlier: pd.DataFrame) -> Finding:
    """The HER2-low subtype could be read as the class that trastuzumab deruxtecan treats, so name any conflict."""
    known = earlier.reindex(index=calls.index, columns=["rna_her2", "erbb2_band"])
    evidence = {
        "HER2 is positive by pathology": her2_status(clinical) == 1,
        "HER2 is predicted positive from RNA": known["rna_her2"] == "Positive",
        "ERBB2 RNA is High": known["erbb2_band"] == "High",
    }
    against = np.column_stack(list(evidence.values())) & (calls == "HER2-low").to_numpy()[:, None]
    texts = [f"BCC's HER2-low subtype is in doubt: {', '.join(compress(evidence, row))}" for row in against.tolist()]
    return Finding("her2-conflict", Severity.DOUBT, texts, against.any(axis=1))


def _run(inputs: Inputs) -> Output:
    output = inputs.models.load(BccModel, "bcc").predict(inputs.cohort, inputs.profile)
    if not (output.table["bcc"] == "HER2-low").any():
        return output
    conflicts = her2_conflicts(output.table["bcc"], inputs.cohort.clinical, inputs.earlier)
    return Output(output.table, [*output.findings, conflicts])


METHODS = (
    Method(
        key="bcc",
        default=True,
        name="BCC",
        summary="Basal, HER2-high, HER2-low, LumA or LumB, from each sample alone. Its HER2-low is a molecular "
        "subtype, not the IHC class, and its LumB is much broader than PAM50's.",
        citations=(TUROVA_2025,),
        sentence="BCC subtypes were assigned to each sample alone, by models retrained following the published "
        "procedure",
        population="TCGA primary tumours in three RNA-seq pipelines, labelled by stepwise clustering. The LumA and "
        "LumB split also learns from the luminal tumours of SCAN-B (Ki67) and METABRIC.",
        departures=(
            "The authors' code, labels and 63 genes are not public. We derived labels, genes and models by their "
            "procedure, so this is not their classifier.",
            "The PAM50 genes are first corrected for the sample's platform and normal tissue, and missing ones are "
            "estimated. The trees see each gene's corrected level beside its rank within the sample.",
            "ACE2, FABP7, AKR1B15 and GATA3 are used only in TPM, and not for single cells. "
            "HER2-low is less sure on arrays and panels.",
            "Genes and settings are chosen by log loss, as the HER2-low subtype is too rare for F1 to choose well.",
            "The nine-and-nine Ki67 genes come from the PAM50 list, which also sets the sample's level, so that a "
            "panel gets a transcriptome's score. With few Ki67 results, the threshold is not the best F1 but the "
            "paper's operating point: 69% of luminal tumours are LumB.",
            "The confidence is the chance that the derived label would be the same. For LumA and LumB it allows for "
            "the doubt about their border, but it is not the chance of a Ki67 result.",
            "A luminal call is flagged when ESR1 is below the paper's cut-off for ER, and a HER2-low call when "
            "pathology or RNA says that HER2 is positive.",
            f"Without ERBB2, a HER2 call has a confidence of at most {MOST_IF_INFERRED}. Without its neighbours as "
            "well, only Basal is called. A Basal call in a specimen that looks luminal has the same limit.",
        ),
        columns=(
            Column(
                "bcc",
                "BCC subtype",
                "The Breast Cancer Classifier's subtype. Its HER2-low is a molecular subtype, not the IHC class, and "
                "its LumB is broader than PAM50's.",
                CLASSES,
                role=Role.SCHEME,
                stands_for=("Basal", "Her2", "HER2-low", "LumA", "LumB"),
            ),
            Column(
                "bcc_confidence",
                "BCC confidence",
                f"From 0 to 1. Below {CLOSE_CALL}, the call is a close one.",
                role=Role.CONFIDENCE,
            ),
            Column(
                "bcc_runner_up",
                "BCC runner-up",
                "The second most likely subtype.",
                CLASSES,
                detail=True,
                role=Role.CONFIDENCE,
            ),
            Column(
                "bcc_genes",
                "Genes behind the BCC call",
                "Those that pushed hardest towards it.",
                detail=True,
                role=Role.CONFIDENCE,
            ),
            *(
                Column(key, f"BCC probability of {name}", "From 0 to 1.", detail=True, role=Role.CONFIDENCE)
                for name, key in PROBABILITIES.items()
            ),
        ),
        requires=("markers", "cutoffs"),
        correction=Correction.PROFILE,
        for_clinician=True,
        needs=Needs.WITHIN_SAMPLE,
        genes=lambda models: pam50_genes(),
        run=_run,
    ),
)
