"""The data folders that releases 0.1.0 and 0.2.0 wrote, from TCGA tumours. Beside each lie its sample tables."""

import gzip
import io
import tarfile
from pathlib import Path

import pandas as pd
import pytest

from ....api.server import create_server
from ....core.analysis.cohorts.pooling import pool
from ....core.analysis.explore.reference_map import reference_map
from ....core.errors import InputError, Unavailable
from ....core.jobs.runs import runs_of
from ....core.jobs.supervisor import recover
from ....core.methods.reference_space import AXES
from ....core.store.cohort_folder import CohortFolder, Damaged
from ....core.store.library import Library
from ....core.store.links import linked_page
from ....core.store.upgrade import upgrade_store
from ....core.store.users import user_with_password
from ...hosting import PASSWORD, contents, work_off

TRIAL, REGISTRY, POOL = "06dc212691d67da4", "f1365518ec9bed9c", "0d6d6363ddd223b5"
TOKEN, LINK = "BexUr5fXZUTbTVAgPD_TPqj7TTgfh_nMKvrfzFe9-Us", "sVYgFHsvl1mUXSbpPuELFihNRaoDN2Ga"


def unpacked(store, format):
    with tarfile.open(Path(__file__).with_name(f"format{format}.tar.xz")) as archive:
        archive.extractall(store.parent, filter="data")
    return Library(user_with_password("ann", PASSWORD).owner)


@pytest.fixture
def ann(store):
    library = unpacked(store, 1)
    upgrade_store()
    return library


def named(library):
    return {entry.name: entry.id for entry in library.cohorts()}


def test_it_opens_whole_and_nothing_in_it_changes(ann, store):
    before = contents(store / "cohorts")
    recover()
    assert [(entry.name, entry.state) for entry in ann.cohorts()] == [
        (name, "ready") for name in ("Trial + Registry", "Registry", "Trial")
    ]
    for entry in ann.cohorts():
        dataset = ann.open(entry.id)
        assert dataset.table.to_csv() == (store.parent / f"{entry.name}.csv").read_text()
        assert "older models" in dataset.outdated
        assert ann.how_read(entry.id)
        assert dataset.space.notna().all(axis=None)
    trial = ann.open(TRIAL)
    assert set(trial.outcomes) == {"embedding", "signature_discovery"}
    assert set(trial.settings["groups"]["Young"]) == set(trial.table.index[trial.table["age"] < 55])
    assert "withheld" in set(trial.findings["severity"])
    assert ann.entry(REGISTRY).corrections.units == "log2-rsem"
    [link] = ann.links(TRIAL)
    assert (link.note, link.view.selection[0].values) == ("For Monday", ("Basal",))
    assert contents(store / "cohorts") == before


def test_its_account_token_and_link_still_work(ann, store):
    server = create_server()
    server.testing = True
    client, signed = server.test_client(), {"Authorization": f"Bearer {TOKEN}"}
    [page] = store.glob(f"cohorts/*/*/links/{LINK}.html.gz")
    assert client.get(f"/s/{LINK}").data == gzip.decompress(page.read_bytes())
    served = pd.read_csv(io.BytesIO(client.get(f"/api/v1/cohorts/{POOL}/results?format=csv", headers=signed).data))
    stored = pd.read_csv(store.parent / "Trial + Registry.csv")
    pd.testing.assert_frame_equal(served, stored.loc[:, :"flags"])


def test_its_pool_has_members_and_is_never_classified_from_its_z_scores(ann):
    pooled = ann.open(POOL)
    assert [(each.name, len(each.cohort.samples)) for each in pooled.pool.members] == [("Trial", 24), ("Registry", 12)]
    assert [each.input_hash for each in pooled.pool.members] == [ann.open(id).input_hash for id in (TRIAL, REGISTRY)]
    with pytest.raises(Unavailable, match="ESR1"):
        pooled.adjustment(pooled.table["cohort"], ["ESR1"])
    with pytest.raises(InputError, match="z-scores"):
        ann.analyse(POOL)
    assert ann.open(ann.add(pool([ann.open(TRIAL), ann.open(REGISTRY)]))).results.equals(pooled.results)


