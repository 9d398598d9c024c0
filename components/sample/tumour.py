"""Which tumour the page shows, and what its panels share."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from markupsafe import Markup

from ...core.analysis.groups.counting import counted
from ...core.analysis.samples.percentiles import ranges_of
from ...core.analysis.samples.reviews import SUSPECT
from ...core.dataset import Dataset
from ...core.errors import Unavailable
from ...core.findings import GRAVEST_FIRST, Severity, of_samples
from ...core.methods.catalogue import DECLARED, GUARD, method_of
from ...core.methods.cutoffs import her2_status
from ...core.methods.ror import is_large
from ...core.methods.specimens import HOST_TISSUE, has_spread
from ...core.views.scene import Scene
from ..card import templates
from ..options import MOST_MATCHES, Listing, Menu
from ..panel import Drawing, Panel
from ..samples import puts_in_doubt


@dataclass(frozen=True)
class Sample(Menu):
    """A filtered sample, found by typing; by default the first that is selected, or else the first. Tumours lead."""

    KIND = "search"

    def menu(self, scene: Scene, search: str = "") -> dict[str, str]:
        is_tumour = pd.Series(counted(scene.dataset.table)[scene.shown], scene.table.index)
        if search:
            is_tumour = is_tumour[is_tumour.index.str.contains(search.strip(), case=False, regex=False)]
        elif scene.selected is not None and scene.selected.any():
            is_tumour = is_tumour[scene.selected]
        samples = is_tumour.sort_values(ascending=False, kind="stable").index
        return {sample: sample for sample in samples[:MOST_MATCHES]}

    def allows(self, scene: Scene, value: str, menu: Listing) -> bool:
        return value in scene.table.index


SECTION = "tumour"
SAMPLE = Sample("sample", "Sample (type to search)", lacking="No sample passes the filters.")
# By the finding's code, why a sample gets no risk group.
UNRELIABLE = SUSPECT | {"poor-quality": "Poor RNA quality", "low-depth": "Low depth"}
IN_THE_HEADLINE = "close-call"


@dataclass(frozen=True)
class Tumour:
    """All that the report and the worklist say of a sample is read from this."""

    id: str
    scene: Scene
    row: dict[str, Any]  # of the sample table, with what `_derived` adds, and `her2` as ISH and IHC settle it
    findings: list[Any]  # rows of `shown_findings`

    def get(self, key: str) -> Any:
        """A result or a clinical value; None if there is none."""
        return self.row.get(key)

    def require(self, key: str, what: str) -> Any:
        if (value := self.get(key)) is None or self.has(Severity.REFUSED):
            reason = ": see the warning above" if self.has(Severity.REFUSED) else " from these data"
            raise Unavailable(f"The {what} could not be computed{reason}.")
        return value

    def table(self, *keys: str) -> pd.DataFrame:
        return pd.DataFrame(
            [{key: self.row[key] for key in keys if key in self.row}], pd.Index([self.id], name="sample")
        )

    def has(self, *kinds: str) -> bool:
        """Whether a finding has one of these severities or codes."""
        return not self._kinds.isdisjoint(kinds)

    def is_doubted(self, scheme: str) -> bool:
        return any(puts_in_doubt(each, scheme) for each in self.findings)

    @cached_property
    def _kinds(self) -> set[str]:
        return {kind for each in self.findings for kind in (each.severity, each.code)}

    @property
    def unreliable(self) -> str:
        """Why it may be another patient's or badly measured, in a few words."""
        return ", ".join(words for code, words in UNRELIABLE.items() if code in self._kinds)

    @property
    def warnings(self) -> list[tuple[str, str]]:
        """The code and the text of each finding that must be read before the results, the gravest first."""
        grave = (each for severity in GRAVEST_FIRST for each in self.findings if each.severity == severity)
        return list(dict.fromkeys((each.code, each.text) for each in grave if each.code != IN_THE_HEADLINE))

    @property
    def in_doubt(self) -> bool:
        """The models take for granted that a sample is a breast tumour. Their confidence means nothing if it is not."""
        return any(each.method == GUARD.key and each.severity == Severity.DOUBT for each in self.findings)


def tumours(scene: Scene, samples: Sequence[str] | pd.Index) -> Iterator[Tumour]:
    """One at a time, since thousands of whole rows in memory are slow."""
    dataset, said = scene.dataset, defaultdict(list)
    for each in shown_findings(scene, samples).itertuples():
        said[None if pd.isna(each.sample) else str(each.sample)].append(each)
    parts = [part.loc[samples] for part in (dataset.table, dataset.once(_derived, lambda: _derived(dataset)))]
    keys, values = [key for part in parts for key in part], np.hstack([part.to_numpy(object) for part in parts])
    values[pd.isna(values)] = None
    rows = (dict(zip(keys, row.tolist(), strict=True)) for row in values)
    return (Tumour(id, scene, row, said[id] + said[None]) for id, row in zip(parts[0].index, rows, strict=True))


def _derived(dataset: Dataset) -> pd.DataFrame:
    """`is_primary` follows the rule that withholds a risk. Results that an earlier release stored still have one."""
    table, found = dataset.table, dataset.findings
    settled = her2_status(table).map({1.0: "Positive", 0.0: "Negative"}).astype(object)
    sheets = [member.cohort.clinical for member in dataset.pool.members] if dataset.pool else [table]
    hosts = found["sample"][found["code"] == HOST_TISSUE]
    columns = {
        "her2": settled.where(settled.notna(), table.get("her2")),
        "is_primary": pd.concat(pd.Series(~has_spread(sheet, hosts), sheet.index) for sheet in sheets),
        "is_large": is_large(table),
    }
    if "proliferation" in table:
        proliferation = table["proliferation"].to_numpy(float)
        columns["proliferation_rank"] = ranges_of(dataset).among_all("proliferation", proliferation)
    return pd.DataFrame(columns, table.index)


def shown_findings(scene: Scene, samples: Iterable[str]) -> pd.DataFrame:
    """Those of these samples and of the cohort, from the methods whose results are on the page."""
    findings = of_samples(scene.dataset.findings, samples)
    absent = [each.key for each in DECLARED if not (each.for_clinician or each is method_of(scene.scheme))]
    return findings[~findings["method"].isin(absent)]


def tumour_panel(key: str, title: str, draw: Callable[[Tumour], Drawing], **more: Any) -> Panel:
    def draw_chosen(scene: Scene) -> Drawing:
        if "tumour" not in vars(scene):  # kept on the scene, as a cached property is, since every panel asks for it
            vars(scene)["tumour"] = next(tumours(scene, [SAMPLE.value(scene)]))
        return draw(vars(scene)["tumour"])

    return Panel(f"sample-{key}", title, draw_chosen, **more)


def render(part: str, *values: Any, template: str = "sample.html", **named: Any) -> Markup:
    """A macro of a file in templates/."""
    return Markup(getattr(templates.get_template(template).module, part)(*values, **named))
