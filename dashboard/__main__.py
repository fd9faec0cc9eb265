"""The `crowdcore` command, also as `python -m dashboard`."""

import signal
import sys


def main() -> None:
    """Ctrl-C and SIGTERM end the command quietly and let it clear up, even while the libraries are still loading."""
    signal.signal(signal.SIGTERM, lambda number, _frame: sys.exit(128 + number))
    try:
        from dashboard import cli

        cli.main()
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)


if __name__ == "__main__":
    main()
