"""The one exception that stands for a user's mistake."""


class InputError(ValueError):
    """Input that cannot be used. The message names the cause and the remedy, and nothing has changed."""
