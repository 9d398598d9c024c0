import pytest

from ....core.errors import Unavailable
from ....core.views.once import once_per_scene
from ....core.views.scene import Scene
from ....core.views.view import View
from ...small import small_dataset


def test_work_is_done_once_and_every_caller_is_credited_with_what_it_read():
    halves = once_per_scene(lambda scene, key: scene.groups(key, "median"))
    scene = Scene(small_dataset(), View())
    scene.values("bcc"), scene.values("age")
    first = halves(scene, "age")
    assert list(scene.used.variables) == ["bcc", "age"]
    scene.used.clear()
    assert halves(scene, "age") is first
    assert (list(scene.used.variables), list(scene.used.cuts)) == (["age"], ["age"])
    assert halves(scene.only(["s1", "s2"]), "age").index.tolist() == ["s1", "s2"]
    with pytest.raises(Unavailable):
        halves(scene, "@gene:NONE")
    assert "age" in scene.used.variables
