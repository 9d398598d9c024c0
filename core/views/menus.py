"""Which variables a menu lists: about a dozen when it opens, and any other once its name is typed."""

import re
from collections import Counter
from collections.abc import Sequence
from enum import StrEnum
from typing import Any, Literal

from ..analysis.genes.alterations import DRIVERS, listed_genes
from ..analysis.genes.set_scores import scorable_pathways, scorable_sets
from ..methods.catalogue import method_of
from ..methods.method import Role
from ..pool import COHORT
from ..vocabulary import gene_names
from ..vocabulary.fields import CLINICAL_COLUMNS, ENDPOINTS
from .scene import MOST_LEVELS, Scene
from .variables import (
    ALTERATIONS,
    GENE,
    GENE_SET,
    GROUP,
    GROUPS,
    MUTATED,
    PATHWAY,
    SCORES,
    SELECTION,
    SPECIMEN,
    OneClass,
    alteration_of,
    single_classes,
)

Kind = Literal["classes", "numbers", "any"]

DOZEN, MOST_MATCHES = 12, 30
MOST_ALTERED = 3  # of the genes that begin with what was typed, those whose alterations are listed
MOST_CODES = 4  # a column of the user's with so few different numbers holds classes
NEVER_OFFERED = ("flags", "patient")
# Within a heading, these come before the others.
USUAL = (
    COHORT, "timepoint", "arm", "pcr", "er", "her2", "grade", "stage", "age", "node_group", "size_mm", SPECIMEN,
    "receptor_group", "ror_group", "ror", "ror_s", "proliferation", "immune_score",
)  # fmt: skip


class Heading(StrEnum):
    """In the order of the menu."""

    SUBTYPES = "Subtypes"
    OWN = "Yours"
    CLINICAL = "Clinical"
    MARKERS = "Receptors and markers"
    RISK = "Risk"
    SHEET = "Other columns of your file"
    GENES = "Genes"
    ALTERATIONS = "Mutations and copy number"
    MORE_SUBTYPES = "Other classifiers"
    ADMIXTURE = "Admixture"
    SIGNATURES = "Signatures"
    MICROENVIRONMENT = "Microenvironment"
    FOLLOW_UP = "Follow-up"
    CHECKS = "Confidence and checks"


# How the places of a menu that has just opened are shared out. The other headings get those that are left.
SHARES = {Heading.OWN: 8, Heading.CLINICAL: 6, Heading.SUBTYPES: 2, Heading.SHEET: 2, Heading.RISK: 2}
SHARES |= {Heading.MARKERS: 1, Heading.ALTERATIONS: 1}
BY_ROLE = {
    Role.SCHEME: Heading.SUBTYPES,
    Role.CONSENSUS: Heading.MORE_SUBTYPES,
    Role.SUBTYPE: Heading.MORE_SUBTYPES,
    Role.TAXONOMY: Heading.MORE_SUBTYPES,
    Role.MARKER: Heading.MARKERS,
    Role.RISK: Heading.RISK,
    Role.ADMIXTURE: Heading.ADMIXTURE,
    Role.MICROENVIRONMENT: Heading.MICROENVIRONMENT,
    Role.CONFIDENCE: Heading.CHECKS,
    Role.CHECK: Heading.CHECKS,
}
FOLLOW_UP = {f"{endpoint}_{part}" for endpoint in ENDPOINTS for part in ("days", "event")}


def suits(scene: Scene, key: str, kind: Kind) -> bool:
    """Whether a menu of that kind may hold the variable."""
    if key.startswith((GENE, *SCORES)):
        return kind != "classes" and scene.has(key)
    if key.startswith("@"):
        return kind != "numbers" and (key in _made_here(scene) or (_is_derived(key) and scene.has(key)))
    distinct = scene.dataset.distinct.get(key, 0)
    if distinct == 0 or key in NEVER_OFFERED:
        return False
    if key in scene.dataset.numeric:
        return kind != "classes" or (distinct <= MOST_CODES and scene.variables.is_from_sheet(key))
    return kind != "numbers" and distinct <= MOST_LEVELS


