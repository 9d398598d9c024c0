"""A cohort's subtypes in numbers and in words, and the samples that need a look."""

from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

from ..groups.comparisons import SIGNIFICANT, SMALLEST_GROUP, Comparison, p_equals
from ..outcomes.endpoint import Patients
from ..outcomes.response import compare_rates, response_rates, wilson
from ..outcomes.survival import Curve, FollowUp, curves, kaplan_meier, log_rank
from .table_one import percent

LANDMARK = 5  # years


def subtype_shares(calls: pd.Series) -> pd.DataFrame:
    """One row per class: `tumours`, `share`, and its Wilson interval, `lower_95` to `upper_95`."""
    counts = calls.astype("category").value_counts(sort=False)
    lower, upper = wilson(counts, np.full(len(counts), counts.sum()))
    shares = {
        "tumours": counts.to_numpy(),
        "share": counts.to_numpy() / counts.sum(),
        "lower_95": lower,
        "upper_95": upper,
    }
    return pd.DataFrame(shares, pd.Index(list(counts.index), name="subtype"))


def results_paragraph(
    calls: pd.Series,
    scheme: str,
    characteristics: Mapping[str, Comparison] | None = None,
    outcomes: Iterable[Patients] = (),
    per_patient: bool = True,
) -> str:
    """`characteristics` are Table 1's tests, and `outcomes` are grouped by the `calls`.

    `per_patient` says that each call is known to be another patient's.
    """
    shares = subtype_shares(calls)
    shares = shares[shares["tumours"] > 0].sort_values("tumours", ascending=False, kind="stable")
    parts = [
        f"{row.tumours:,} as {row.Index} ({percent(row.share)}, 95% CI {_span(row.lower_95, row.upper_95)})"
        for row in shares.itertuples()
    ]
    total = int(shares["tumours"].sum())
    if total == 1:
        return f"{scheme} classified the tumour as {shares.index[0]}."
    sentences = [f"Of {total:,} tumours, {'one per patient, ' * per_patient}{scheme} classified {listed(parts)}."]
    tested = {name: test.p for name, test in (characteristics or {}).items() if not test.reason}
    if differing := [f"{name} ({p_equals(p)})" for name, p in tested.items() if p < SIGNIFICANT]:
        sentences.append(f"The subtypes differed in {listed(differing)}.")
    if alike := [name for name, p in tested.items() if p >= SIGNIFICANT]:
        sentences.append(f"No significant difference between the subtypes was found in {listed(alike, 'or')}.")
    sentences += [_survival(each) if isinstance(each, FollowUp) else _response(each) for each in outcomes]
    return " ".join(sentences)


def listed(parts: Iterable[str], last: str = "and") -> str:
    """As in "a, b and c"."""
    *others, final = parts
    return f"{', '.join(others)} {last} {final}" if others else final


def in_sentence(name: str) -> str:
    """A label in the middle of a sentence: "Tumour size" loses its capital, and "ER" does not."""
    return name[0].lower() + name[1:] if name[1:3].isalpha() and name[1:3].islower() else name


def has_rate(curve: Curve, years: float) -> bool:
    """Whether enough patients were followed that long for a table or a paragraph to give their rate."""
    return curve.patients >= SMALLEST_GROUP and curve.reliable_until >= years


def _survival(followed: FollowUp) -> str:
    name = in_sentence(followed.endpoint)
    median = kaplan_meier(followed.years, ~followed.event).median[0]  # the reverse Kaplan-Meier estimate
    length = "" if np.isnan(median) else f", over a median follow-up of {median:.1f} years"
    opening = f"For {name}, there were {followed.event.sum():,} events in {len(followed.event):,} patients{length}."
    test = log_rank(followed)
    if test.reason:
        return opening
    rates = {group: curve.rate(LANDMARK) for group, curve in curves(followed).items() if has_rate(curve, LANDMARK)}
    parts = [
        f"{percent(share)}{f' ({_span(*ends)})' if 0 < share < 1 else ''} in {group}"
        for group, (share, *ends) in rates.items()
    ]
    at_landmark = f"; at {LANDMARK} years it was {listed(parts)}" if parts else ""
    if parts and (unrated := [group for group in followed.groups.cat.categories if group not in rates]):
        at_landmark += f" (in {listed(unrated)}, too few patients were followed that long to give it)"
    return f"{opening} {followed.endpoint} {_verdict(test)}{at_landmark}."


def _response(patients: Patients) -> str:
    name, test = in_sentence(patients.endpoint), compare_rates(patients)
    count, total = int(patients.event.sum()), len(patients.event)
    opening = f"Of {total:,} patients with a known response, {count:,} ({percent(count / total)}) had {name}."
    if test.reason:
        return opening
    parts = [
        f"{row.events:,} of {row.patients:,} ({percent(row.rate)}, {_span(row.lower_95, row.upper_95)}) in {row.Index}"
        for row in response_rates(patients).itertuples()
    ]
    return f"{opening} The rate {_verdict(test)}: {listed(parts)}."


def _verdict(test: Comparison) -> str:
    verb = "differed" if test.p < SIGNIFICANT else "did not differ significantly"
    left_out = f", without {listed(test.too_small)}" if test.too_small else ""
    return f"{verb} between the subtypes ({test.name} test{left_out}, {p_equals(test.p)})"


def _span(lower: float, upper: float) -> str:
    return f"{percent(lower).removesuffix('%')}–{percent(upper)}"
