"""Data that needs no upload: the samples, the public datasets and a served folder."""
