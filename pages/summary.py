from subtype_explorer.components.panel import Page
from subtype_explorer.components.summary.paper import SECTION

PAGE = Page("summary", "Summary", [SECTION])
