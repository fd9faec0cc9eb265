"""The controls, text, tables and live plots that pages are built from."""
