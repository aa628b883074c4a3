"""Makes the first inputs of each fuzz target, from the generators that the other tests use.

A target's generator, `for_TARGET`, takes a scratch folder, and yields inputs.
"""

import tempfile
from pathlib import Path

from seeds import gator, images, recordings, reports, streams, texts

MODULES = (gator, images, recordings, reports, streams, texts)


def write(target, folder):
    """Returns the files, in an order that does not depend on the file system."""
    generator = next(getattr(m, f"for_{target}") for m in MODULES if hasattr(m, f"for_{target}"))
    folder.mkdir(parents=True, exist_ok=True)
    paths = []
    with tempfile.TemporaryDirectory() as scratch:
        for number, seed in enumerate(generator(Path(scratch))):
            paths.append(folder / f"seed-{number}")
            paths[-1].write_bytes(seed)
    return paths
