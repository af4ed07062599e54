import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook

browser = pytest.importorskip("browser", reason="needs the browser extra")


@pytest.mark.skipif(not browser.CHROMIUM, reason="needs Chromium on PATH, or in $CHROMIUM")
def test_dragging_the_dimension_slider_changes_the_one_figure(tmp_path):
    with browser.jupyterlab(tmp_path) as page:
        explorer, _ = browser.run_lesson(page, "03_dimension_sweep.ipynb")
        explorer.scroll_into_view_if_needed()
        figure, handle = explorer.locator("img"), explorer.locator(".noUi-handle")
        before, shown = figure.screenshot(), figure.get_attribute("src")
        track = explorer.locator(".noUi-base").bounding_box()
        handle.hover()
        page.mouse.down()
        page.mouse.move(track["x"] + track["width"] + 20, track["y"], steps=40)
        page.mouse.up()
        page.wait_for_selector(f'{browser.EXPLORER} img[src="{shown}"]', state="detached")
        assert explorer.locator(".widget-readout").inner_text() == "425"
        assert figure.screenshot() != before
        cell = page.locator(".jp-Cell", has=page.get_by_text("PCA dimension j", exact=True))
        assert cell.locator("img").count() == 1
        assert not page.locator("[data-mime-type='application/vnd.jupyter.stderr']").count()


@pytest.mark.skipif(not browser.CHROMIUM, reason="needs Chromium on PATH, or in $CHROMIUM")
def test_a_slow_cell_has_a_bar_that_goes_when_it_ends_or_fails(tmp_path):
    # Each cell waits until the test has seen its bar.
    wait = "while not os.path.exists({!r}): time.sleep(0.1)".format
    cells = [
        "import os, time, facestudy; from facestudy.progress import progress",
        wait("first"),
        "for step in progress(range(4), '<b>Counting'):\n    if step == 2:\n"
        f"        {wait('second')}\n        1 / 0",
    ]
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    (tmp_path / "lab").mkdir()
    notebook = new_notebook(cells=list(map(new_code_cell, cells)), metadata=kernel)
    nbformat.write(notebook, tmp_path / "lab/slow.ipynb")
    with browser.jupyterlab(tmp_path) as page:
        browser.start_lesson(page, "slow.ipynb")
        for cell, words, signal in [(1, "Working", "first"), (2, "<b>Counting: 2 of 4", "second")]:
            output = page.locator(".jp-CodeCell").nth(cell).locator(".jp-OutputArea")
            output.get_by_text(words).wait_for()
            assert output.locator("progress").is_visible()
            (tmp_path / "lab" / signal).touch()
            output.locator("progress").wait_for(state="detached")
        page.get_by_text("division by zero").first.wait_for()
        assert (
            not page.locator(".jp-CodeCell").nth(1).locator(".jp-OutputArea").inner_text().strip()
        )
