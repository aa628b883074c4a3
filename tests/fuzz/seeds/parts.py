"""An input holds several files or messages; support/harness.h has the other side."""

SEPARATOR = b"\n--8<--\n"


def joined(*parts):
    return SEPARATOR.join(part.encode() if isinstance(part, str) else part for part in parts)
