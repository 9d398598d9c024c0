"""Train and validate the Breast Cancer Classifier."""

from dataclasses import asdict
from typing import Any

from subtype_explorer.training.bcc.findings import findings
from subtype_explorer.training.bcc.fitting import fit_model
from subtype_explorer.training.bcc.transfer import transfer
from subtype_explorer.training.bcc.validation import accuracy, held_out_calls
from subtype_explorer.training.cohorts import TCGA
from subtype_explorer.training.measure import Measure
from subtype_explorer.training.references import References
from subtype_explorer.training.step import Step


def train(references: References) -> dict[str, Any]:
    return asdict(fit_model(references, None, True))


def validate(references: References) -> list[Measure]:
    return accuracy(references) + findings(references, held_out_calls(references, TCGA)["bcc"]) + transfer(references)


STEP = Step("BCC", ("bcc",), validate, train, requires=("pam50",))
