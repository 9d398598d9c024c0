"""What a mutation does to its protein, in the words of a MAF, of Ensembl's VEP or of ANNOVAR."""

import re

KINDS = {  # the most severe first
    "Truncating": (
        r"nonsense|non_?stop|(?<!non)(?<!non_)frame_?shift|splice_(site|donor|acceptor)(?!_region|_5th)|^splicing|"
        r"translation_start|stop_?(gain|lost|loss)|start_?(lost|loss|codon(?!_gain))|truncating"
    ),
    "In-frame": r"in_?frame|non_?frame_?shift",
    "Missense": r"missense|non_?synonymous",
}


def coding_kind(classification: str) -> str | None:
    """A key of KINDS; None for a mutation that leaves the protein as it is."""
    words = re.sub("[ -]", "_", classification.lower())
    return next((kind for kind, pattern in KINDS.items() if re.search(pattern, words)), None)
