"""The stopwatch and the arguments that the timing benchmarks share."""

import time

CLOCKS = {"wall": time.perf_counter, "cpu": time.process_time}


def timed(clock, repeats, work, *arguments, **options):
    """The shortest of several runs, in seconds, and the result."""
    times = []
    for _ in range(repeats):
        result = None  # frees the last run's memory
        start = clock()
        result = work(*arguments, **options)
        times.append(clock() - start)
    return min(times), result


def parse_parts(parser, parts):
    """The functions of the parts that the command line names, or of all, and the parsed arguments."""
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(parts)}; by default all")
    parser.add_argument("--clock", choices=CLOCKS, default="wall", help="cpu is steadier on a busy machine")
    chosen = parser.parse_args()
    if unknown := set(chosen.parts) - set(parts):
        parser.error(f"there is no part {unknown.pop()}")
    return [parts[name] for name in chosen.parts or parts], chosen
