from axe_playwright_python.sync_playwright import Axe


def serious_violations(page):
    axe = Axe(axe_script="null") if page.evaluate("'axe' in window") else Axe()  # loading it costs as much as a run
    found = axe.run(page, options={"resultTypes": ["violations"]}).response["violations"]
    return [(each["id"], each["nodes"][0]["html"]) for each in found if each["impact"] in ("serious", "critical")]
