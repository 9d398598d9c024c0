from subtype_explorer.components.panel import Page, Section
from subtype_explorer.components.sample import reference
from subtype_explorer.components.sample.call import CALL
from subtype_explorer.components.sample.evidence import GENES
from subtype_explorer.components.sample.outlook import ADMIXTURE, ROR
from subtype_explorer.components.sample.quality import QUALITY
from subtype_explorer.components.sample.receptors import ERBB2, RECEPTORS
from subtype_explorer.components.sample.tumour import SAMPLE

PANELS = [CALL, RECEPTORS, ERBB2, ROR, reference.OWN_PERCENTILES, GENES, reference.OWN_MAP, ADMIXTURE, QUALITY]
PAGE = Page("sample", "Sample", [Section("tumour", "Tumour", PANELS, (SAMPLE,), every_sample=True)])
