from components.panel import Page, Section
from components.sample.call import CALL
from components.sample.evidence import GENES, MAP
from components.sample.outlook import ADMIXTURE, ROR
from components.sample.quality import QUALITY
from components.sample.receptors import ERBB2, RECEPTORS
from components.sample.tumour import SAMPLE

PANELS = [CALL, RECEPTORS, ERBB2, ROR, ADMIXTURE, GENES, MAP, QUALITY]
PAGE = Page("sample", "Sample", [Section("tumour", "Tumour", PANELS, (SAMPLE,))])
