"""Whose predictions the panels on risk show."""

from dataclasses import dataclass

from ....core.views.scene import Scene
from ...options import Choice


@dataclass(frozen=True)
class Predictor:
    """The result columns of one family of models. `markers` is the prefix of its marker columns."""

    label: str
    markers: str
    subtype: str
    ror: str
    risk_group: str


PREDICTORS = {
    "best": Predictor("Main models", "rna_", "pam50_4class", "ror", "ror_group"),
    "ssp": Predictor("Gene pairs", "ssp_", "ssp_4class", "ssp_ror_sized", "ssp_ror_group"),
    "sspbc": Predictor("Published sspbc", "sspbc_", "sspbc_4class", "sspbc_ror_sized", "sspbc_ror_group"),
}
MODELS = Choice(
    "risk_models",
    "Models",
    lambda scene: {key: each.label for key, each in PREDICTORS.items() if key == "best" or scene.has(each.subtype)},
    help="Whose predictions to show. Staaf's published models appear once imported on the Methods page.",
    rare=True,
)


def predictor(scene: Scene) -> Predictor:
    return PREDICTORS[MODELS.value(scene)]
