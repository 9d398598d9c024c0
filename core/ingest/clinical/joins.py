"""Find the column by which each clinical table names the samples, directly or through another table."""

import re
from dataclasses import dataclass

import pandas as pd

from ..cells import PATIENT_HEADING, SAMPLE_HEADING, heading_key, names_ids
from ..corrections import Corrections, of_file
from ..findings import Findings, some
from ..matching import match_ids
from ..table import Table
from .headings import key_of

GOOD_SHARE = 0.8  # of the most matches: a few more do not make patients' ids a better key than samples' ids


@dataclass(frozen=True)
class Join:
    position: int  # of the column of ids
    ids: list[str]  # for each sample, its id in that column, or ""

    @property
    def matched(self) -> int:
        return len(self.ids) - self.ids.count("")

    def holds(self, table: Table, frame: pd.DataFrame) -> bool:
        """A table that nothing else marks as clinical must name a fair share of the samples."""
        return self.matched >= (1 if table.role else min(len(self.ids), len(frame)) / 5)

    def filled(self, later: "Join") -> "Join":
        """With the ids of `later` in its gaps; or `later` itself, if that is by another column."""
        if later.position != self.position:
            return later
        return Join(self.position, [old or new for old, new in zip(self.ids, later.ids, strict=True)])


def join_all(
    frames: dict[Table, pd.DataFrame], samples: list[str], corrections: Corrections, findings: Findings
) -> dict[Table, Join]:
    """Each table that joins may give further ids, through which another can."""
    stated = {table: _stated_column(table, frame, corrections, findings) for table, frame in frames.items()}
    direct = {table: _best_join(frame, samples, stated[table]) for table, frame in frames.items()}
    joins = dict(direct)
    unused = [table for table, frame in frames.items() if joins[table].holds(table, frame)]
    lacking = [table for table, join in direct.items() if join.matched < GOOD_SHARE * len(samples)]
    while unused:
        giver = unused.pop(0)
        for table in lacking:
            if table is giver or _are_instalments(frames[table], direct[table], frames[giver], direct[giver]):
                continue
            through = _joins_through(frames[giver], joins[giver], frames[table], stated[table])
            if (own := _own_column(frames[table], direct[table], frames[giver], joins[giver])) is not None:
                through = [join for join in through if join.position == own]
            best = _first_good([joins[table], *through])
            if joins[table] is not direct[table]:  # each week's sheet leads to more of a table of patients
                best = next((joins[table].filled(each) for each in through if each.position == best.position), best)
            if best.matched > joins[table].matched and best.holds(table, frames[table]):
                joins[table] = best
                unused.append(table)
    return joins


def _are_instalments(frame: pd.DataFrame, join: Join, other: pd.DataFrame, others: Join) -> bool:
    """Whether two tables name different samples under one heading, as two weeks' sheets do."""
    headed_alike = frame.columns[join.position] == other.columns[others.position]
    return headed_alike and any(join.ids) and any(others.ids) and set(join.ids) & set(others.ids) <= {""}


def _own_column(frame: pd.DataFrame, direct: Join, giver: pd.DataFrame, given: Join) -> int | None:
    """The position of the column in which a table names samples itself, be they few or not yet in the cohort.

    Any other column would give its rows to other samples, such as the same patient's earlier tumour.
    """
    named = set(frame.iloc[:, direct.position]) - {""}
    if len(set(direct.ids) - {""}) > len(named) / 2:
        return direct.position
    theirs = giver.iloc[:, given.position]
    alike = [place for place, heading in enumerate(frame) if key_of(heading) == key_of(str(theirs.name))]
    return next((place for place in (*alike, direct.position) if _forms(frame.iloc[:, place]) & _forms(theirs)), None)


def _forms(ids: pd.Series) -> set[str]:
    """B-7 and B-12 have one form, and P7 another."""
    return {re.sub(r"\d+", "0", each) for each in ids if each}


def _stated_column(table: Table, frame: pd.DataFrame, corrections: Corrections, findings: Findings) -> str | None:
    stated = of_file(corrections.id_columns, table.name)
    if stated and stated not in frame:
        findings.pass_over(f"{table.name} has no column '{stated}'. It has: {some(frame.columns, 12)}.")
    return stated if stated in frame else corrections.columns.get("sample")


def _joins_through(giver: pd.DataFrame, given: Join, frame: pd.DataFrame, stated: str | None) -> list[Join]:
    """A patient's id may go by any heading. Any other must be headed alike in both tables, or as an id in both.

    Numbers match by chance, so they count only as a patient's id or under one heading. A column that is not headed as
    an id must look like one in both tables.
    """
    joins: list[Join] = []
    rows = giver.drop_duplicates(giver.columns[given.position])
    rows = rows.set_axis(rows.iloc[:, given.position]).drop(index="", errors="ignore")
    own = {key_of(heading): heading for heading in frame if stated not in frame or heading == stated}
    headed_as_ids = [heading for heading in own.values() if _heads_ids(heading) or heading == stated]
    for heading in giver.columns.delete(given.position):
        key, is_id = key_of(heading), _heads_ids(heading)
        if not (is_id or key in own):
            continue
        ids = list(rows[heading].reindex(given.ids, fill_value=""))
        if PATIENT_HEADING.fullmatch(key):
            joins.insert(0, _best_join(frame, ids, stated))
            continue
        is_shared = key in own and (is_id or (_could_be_ids(rows[heading]) and _could_be_ids(frame[own[key]])))
        alike = [own[key]] if is_shared else []
        others = headed_as_ids if is_id and _could_be_ids(giver[heading]) else []
        joins += [_best_join(frame, ids, column) for column in alike or others if _names_rows(frame[column])]
    # A patient may have several specimens or models, so the id that tells the most rows apart comes first.
    return sorted(joins, key=lambda join: -frame.iloc[:, join.position].nunique())


def _names_rows(cells: pd.Series) -> bool:
    return cells.nunique() > (cells != "").sum() / 2


def _best_join(frame: pd.DataFrame, ours: list[str], stated: str | None) -> Join:
    """The column that names the samples. Numbers match by chance, so they count only under a fitting heading."""

    def join(position: int) -> Join:
        pairs = match_ids([name for name in ours if name], list(frame.iloc[:, position]))
        return Join(position, [pairs.get(name, "") for name in ours])

    if stated in frame:
        return join(list(frame).index(stated))
    named = [position for position, heading in enumerate(frame) if _heads_ids(heading)]
    named.sort(key=lambda position: not SAMPLE_HEADING.fullmatch(heading_key(frame.columns[position])))
    first, *others = named or [0]
    if (best := join(first)).matched >= GOOD_SHARE * len(ours):
        return best
    unnamed = (position for position in range(frame.shape[1]) if position not in (first, *others))
    others += [position for position in unnamed if _could_be_ids(frame.iloc[:, position])]
    return _first_good([best, *map(join, others)])


def _first_good(joins: list[Join]) -> Join:
    most = max(join.matched for join in joins)
    return next(join for join in joins if join.matched >= GOOD_SHARE * most)


def _heads_ids(heading: str) -> bool:
    return names_ids(heading) or key_of(heading).endswith(("_id", "_barcode"))


def _could_be_ids(cells: pd.Series) -> bool:
    return cells.nunique() > len(cells) / 2 and not cells.head(50).str.fullmatch(r"[\d.,/-]*").all()