def opening(scene: Scene, kind: Kind, first: Sequence[str] = ()) -> dict[str, str]:
    """The dozen likeliest variables, with their labels. Those of `first` that suit are among them."""
    return dict(scene.dataset.once(("opening", kind, scene.scheme, *first), lambda: _opening(scene, kind, first)))


def _opening(scene: Scene, kind: Kind, first: Sequence[str]) -> dict[str, str]:
    commonest = [MUTATED + gene for gene in DRIVERS[:2]] if scene.dataset.cohort.mutations else []
    keys = [key for key in (*_listed(scene), *commonest) if suits(scene, key, kind) and not scene.column(key).detail]
    usual = {key: place for place, key in enumerate((scene.scheme, *USUAL))}
    keys.sort(key=lambda key: (usual.get(key, len(usual)), _is_extra(key), key == SELECTION))
    taken, turns = Counter[Heading](), {}
    for key in keys:
        heading = heading_of(scene, key)
        if heading in (Heading.FOLLOW_UP, Heading.CHECKS):
            continue
        turns[key] = taken[heading] / SHARES[heading] if heading in SHARES else 1 + taken[heading]
        taken[heading] += 1
    chosen = dict.fromkeys([*(key for key in first if suits(scene, key, kind)), *sorted(turns, key=turns.__getitem__)])
    return {key: scene.label(key) for key in list(chosen)[:DOZEN]}


def matching(scene: Scene, kind: Kind, typed: str) -> dict[str, str]:
    """The variables whose names hold every word of `typed`, then the genes that it may stand for."""
    words = typed.lower().split()
    if not words:
        return {}
    labels = {key: scene.label(key) for key in _listed(scene) if suits(scene, key, kind)}
    found = {key: label for key, label in labels.items() if _holds(f"{label} {key * (key[0] != '@')}", words)}
    found = dict(sorted(found.items(), key=lambda item: not item[1].lower().startswith(words[0])))  # Age before Stage
    if kind != "classes":
        named = {key: label for key, label in scene.variables.scores.items() if _holds(label, words)}
        found |= {key: label for key, label in named.items() if _can_be_scored(scene, key)}
        genes = gene_names.search(typed, scene.dataset.cohort.expression.columns, MOST_MATCHES)
        found |= {GENE + gene: label for gene, label in genes.items()}
    if kind != "numbers":
        found |= _matching_alterations(scene, words)
        classes = matching_classes(scene, typed).items()
        found |= {key: scene.label(key) for key, one in classes if scene.dataset.distinct[one.column] > 2}
    return found


def with_class(scene: Scene, typed: str) -> list[str]:
    """The columns of her files that have a class which the words begin, as "lobular" does."""
    keys = (key for key in scene.dataset.cohort.clinical if suits(scene, key, "classes"))
    return [
        key for key in keys if any(str(name).lower().startswith(typed.strip().lower()) for name in scene.levels(key))
    ]


def matching_classes(scene: Scene, typed: str) -> dict[str, OneClass]:
    """The classes that the cohort has and that the words name, as "grade 3" and "luminal" do."""
    words = re.findall(r"\w+", typed.lower().partition(" against")[0])  # their labels end in "against the rest"

    def is_meant(one: OneClass) -> bool:
        named = re.findall(r"\w+", f"{scene.label(one.column)} {one.name} {one.also}".lower())
        return all(any(each.startswith(word) for each in named) for word in words)

    meant = {
        key: one for key, one in single_classes().items() if scene.dataset.distinct.get(one.column) and is_meant(one)
    }
    return {key: one for key, one in meant.items() if words and _occurs(scene, key, one.name)}


