from axe_playwright_python.base import AXE_SCRIPT

# A violation has the impact of its rule, so the lesser rules need not run.
SERIOUS_VIOLATIONS = """async () => {
  const lesser = axe._audit.rules.filter(({ impact }) => ["minor", "moderate"].includes(impact));
  const rules = Object.fromEntries(lesser.map(({ id }) => [id, { enabled: false }]));
  const { violations } = await axe.run({ rules, resultTypes: ["violations"], reporter: "no-passes" });
  return violations.map(({ id, nodes }) => [id, nodes[0].html]);
}"""


def serious_violations(page):
    if not page.evaluate("'axe' in window"):  # loading it costs as much as a run
        page.evaluate(AXE_SCRIPT)
    return page.evaluate(SERIOUS_VIOLATIONS)
