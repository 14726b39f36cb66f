"""One module for each thing that is measured, with a `report(effort)` that prints it."""
