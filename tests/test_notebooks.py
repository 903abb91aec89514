from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

NOTEBOOKS = Path(__file__).parents[1] / "notebooks"
LAST_OUTPUTS = {"1-binarize": "val/p4", "2-train-search-score": "F1 ", "3-fine-tune": "harbour"}


@pytest.mark.parametrize("path", sorted(NOTEBOOKS.glob("*.ipynb")), ids=lambda path: path.stem)
def test_it_runs_from_top_to_bottom(path, tmp_path):
    notebook = nbformat.read(path, 4)
    NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    assert LAST_OUTPUTS[path.stem] in str(notebook.cells[-1].outputs)
