"""`python -m dashboard` is the `crowdcore` command."""

from dashboard.cli import main

main()
