"""Each method, panel, procedure and export in a warm process.

python -m subtype_explorer.benchmarks.features FOLDER [SIZE...]
"""

import sys
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from ..components.card import card, to_json
from ..components.panel import Launcher, Page, Section, attempt
from ..components.sharing.choices import Sharing
from ..components.sharing.patients import Reports
from ..core.analysis.genes.differential import moderated_t
from ..core.analysis.procedure import procedure
from ..core.dataset import Dataset
from ..core.errors import Unavailable
from ..core.export import tables as export
from ..core.ingest import read_cohort
from ..core.jobs.inputs import inputs_of
from ..core.methods.runner import classify, no_progress
from ..core.views.scene import Scene
from ..core.views.view import View
from ..pages.catalogue import PAGES
from ..pages.sample import TUMOUR
from .timing import row, timed

WORTH_NAMING = 0.05  # seconds


def main(folder: Path, sizes: list[int]) -> None:
    for size in sizes:
        with timed("read", size):
            cohort = read_cohort([folder / f"{size}{ending}" for ending in (".tsv", "-clinical.csv", ".maf")])
        with timed("classify", size):
            dataset = Dataset.of(classify(cohort, "all"), "Benchmark", revision=str(size))
        with timed("CSV", size):
            export.to_csv(dataset.table)
        with timed("Excel", size):
            export.to_excel({"Results": dataset.table})
        with timed("differential expression", size):
            moderated_t(cohort.expression, cohort.samples[::2], cohort.samples[1::2])
        with timed("100 patients' reports", size):
            list(Reports(Scene(dataset, View()), TUMOUR, Sharing()).files(list(cohort.samples[:100])))
        dataset = _with_procedures(dataset)
        for page, section in _sections():
            for panel in (panel for panel in section.panels if panel.is_present(_scene(dataset, page, section))):
                start = time.perf_counter()
                drawn = to_json(card(panel, attempt(panel, _scene(dataset, page, section)), live=True))
                if b"internal error" in drawn:
                    raise RuntimeError(f"{panel.title} failed")
                if (seconds := time.perf_counter() - start) > WORTH_NAMING:
                    row(f"{page.title}: {panel.title}", size, f"{seconds:.2f} s")


def _with_procedures(dataset: Dataset) -> Dataset:
    for page, section in _sections():
        launchers: list[Launcher | None] = [section.launcher, *(panel.launcher for panel in section.panels)]
        for launcher in (each for each in launchers if each and each.procedure not in dataset.outcomes):
            scene, key = _scene(dataset, page, section), launcher.procedure
            try:
                with timed(procedure(key).title, len(scene.table)):
                    options = {option.key: option.value(scene) for option in launcher.options}
                    outcome = procedure(key).run(inputs_of(procedure(key), scene, options), options, no_progress)
                dataset = replace(dataset, outcomes={**dataset.outcomes, key: outcome})
            except Unavailable as reason:
                row(procedure(key).title, len(scene.table), reason)
    return dataset


def _sections() -> Iterator[tuple[Page, Section]]:
    return ((page, section) for page in PAGES.values() for section in page.parts)


def _scene(dataset: Dataset, page: Page, section: Section) -> Scene:
    return section.scene(Scene(dataset, View(cohort=dataset.id, page=page.key, section=section.key)))


if __name__ == "__main__":
    main(Path(sys.argv[1]), [int(size) for size in sys.argv[2:]] or [100, 1_000, 10_000])  # the first warms up
