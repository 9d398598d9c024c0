"""Mutations, copy number and miRNA, under the cohort's sample ids."""

import re

import numpy as np
import pandas as pd

from ..cohort import Mutations
from ..errors import InputError
from ..vocabulary.consequences import coding_kind
from .cells import EMPTY, PATIENT_HEADING
from .features import match_genes
from .findings import Findings, NotExpression, counted, some
from .genes import GeneMap, genes
from .matching import match_ids, sample_name
from .matrix import Matrix, mirna_share, read_matrix
from .table import Table
from .units import LARGEST_LOG

DATABASE = r"_(ref|ens|known)gene\w*"  # ANNOVAR ends its headings with the genes that it used: Gene.refGene
MAF_COLUMNS = {  # the headings of each, best first
    "sample": (r"tumou?r_sample_barcode", r"sample_?(id)?|tumou?r_sample", PATIENT_HEADING.pattern),
    "gene": ("hugo_symbol", r"gene_?(symbol|name)|symbol", f"gene({DATABASE})?"),
    "classification": ("variant_classification", "mutation_type|effect|consequence", f"exonic_?func({DATABASE})?"),
    "region": (f"func({DATABASE})?",),
    "protein_change": ("hgvsp_short", r"protein_change|amino_acid_change|hgvsp", f"aa_?change({DATABASE})?"),
    "status": ("mutation_status",),
}
NO_MUTATION = ("wildtype", "loh", "none")  # values of Mutation_Status, whose rows cBioPortal drops as well
GISTIC = (-2, -1.5, -1, 0, 1, 2)  # cBioPortal takes -1.5 for a deep deletion


def maf_columns(table: Table) -> dict[str, int]:
    """Empty unless the table lists mutations."""
    if len(table.header) > 500:
        return {}
    found = {}
    for field, patterns in MAF_COLUMNS.items():
        if key := next((key for pattern in patterns for key in table.keys if re.fullmatch(pattern, key)), None):
            found[field] = table.keys.index(key)
    if {"sample", "gene"} <= found.keys() and "classification" not in found:
        shares = [
            np.mean([bool(coding_kind(cell)) for cell in table.column(place)]) for place in range(len(table.keys))
        ]
        found |= {"classification": int(np.argmax(shares))} if max(shares) > 0.2 else {}
    is_of_one_sample = "region" in found  # ANNOVAR writes a file for each
    return found if {"gene", "classification"} <= found.keys() and ("sample" in found or is_of_one_sample) else {}


def read_mutations(
    tables: list[Table], samples: pd.Index, sequenced: list[str], on_panel: set[str] | None, findings: Findings
) -> Mutations | None:
    """A sample counts as profiled if it has a mutation, or is listed as sequenced and is not without a gene panel."""
    if not tables:
        return None
    parts, listed = [], list(sequenced)
    for table in tables:
        columns = maf_columns(table)
        if not columns:
            raise InputError(
                f"{table.name}: a table of mutations needs the columns Hugo_Symbol, Tumor_Sample_Barcode and "
                f"Variant_Classification. It has: {some(table.header, 8)}."
            )
        parts.append(_variants(table, columns))
        for row in table.comments:
            if row[0].lower().startswith("#sequenced_samples:"):
                listed += " ".join(row).split(":", 1)[1].split()
    calls = pd.concat(parts)
    listed = [name for name in listed if on_panel is None or name in on_panel]
    theirs = list(dict.fromkeys([*listed, *calls["sample"]]))
    pairs = _paired(some(table.name for table in tables), samples, theirs, findings)
    if not pairs:
        return None
    if (unmutated := calls["status"].str.casefold().isin(NO_MUTATION)).any():
        findings.note(f"{counted(unmutated.sum(), 'row')} whose Mutation_Status is Wildtype, LOH or None left out.")
    calls = calls[~unmutated]
    ours = pd.DataFrame({"sample": list(pairs), "theirs": list(pairs.values())})
    calls = ours.merge(calls.rename(columns={"sample": "theirs"}), on="theirs").drop(columns="theirs")
    approved = {name: (genes().by_symbol(name.upper()) or (name,))[0] for name in calls.gene.unique()}
    coding = {kind: bool(coding_kind(kind)) for kind in calls.classification.unique()}
    calls = calls.assign(gene=calls.gene.map(approved), coding=calls.classification.map(coding).astype(bool))
    return Mutations(calls[["sample", "gene", "classification", "coding", "protein_change"]], tuple(pairs))


