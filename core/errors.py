"""The failures that are shown to the user word for word."""


class InputError(Exception):
    """The user's input cannot be used. The message names the file, the place and the remedy."""


class Unavailable(Exception):
    """A method, statistic or panel cannot be computed from these data. The message says what would make it possible."""
