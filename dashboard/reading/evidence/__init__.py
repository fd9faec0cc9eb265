"""Choosing how to read tables that no platform has signed.

Tables with the same columns are one `Form`. Each layout (`by_row`, `by_column`, `tallies`) lists its readings of a
form, and weighs them on the names (`hints`) and the cells (`weights`). `choice` takes a clear winner, or asks.
"""