def _variants(table: Table, columns: dict[str, int]) -> pd.DataFrame:
    calls = table.text(list(columns.values())).set_axis(list(columns), axis=1)
    if "sample" not in calls:
        calls["sample"] = sample_name(re.sub(r"[._]\w*multianno", "", table.name))
    if len(table.samples) == 1 and calls["sample"].nunique() == 1:
        calls["sample"] = table.samples[0]
    calls = calls.reindex(columns=list(MAF_COLUMNS), fill_value="")
    if "region" not in columns:
        return calls
    # ANNOVAR classifies only what lies in exons, names every gene nearby, and gives a change for each transcript.
    kinds, regions = calls["classification"], calls["region"]
    is_splicing = regions.str.contains(r"(?<!ncRNA_)splicing") & kinds.map(coding_kind).isna()
    kinds = kinds.mask(kinds.isin(EMPTY), regions).mask(is_splicing, "splicing")
    changes = calls["protein_change"].str.extract(r"(p\.[^,;:]+)", expand=False).fillna("")
    calls = calls.assign(classification=kinds, protein_change=changes, gene=calls["gene"].str.split(r"[;,]|\\x3b"))
    return calls.explode("gene").reset_index().drop_duplicates().drop(columns="index")


def read_copy_number(table: Table, samples: pd.Index, findings: Findings) -> pd.DataFrame | None:
    matrix = read_matrix(table, None, findings)
    found = match_genes(matrix)
    calls = _of_samples(matrix, found.gather(matrix.values), list(found.symbols), samples, findings)
    if calls is None or all(np.isin(row[~np.isnan(row)], GISTIC).all() for row in calls.to_numpy()):
        return None if calls is None else np.floor(calls)
    raise NotExpression(
        "copy number that is not GISTIC calls",
        f"{table.name}: copy number must be GISTIC calls, from -2 to 2 (all_thresholded.by_genes.txt or "
        "data_cna.txt). Give those, or leave this file out.",
    )


def read_mirna(table: Table, samples: pd.Index, findings: Findings) -> pd.DataFrame | None:
    matrix = read_matrix(table, None, findings, mirna_share)
    rows: dict[str, list[int]] = {}
    for row, name in enumerate(max(matrix.ids, key=mirna_share)):
        rows.setdefault(name, []).append(row)
    values = GeneMap(rows).gather(matrix.values)
    if np.fmax.reduce(values, axis=None) > LARGEST_LOG and not (values < 0).any():
        totals = np.maximum(np.nansum(values, axis=1, keepdims=True), 1)
        values = np.log2(values / totals * 1e6 + 1)
        findings.note("miRNA values were converted to log2(reads per million + 1).")
    return _of_samples(matrix, values, list(rows), samples, findings)


def _of_samples(
    matrix: Matrix, values: np.ndarray, columns: list[str], samples: pd.Index, findings: Findings
) -> pd.DataFrame | None:
    pairs = _paired(matrix.name, samples, matrix.samples, findings)
    rows = {name: row for row, name in reversed(list(enumerate(matrix.samples)))}
    chosen = values[[rows[name] for name in pairs.values()]]
    return pd.DataFrame(chosen, pd.Index(list(pairs), name="sample"), columns).dropna(how="all") if pairs else None


def _paired(name: str, samples: pd.Index, theirs: list[str], findings: Findings) -> dict[str, str]:
    """In the order of the cohort's samples."""
    pairs = match_ids(list(samples), theirs)
    if not pairs:
        findings.note(
            f"{name} was left out: its samples ({some(theirs, 3)}) are not the cohort's ({some(samples, 3)})."
        )
    return {sample: pairs[sample] for sample in samples if sample in pairs}
