"""Controlled experiments: workflows, under conditions, on executors, paired by trial.

The data flows through `loading`, `screening`, `measuring` and `analysis` to `output`.
"""
