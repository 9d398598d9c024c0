import numpy as np

from subtype_explorer.components.samples import flag_notes
from tests.planted import planted, scene_of


def test_a_methods_flag_is_quoted_without_the_others_and_counted_among_the_drawn_samples():
    expression, clinical = planted()
    flags = np.where(clinical["kind"] == "A", "No size; ROR is approximate here. It needs nodes; Other", "No size")
    scene = scene_of(expression, clinical.assign(flags=flags))
    assert flag_notes(scene, clinical.index[:6], "ROR is") == ["ROR is approximate here (2 of these 6 samples)."]
    assert flag_notes(scene, clinical.index[1:3], "ROR is") == []
