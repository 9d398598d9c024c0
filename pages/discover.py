from subtype_explorer.components.discover import clustering, cm1, ensemble, relabelling, signature
from subtype_explorer.components.panel import Page

PAGE = Page("discover", "Discover", [part.SECTION for part in (cm1, ensemble, relabelling, signature, clustering)])
