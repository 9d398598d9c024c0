"""The gate of `se.stats` and `se.plots`: it matches by sample, reads yes and no, and checks values.

The statistics behind it trust what they get: unique ids, finite floats with NaN for unknown, and classes as a
categorical of text. Each function here takes what was passed and the argument's name, for its messages. With `samples`,
it returns those samples in that order, and a sample that was not given is unknown.
"""

from collections.abc import Iterable, Mapping, Sequence
from numbers import Real
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype, is_numeric_dtype

from ..errors import InputError, Unavailable
from .groups.cuts import class_name
from .subtypes.labellings import common_scale

MOST_CLASSES = 100  # more than the sites of any cohort that we know; beyond it a column holds ids or measurements
MOST_CODES = 10  # text such as "1", "2", "3" names classes; with more values than this it may be a measurement
FIRST_ROWS = 1000  # a sheet that was filtered or sorted nearly always keeps one of these rows
MEANINGS = {"1": 1.0, "true": 1.0, "yes": 1.0, "y": 1.0, "0": 0.0, "false": 0.0, "no": 0.0, "n": 0.0}
HOLDS_NUMBERS = ("integer", "floating", "mixed-integer-float", "boolean", "decimal")  # as pandas infers them
Kind = TypeVar("Kind")


def instance(given: Any, name: str, kind: type[Kind], wanted: str) -> Kind:
    if not isinstance(given, kind):
        raise InputError(f"`{name}` takes {wanted}, not {type(given).__name__}.")
    return given


def within(given: Any, name: str, lowest: float, highest: float = np.inf) -> float:
    """One number."""
    if not isinstance(given, Real) or not lowest <= float(given) <= highest:
        span = f"of at least {lowest:g}" if highest == np.inf else f"from {lowest:g} to {highest:g}"
        raise InputError(f"`{name}` takes a number {span}, not {given!r}.")
    return float(given)


def names(given: Any, name: str) -> list[str]:
    """A list of genes or keys, each once."""
    if isinstance(given, str) or not isinstance(given, Iterable):
        raise InputError(f"`{name}` takes a list, such as [{given!r}].")
    return list(dict.fromkeys(_text(each) for each in given if pd.notna(each)))


def chosen_samples(given: Any, name: str, samples: pd.Index) -> list[str]:
    """One or more of these samples."""
    if not (chosen := names(given, name)):
        raise InputError(f"`{name}` names no sample.")
    if absent := [sample for sample in chosen if sample not in samples]:
        raise InputError(f"There is no sample '{absent[0]}'. The first is '{samples[0]}'.")
    return chosen


def spelt_as(given: Any, known: Iterable[str]) -> Any:
    """The known name that differs from the given one only in case, if there is just one."""
    alike = [name for name in known if str(name).casefold() == str(given).casefold()]
    return alike[0] if given is not None and len(alike) == 1 else given


def named_as(given: Any, samples: pd.Index) -> Any:
    """A Series or a table, with the ids of `samples` in place of those that read the same, such as 7 for "7"."""
    if given.index.inferred_type == samples.inferred_type == "string":
        return given
    own = dict(zip(_as_text(samples), samples, strict=True))
    ids = [own.get(text, id) for text, id in zip(_as_text(given.index), given.index, strict=True)]
    return given.set_axis(pd.Index(ids, name=given.index.name), copy=False)


def gene_sets(given: Any, name: str) -> dict[str, list[str]]:
    if not isinstance(given, Mapping):
        raise InputError(f"`{name}` takes lists of genes by name, such as {{'ER': ['ESR1', 'PGR']}}.")
    return {str(title): names(genes, f"{name}[{title!r}]") for title, genes in given.items()}


def series(given: Any, name: str, samples: pd.Index | None = None) -> pd.Series:
    """Any values by sample. One that has no value at all is refused."""
    if isinstance(given, str):
        raise InputError(f"`{name}` takes a Series, such as table[{given!r}], not a column's name.")
    values = _plain(_matched(instance(given, name, pd.Series, "a Series indexed by sample"), name, samples))
    if values.isna().all():
        raise Unavailable(f"`{name}` has no value for any of these samples.")
    return values


