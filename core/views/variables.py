"""Every variable of a dataset: a call, a clinical column, a gene, a group. It has one key, and a label of its own."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache
from itertools import islice

import numpy as np
import pandas as pd

from ..analysis.genes import alterations
from ..analysis.genes.gene_sets import progeny_weights
from ..analysis.genes.set_scores import Scores, pathway_scores, set_scores
from ..analysis.groups.counting import NORMAL_TISSUE, SPECIMENS, counted, specimens
from ..analysis.subtypes.labellings import is_subtyping
from ..dataset import Dataset
from ..errors import InputError, Unavailable
from ..methods.catalogue import method_of, result_columns
from ..methods.method import Column
from ..methods.ssgsea import SIGNATURES
from ..vocabulary.codings import UNDETERMINED, coarsest
from ..vocabulary.fields import CLINICAL_COLUMNS
from ..vocabulary.occasions import in_order
from ..vocabulary.schemes import SCHEMES, display_name, displayed
from ..vocabulary.signature_text import read_gmt
from .own_variables import OWN, Definition, definitions

# A variable's key is a column of the sample table, or one of these. "@" keeps them apart from the user's columns.
SAMPLE = "@sample"
SPECIMEN = "@specimen"  # a tumour, normal tissue...
SELECTION = "@selection"  # Selected or Rest
GENE = "@gene:"  # followed by a symbol
GROUP = "@group:"  # followed by the name of a saved group: that name, or Rest
GROUPS = "@groups"  # the saved group of each sample that is in exactly one
ONE_CLASS = "@class:"  # followed by a column, "=" and one of its classes: that class, or Rest
MUTATED, AMPLIFIED, DELETED = "@mutation:", "@amplification:", "@deletion:"  # each followed by a symbol
GENE_SET, PATHWAY = "@set:", "@pathway:"  # each followed by a name: its score
SCORES = {GENE_SET: "Set", PATHWAY: "Pathway"}
MOST_SETS = 300  # more would take long to score, and to look through
GMT = "gmt"  # the cohort's setting that holds her file of gene sets

REST, LUMINAL = "Rest", "Luminal"
SCORE_OF_RISK_GROUP = {"ror_group": "ror", "ssp_ror_group": "ssp_ror_sized", "sspbc_ror_group": "sspbc_ror_sized"}


@dataclass(frozen=True)
class Alteration:
    """One kind of change to a gene, as a variable of two classes."""

    kind: str  # as `alterations` names it
    noun: str
    altered: str
    unaltered: str
    meaning: str

    def is_meant_by(self, word: str) -> bool:
        """As "mut", "mutant" and "mutations" are. Three letters set the kinds apart from each other and from genes."""
        return word[:3] == self.noun[:3] and (self.noun.startswith(word) or word.startswith(self.noun[:4]))


ALTERATIONS = {
    MUTATED: Alteration(alterations.MUTATION, "mutation", "Mutated", "Wild type", "a coding mutation"),
    AMPLIFIED: Alteration(alterations.AMPLIFICATION, "amplification", "Amplified", "Not amplified", "GISTIC +2"),
    DELETED: Alteration(alterations.DELETION, "deletion", "Deleted", "Not deleted", "a deep deletion, GISTIC −2"),
}


def alteration_of(key: str) -> tuple[Alteration, str] | None:
    """The kind and the gene, if the key is that of an alteration."""
    prefix, colon, gene = key.partition(":")
    return (ALTERATIONS[prefix + colon], gene) if prefix + colon in ALTERATIONS else None


@dataclass(frozen=True)
class OneClass:
    """A class of a subtype scheme or of a clinical field, against the rest. Luminal takes in LumA and LumB."""

    column: str
    name: str
    values: tuple[str, ...]  # as the column has them
    also: str = ""  # what else people call it


@cache
def single_classes() -> dict[str, OneClass]:
    """By key. Only classes that we declare are among them, so no key holds a word of the user's."""
    columns = {**{key: result_columns()[key] for key in SCHEMES[:2]}, **CLINICAL_COLUMNS}
    found = [OneClass(key, LUMINAL, ("LumA", "LumB")) for key in SCHEMES[:2]]
    found += [OneClass("receptor_group", "Triple-negative", ("HR-/HER2-",), "TNBC")]
    found += [OneClass(key, display_name(key, level), (level,)) for key in columns for level in columns[key].levels]
    return {f"{ONE_CLASS}{each.column}={each.name}": each for each in found}