def dropdown(
    scene: Scene, kind: Kind, typed: str = "", kept: Sequence[str] = (), without: str = ""
) -> list[dict[str, Any]]:
    """The entries of a dropdown after typing. It holds those of `kept`, such as the chosen ones, whatever is typed.

    A dropdown has no headings, so they are entries that cannot be chosen. It hides an entry unless its label or its
    `search` holds what was typed.
    """
    found = matching(scene, kind, typed)
    menu = {key: scene.label(key) for key in kept} | opening(scene, kind, kept) | found
    menu.pop(without, None)
    under: dict[Heading, list[dict[str, Any]]] = {heading: [] for heading in Heading}
    for key in sorted(menu, key=lambda key: (key != scene.scheme, key not in scene.schemes, _is_extra(key))):
        entry = {"value": key, "label": menu[key]}
        under[heading_of(scene, key)].append(entry | {"search": typed} if key in found else entry)
    entries = [
        entry
        for place, (heading, listed) in enumerate(under.items())
        if listed
        for entry in ({"value": f"@{place}", "label": heading.value, "disabled": True}, *listed)
    ]
    if typed:  # a heading would be shown for its own letters, over the entries of another
        return [entry for entry in entries if not entry.get("disabled")]
    more = "Type to find more" if kind == "classes" else "Type a gene, or a class such as grade 3"
    return [*entries, {"value": "@more", "label": more, "disabled": True}]


def heading_of(scene: Scene, key: str) -> Heading:
    if key.startswith(GENE):
        return Heading.GENES
    if key.startswith(tuple(SCORES)):
        return Heading.SIGNATURES
    if alteration_of(key):
        return Heading.ALTERATIONS
    if one := single_classes().get(key):
        return heading_of(scene, one.column)
    if method_of(key):
        column = scene.column(key)
        return BY_ROLE.get(column.role, Heading.MORE_SUBTYPES if column.levels else Heading.SIGNATURES)
    if key in CLINICAL_COLUMNS or key == SPECIMEN or (key == COHORT and scene.dataset.pool):
        return Heading.FOLLOW_UP if key in FOLLOW_UP else Heading.CLINICAL
    return Heading.SHEET if scene.variables.is_from_sheet(key) else Heading.OWN  # her groups, signatures and runs


def _is_derived(key: str) -> bool:
    return bool(alteration_of(key)) or key in single_classes()


def _listed(scene: Scene) -> list[str]:
    """Every variable but the genes and their alterations. Her newest come first."""
    signatures = [column.name for column in reversed(scene.dataset.signature_columns)]
    return list(dict.fromkeys([*_made_here(scene), *signatures, *scene.dataset.distinct]))


def _made_here(scene: Scene) -> list[str]:
    saved = [GROUP + name for name in reversed(scene.saved_groups)]
    specimen = [SPECIMEN] if _varies(scene, SPECIMEN) else []
    return [SELECTION, *reversed(scene.variables.own), *saved, *([GROUPS] if len(saved) > 1 else []), *specimen]


def _matching_alterations(scene: Scene, words: list[str]) -> dict[str, str]:
    """For "tp53", "TP53 mut" or "HER2 amplified". For "mutation" alone, those of the drivers."""
    cohort = scene.dataset.cohort
    if cohort.mutations is None and cohort.copy_number is None:
        return {}
    kinds = [prefix for prefix, each in ALTERATIONS.items() if any(each.is_meant_by(word) for word in words)]
    names = [word for word in words if not any(each.is_meant_by(word) for each in ALTERATIONS.values())]
    genes = gene_names.search(" ".join(names), listed_genes(cohort), MOST_ALTERED) if names else DRIVERS
    keys = (prefix + gene for gene in genes for prefix in kinds or ALTERATIONS)
    return {key: scene.label(key) for key in keys if _varies(scene, key)}


def _can_be_scored(scene: Scene, key: str) -> bool:
    """Without scoring every sample, which takes too long for each letter that is typed."""
    if key.startswith(PATHWAY):
        return key.removeprefix(PATHWAY) in scene.dataset.once("pathways", lambda: scorable_pathways(scene.dataset))
    sets = scene.dataset.once("scorable sets", lambda: scorable_sets(scene.dataset, scene.variables.gene_sets))
    return key.removeprefix(GENE_SET) in sets


def _occurs(scene: Scene, key: str, name: str) -> bool:
    return scene.dataset.once(("occurs", key), lambda: bool((scene.all_values(key) == name).any()))


def _varies(scene: Scene, key: str) -> bool:
    return scene.dataset.once(("varies", key), lambda: scene.has(key) and scene.all_values(key).nunique() > 1)


def _holds(text: str, words: list[str]) -> bool:
    return all(word in text.lower() for word in words)


def _is_extra(key: str) -> bool:
    method = method_of(key)
    return method is not None and not method.default
