"""The one sparse table of who said what, its passes, and the one fitting loop."""
