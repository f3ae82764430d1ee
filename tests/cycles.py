"""What only the garbage collector would free."""

import gc


def left_in_cycles(call):
    """The kinds of stores and vectors that the call leaves to it."""
    gc.collect()
    gc.disable()
    try:
        call()
        gc.set_debug(gc.DEBUG_SAVEALL)
        gc.collect()
        kinds = {type(each) for each in gc.garbage}
    finally:
        gc.set_debug(0)
        gc.garbage.clear()
        gc.enable()
    own = ("corpora.store", "corpora.search", "vectors.")
    return {kind for kind in kinds if str(kind.__module__).startswith(own)}
