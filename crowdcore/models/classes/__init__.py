"""Estimating the class of each item from its labels: one file per method."""
