"""The pages of ratings and of pairs."""
