from functools import partial

from ..components.panel import Page, Section
from ..components.sample import batch, reference, worklist
from ..components.sample.call import CALL
from ..components.sample.evidence import GENES, QUALITY
from ..components.sample.outlook import ADMIXTURE, ROR
from ..components.sample.place import PLACE
from ..components.sample.receptors import ERBB2, RECEPTORS
from ..components.sample.runs import RUNS
from ..components.sample.tumour import SAMPLE, SECTION

PANELS = [CALL, RECEPTORS, ERBB2, ROR, reference.OWN_PERCENTILES, GENES, PLACE, ADMIXTURE, QUALITY]
TUMOUR = Section(SECTION, "Tumour", [worklist.REVIEW, *PANELS], (SAMPLE,), every_sample=True)
WORKLIST = Section(worklist.SECTION, "Worklist", [worklist.WORKLIST, batch.REPORTS], (worklist.RUN,), every_sample=True)
PAGE = Page("sample", "Samples", [WORKLIST, TUMOUR, RUNS], partial(batch.register, tumour=TUMOUR), opens_on=TUMOUR.key)
