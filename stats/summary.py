"""What did I get?"""

from collections.abc import Collection, Iterable, Mapping, Sequence

import numpy as np
import pandas as pd

from ..core import findings as said
from ..core.analysis import arguments as read
from ..core.analysis.groups import counting
from ..core.analysis.groups.comparisons import Comparison
from ..core.analysis.outcomes.endpoint import Patients
from ..core.analysis.samples import percentiles as reference
from ..core.analysis.summary import shares
from ..core.analysis.summary import table_one as characteristics_table
from ..core.result import Result
from .arguments import findings_of, patients_of


def counted(table: pd.DataFrame) -> np.ndarray:
    """Which samples are breast tumours? The app leaves the others out of its statistics.

    Parameters:
        table: A result's table, best joined with the clinical table, which may say that a sample is normal tissue.

    Returns:
        True or false for each row. In a table without any tumour, all are true.

    Example:
        >>> table = se.classify(se.example()).table
        >>> tumours = table[se.stats.counted(table)]
    """
    return counting.counted(read.table(table, "table"))


def subtype_shares(calls: pd.Series) -> pd.DataFrame:
    """How common is each subtype?

    Parameters:
        calls: Each sample's class.

    Returns:
        A row for each class: `tumours`, `share`, and its Wilson interval from `lower_95` to `upper_95`.

    Example:
        >>> se.stats.subtype_shares(pd.Series(["LumA"] * 30 + ["Basal"] * 10))["share"].to_dict()
        {'Basal': 0.25, 'LumA': 0.75}
    """
    return shares.subtype_shares(read.classes(calls, "calls"))


def table_one(
    values: pd.DataFrame, groups: pd.Series | None = None, strata: pd.Series | None = None
) -> characteristics_table.TableOne:
    """Who are the patients, overall and by group? This is Table 1 of a paper.

    A number gets its median, quartiles and the test of `kruskal_wallis`. Classes get counts, shares of the known values
    and the test of `association`. A number with fewer than six different values is shown as classes.

    Parameters:
        values: A row for each patient, and a column for each characteristic.
        groups: Each patient's group. A patient without one is left out.
        strata: Classes, such as cohorts, within which the tests compare patients.

    Returns:
        The `table` as text, its `tests` and its `footnote`.

    Example:
        >>> clinical = se.example().clinical
        >>> table = se.stats.table_one(clinical[["age", "stage"]], clinical["er"]).table
    """
    known = pd.DataFrame(read.variables(values, "values"))
    by, within = (
        read.optional_classes(groups, "groups", known.index),
        read.optional_classes(strata, "strata", known.index),
    )
    return characteristics_table.table_one(known, by, within)


def results_paragraph(
    calls: pd.Series,
    scheme: str,
    characteristics: Mapping[str, Comparison] | None = None,
    outcomes: Iterable[Patients] = (),
) -> str:
    """What would a paper say of these subtypes?

    Parameters:
        calls: One subtype for each patient.
        scheme: The name of the classifier, as the paragraph should give it.
        characteristics: The `tests` of a `table_one` by these subtypes.
        outcomes: Results of `follow_up` or `responses`, grouped by these subtypes.

    Returns:
        The paragraph, with shares, intervals and p-values.

    Example:
        >>> paragraph = se.stats.results_paragraph(se.classify(se.example()).table["pam50"], "PAM50")
    """
    outcomes = [patients_of(each, "outcomes") for each in outcomes]
    return shares.results_paragraph(read.classes(calls, "calls"), scheme, characteristics, outcomes)


def needing_a_look(findings: pd.DataFrame, methods: Collection[str] | None = None) -> pd.DataFrame:
    """Which samples were refused, have a call in doubt, or carry a warning?

    Parameters:
        findings: A result's `findings`.
        methods: The keys of the methods whose findings count. By default, all.

    Returns:
        Those rows of `findings`, the gravest first.

    Example:
        >>> worklist = se.stats.needing_a_look(se.classify(se.example()).findings)
    """
    return said.needing_a_look(findings_of(findings), None if methods is None else read.names(methods, "methods"))


def percentiles(
    source: Result, measures: Sequence[str] = reference.USUAL, scheme: str = "bcc", samples: Sequence[str] | None = None
) -> pd.DataFrame:
    """Where does each tumour stand among the reference tumours of its own subtype?

    Parameters:
        source: What `se.classify` returned.
        measures: "proliferation", "ror_genomic" or genes. The PAM50 genes can be compared on any platform. Other genes
            need RNA-seq, and must be among those whose level carries over between laboratories.
        scheme: The subtypes, "bcc" or "pam50".
        samples: The ids of the samples to place. By default, all.

    Returns:
        Samples x measures: the percentage of reference tumours with a lower value, from 2 to 98. NaN where a measure
        cannot be compared.

    Example:
        >>> places = se.stats.percentiles(se.classify(se.example()), ["ESR1", "proliferation"])
    """
    known = read.instance(source, "source", Result, "what se.classify returns").table.index
    samples = None if samples is None else read.chosen_samples(samples, "samples", known)
    return reference.percentiles(source, read.names(measures, "measures"), scheme, samples)
