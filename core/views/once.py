"""Work that several panels and menus need is done once for each Scene, which lasts for one request."""

from collections.abc import Callable, Hashable
from functools import wraps
from typing import Any, TypeVar, cast

from .scene import Scene, Used

Work = TypeVar("Work", bound=Callable[..., Any])


def once_per_scene(work: Work) -> Work:
    """For a function of a scene and hashable arguments. Its callers share the result, and must not change it.

    Each of them is credited with what the work asked of the scene, since a panel is described from that.
    """

    @wraps(work)
    def recall(scene: Scene, *arguments: Hashable) -> Any:
        done, key = vars(scene).setdefault("_done", {}), (work, arguments)
        if key not in done:
            earlier = _added(Used(), scene.used)
            scene.used.clear()
            try:
                done[key] = work(scene, *arguments), _added(Used(), scene.used)
            finally:
                _added(earlier, scene.used)
                scene.used.clear()
                _added(scene.used, earlier)
        result, used = done[key]
        _added(scene.used, used)
        return result

    return cast(Work, recall)


def _added(used: Used, more: Used) -> Used:
    for name, part in vars(more).items():
        getattr(used, name).update(part)
    return used