def numbers(given: Any, name: str, samples: pd.Index | None = None) -> pd.Series:
    return _as_numbers(series(given, name, samples), name)


def yes_or_no(given: Any, name: str, samples: pd.Index | None = None) -> pd.Series:
    """1, 0 or NaN."""
    values = series(given, name, samples)
    read = _each_value(values, meaning).astype(float)
    _refuse(values, read.isna() & values.notna(), name, "must hold true and false, 1 and 0, or Yes and No")
    return read


def marker(given: Any, name: str, samples: pd.Index) -> pd.Series:
    """A number, or yes and no as 1 and 0."""
    values = series(given, name, samples)
    answers = _each_value(values, meaning).astype(float)
    return answers if answers.count() == values.count() else _as_numbers(values, name)


def outcome(given: Any, name: str, yes: Any) -> tuple[pd.Series, str | None]:
    """The classes of an outcome as text, and the one that `yes` names. Spellings of yes are one class, and so of no."""
    values = classes(given, name).cat.remove_unused_categories()
    spellings = {each: meaning(each) for each in values.cat.categories if not np.isnan(meaning(each))}
    if len(spellings) == values.nunique():
        nobody_responded = meaning(yes) == 1 and not any(spellings.values())
        if nobody_responded or len(spellings) > len(set(spellings.values())):
            answers = _each_value(values, lambda each: "Yes" if spellings[each] else "No")
            values = answers.astype(pd.CategoricalDtype(["No", "Yes"]))
    elif len({answer for each, answer in spellings.items() if not each.isdigit()}) == 2:  # 0, 1, 2 may be a score
        _refuse(values, values.notna() & ~values.isin(spellings), name, "must hold yes and no, or NaN where unknown")
    return values.astype(object), None if yes is None else one_class(yes, "yes", values)


def meaning(value: Any) -> float:
    """1 for a way to say yes, 0 for a way to say no, and NaN for anything else."""
    return MEANINGS.get(class_name(value).strip().lower(), np.nan)


def classes(given: Any, name: str, samples: pd.Index | None = None) -> pd.Series:
    """A categorical of text. It is `ordered` if the order is known: given, that of numbers, or such as Low to High."""
    return _as_classes(series(given, name, samples), name)


def optional_classes(given: Any, name: str, samples: pd.Index) -> pd.Series | None:
    return None if given is None else classes(given, name, samples)


def ids(given: Any, name: str, samples: pd.Index) -> pd.Series:
    """Such as each sample's patient: as they were given, and however many."""
    known = series(given, name, samples).notna()
    return _matched(given, name, samples).astype(object).where(known, np.nan)


def one_class(given: Any, name: str, values: pd.Series) -> str:
    """The class of a categorical that was named. Any way to say yes finds the class that says yes."""
    known = list(values.cat.categories)
    if class_name(given) in known:
        return class_name(given)
    if len(alike := [each for each in known if meaning(each) == meaning(given)]) == 1:
        return alike[0]
    raise InputError(f"`{name}` is {given!r}, which is none of the classes: {', '.join(known)}.")


def mask(given: Any, name: str, samples: pd.Index) -> np.ndarray | None:
    """True for the samples to take. An array, which has no ids, is in the order of `samples`."""
    if given is None:
        return None
    if not isinstance(given, pd.Series | str):
        given = _in_order_of(given, name, samples)
    return (yes_or_no(given, name, samples) == 1).to_numpy()


def together(**given: Any) -> dict[str, pd.Series]:
    """Series, or arrays in one order, as Series of the same samples. Those that are None are left out."""
    given = {name: each for name, each in given.items() if each is not None}
    indexed = {name: each for name, each in given.items() if isinstance(each, pd.Series | str)}
    indices = [series(each, name).index for name, each in indexed.items()]
    samples = indices[0] if indices else pd.RangeIndex(np.size(next(iter(given.values()))))
    if len(indexed) < len(given) and not all(_as_text(samples).equals(_as_text(index)) for index in indices):
        raise InputError("An array cannot be matched to Series that are in different orders. Pass them all as Series.")
    return {
        name: series(each if name in indexed else _in_order_of(each, name, samples), name, samples)
        for name, each in given.items()
    }


