"""How the results differ for metastases, cell lines, xenografts and single cells."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd

from ..cohort import Cohort, Specimen
from ..findings import Finding, Severity
from ..profile.centroids import CLASSES, pam50_genes
from ..profile.features import best_class, reported
from ..vocabulary.sample_types import not_primary
from .inputs import Inputs
from .method import Method, Output, Role
from .pam50 import CLOSE_CALL, close_calls

NO_RISK = "No risk of recurrence is given: its scores were established on tissue from patients"
NOT_PRIMARY = "No risk of recurrence is given for a metastasis or a recurrence"
HOST_TISSUE, SPREAD = "host-tissue", "not-primary"  # the codes of the tissue check's finding, and of NOT_PRIMARY
NO_NORMAL = "PAM50 has no Normal-like class for these specimens: by FOXA1, such a profile is luminal or basal"
NORMAL_CELLS = "It resembles normal epithelium, whose cells may outnumber the cancer's"
BY_AMPLIFICATION = "PAM50's Her2 means here that ERBB2 is as high as when amplified, as in the families of cell lines"

# These are in log2 from the average reference tumour. In TCGA, 94 of the 96 tumours above the first are HER2-positive.
AMPLIFIED_ERBB2 = 2.0
LUMINAL_FOXA1 = -1.3  # midway between TCGA's basal and luminal tumours
DILUTED_FOXA1 = -2.5  # normal cells dilute it. Over three in four basal tumours are below this
STEEPNESS = 2.0  # log-odds for each doubling, so that a sample within twofold of a limit is a close call


def has_spread(sheet: pd.DataFrame, with_host_tissue: Collection[str]) -> np.ndarray:
    """Which samples are a metastasis or a recurrence: by their barcode, by the sheet, or by the organ in their RNA."""
    return not_primary(sheet) | sheet.index.isin(with_host_tissue)


def no_risk(cohort: Cohort, tissue: Output) -> Finding:
    """Who gets no risk of recurrence, and why. Only a patient's primary tumour gets one."""
    if cohort.specimen is not Specimen.TISSUE:
        return Finding("not-tissue", Severity.WITHHELD, NO_RISK)
    masks = (np.asarray(each.where) for each in tissue.findings if each.code == HOST_TISSUE)
    hosts = [sample for mask in masks for sample in cohort.samples[mask]]
    return Finding(SPREAD, Severity.WITHHELD, NOT_PRIMARY, has_spread(cohort.clinical, hosts))


def without_risk(method: Method, output: Output, reason: Finding) -> Output:
    """Proliferation is measured in the cells themselves, so it stays."""
    risks = [column.name for column in method.columns if column.role is Role.RISK]
    where = np.ones(len(output.table), dtype=bool) if reason.where is None else np.asarray(reason.where)
    if not (risks and where.any()):
        return output
    scores, findings = output.table[[name for name in risks if name != "proliferation"]], output.findings
    if len(risks) == len(method.columns):  # what it says of those samples is then about scores that they do not get
        findings = [
            each if each.where is None else replace(each, where=np.asarray(each.where, dtype=bool) & ~where)
            for each in (() if where.all() else findings)
        ]
    table = output.table.assign(**{name: values.mask(where) for name, values in scores.items()})
    return Output(table, [*findings, reason])


def in_families(method: Method, output: Output, inputs: Inputs) -> Output:
    """PAM50 for cancer cells alone, for which two of its centroids mean something else.

    Normal stands for tissue without cancer. And every line grows fast and has little ESR1, which puts
    most luminal lines nearest to Her2. With l the chance that the cells are luminal and a that ERBB2 is amplified:

        Normal's probability goes to LumA (l) and Basal (1 - l);
        for cell lines, a of all but Basal's goes to Her2, and the rest of Her2's to LumB (l) and Basal (1 - l).
    """
    specimen = inputs.given.specimen
    if method.key != "pam50" or specimen is Specimen.TISSUE:
        return output
    columns = [f"pam50_p_{name.lower()}" for name in CLASSES]
    basal, her2, luminal_a, luminal_b, normal = output.table[columns].to_numpy(dtype=float).T
    single_cells = specimen is Specimen.SINGLE_CELL
    luminal = _chance_above(inputs, "FOXA1", DILUTED_FOXA1 if single_cells else LUMINAL_FOXA1)
    amplified = _chance_above(inputs, "ERBB2", AMPLIFIED_ERBB2)
    basal, luminal_a = basal + (1 - luminal) * normal, luminal_a + luminal * normal
    findings = [
        Finding("families", Severity.NOTE, NO_NORMAL),
        Finding("normal-tissue", Severity.DOUBT, NORMAL_CELLS, (normal > 0.5) & single_cells),
    ]
    if specimen is Specimen.CELL_LINE:
        not_amplified = (1 - amplified) * her2
        basal, her2 = basal + (1 - luminal) * not_amplified, amplified * (her2 + luminal_a + luminal_b)
        luminal_a, luminal_b = (1 - amplified) * luminal_a, (1 - amplified) * luminal_b + luminal * not_amplified
        findings.append(Finding("families", Severity.NOTE, BY_AMPLIFICATION))
    chances = np.column_stack([basal, her2, luminal_a, luminal_b, 0 * normal])
    chances /= chances.sum(axis=1, keepdims=True)
    call, runner_up = best_class(chances, CLASSES), best_class(chances, CLASSES, place=1)
    confidence = reported(chances.max(axis=1))
    table = output.table.assign(
        pam50=call,
        pam50_4class=call,
        pam50_confidence=confidence,
        pam50_4class_confidence=confidence,
        pam50_runner_up=runner_up,
        **dict(zip(columns, reported(chances).T, strict=True)),
    )
    return Output(table, [*findings, close_calls("PAM50", call, runner_up, confidence < CLOSE_CALL)])


def _chance_above(inputs: Inputs, gene: str, limit: float) -> np.ndarray:
    level = inputs.profile.centred[:, pam50_genes().index(gene)]
    return 1 / (1 + np.exp(-STEEPNESS * (level - limit)))
