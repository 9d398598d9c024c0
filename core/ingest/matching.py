"""Pair the ids of another file with the cohort's, however each was mangled on its way."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Sequence

from subtype_explorer.barcodes import tcga_patient, tcga_sample_type
from subtype_explorer.ingest.matrix import sample_name


def _tcga_sample(name: str) -> str | None:
    kind = tcga_sample_type(name)
    return None if kind is None else f"{tcga_patient(name)}-{kind}"


def _plain(name: str) -> str:
    """Without case, R's X, or punctuation; but 1-11 stays apart from 11-1, and CD44+ from CD44-."""
    name = re.sub(r"^x(?=[\d\W_])", "", unicodedata.normalize("NFKC", name).casefold())
    return re.sub(r"(?<!\d)\.|\.(?!\d)", "", re.sub(r"([^\w+]|_)+", ".", name))


def _unpadded(name: str) -> str:
    """Excel reads 001 as 1."""
    return re.sub(r"^0+(?=\d+$)", "", _plain(name.removesuffix(".0")))


def _from_file(name: str) -> str:
    return _plain(sample_name(name))


def match_ids(ours: Sequence[str], theirs: Sequence[str]) -> dict[str, str]:
    """For each of our ids, the one of theirs that is the same. A loose match must be unique on both sides."""
    unused = set(theirs) - {""}
    pairs = {name: name for name in ours if name in unused}
    for key in (_plain, _unpadded, _from_file, _tcga_sample):
        waiting = set(ours) - pairs.keys()
        unused -= set(pairs.values())
        if not waiting or not unused:
            break
        candidates = _grouped(unused, key)
        for form, names in _grouped(waiting, key).items():
            if len(candidates.get(form, ())) == 1 and (len(names) == 1 or key is _tcga_sample):
                pairs |= dict.fromkeys(names, candidates[form][0])
    patients = _grouped(set(theirs), tcga_patient)
    for name in set(ours) - pairs.keys():  # one side names only the patient
        rows = [
            row for row in patients.get(tcga_patient(name) or "", ()) if not (_tcga_sample(name) and _tcga_sample(row))
        ]
        if len(rows) == 1:
            pairs[name] = rows[0]
    return pairs


def _grouped(names: set[str], key: Callable[[str], str | None]) -> dict[str, list[str]]:
    groups = defaultdict(list)
    for name in names:
        if form := key(name):
            groups[form].append(name)
    return groups