def times(given: Any, name: str) -> pd.Series:
    values = numbers(given, name)
    _refuse(values, values < 0, name, "cannot hold a negative time")
    return values


def variables(given: Any, name: str, samples: pd.Index | None = None) -> dict[str, pd.Series]:
    """By label, from a dict or a DataFrame: numbers where the values are numbers, and otherwise classes."""
    return {label: _as_variable(values, label) for label, values in _columns(given, name, samples).items()}


def variable(given: Any, name: str, samples: pd.Index | None = None) -> pd.Series:
    return _as_variable(series(given, name, samples), name)


def labellings(given: Any, name: str, samples: pd.Index | None = None) -> pd.DataFrame:
    """From a dict or a DataFrame: a column of classes for each."""
    return pd.DataFrame({label: _as_classes(each, label) for label, each in _columns(given, name, samples).items()})


def table(given: Any, name: str, needed: Sequence[str] = ()) -> pd.DataFrame:
    """A copy of a table with a row for each id, whose columns hold floats or text as a cohort's do."""
    given = _frame(given, name)
    if lacking := [column for column in needed if column not in given]:
        raise InputError(f"`{name}` has no column '{lacking[0]}'.")
    plain = {str(label): _plain(values) for label, values in given.items()}
    return pd.DataFrame({k: v if is_numeric_dtype(v) else v.astype(object) for k, v in plain.items()}, given.index)


def matrix(given: Any, name: str) -> pd.DataFrame:
    """Samples x numbers. A matrix of floats is not copied."""
    given = _frame(given, name)
    if all(isinstance(kind, np.dtype) and kind.kind == "f" for kind in given.dtypes):
        for label in given.columns[np.isinf(given.to_numpy()).any(axis=0)]:
            _as_numbers(given[label], f"{name}[{label!r}]")  # which names the sample
        return given
    read = [_as_numbers(_plain(values), f"{name}[{label!r}]") for label, values in given.items()]
    return pd.DataFrame(np.column_stack(read), given.index, given.columns)


def expression(given: Any) -> pd.DataFrame:
    """Samples x genes, whose names are text."""
    values = matrix(given, "expression")
    return values if infer_dtype(values.columns) == "string" else values.rename(columns=str)


def indicators(given: Any, name: str) -> pd.DataFrame:
    """Samples x columns of 1, 0 or NaN."""
    values = _frame(given, name).apply(lambda each: yes_or_no(each, name) if _plain(each).count() else _plain(each))
    return values.astype(float)


def number_columns(given: Any, name: str, needed: Sequence[str]) -> pd.DataFrame:
    """These columns of a table, in the rows that have them all."""
    return _frame(matrix(table(given, name, needed)[list(needed)], name).dropna(), name)


def _frame(given: Any, name: str) -> pd.DataFrame:
    given = _matched(instance(given, name, pd.DataFrame, "a DataFrame"), name, None)
    if given.columns.has_duplicates:
        raise InputError(f"`{name}` has the column {given.columns[given.columns.duplicated()][0]!r} twice. Keep one.")
    if given.empty:
        raise Unavailable(f"`{name}` is empty.")
    return given


def _columns(given: Any, name: str, samples: pd.Index | None) -> dict[str, pd.Series]:
    if isinstance(given, pd.DataFrame):
        given = dict(_frame(given, name).items())
    if not isinstance(given, Mapping) or not given or not all(isinstance(each, pd.Series) for each in given.values()):
        raise InputError(f"`{name}` takes Series by their labels, such as {{'Age': table['age']}}, or a DataFrame.")
    if samples is None:
        first, *others = (each.index for each in given.values())
        samples = first.append(others).unique()
        samples = samples[~_as_text(samples).duplicated()]
    return {str(label): _plain(_matched(each, str(label), samples)) for label, each in given.items()}


def _matched(given: Any, name: str, samples: pd.Index | None) -> Any:
    given = given if samples is None else named_as(given, samples)
    index = given.index
    if index.has_duplicates:
        raise InputError(f"`{name}` has the id {index[index.duplicated()][0]!r} more than once. Keep one row for each.")
    if samples is None:
        return given
    if not index.isin(samples).any():
        ours = f"Its first id is {index[0]!r}, and theirs {samples[0]!r}. " if len(index) and len(samples) else ""
        ours += "An index of numbers needs a name. " if _may_be_rows(index) or _may_be_rows(samples) else ""
        raise InputError(f"`{name}` has no sample in common with the other arguments. {ours}Index all by sample id.")
    return given.reindex(samples)


