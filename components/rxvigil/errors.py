"""Errors that users can act on. A message names the file, the place and the cause, never note text."""


class RxvigilError(ValueError):
    """Input or a setting that cannot be used."""
