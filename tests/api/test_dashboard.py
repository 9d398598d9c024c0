import re

from ...api.dashboard import create_app


def test_a_browser_may_keep_scripts_and_styles_but_no_page():
    server = create_app().server
    server.testing = True
    client = server.test_client()

    def kept(address, **headers):
        response = client.get(address, headers=headers, buffered=True)
        return response.status_code, response.headers["Cache-Control"]

    assets = re.findall(r'"(/assets/[^"]*\?m=[^"]*)"', client.get("/").text)
    assert {kept(address) for address in assets} == {(200, "max-age=86400")}
    menus = "/_dash-component-suites/dash/dcc/async-dropdown.js"
    assert kept(menus) == (200, "no-cache")
    assert kept(menus, **{"If-None-Match": client.get(menus).headers["ETag"]}) == (304, "no-cache")
    assert kept("/") == kept("/_dash-layout") == (200, "no-store")
    assert kept("/assets/absent.js?m=1") == (404, "no-store")
