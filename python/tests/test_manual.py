"""The examples of the manual."""

import ast
import doctest
import json
import os
from pathlib import Path

import pytest


@pytest.mark.parametrize("page", ["docs/tutorials/python.md", "docs/reference/python.md"])
def test_the_page_shows_what_happens(page):
    text = Path(page).read_text().replace("\n```", "\n\n```")
    test = doctest.DocTestParser().get_doctest(text, {}, page, page, 0)
    failed, tried = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(test)
    assert failed == 0 < tried


def test_the_cells_of_the_notebook_run_and_draw():
    cells = json.loads(Path("docs/tour.ipynb").read_text())["cells"]
    os.chdir("docs")
    scope, drawn = {}, []
    for cell in (cell for cell in cells if cell["cell_type"] == "code"):
        *statements, last = ast.parse("".join(cell["source"])).body
        exec(compile(ast.Module(statements, []), "cell", "exec"), scope)
        shown = eval(compile(ast.Expression(last.value), "cell", "eval"), scope)
        drawn.append(getattr(shown, "_repr_html_", shown.__repr__)())
    assert any("<svg" in html for html in drawn) and any("Deadlock" in html or "can move" in html for html in drawn)
