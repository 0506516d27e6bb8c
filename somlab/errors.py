"""The exceptions that somlab raises on purpose."""


class InputError(ValueError):
    """A mistake in the user's data or options. The message is one line that names the cause and the fix."""


class Stopped(Exception):
    """The progress callback asked to stop before there was a result."""
