"""Train and validate the profile, and single-sample PAM50 on it."""

from typing import Any

from subtype_explorer.training.pam50.fitting import temperature_weights
from subtype_explorer.training.pam50.validation import validate
from subtype_explorer.training.references import References
from subtype_explorer.training.step import Step
from subtype_explorer.training.unmixing import fit_profile_model


def train(references: References) -> dict[str, Any]:
    weights = temperature_weights(references, None, ())
    return {"profile": fit_profile_model(references, None, ()), "temperature_weights": weights}


STEP = Step("PAM50", ("pam50",), validate, train, cohorts=lambda references: references.platforms)
