import numpy as np
import pandas as pd

from dashboard.components.table import Table

FRAME = pd.DataFrame(
    {
        "Name": ["bo", "Cy", "al", "007", "di"],
        "Share": [0.5, np.nan, 0.25, 1, 0],
        "Labels": [1200, 3, 4, 5, 6],
        "Range": ["9% (6–14%)", "13% (9–19%)", "", "100% (90–100%)", "2% (1–3%)"],
    },
    index=range(10, 15),
)


def cells(table, column=0):
    return table.sheet["columns"][column]["cells"]


def showing(**options):
    table = Table(page_size=3, formats={"Share": ".0%"}, **options)
    table.show(FRAME)
    return table


def test_only_one_page_is_sent_with_its_numbers_formatted():
    table = showing()
    assert [cells(table, column) for column in (1, 2)] == [["50%", "–", "25%"], ["1,200", "3", "4"]]
    table._handle_msg({"page": 99})
    assert cells(table) == ["007", "di"]


def test_sorting_rises_falls_and_returns_with_blanks_last():
    table, seen = showing(), []
    for column in ("Share", "Share", "Share", "Name", "Range"):
        table._handle_msg({"sort": column})
        seen.append(" ".join(cells(table)))
    assert seen == ["di al bo", "007 bo al", "bo Cy al", "007 al bo", "di bo Cy"]


def test_a_selection_is_a_position_in_the_frame_however_it_is_sorted():
    picked = []
    table = showing(on_select=picked.append)
    table._handle_msg({"sort": "Name"})
    table.highlight(1)
    assert (cells(table), table.sheet["selected"], picked) == (["Cy", "di"], 1, [])
    for clear in (False, False, True):
        table._handle_msg({"row": 4, "name": "di", "clear": clear})
    assert picked == [4, 4, None]


def test_a_click_on_a_row_that_was_replaced_selects_nobody():
    picked = []
    table = showing(on_select=picked.append)
    table.show(FRAME[::-1])
    table._handle_msg({"row": 0, "name": "bo"})
    assert picked == []
