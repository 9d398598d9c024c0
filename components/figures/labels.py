"""Names that fit beside an axis."""

LONGEST_NAME = 24


def shortened(name: str, longest: int = LONGEST_NAME) -> str:
    """A long name loses its middle: classes often differ only at one end."""
    return name if len(name) <= longest else f"{name[: longest - 9]}…{name[-8:]}"
