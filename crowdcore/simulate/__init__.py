"""Simulated crowds, each with its truth."""
