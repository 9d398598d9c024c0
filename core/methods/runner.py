"""Run methods on a cohort. One method's failure leaves the others standing, unless it is the tissue check's."""

import logging
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ..cohort import Cohort
from ..errors import InputError, Unavailable
from ..findings import Finding, Severity, flags, tabulate
from ..models import Models, shipped
from ..resources import THREADS
from ..result import Result
from .catalogue import GUARD, chosen, in_running_order
from .inputs import Inputs
from .method import NOT_BREAST, Correction, Method, Needs, Output
from .quality import with_less_confidence
from .readiness import Counter, counter, readiness
from .specimens import in_families, no_risk, without_risk
from .tissue import NORMAL

log = logging.getLogger(__name__)

FEWEST_FOR_THREADS = 50  # samples; for fewer, nearly all the time is the interpreter's, and threads only take turns

Progress = Callable[[float, str], None]  # the share done and what is happening; may raise to cancel the work


def no_progress(share: float, step: str) -> None:
    """For callers that show no progress."""


def classify(
    cohort: Cohort,
    methods: str | Sequence[str] | None = None,
    models: Models | None = None,
    progress: Progress = no_progress,
    known: Mapping[str, Output] | None = None,
) -> Result:
    """`methods` are keys, or "all"; without them, the default methods run. The tissue check always does.

    A method whose output is `known`, by its key, is not run again.
    """
    inputs = Inputs(cohort, models or shipped())
    shown = chosen(methods, inputs.models)
    outputs = _outputs(in_running_order(shown), inputs, known or {}, progress)
    reason = no_risk(cohort, outputs[GUARD.key])
    outputs = {method.key: without_risk(method, outputs[method.key], reason) for method in shown}
    table = pd.concat([outputs[method.key].table for method in shown], axis=1).rename_axis("sample")
    said = [(method.key, finding) for method in shown for finding in outputs[method.key].findings]
    findings = tabulate(said, cohort.samples, ~table["tissue"].isin((NOT_BREAST, NORMAL)).to_numpy())
    table["flags"] = flags(findings, cohort.samples)
    return Result(table, findings, inputs)


def _outputs(order: list[Method], inputs: Inputs, known: Mapping[str, Output], progress: Progress) -> dict[str, Output]:
    """Methods run side by side, as numpy lets go of the interpreter. Each waits only for what started before it."""
    checked = known.get(GUARD.key) or attempt(GUARD, inputs)
    started: dict[str, Future[Output]] = {}

    def output_of(method: Method) -> Output:
        if any(finding.severity is Severity.ERROR for finding in checked.findings):
            return _withheld(method, inputs.cohort, "unchecked", "the tissue check failed")
        required = [started[key].result().table for key in method.requires]
        earlier = pd.concat([checked.table, *required], axis=1) if required else checked.table
        return known.get(method.key) or attempt(method, inputs.after(earlier))

    outputs = {GUARD.key: checked}
    pool = ThreadPoolExecutor(THREADS if len(inputs.cohort.samples) >= FEWEST_FOR_THREADS else 1)
    try:
        for method in order[1:]:
            started[method.key] = pool.submit(output_of, method)
        for method in order[1:]:
            progress(len(outputs) / len(order), method.name)
            outputs[method.key] = started[method.key].result()
    finally:
        pool.shutdown(cancel_futures=True)
    return outputs


def attempt(method: Method, inputs: Inputs) -> Output:
    """One method's columns, empty for the samples that lack its genes or are not tumours, with the reasons."""
    cohort, names = inputs.cohort, [column.name for column in method.columns]
    try:
        ready = readiness(method, inputs.measured, inputs.models, inputs.once(_counter))
        if ready.obstacle:
            return _withheld(method, cohort, "unsuited-units" if ready.unsuited else "too-few-genes", ready.obstacle)
        output = method.run(
            inputs.reading(inputs.comparable if method.needs is Needs.WITHIN_SAMPLE else inputs.measured)
        )
        output = in_families(method, _by_sample(output, cohort.samples), inputs)
        table = output.table if list(output.table) == names else output.table[names]
        table = with_less_confidence(table, method, cohort)
    except Unavailable as reason:
        return _withheld(method, cohort, "unavailable", str(reason))
    except (InputError, MemoryError):
        raise
    except Exception as error:
        log.exception("%s failed", method.name)
        text = f"{method.name} failed with an internal error ({type(error).__name__})"
        return Output(_empty(method, cohort), [Finding("internal-error", Severity.ERROR, text)])

    # Normal tissue gets no call of ours. A published classifier says of it what its authors' code would.
    refused = (NOT_BREAST,) if method.correction is Correction.NONE else (NOT_BREAST, NORMAL)
    covered, tissue = ready.covered, inputs.earlier.get("tissue")
    allowed = np.ones_like(covered) if tissue is None else ~np.isin(tissue.to_numpy(object), refused)
    called, short = covered & allowed, ~covered & allowed
    if called.all():
        return Output(table, output.findings)
    reasons = [f"{method.name} withheld: {ready.shortage(row)}" if lacks else "" for row, lacks in enumerate(short)]
    findings = [
        finding if finding.where is None else replace(finding, where=np.asarray(finding.where, dtype=bool) & called)
        for finding in output.findings
    ]
    findings.append(Finding("too-few-genes", Severity.WITHHELD, reasons, short))
    return Output(table[called].reindex(cohort.samples), findings)


def _counter(inputs: Inputs) -> Counter:
    return counter(inputs.measured, complete=not np.isnan(inputs.measured.expression.to_numpy().min(initial=0)))


def _by_sample(output: Output, samples: pd.Index) -> Output:
    """In the cohort's order. Rows that cannot be matched to samples by their ids are the method's error."""
    in_order = output.table.index.equals(samples)

    def matched(part: Any) -> Any:
        if not isinstance(part, pd.Series | pd.DataFrame):
            if not in_order and np.ndim(part):
                raise ValueError("With rows in another order than the cohort's, a finding needs a Series by sample.")
            return part
        if part.index.equals(samples):
            return part
        if len(part) != len(samples) or not samples.isin(part.index).all():
            raise ValueError("A method must give one row for each sample, indexed by inputs.cohort.samples.")
        return part.loc[samples]

    findings = [replace(each, text=matched(each.text), where=matched(each.where)) for each in output.findings]
    return Output(matched(output.table), findings)


def _withheld(method: Method, cohort: Cohort, code: str, reason: str) -> Output:
    return Output(_empty(method, cohort), [Finding(code, Severity.WITHHELD, f"{method.name} withheld: {reason}")])


def _empty(method: Method, cohort: Cohort) -> pd.DataFrame:
    return pd.DataFrame(np.nan, index=cohort.samples, columns=[column.name for column in method.columns])
