"""`%%r` runs R on a notebook's variables."""

import pandas as pd
import pytest
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output
from traitlets.config import Config

from rstep.errors import ArgumentError


@pytest.fixture
def shell(tmp_path):
    shell = InteractiveShell(ipython_dir=str(tmp_path), config=Config(HistoryManager={"enabled": False}))
    shell.run_line_magic("load_ext", "rstep")
    yield shell
    shell.restore_sys_module_state()


def test_a_cell_reads_and_assigns_the_notebooks_variables(shell, capsys):
    frame = pd.DataFrame({"x": [1.0, 2, 4], "y": [2.0, 4, 8]})
    shell.user_ns.update(df=frame, k=0, twice=lambda x: 2 * x)
    shell.run_cell_magic("r", "", "df$z <- twice(df$x)\nmy.total <- sum(df[-1, 'z'])\n1 / k")
    assert capsys.readouterr().out == "[1] Inf\n"
    assert float(shell.user_ns["my_total"]) == 12
    assert shell.user_ns["df"].to_dict("list") == {"x": [1, 2, 4], "y": [2, 4, 8], "z": [2, 4, 8]}
    assert list(frame) == ["x", "y"]
    assert not {"sum", "print", "lm"} & shell.user_ns.keys()


def test_cells_build_on_each_other(shell, capsys):
    shell.run_cell_magic("r", "", "t <- c(1, 2); f <- function() t * k; quiet <- function() invisible(1)")
    shell.user_ns["k"] = 10
    shell.run_cell_magic("r", "", "t[2] <- 3; quiet(); f(); t(t)")
    assert capsys.readouterr().out == "[1] 10 30\n     [,1] [,2]\n[1,]    1    3\n"
    assert shell.user_ns["t_"].to_numpy().tolist() == [1, 3]


def test_kable_shows_as_a_table_unless_it_is_printed(shell, monkeypatch):
    monkeypatch.setattr(InteractiveShell, "_instance", shell)
    with capture_output() as shown:
        shell.run_cell_magic("r", "", "d <- data.frame(a = 7); kable(d); rows <- capture.output(kable(d))")
        shell.run_cell_magic("r", "", "print(kable(d)); invisible(kable(d))")
    (table,) = shown.outputs
    assert table.data["text/html"].startswith("<table")
    assert shown.stdout.splitlines() == shell.user_ns["rows"].to_numpy().tolist()
    assert shown.stdout == table.data["text/plain"] + "\n"


def test_the_python_can_be_shown(shell, capsys):
    shell.run_cell_magic("r", "--show", "sum(1:3)")
    assert capsys.readouterr().out == "print(sum(seq(1, 3)))\n\n[1] 6\n"
    shell.run_cell_magic("r", "--dry-run", "x <- 1")
    assert "x" not in shell.user_ns
    with pytest.raises(ArgumentError, match="--show"):
        shell.run_cell_magic("r", "-i df", "1")
