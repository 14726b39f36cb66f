def experiment() -> None:
    """Run a controlled experiment."""
    raise NotImplementedError
