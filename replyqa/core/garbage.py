import gc


def collector_tune() -> None:
    """Python looks at young objects so often that it slows every start, and every turn that waits on a model.

    The zeros keep a full collection at every few hundred turns, or the cycles that they leave pile up.
    """
    gc.set_threshold(60_000, 0, 0)
