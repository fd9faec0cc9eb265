"""What `dashboard` offers to a notebook or a script."""