def test_a_cohort_of_it_can_be_analysed_again_and_keeps_its_groups_links_and_run(ann):
    options = runs_of(CohortFolder(ann.owner, TRIAL)).finished["signature_discovery"].options
    assert options["signature_labels"] == "pam50_published"
    ann.analyse(TRIAL, embeds=False)
    work_off()
    assert (ann.entry(TRIAL).error, ann.entry(TRIAL).would_remove) == ("", {})
    dataset = ann.open(TRIAL)
    assert (dataset.outdated, list(dataset.settings["groups"]), len(ann.links(TRIAL))) == ("", ["Young"], 1)
    assert "signature_discovery" in dataset.outcomes


@pytest.mark.parametrize("format", [1, 2])
def test_an_upgrade_changes_only_the_records_and_can_be_repeated(store, format):
    ann = unpacked(store, format)
    before, listed = contents(store / "cohorts"), ann.cohorts()
    upgrade_store()
    after = contents(store / "cohorts")
    changed = {path.relative_to(store).parts[3:] for path in before if after[path] != before[path]}
    assert changed <= {("cohort.json",), ()}  # the second is signatures.json
    assert (ann.cohorts(), (store / "format").read_text()) == (listed, "3\n")
    upgrade_store()
    assert contents(store / "cohorts") == after


@pytest.mark.parametrize("upgraded", [False, True])
def test_format_2_opens_whole(store, upgraded):
    ann = unpacked(store, 2)
    if upgraded:
        upgrade_store()
    ids = named(ann)
    assert [entry.state for entry in ann.cohorts()] == ["ready"] * 3
    for name, id in ids.items():
        assert ann.open(id).table.to_csv() == (store.parent / f"{name}.csv").read_text()
        assert not ann.open(id).files_changed
    trial = ann.open(ids["Trial"])
    assert set(trial.settings["groups"]["Young"]) == set(trial.table.index[trial.table["age"] < 55])
    assert (list(trial.outcomes), ann.signatures()) == (["signature_discovery"], {"Mine": {"ESR1": 1, "MKI67": -1}})
    assert ann.entry(ids["Registry"]).corrections.columns == {"stage": ""}
    [link] = ann.links(trial.id)
    assert (link.note, link.view.selection[0].values) == ("For Monday", ("Basal",))
    assert b"For Monday" in gzip.decompress(linked_page(link.token))


def test_a_pool_of_format_2_follows_its_cohorts_and_a_run_outlasts_a_new_analysis(store):
    ann = unpacked(store, 2)
    upgrade_store()
    trial, pooled = named(ann)["Trial"], named(ann)["Trial + Registry"]
    sample = ann.open(trial).results.index[0]
    ann.add_file(trial, "clinical.csv", io.BytesIO(f"sample,age\n{sample},99\n".encode()))
    assert "before Trial changed" in ann.open(pooled).outdated
    for id in (trial, pooled):
        ann.analyse(id, embeds=False)
        work_off()
    assert (ann.open(pooled).table.loc[sample, "age"], list(ann.open(trial).outcomes)) == (99, ["signature_discovery"])


def test_damage_to_format_2_is_noticed_after_the_upgrade_and_missing_findings_before_it(store):
    ann = unpacked(store, 2)
    ids = named(ann)
    next(store.glob(f"cohorts/*/{ids['Trial']}/parts/*/findings.parquet")).unlink()
    upgrade_store()
    with next(store.glob(f"cohorts/*/{ids['Registry']}/parts/*/expression")).open("r+b") as file:
        file.write(bytes(64))
    for name in ("Trial", "Registry"):
        with pytest.raises(Damaged):
            ann.open(ids[name])


@pytest.mark.parametrize("format", [1, 2])
def test_its_tumours_still_stand_where_the_reference_map_has_them(store, format):
    library = unpacked(store, format)
    upgrade_store()
    stored = library.open(named(library)["Trial"]).space[AXES]
    apart = (stored - reference_map()[AXES]).dropna().pow(2).sum(axis=1).pow(0.5)
    assert len(apart) >= 20
    assert apart.median() < 0.6
