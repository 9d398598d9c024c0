"""Whatever is done to the arguments of a public function, it gives the same answer or a clear error.

The arguments are those of its docstring's example, so a new function is tested as soon as it is documented.
"""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import fields, is_dataclass
from pathlib import PurePath

import numpy as np
import pandas as pd
import pytest
from pandas.api.types import is_bool_dtype, is_numeric_dtype

import subtype_explorer as se

from .examples import FUNCTIONS, quickly, run_example

CLEAR = (se.InputError, se.Unavailable)
NAMES = [name for name in FUNCTIONS if name.count(".") == 2]
WIDE = 100  # columns: a matrix of genes is changed whole, and any other table column by column


def each_column(change):
    def changed(given, random):
        if isinstance(given, pd.Series) or given.shape[1] > WIDE:
            return change(given, random)
        columns = [change(column, random) for _, column in given.items()]
        return pd.concat(columns, axis=1).set_axis(given.columns, axis=1)

    return changed


def shuffled(given, random):
    return given.iloc[random.permutation(len(given))]


@each_column
def nullable(given, random):
    return given if given.ndim == 2 else given.convert_dtypes(convert_integer=given.dtype != "float32")


@each_column
def as_objects(given, random):
    return given.astype(object).where(given.notna(), None) if given.ndim == 1 else given.astype(float)


@each_column
def in_other_words(given, random):
    if given.ndim == 2 or (is_numeric_dtype(given) and not is_bool_dtype(given)):
        return given
    return given.map({True: "Yes", False: "No"}) if is_bool_dtype(given) else given.astype("category")


def blanked(blank, share=0.1):
    def change(given, random):
        gone = np.arange(len(given)) % round(1 / share) == 0
        if given.ndim == 2 and given.shape[1] > WIDE:
            return given.mask(np.broadcast_to(gone[:, None], given.shape))
        values = given.astype(object)
        values[gone] = blank
        return values

    return change


def left_out(given, random):
    """A row of a table is a sample even when it is empty, so only a Series can do without its blanks."""
    return blanked(np.nan)(given, random).dropna() if given.ndim == 1 else blanked(np.nan)(given, random)


def ids_of_another_type(given, random):
    """The example's ids cannot be numbers. A path, too, is an id only once it is read as text."""
    return given.rename(index=lambda id: PurePath(id) if str(id).startswith("TCGA") else id)


def repeated(given, random):
    return pd.concat([given, given.iloc[:1]])


@each_column
def infinite(given, random):
    return given.mask(given >= given.max(), np.inf) if given.ndim == 2 or given.dtype.kind == "f" else given


@each_column
def numbered(given, random):
    return given if given.ndim == 2 or given.dtype != object else given.rank(method="dense")


@each_column
def all_different(given, random):
    return given if given.ndim == 2 or given.dtype != object else pd.Series(given.index.map(str), given.index)


@each_column
def constant(given, random):
    return given * 0 if given.ndim == 2 else given.where(given.isna(), next(iter(given.dropna()), np.nan))


def tables(arguments):
    """Where each Series and DataFrame is: an argument's name, and its key if the argument is a dict."""
    for name, given in arguments.items():
        if isinstance(given, pd.Series | pd.DataFrame):
            yield name, None
        elif isinstance(given, Mapping):
            yield from ((name, key) for key, each in given.items() if isinstance(each, pd.Series))


def answer(name, change=None, places=None):
    arguments, random = dict(run_example(name)), np.random.default_rng(0)
    for argument, key in [] if change is None else places or list(tables(arguments)):
        given = arguments[argument]
        arguments[argument] = change(given, random) if key is None else given | {key: change(given[key], random)}
    with quickly():
        return FUNCTIONS[name](**arguments)


def content(value):
    """The texts and numbers of an answer, in an order that does not depend on that of the samples."""
    if isinstance(value, PurePath):
        return [str(value)]
    if isinstance(value, se.plots.Figure):
        return [value.to_json()]
    if isinstance(value, se.stats.Patients):
        arrays = {name: part for name, part in vars(value).items() if isinstance(part, np.ndarray)}
        return content(value.groups.to_frame().assign(**arrays))
    if is_dataclass(value):
        return content([getattr(value, field.name) for field in fields(value) if field.repr])
    if isinstance(value, np.ndarray) and value.dtype == bool:
        return [value.sum()]
    if isinstance(value, pd.Series | pd.DataFrame):
        table = pd.DataFrame(value).astype(object)
        rows = table.to_numpy() if table.index.dtype == int else table.reset_index(allow_duplicates=True).to_numpy()
        return content(
            sorted(rows.tolist(), key=lambda row: [str(cell) for cell in row if isinstance(cell, str | PurePath)])
        )
    if isinstance(value, Mapping):
        return content(list(value.items()))
    if isinstance(value, list | tuple | np.ndarray):
        return [leaf for part in value for leaf in content(part)]
    return [np.nan if pd.isna(value) else value]


def assert_same(first, second):
    first, second = content(first), content(second)
    assert [each for each in first if isinstance(each, str)] == [each for each in second if isinstance(each, str)]
    numbers = ([each for each in side if not isinstance(each, str)] for side in (first, second))
    np.testing.assert_allclose(*numbers, rtol=1e-4, atol=1e-5)


@pytest.mark.parametrize("name", NAMES)
def test_neither_the_order_of_the_rows_nor_their_type_changes_the_answer(name):
    expected = answer(name)
    for change in (shuffled, nullable, as_objects, in_other_words) if any(tables(run_example(name))) else ():
        if name.startswith("se.plots") and change is not shuffled:  # float32 is written with fewer digits
            assert len(answer(name, change).data) == len(expected.data)
        else:
            assert_same(answer(name, change), expected)


@pytest.mark.parametrize("name", [name for name in NAMES if name.startswith("se.stats")])
def test_ids_are_matched_as_text(name):
    for place in tables(run_example(name)):
        assert_same(answer(name, ids_of_another_type, [place]), answer(name))


@pytest.mark.parametrize("name", NAMES)
def test_every_way_to_leave_a_value_out_gives_one_answer(name):
    for place in tables(run_example(name)):
        with suppress(*CLEAR):
            expected = answer(name, blanked(np.nan), [place])
            for change in (blanked(None), blanked(pd.NA), blanked(" "), left_out):
                try:
                    assert_same(answer(name, change, [place]), expected)
                except CLEAR as error:
                    pytest.fail(f"{place}: {error}")


@pytest.mark.parametrize("name", NAMES)
def test_what_cannot_be_used_gets_a_clear_error(name):
    for place in tables(run_example(name)):
        if place[0] != "findings":  # its rows have no ids
            with pytest.raises(se.InputError, match="more than once"):
                answer(name, repeated, [place])
        with pytest.raises(se.InputError, match=f"`{place[0]}` takes"):
            answer(name, lambda given, random: "age", [place])
        for change in (infinite, numbered, all_different, constant, blanked(np.nan, 1), lambda given, _: given[:2]):
            with suppress(*CLEAR):
                answer(name, change, [place])
