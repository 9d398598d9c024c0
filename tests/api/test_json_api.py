import errno
import io

import pandas as pd
import pytest

from ...core.store.library import Library
from ..hosting import tumours, work_off


def form(content=None, more=None, **fields):
    return {"file": [(io.BytesIO(content or tumours()), "expression.tsv"), *filter(None, [more])], **fields}


@pytest.fixture
def with_worker(monkeypatch):
    wait = Library.wait
    monkeypatch.setattr(Library, "wait", lambda *given: work_off() or wait(*given))


def test_upload_status_results_and_deletion(client):
    created = client.post("/api/v1/cohorts", data=form(name="Trial"))
    address = f"/api/v1/cohorts/{created.json['id']}"
    assert (created.status_code, client.get(f"{address}/results").status_code) == (202, 409)
    work_off()
    assert {"name": "Trial", "state": "ready", "samples": 3}.items() <= client.get(address).json.items()

    rows = pd.DataFrame(client.get(f"{address}/results").json["results"])
    sheet = pd.read_csv(io.BytesIO(client.get(f"{address}/results?format=csv").data))
    download = pd.read_excel(io.BytesIO(client.get(f"/cohorts/{created.json['id']}/results.xlsx").data))
    assert rows["sample"].tolist() == tumours().decode().partition("\n")[0].split("\t")[1:]
    assert rows["erbb2_log2tpm"].notna().all()
    for table in (sheet, download):
        assert table["erbb2_log2tpm"].tolist() == pytest.approx(rows["erbb2_log2tpm"].tolist())
    assert (client.delete(address).status_code, client.get(address).status_code) == (204, 404)


def test_classify_answers_at_once_and_keeps_nothing(client, library, with_worker):
    assert len(client.post("/api/v1/classify", data=form(tumours(1))).json["results"]) == 1
    assert library.cohorts() == []


def test_notes_say_how_the_files_were_read(client, with_worker):
    sample = tumours().decode().split("\t")[1]
    sheet = io.BytesIO(f"sample,Age\n{sample},61\nstranger,40\n".encode()), "clinical.csv"
    notes = "\n".join(client.post("/api/v1/classify", data=form(more=sheet)).json["notes"])
    for fact in ("Read 3 samples", "Units: ", "age, column 'Age'", "no sample for stranger"):
        assert fact in notes


def test_the_meaning_of_a_clinical_cell_is_a_correction(client, with_worker):
    sample = tumours().decode().split("\t")[1]

    def notes(**fields):
        sheet = io.BytesIO(f"sample,ER\n{sample},dodatni\n".encode()), "clinical.csv"
        return "\n".join(client.post("/api/v1/classify", data=form(more=sheet, **fields)).json["notes"])

    assert "'dodatni' (1)" in notes()
    assert "Positive (1)" in notes(corrections='{"meanings": {"er": {"dodatni": "Positive"}}}')


def test_nothing_is_called_while_the_calls_hang_on_a_question(client, with_worker):
    table = pd.read_csv(io.BytesIO(tumours(2)), sep="\t", index_col=0)
    doubtful = table.sample(frac=1, random_state=0).set_axis(table.index).to_csv(sep="\t").encode()
    refused = client.post("/api/v1/classify", data=form(doubtful))
    assert (refused.status_code, "the units are not clear" in refused.json.get("error", "")) == (400, True)
    assert len(client.post("/api/v1/classify", data=form(doubtful, units="log2-rsem")).json["results"]) == 2


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"content": b"Dear colleague,\nhere are the data.\n"}, "expression.tsv"),
        ({"units": "furlongs"}, "furlongs"),
        ({"methods": "bcc,pam60"}, "'pam60' is not a method"),
        ({"corrections": '{"file_units": {"other.tsv": "tpm"}}'}, "other.tsv"),
        ({"unit": "tpm"}, "Unknown field 'unit'"),
        ({"signature": (io.BytesIO(b"ESR1\nPGR\n"), "mine.txt")}, "Unknown field 'signature'"),
        ({"corrections": '{"gene_in": "rows"}'}, "gene_in"),
        ({"corrections": '{"decimal": ","}'}, "'point' or 'comma'"),
        ({"corrections": '{"gene_ids": "names"}'}, "names"),
        ({"corrections": '{"roles": {"expression.tsv": "matrix"}}'}, "matrix"),
        ({"corrections": "{"}, "Invalid JSON"),
    ],
)
def test_bad_input_is_named(client, library, with_worker, fields, cause):
    answer = client.post("/api/v1/classify", data=form(**fields))
    assert (answer.status_code, library.cohorts()) == (400, [])
    assert cause in answer.json["error"]


@pytest.mark.parametrize(
    ("address", "status"), [("cohorts?units=tpm", 400), ("cohorts?format=tsv", 400), ("cohort", 404)]
)
def test_a_mistyped_address_is_an_error(client, address, status):
    answer = client.get(f"/api/v1/{address}")
    assert (answer.status_code, "error" in answer.json) == (status, True)


def test_an_upload_that_is_too_large_is_refused_before_it_is_read(client, library):
    address = f"/cohorts/{library.create('x')}/files/huge.tsv"
    answer = client.put(address, data=b"x", environ_overrides={"CONTENT_LENGTH": str(3 * 1024**3)})
    assert (answer.status_code, "2 GB" in answer.json["error"]) == (413, True)


def test_methods_are_listed_and_chosen_and_findings_are_data(client, with_worker):
    listed = {method["key"]: method for method in client.get("/api/v1/methods").json}
    assert (listed["bcc"]["default"], listed["bcc"]["citations"][0]["year"]) == (True, 2025)
    columns = ["sample", *listed["tissue"]["columns"], *listed["tnbc"]["columns"], "flags"]
    chosen = client.post("/api/v1/classify", data=form(methods="tnbc")).json
    assert list(chosen["results"][0]) == columns

    address = f"/api/v1/cohorts/{client.post('/api/v1/cohorts', data=form(methods='tnbc')).json['id']}/results"
    work_off()
    assert client.get(address).json == chosen
    everything = client.get(f"{address}?methods=all").json
    assert {name for method in listed.values() for name in method["columns"]} < set(everything["results"][0])
    of_cohort = [finding for finding in everything["findings"] if finding["sample"] is None]
    assert list(of_cohort[0]) == ["sample", "method", "code", "severity", "text"]
    assert f"{of_cohort[0]['text']}." in everything["notes"]


@pytest.mark.parametrize(
    "where", ["werkzeug.formparser.FormDataParser.parse", "subtype_explorer.core.jobs.work.read_files"]
)
def test_a_full_disk_is_507_wherever_it_is_met(client, library, with_worker, monkeypatch, where):
    def refuse(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(where, refuse)
    answer = client.post("/api/v1/classify", data=form())
    assert (answer.status_code, "disk is full" in answer.json["error"]) == (507, True)


def test_the_kind_of_specimen_is_a_field(client, with_worker):
    answer = client.post("/api/v1/classify", data=form(tumours(), specimen="xenograft")).json
    assert [row["ror_genomic"] for row in answer["results"]] == [None] * 3
    assert any(note.startswith("Read as xenografts") for note in answer["notes"])
