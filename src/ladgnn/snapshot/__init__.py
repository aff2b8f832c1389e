"""Snapshots: the scores and numbers of a run, without its data or models."""
