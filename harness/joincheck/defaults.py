"""Kept apart from the code that uses them, so that `--help` can show them and stay quick."""

from pathlib import Path

DEFAULT_CASES = 150
DEFAULT_SEED = 0
DEFAULT_ORDERS = 24
FEW_ORDERS = 6
DEFAULT_PATIENCE = 10.0
DEFAULT_FOLDER = Path(".joincheck")
