"""Making many lasting objects at once, without the garbage collector's passes over them."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def collector_paused() -> Iterator[None]:
    """For work whose objects last, so that searching them for garbage only takes time."""
    was_running = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_running:
            gc.enable()


@contextmanager
def importing() -> Iterator[None]:
    """Also counts what the imports made as old, which spares it the two passes over young objects."""
    with collector_paused():
        yield
        # Thawing would release the objects that the program has frozen itself.
        if not gc.get_freeze_count():
            gc.freeze()
            gc.unfreeze()
