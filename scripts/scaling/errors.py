"""The two ways in which the script fails."""


class Failure(Exception):
    exit_code = 1


class Misuse(Failure):
    """A wrong option or sweep file."""

    exit_code = 2
