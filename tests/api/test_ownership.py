"""Every route and every Dash callback, as the owner, another user, a link's holder and a stranger.

The requests are made from the app's own tables of routes and callbacks, so a new one is covered when it is added.
"""

import io
import json
import re

import pytest

from ...components import commands
from ...core.store import uploads
from ...core.store.cohort_folder import CohortFolder
from ...core.store.library import Library
from ...core.store.links import Link
from ...core.store.users import add_user
from ...core.views.view import Condition, View
from ..hosting import PASSWORD, add_small, contents, tumours

SECRET = "confidential"  # the cohort's name, and the start of its sample ids
OPEN = {"/healthz", "/sign-in", "/s/<token>"}
# Commands
OF_NO_COHORT = {"add-signature", "add-signature-file", "remove-signatures", "restore-signatures", "fetch-cohort"}


class Target:
    """The owner's cohort and link."""

    def __init__(self, library):
        self.id = add_small(library, name=SECRET, prefix=SECRET)
        uploads.add_file(CohortFolder(library.owner, self.id), "e.tsv", io.BytesIO(tumours(1)))
        self.view = View(cohort=self.id, selection=(Condition(column="bcc", values=("LumA",)),))
        self.link = Link(title=SECRET, view=self.view)
        library.share(self.id, self.link, "the shared view")


def route_requests(server, target):
    fill = {"id": target.id, "token": "x" * 32, "kind": "csv", "path": f"cohort/{target.id}/explore"}
    fill |= {"package_name": "plotly", "fingerprinted_path": "package_data/plotly.min.js"}
    for rule in server.url_map.iter_rules():
        path = re.sub(r"<(?:[^<>]*:)?(\w+)>", lambda name: fill.get(name[1], "e.tsv"), rule.rule)
        for method in sorted(rule.methods - {"HEAD", "OPTIONS"}):
            if rule.rule not in ("/sign-out", "/_dash-update-component", "/commands/<name>"):
                yield rule.rule, {"path": path, "method": method, "json": {}}


def command_requests(target):
    """Each command, with the target in its View and as its argument."""
    arguments = {"check": [target.id, "remove", "e.tsv"], "fetch-again": [target.id, {}], "draw": {}}
    for name in commands._handlers:
        body = {"argument": arguments.get(name, target.id), "view": target.view.model_dump()}
        yield name, {"path": f"/commands/{name}", "method": "POST", "json": body}


def callback_requests(app, target):
    """Each callback as each of its inputs would fire it, with the target wherever a cohort or a link can go."""

    def concrete(id):
        if not id.startswith("{"):
            return id
        known = {"revoke": target.link.token, "reopen": target.link.token}
        known |= {"correct": "units", "was": ""}
        known |= dict.fromkeys(("run", "cancel", "poll", "progress"), "embedding")
        return {key: known.get(key, target.id) if value[0].isupper() and isinstance(value, list) else value
                for key, value in json.loads(id).items()}  # fmt: skip

    def filled(dependency, path):
        by_id = {"view": target.view.model_dump(), "to-pool": [target.id] * 2, "share-expiry": "7"}
        by_id |= {"address": path}
        id, property = dependency["id"], dependency["property"]
        value = by_id.get(id, 1 if property.startswith("n_") else target.id)
        item = {"id": concrete(id), "property": property, "value": value}
        return [item] if '["ALL"]' in id else item

    for key, callback in app.callback_map.items():
        if "callback" not in callback:  # it runs in the browser
            continue
        outputs = callback["output"] if isinstance(callback["output"], list) else [callback["output"]]
        outputs = [] if callback["no_output"] else [filled(output.to_dict(), "") for output in outputs]
        routed = any(each["id"] == "address" for each in callback["inputs"] + callback["state"])
        for path in (f"/check/{target.id}", "/", f"/cohort/{target.id}/explore")[: 3 if routed else 1]:
            inputs, state = ([filled(each, path) for each in callback[part]] for part in ("inputs", "state"))
            for fired in (each[0] if isinstance(each, list) else each for each in inputs):
                id = fired["id"] if isinstance(fired["id"], str) else json.dumps(fired["id"], separators=(",", ":"))
                body = {"output": key, "inputs": inputs, "state": state}
                body["outputs"] = outputs if key.startswith("..") or not outputs else outputs[0]
                body["changedPropIds"] = [f"{id}.{fired['property']}"]
                yield key, {"path": "/_dash-update-component", "method": "POST", "json": body}


@pytest.fixture
def app(store):
    from ...app import create_app

    app = create_app()
    app.server.testing = True
    return app


@pytest.fixture
def owner(store):
    return Library(add_user("ann", PASSWORD).owner)


@pytest.fixture
def reached(owner, monkeypatch):
    """Grows whenever one of the owner's cohorts is read."""
    reads = []

    def counting(read):
        return lambda folder, *key: reads.extend([1] * (folder.owner == owner.owner)) or read(folder, *key)

    for name in ("record", "stored_job"):
        monkeypatch.setattr(CohortFolder, name, counting(getattr(CohortFolder, name)))
    return reads


def every_request(app, target):
    return [*route_requests(app.server, target), *callback_requests(app, target), *command_requests(target)]


def signed_in(app, name):
    client = app.server.test_client()
    assert client.post("/sign-in", data={"name": name, "password": PASSWORD}).status_code == 303
    return client


def test_the_owner_reaches_the_cohort_by_these_requests(app, owner, reached):
    """So the refusals below are not those of malformed requests."""
    client, reaching = signed_in(app, "ann"), set()
    for place in range(len(every_request(app, target := Target(owner)))):
        if target.id not in [entry.id for entry in owner.cohorts()]:
            target = Target(owner)
        name, request = every_request(app, target)[place]
        reached.clear()
        assert client.open(buffered=True, **request).status_code < 500, name
        reaching |= {name} if reached or not CohortFolder(owner.owner, target.id).exists() else set()
    requests = every_request(app, target)
    checking = {name for name, request in requests if "check-cohort" in str(request["json"])}
    given_the_cohort = checking | {
        name for name, request in requests if "<id>" in name or "'cohort':" in str(request["json"])
    }
    assert len(checking) >= 5
    assert len(given_the_cohort) > 15
    assert given_the_cohort - OF_NO_COHORT <= reaching


def test_another_user_learns_and_changes_nothing(app, owner, reached, store):
    add_user("bob", PASSWORD)
    client, target = signed_in(app, "bob"), Target(owner)
    before = contents(store / "cohorts" / owner.owner)
    reached.clear()
    for name, request in every_request(app, target):
        response = client.open(buffered=True, **request)
        assert (SECRET.encode() in response.data, reached) == (False, []), name
        assert "<id>" not in name or response.status_code == 404, name
    assert contents(store / "cohorts" / owner.owner) == before


@pytest.mark.parametrize("holds_link", [True, False])
def test_without_an_account_everything_is_refused(app, owner, reached, holds_link):
    client, target, headers = app.server.test_client(), Target(owner), {}
    reached.clear()
    if holds_link:
        assert client.get(f"/s/{target.link.token}").text == "the shared view"
        headers = {"Referer": f"http://localhost/s/{target.link.token}", "Authorization": f"Bearer {target.link.token}"}
    for name, request in every_request(app, target):
        response = client.open(buffered=True, **request, headers=headers)
        assert name in OPEN or response.status_code == 401, name
        assert (SECRET.encode() in response.data, reached) == (False, []), name
