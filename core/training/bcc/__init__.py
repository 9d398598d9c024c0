"""Train and validate the Breast Cancer Classifier."""

from dataclasses import asdict

from core.resources import write_model
from core.training.bcc.findings import findings
from core.training.bcc.fitting import fit_model
from core.training.bcc.transfer import transfer
from core.training.bcc.validation import accuracy, held_out_calls
from core.training.measure import Measure
from core.training.references import References


def train(references: References) -> None:
    write_model("bcc", asdict(fit_model(references, None, True)))


def validate(references: References) -> list[Measure]:
    return accuracy(references) + findings(references, held_out_calls(references, "tcga")["bcc"]) + transfer(references)
