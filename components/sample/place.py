"""The tumour's place among the reference tumours, as an SVG that a report can show without a script."""

from functools import lru_cache

import numpy as np

from ...core.analysis.explore.reference_map import reference_map
from ...core.errors import Unavailable
from ...core.figures.base import colours
from ...core.findings import Severity
from ...core.methods.reference_space import AXES
from ...core.models import Models
from ...core.vocabulary.schemes import displayed
from ..panel import Drawing
from .reference import NO_PLACE, map_caption, reference_scheme
from .tumour import Tumour, render, tumour_panel

SIZE, MARGIN = np.array([330, 190]), 10  # pixels


def _pixels(places: np.ndarray, known: np.ndarray) -> np.ndarray:
    shares = ((places - known.min(axis=0)) / np.ptp(known, axis=0)).clip(0, 1)
    return (MARGIN + (shares * [1, -1] + [0, 1]) * (SIZE - 2 * MARGIN)).round(1)  # SVG's y runs downwards


@lru_cache(4)
def _backdrop(models: Models, scheme: str) -> tuple[np.ndarray, list[tuple[str, str, str]]]:
    """The reference tumours' places, and each subtype's name, colour and SVG path. They are in every report."""
    known = reference_map(models)
    places, subtypes = known[AXES].to_numpy(), displayed(known[scheme]).astype("category")
    return places, [
        (name, shade, "".join(f"M{x:g} {y:g}h0" for x, y in _pixels(places[subtypes == name], places)))
        for name, shade in colours(list(subtypes.cat.categories)).items()
    ]


def draw(tumour: Tumour) -> Drawing:
    scene, place = tumour.scene, tumour.scene.dataset.space.loc[[tumour.id], AXES]
    if tumour.has(Severity.REFUSED) or place.isna().any(axis=None):
        raise Unavailable(NO_PLACE)
    known, dots = _backdrop(scene.dataset.models, reference_scheme(scene))
    html = render("place", SIZE, dots, _pixels(place.to_numpy()[0], known))
    return Drawing(map_caption(scene, len(known)), 1, place, html=html)


PLACE = tumour_panel("map", "Among other breast tumours", draw)
