"""A small simulated results file in MTurk's layout, whose names would run in a careless page or spreadsheet."""

import csv
import io

import numpy as np

HOSTILE = ("=1+1", "<img src=x onerror=alert(1)>", "$$x$$")
SPAMMER = HOSTILE[0]
WORKERS = (*HOSTILE, "A4", "A5", "-7")
HEADER = (
    "HITId", "Title", "AssignmentId", "WorkerId", "AssignmentStatus", "SubmitTime", "WorkTimeInSeconds", "Input.text",
    "Answer.tone", "Approve", "Reject",
)  # fmt: skip


def mturk_batch(first=0, n_items=90, classes=HOSTILE):
    """Everyone is right nine times in ten, but for `SPAMMER`. As in MTurk's files, the rows are two cells short."""
    rng = np.random.default_rng(first)
    file = io.StringIO()
    writer = csv.writer(file, quoting=csv.QUOTE_ALL)
    writer.writerow(HEADER)
    for item in range(first, first + n_items):
        name = HOSTILE[item] if item < len(HOSTILE) else f"HIT{item}"
        for number, worker in enumerate(WORKERS):
            guesses = worker == SPAMMER or rng.random() < 0.15
            answer = classes[rng.integers(len(classes)) if guesses else item % len(classes)]
            time = f"Mon Jan 05 {9 + item // 60:02}:{item % 60:02}:00 PST 2026"
            text = f'{HOSTILE[item % 3]} </script> café, "{item}"\nsecond line '
            writer.writerow([name, "=2+2", f"0{item}x{number}", worker, "Submitted", time, 5 + number, text, answer])
    return file.getvalue().encode()


def rows_of(content):
    return list(csv.reader(io.StringIO(content.decode(), newline="")))