@dataclass(frozen=True)
class Variables:
    """They hold all the dataset's samples, under display names. The selection is the Scene's to give."""

    dataset: Dataset

    @property
    def saved_groups(self) -> dict[str, list[str]]:
        return dict(self.dataset.settings.get("groups", {}))

    @cached_property
    def own(self) -> dict[str, Definition]:
        """The variables that the user has made, by key."""
        return definitions(self.dataset.settings)

    @property
    def file_sets(self) -> tuple[dict[str, list[str]], list[str]]:
        """The gene sets of the cohort's GMT file, or none and a note on why it could not be read."""
        file = self.dataset.settings.get(GMT)
        return _read_sets(file["text"], file["name"]) if file else ({}, [])

    @property
    def gene_sets(self) -> dict[str, Sequence[str]]:
        """Ours, then the first of her file's."""
        return dict(islice((SIGNATURES | self.file_sets[0]).items(), MOST_SETS))

    @cached_property
    def scores(self) -> dict[str, str]:
        """The gene sets and pathways, which are scored when asked for, with their labels."""
        names = {GENE_SET: self.gene_sets, PATHWAY: progeny_weights()}
        return {prefix + name: f"{SCORES[prefix]}: {name}" for prefix in SCORES for name in names[prefix]}

    def scored(self, key: str) -> tuple[Scores, str]:
        """For a gene set's or a pathway's key, all such scores and its name among them."""
        if key not in self.scores:
            raise Unavailable("That gene set has been removed.")
        return pathway_scores(self.dataset) if key.startswith(PATHWAY) else self._set_scores, key.partition(":")[2]

    @cached_property
    def _set_scores(self) -> Scores:
        return set_scores(self.dataset, self.gene_sets)

    def made_from(self, key: str) -> list[str]:
        """The keys of her variables that rest on this one, directly or not."""
        direct = [other for other, definition in self.own.items() if key in definition.sources]
        return [each for other in direct for each in (other, *self.made_from(other))]

    def require_unused(self, *keys: str) -> None:
        """Before a variable or a group is deleted."""
        if users := [self.own[user].name for key in keys for user in self.made_from(key)]:
            raise InputError(f"Your variable '{users[0]}' is made from this. Edit or delete that first.")

    def reference(self, key: str) -> str | None:
        """The class with which a model compares the others, if the variable has one."""
        if alteration := alteration_of(key):
            return alteration[0].unaltered
        return self.own[key].reference if key in self.own else REST if key.startswith((GROUP, ONE_CLASS)) else None

    def values(self, key: str) -> pd.Series:
        """Raises `Unavailable`, with the remedy, if there is no such variable."""
        table = self.dataset.table
        if key == SPECIMEN:
            return specimens(table)
        if key == SAMPLE:
            return table.index.to_series()
        if key == GROUPS and self.saved_groups:
            member = pd.DataFrame({name: table.index.isin(ids) for name, ids in self.saved_groups.items()}, table.index)
            return member.idxmax(axis=1).where(member.sum(axis=1) == 1)
        if key.startswith(GROUP) and (name := key.removeprefix(GROUP)) in self.saved_groups:
            return pd.Series(np.where(table.index.isin(self.saved_groups[name]), name, REST), index=table.index)
        if key.startswith(GENE):
            if (gene := key.removeprefix(GENE)) not in self.dataset.cohort.expression.columns:
                raise Unavailable(f"{gene} is not in the expression file.")
            return self.dataset.cohort.expression[gene].astype(float).set_axis(table.index)
        if key.startswith(tuple(SCORES)):
            return Scores.of(*self.scored(key))
        if alteration := alteration_of(key):
            return self._altered(*alteration)
        if one := single_classes().get(key):
            return self._against_the_rest(one)
        if key in self.own:
            return self._made(self.own[key])
        if key.startswith((OWN, GROUP)):
            raise Unavailable("That variable or group has been deleted.")
        if key in table.columns:
            return self._of_table(key)
        if method := method_of(key):
            raise Unavailable(f"{method.name} has not been run on this cohort. Analyse it again to fill this in.")
        remedy = f"Add a clinical file with a column for {self.column(key).label} to fill this in."
        raise Unavailable(self.dataset.outdated if self.dataset.files_changed else remedy)

    def _altered(self, alteration: Alteration, gene: str) -> pd.Series:
        """A sample that was not profiled for the gene is unknown."""
        dataset = self.dataset
        alterations.listed_genes(dataset.cohort)  # says which file is missing
        found = alterations.alterations(dataset.cohort, dataset.table.index, [gene], dataset.sequenced([gene]))
        if (gene, alteration.kind) not in found:
            raise Unavailable(f"No file of this cohort says which samples have a {gene} {alteration.noun}.")
        return found[gene, alteration.kind].map({1: alteration.altered, 0: alteration.unaltered}).astype(object)

    def _against_the_rest(self, one: OneClass) -> pd.Series:
        values = self.values(one.column)
        inside = values.isin([display_name(one.column, value) for value in one.values])
        return inside.map({True: one.name, False: REST}).where(values.notna() & (values != NORMAL_TISSUE))

    def _made(self, definition: Definition) -> pd.Series:
        if definition.assigned is not None:
            return pd.Series(definition.assigned, self.dataset.table.index, dtype=object)
        return definition.classes(definition.parts([self.values(key) for key in definition.sources]))

    def _of_table(self, key: str) -> pd.Series:
        table = self.dataset.table
        values = coarsest(displayed(table[key]))
        if key in SCORE_OF_RISK_GROUP and "node_group" in table and (score := SCORE_OF_RISK_GROUP[key]) in table:
            # Without a count of the positive nodes only High is certain. The others must not drop out of a share.
            return values.mask(values.isna() & table[score].notna() & (table["node_group"] == "Positive"), UNDETERMINED)
        if values.dtype == object and is_subtyping(self.column(key).levels):  # normal tissue has no subtype
            return values.mask((specimens(table) == NORMAL_TISSUE) & ~counted(table), NORMAL_TISSUE)
        return values

    def levels(self, key: str, values: pd.Series) -> list[str]:
        """The classes of a variable's `values`, and those that it declares, in display order."""
        if pd.api.types.is_numeric_dtype(values):
            return []
        declared = [display_name(key, level) for level in self.column(key).levels]
        others = sorted(set(values.dropna().unique()) - set(declared), key=_by_number)
        return [*declared, *(in_order(others) if key in ("timepoint", "site") else others)]

    def column(self, key: str) -> Column:
        """How a variable is named and explained. No two have the same label, so models and tables can go by it."""
        if key in self._ours:
            return self._ours[key]
        if key.startswith(GENE):
            gene = key.removeprefix(GENE)
            label = f"{gene} (gene)" if gene in self._our_labels else gene
            return Column(key, label, f"Expression, as {self.dataset.cohort.scale}.")
        if key.startswith(GROUP):
            name = key.removeprefix(GROUP)
            return Column(key, f"Group: {name}", "A saved group against the rest.", (name, REST))
        if key.startswith(tuple(SCORES)):
            return Column(key, self.scores.get(key, "A removed gene set"), "")
        if found := alteration_of(key):
            kind, gene = found
            meaning = f"{kind.altered} means {kind.meaning}. A sample that was not profiled is unknown."
            return Column(key, f"{gene} {kind.noun}", meaning, (kind.altered, kind.unaltered))
        if one := single_classes().get(key):
            label = f"{self.column(one.column).label}: {one.name} against the rest"
            return Column(key, label, "The rest are the samples of its other classes.", (one.name, REST))
        if definition := self.own.get(key):
            shared = definition.assigned is not None
            labels = [] if shared else [self.column(source).label for source in definition.sources]
            meaning = f"{definition.name} was defined by the sender." if shared else definition.in_words(labels)
            return self._set_apart(Column(key, definition.name, meaning, tuple(definition.colours)), "your variable")
        if key.startswith(OWN):
            return Column(key, "A deleted variable", "")
        if signature := next((column for column in self.dataset.signature_columns if column.name == key), None):
            return self._set_apart(signature, "signature")
        return self._set_apart(Column(key, key, "From the clinical file."), "your file")

    def is_from_sheet(self, key: str) -> bool:
        """Whether it is a column of the user's clinical file that is none of the recognised fields."""
        return key not in self._ours and key.removesuffix(" (clinical)") in self.dataset.cohort.clinical

    def _set_apart(self, column: Column, source: str) -> Column:
        """The user's name for a variable says where it is from, if another variable goes by that name too."""
        label = column.label
        while self._is_taken(label, column.name):
            label = f"{label} ({source})"
        return replace(column, label=label)

    def _is_taken(self, label: str, key: str) -> bool:
        cohort, (gene, _, noun) = self.dataset.cohort, label.partition(" ")
        profiled = cohort.mutations is not None or cohort.copy_number is not None
        return (
            label in self._our_labels
            or label in cohort.expression.columns
            or (label != key and label in self.dataset.table and label not in self._ours)
            or (label.startswith("Group: ") and label.removeprefix("Group: ") in self.saved_groups)
            or (profiled and f"@{noun}:" in ALTERATIONS and gene in alterations.listed_genes(cohort))
        )

    @cached_property
    def _ours(self) -> dict[str, Column]:
        from_procedures = [column for outcome in self.dataset.outcomes.values() for column in outcome.described]
        own = [
            Column(SAMPLE, "Sample", "The sample's id."),
            Column(SPECIMEN, "Specimen", "By the barcode, the clinical file and the tissue check.", SPECIMENS),
            Column(SELECTION, "Selection against the rest", "What is selected now.", ("Selected", REST)),
            Column(GROUPS, "Saved groups", "Samples that are in exactly one saved group.", tuple(self.saved_groups)),
        ]
        return CLINICAL_COLUMNS | result_columns() | {column.name: column for column in (*from_procedures, *own)}

    @cached_property
    def _our_labels(self) -> set[str]:
        """Of those that this dataset has."""
        present = set(self.dataset.table.columns)
        return {column.label for key, column in self._ours.items() if key in present or key.startswith("@")}


@lru_cache(maxsize=4)
def _read_sets(text: str, name: str) -> tuple[dict[str, list[str]], list[str]]:
    try:
        return read_gmt(text, name), []
    except InputError as fault:
        return {}, [str(fault)]


def _by_number(name: str) -> tuple[list[str | float], str]:
    """Sorts "Batch 2" before "Batch 10"."""
    parts = re.split(r"(\d+(?:\.\d+)?)", str(name))
    return [float(part) if place % 2 else part for place, part in enumerate(parts)], str(name)
