"""A finished table in, a HoloViews object out. Nothing is fitted here."""