def _text(id: Any) -> str:
    """A column of whole numbers becomes one of floats once it has an empty cell."""
    return f"{id:.0f}" if isinstance(id, float) and id.is_integer() else str(id)


def _as_text(ids: pd.Index) -> pd.Index:
    """Pandas' own row numbers stay numbers, or they would pass for the samples "1", "2" and so on."""
    return ids if _may_be_rows(ids) else ids.map(_text)


def _may_be_rows(ids: pd.Index) -> bool:
    return ids.name is None and is_numeric_dtype(ids) and ids.min() < FIRST_ROWS


def _in_order_of(given: Any, name: str, samples: pd.Index) -> pd.Series:
    if np.ndim(given) != 1 or len(given) != len(samples):
        raise InputError(f"`{name}` takes a Series indexed by sample, or one value for each of {len(samples):,} rows.")
    return pd.Series(given, samples)


def _plain(values: pd.Series) -> pd.Series:
    """Floats, a categorical or objects, with NaN for every way to leave a value out."""
    if isinstance(values.dtype, pd.CategoricalDtype):
        return values.cat.remove_categories([each for each in values.cat.categories if not str(each).strip()])
    if not is_numeric_dtype(values):
        values = values.astype(object)
        blank = [each for each in values.dropna().unique() if not str(each).strip()]
        values = values.where(values.notna() & ~values.isin(blank), np.nan)
        if infer_dtype(values.dropna()) not in HOLDS_NUMBERS:
            return values
    if infer_dtype(values.dropna()) == "boolean":  # these keep their names, in case they are classes
        return values.astype(object).where(values.notna(), np.nan)
    return values.astype(float)


def _each_value(values: pd.Series, read: Any) -> pd.Series:
    codes, distinct = pd.factorize(values)
    read_once = np.array([*map(read, distinct.tolist()), np.nan], dtype=object)
    return pd.Series(read_once[codes], values.index, name=values.name)


def _as_numbers(values: pd.Series, name: str) -> pd.Series:
    read = values if is_numeric_dtype(values) else pd.to_numeric(values.astype(object), errors="coerce").astype(float)
    _refuse(values, values.notna() & ~np.isfinite(read), name, "must hold finite numbers, or NaN where unknown")
    return read


def _as_classes(values: pd.Series, name: str) -> pd.Series:
    named = _each_value(values, lambda value: class_name(value).strip())
    if (count := named.nunique()) > MOST_CLASSES:
        raise InputError(f"`{name}` has {count:,} different values, too many for classes. Merge them, or cut a number.")
    if is_numeric_dtype(values):
        _as_numbers(values, name)
    order, chosen = sorted(named.dropna().unique()), False
    if isinstance(values.dtype, pd.CategoricalDtype):
        order = list(dict.fromkeys(class_name(each).strip() for each in values.cat.categories.tolist()))
        chosen = values.cat.ordered or order != sorted(order)  # pandas sorts the classes of those who chose no order
    scale = None if chosen else common_scale(order)
    return named.astype(pd.CategoricalDtype(scale or order, ordered=bool(chosen or scale)))


def _as_variable(values: pd.Series, name: str) -> pd.Series:
    if is_numeric_dtype(values) or infer_dtype(values.dropna()) == "boolean":
        return _as_numbers(values, name)
    distinct = pd.Series(values.dropna().unique() if values.dtype == object else [], dtype=object)
    if pd.to_numeric(distinct, errors="coerce").count() > MOST_CODES:
        raise InputError(f"`{name}` holds numbers as text. Use pd.to_numeric, or .astype('category') for classes.")
    return _as_classes(values, name)


def _refuse(values: pd.Series, faulty: pd.Series, name: str, rule: str) -> None:
    if faulty.any():
        sample, value = next(iter(values[faulty.to_numpy()].items()))
        raise InputError(f"`{name}` {rule}, but it has '{class_name(value)}' for {sample!r}.")
