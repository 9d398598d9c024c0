from components.discover import cm1, ensemble, relabelling, signature
from components.panel import Page

PAGE = Page("discover", "Discover", [cm1.SECTION, ensemble.SECTION, relabelling.SECTION, signature.SECTION])
