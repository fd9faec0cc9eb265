"""Reading annotation files, saving projects and writing exports. Nothing here imports Panel."""
