"""Estimates a launch's time with no GPU. docs/estimates.md says how, and in what order to read."""

from warpbook.estimator.estimate import Estimate

__all__ = ["Estimate"]
