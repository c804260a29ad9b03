import sys

from crawler_project.console.printing import ROWS_ON_A_TERMINAL, print_table


def test_columns_line_up_by_their_width_on_screen(capsys):
    print_table(("word", "count"), [("東京都", 12), ("a", None)])
    assert capsys.readouterr().out.splitlines() == ["word    count", "東京都     12", "a"]


def test_cells_are_whole_and_stay_text(capsys):
    url = "http://a/" + "x" * 500
    print_table(("url", "title"), [(url, "[/b]\x1b\nnext")])
    assert capsys.readouterr().out.splitlines()[1] == f"{url}  [/b]\ufffd next"


def test_a_pipe_gets_every_row_and_a_terminal_the_first(capsys, monkeypatch):
    rows = [(number,) for number in range(2000)]
    print_table(("n",), rows)
    assert len(capsys.readouterr().out.splitlines()) == 2001
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    print_table(("n",), rows)
    shown = capsys.readouterr()
    assert len(shown.out.splitlines()) == ROWS_ON_A_TERMINAL + 1
    assert "-o FILE" in shown.err
