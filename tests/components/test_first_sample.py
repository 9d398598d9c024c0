from dataclasses import replace

from subtype_explorer.components.sample.tumour import SAMPLE
from subtype_explorer.methods.method import NOT_BREAST
from subtype_explorer.scene import Scene, these
from subtype_explorer.view import View
from tests.small import small_dataset


def test_the_sample_page_opens_on_a_tumour_unless_another_sample_is_selected():
    dataset = small_dataset()
    first, *others = dataset.table.index
    results = dataset.results.assign(tissue=[NOT_BREAST, *[None] * len(others)])
    dataset = replace(dataset, results=results)
    assert list(SAMPLE.menu(Scene(dataset, View()).everyone)) == [*others, first]
    assert SAMPLE.value(Scene(dataset, View(selection=(these([first]),))).everyone) == first
