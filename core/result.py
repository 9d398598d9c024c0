"""What classifying gives."""

from dataclasses import dataclass
from functools import cached_property
from html import escape
from typing import TYPE_CHECKING

import pandas as pd

from . import findings as said
from .cohort import Cohort
from .errors import InputError
from .methods.catalogue import columns_in, method_of
from .methods.inputs import Inputs
from .methods.method import Role
from .methods.reference_space import AXES, reference_space
from .models import Models

if TYPE_CHECKING:
    from anndata import AnnData


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """`table` has one row per sample, in the cohort's order. `findings` has sample, method, code, severity and text."""

    table: pd.DataFrame
    findings: pd.DataFrame
    _inputs: Inputs

    @property
    def cohort(self) -> Cohort:
        return self._inputs.cohort

    @property
    def models(self) -> Models:
        return self._inputs.models

    @property
    def notes(self) -> list[str]:
        """The findings that hold for the whole cohort, as sentences."""
        return said.notes(self.findings)

    @cached_property
    def space(self) -> pd.DataFrame:
        """`profile` and `places` side by side."""
        return reference_space(self._inputs, self.table["tissue"]).rename_axis("sample")

    @property
    def profile(self) -> pd.DataFrame:
        """Samples x the PAM50 genes, corrected for the platform: log2 from an average reference tumour."""
        return self.space.drop(columns=AXES)

    @property
    def places(self) -> pd.DataFrame:
        """Each sample's umap_1 and umap_2 on the reference map."""
        return self.space[AXES]

    @property
    def why_no_subtype(self) -> str:
        """A sentence if subtypes were asked for and no sample got any; otherwise empty."""
        asked = [column.name for column in columns_in(Role.SCHEME, Role.SUBTYPE) if column.name in self.table]
        if not asked or self.table[asked].notna().any(axis=None):
            return ""
        severity, callers = self.findings["severity"], {method.key for name in asked if (method := method_of(name))}
        fatal = self.findings[severity.isin([said.Severity.REFUSED, said.Severity.ERROR])]
        withheld = self.findings[(severity == said.Severity.WITHHELD) & self.findings["method"].isin(callers)]
        texts = (fatal if len(fatal) else withheld)["text"].unique()[:3]
        sentences = said.by_reason([*said.of_cohort(self.findings)["text"], *texts])
        return " ".join(["No sample got a subtype.", *(sentences[reason] for reason in said.by_reason(texts))])

    @property
    def remarks(self) -> list[str]:
        """`notes` and then `why_no_subtype`, with nothing said twice."""
        why = self.why_no_subtype
        return [*(note for note in self.notes if note not in why), *filter(None, [why])]

    def write_to(self, adata: "AnnData", prefix: str = "") -> None:
        """Add the table to `adata.obs`, and the profile and the places to `obsm`. Samples are matched by name."""
        names = adata.obs_names
        if not names.isin(self.table.index).any():
            raise InputError(f"No sample of the result is in obs_names, which start with '{names[0]}'.")
        if clashing := [name for name in self.table if prefix + name in adata.obs and name not in _ours(adata, prefix)]:
            raise InputError(f"adata.obs has a column '{prefix}{clashing[0]}' of its own. Pass prefix= to keep both.")
        for name, values in self.table.reindex(names).items():
            adata.obs[f"{prefix}{name}"] = values.astype("category").array if values.dtype == object else values.array
        adata.obsm[f"{prefix}pam50_profile"] = self.profile.reindex(names)
        adata.obsm[f"X_{prefix}reference_map"] = self.places.reindex(names).to_numpy()
        columns = list(dict.fromkeys([*_ours(adata, prefix), *self.table]))
        adata.uns[f"{prefix}subtype_explorer"] = {"models": self.models.version, "columns": columns}

    def __repr__(self) -> str:
        return "\n".join([self._heading(), *self._counts(), *self.remarks])

    def _repr_html_(self) -> str:
        lines = "".join(f"<li>{escape(line)}</li>" for line in [*self._counts(), *self.notes])
        headline = [column.name for column in columns_in(Role.SCHEME, Role.SUBTYPE) if column.name in self.table]
        table = self.table[["tissue", *headline[:4], "flags"] if headline else self.table.columns]
        return f"<p><b>{escape(self._heading())}</b></p><ul>{lines}</ul>{table.to_html(max_rows=10, na_rep='')}"

    def _heading(self) -> str:
        flagged = said.needing_a_look(self.findings)["sample"].nunique()
        return f"Result: {len(self.table):,} samples x {self.table.shape[1]} columns; {flagged:,} need a look"

    def _counts(self) -> list[str]:
        counted = {
            column.label: self.table[column.name].value_counts()
            for column in columns_in(Role.SCHEME)
            if column.name in self.table
        }
        return [
            f"{label}: {', '.join(f'{level} {count:,}' for level, count in counts.items()) or 'no calls'}"
            for label, counts in counted.items()
        ]


def _ours(adata: "AnnData", prefix: str) -> list[str]:
    """The columns that an earlier result wrote, which a new one may replace."""
    return list(adata.uns.get(f"{prefix}subtype_explorer", {}).get("columns", ()))
