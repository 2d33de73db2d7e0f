"""examples/quickstart.ipynb, run from top to bottom in a real kernel."""

import nbformat
import pytest
from nbclient import NotebookClient

from tests.harness.processes import PATIENCE_SECONDS
from tests.harness.server import ROOT

pytestmark = [pytest.mark.slow, pytest.mark.live]


def test_the_notebook_goes_from_a_table_to_a_served_prediction(tmp_path):
    notebook = nbformat.read(ROOT / "examples/quickstart.ipynb", as_version=4)
    NotebookClient(notebook, timeout=PATIENCE_SECONDS).execute(cwd=tmp_path)
    (request,) = (cell for cell in notebook.cells if "httpx.post" in cell.source)
    # A new customer on the basic plan with four calls is all but sure to cancel.
    assert request.outputs[-1].data["text/plain"] == "['yes']"
    assert not list(tmp_path.iterdir())
