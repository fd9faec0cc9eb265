"""Judging annotators and results: verdicts, rings, agreement, calibration and scores."""
