import gc
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import nbformat
import pandas as pd
import psutil
import pytest
import zmq
from jupyter_core.utils import run_sync
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from facestudy.cli import main
from facestudy.course import lessons, reference
from facestudy.course.execution import Execution, execute
from facestudy.course.kernels import Kernel
from facestudy.course.ledger import CourseError
from facestudy.course.run_folder import RunFolder


def write_lesson(path, *code):
    cells = [
        new_markdown_cell("# A title\n\n[On](01_second.ipynb), or [not](09_absent.ipynb): $x^2$"),
        new_code_cell('data = "auto"\nfolds = 5', metadata={"tags": ["parameters"]}),
        *map(new_code_cell, code),
    ]
    kernel = {"name": "python3", "language": "python", "display_name": "Python 3"}
    path.parent.mkdir(exist_ok=True)
    nbformat.write(new_notebook(cells=cells, metadata={"kernelspec": kernel}), path)


def run(folder, *arguments):
    main(["run", "--from", str(folder / "in"), "--out", str(folder / "out"), *arguments])


def test_run_writes_notebooks_and_linked_pages_and_spares_edits(tmp_path):
    write_lesson(tmp_path / "in/00_first.ipynb", "print(data, folds * 11)")
    write_lesson(tmp_path / "in/01_second.ipynb")
    run(tmp_path, "-p", "folds", "7")
    page = (tmp_path / "out/00_first.html").read_text(encoding="utf-8")
    assert "builtin 77" in page
    assert '<a href="01_second.html">On</a>' in page
    assert "09_absent" not in page
    assert "<msup><mi>x</mi><mn>2</mn></msup>" in page
    assert "<script" not in page
    assert 'href="01_second.html">A title' in (tmp_path / "out/index.html").read_text("utf-8")
    executed = tmp_path / "out/00_first.ipynb"
    assert str(tmp_path) not in executed.read_text()
    executed.write_text("my notes")
    with pytest.raises(SystemExit, match="was edited"):
        run(tmp_path)
    assert executed.read_text() == "my notes"


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("1 / 0", "ZeroDivisionError"),
        ("while True: pass", "more than 3 s"),
        ("import os; os._exit(1)", "kernel died"),
    ],
)
def test_a_failure_names_the_lesson_and_the_cell(tmp_path, caplog, code, cause):
    write_lesson(tmp_path / "in/00_first.ipynb", "fine = 1", code, "never = 1")
    with pytest.raises(SystemExit) as failure:
        run(tmp_path, "--timeout", "3" if "while" in code else "60")
    assert f"00_first failed in cell 4 ({code})" in failure.value.code
    assert cause in failure.value.code
    del failure
    gc.collect()  # A task that was left running complains only now.
    assert not [record for record in caplog.records if record.name == "asyncio"]


def test_only_a_run_that_stopped_early_is_resumed(tmp_path):
    write_lesson(tmp_path / "in/00_first.ipynb", "open('runs', 'a').write('x')")
    write_lesson(tmp_path / "in/01_second.ipynb", "open('needed')")
    with pytest.raises(SystemExit, match="01_second"):
        run(tmp_path)
    (tmp_path / "in/needed").touch()
    run(tmp_path)
    assert (tmp_path / "in/runs").read_text() == "x"
    run(tmp_path, "00")
    assert (tmp_path / "in/runs").read_text() == "xx"


def test_a_finished_lesson_is_redone_if_it_or_its_parameters_changed(tmp_path):
    lesson = tmp_path / "00_first.ipynb"
    write_lesson(lesson)

    def folder(folds):
        return RunFolder(tmp_path / "out", {lesson: {"folds": folds}})

    folder(5).write(lesson, Execution(nbformat.read(lesson, 4), None), tmp_path / "tables")
    assert folder(5).has_finished(lesson)
    assert not folder(6).has_finished(lesson)
    write_lesson(lesson, "more = 1")
    assert not folder(5).has_finished(lesson)


def test_a_lesson_replaced_under_other_parameters_no_longer_counts_as_finished(tmp_path):
    lesson = tmp_path / "00_first.ipynb"
    write_lesson(lesson)
    for folds, failure in [(5, None), (6, "it broke")]:
        folder = RunFolder(tmp_path / "out", {lesson: {"folds": folds}})
        folder.write(lesson, Execution(nbformat.read(lesson, 4), failure), tmp_path / "tables")
    assert not RunFolder(tmp_path / "out", {lesson: {"folds": 5}}).has_finished(lesson)


def test_a_kernel_started_ahead_is_as_fresh_as_any_and_none_is_left_behind(tmp_path):
    write_lesson(tmp_path / "in/00_first.ipynb", "leak = 1")
    fresh = "assert not {'leak', 'gc', 'cv2', 'sklearn'} & set(dir())"
    write_lesson(
        tmp_path / "in/01_second.ipynb", fresh, "import gc; assert gc.isenabled()", "1 / 0"
    )
    write_lesson(tmp_path / "in/02_third.ipynb")
    before = set(psutil.Process().children())
    with pytest.raises(SystemExit, match="ZeroDivisionError"):
        run(tmp_path)
    assert set(psutil.Process().children()) <= before


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["07"], "no lesson '07'"),
        (["-p", "fold", "3"], "They have: data, folds"),
        (["--data", "real"], "facestudy fetch"),
    ],
)
def test_bad_arguments_are_refused_before_anything_runs(tmp_path, arguments, message):
    write_lesson(tmp_path / "in/00_first.ipynb")
    with pytest.raises(SystemExit, match=message):
        run(tmp_path, *arguments)
    assert not (tmp_path / "out").exists()


def test_lab_renews_untouched_lessons_and_keeps_edited_ones(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(lessons, "shipped", lambda _: tmp_path)
    names, mine = ["00_edited.ipynb", "01_untouched.ipynb", "02_deleted.ipynb"], tmp_path / "mine"

    def release(text):
        for name in names:
            (tmp_path / name).write_text(text)
        main(["lab", "--copy-only", "--dir", str(mine)])
        return [(mine / name).read_text() for name in names]

    release("old")
    (mine / names[0]).write_text("my work")
    (mine / names[2]).unlink()
    assert release("new") == ["my work", "new", "new"]
    assert "Kept your edits to 00_edited.ipynb" in capsys.readouterr().out
    (mine / ".facestudy.json").write_text("{damaged")
    assert release("newer")[0] == "my work"


def test_the_reference_check_fails_beyond_the_tolerance(tmp_path):
    stored, fresh = tmp_path / "stored", tmp_path / "fresh"
    stored.mkdir(), fresh.mkdir()
    table = pd.DataFrame({"method": ["a", "b"], "accuracy": [80.0, 90.0], "seconds": [1.0, 2.0]})
    reference.record_table(stored, "03_scores", table, {})
    assert reference.disagreements(fresh, "03", stored) == [
        "03_scores.csv: not produced by this run"
    ]

    def problems(changed):
        reference.record_table(fresh, "03_scores", changed, {"accuracy": 1})
        return reference.disagreements(fresh, "03", stored)

    assert not problems(table.assign(accuracy=[80.9, 89.1], seconds=9))
    assert "row 1 is 91.5, stored 90" in problems(table.assign(accuracy=[80, 91.5]))[0]
    assert problems(table.assign(accuracy=[80, None]))
    assert problems(table.assign(method=["b", "a"]))
    assert problems(table[:1])


def test_nbval_fails_on_a_changed_number_and_on_a_slider_that_breaks(tmp_path):
    lesson = nbformat.read(lessons.find_lessons(["02"])[0], as_version=4)
    last = next(n for n, cell in enumerate(lesson.cells) if "eigh(S_B, S_W)" in cell.source)
    lesson.cells = lesson.cells[: last + 1]
    printed = lesson.cells[last].outputs[0]
    printed.text = printed.text.replace("J = 2.", "J = 3.")
    slider = next(cell for cell in lesson.cells if "projection_explorer" in cell.source)
    slider.source += "\nbroken = _\nbroken._update = lambda angle: 1 / (angle - 90)\nbroken"
    slider.source = slider.source.replace("theory_figures.", "_ = theory_figures.")
    nbformat.write(lesson, tmp_path / "changed.ipynb")
    hook = {"PYTHONSTARTUP": str(Path(__file__).parents[1] / "slider_extremes.py")}
    command = [sys.executable, "-m", "pytest", "--nbval", "--nbval-current-env", "--color=no"]
    result = subprocess.run(command, cwd=tmp_path, env=os.environ | hook, capture_output=True)
    assert b"2 failed" in result.stdout
    assert b"J = 3." in result.stdout
    assert b"ZeroDivisionError" in result.stdout


def test_help_and_import_load_no_heavy_library():
    code = "import sys, facestudy.cli; print({'numpy', 'pandas', 'sklearn'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_a_kernel_that_dies_while_it_waits_is_reported(tmp_path):
    lesson = tmp_path / "00_first.ipynb"
    write_lesson(lesson)
    kernel = Kernel(tmp_path, {})
    psutil.Process(kernel.provisioner.pid).kill()
    with kernel, pytest.raises(CourseError, match="kernel for 00_first did not start"):
        execute(lesson, {}, kernel)


def test_nothing_more_is_sent_to_the_address_of_a_dismissed_kernel(tmp_path):
    lesson = tmp_path / "00_first.ipynb"
    write_lesson(lesson)
    with zmq.Context() as context, context.socket(zmq.ROUTER) as newcomer:
        with Kernel(tmp_path, {}) as kernel:
            execute(lesson, {}, kernel)
            kernel.dismiss()
            run_sync(kernel.finish_shutdown)()
            with newcomer.get_monitor_socket(zmq.EVENT_HANDSHAKE_SUCCEEDED) as connections:
                newcomer.bind(kernel._make_url("control"))
                assert connections.poll(10_000)
        assert not newcomer.poll(300)


@pytest.mark.parametrize("name", ["t", "long" * 30])
def test_a_kernel_runs_whatever_the_temporary_folder_and_leaves_it_empty(
    tmp_path, monkeypatch, name
):
    lesson = tmp_path / "00_first.ipynb"
    write_lesson(lesson)
    with tempfile.TemporaryDirectory(prefix=name) as scratch:
        monkeypatch.setattr(tempfile, "tempdir", scratch)
        with Kernel(tmp_path, {}) as kernel:
            assert not execute(lesson, {}, kernel).failure
        assert not any(Path(scratch).iterdir())


def test_a_page_that_cannot_be_written_fails_the_run_even_if_it_is_the_last(tmp_path):
    write_lesson(tmp_path / "in/00_first.ipynb")
    write_lesson(tmp_path / "in/01_second.ipynb", "open('../out/01_second.html', 'w').write('me')")
    (tmp_path / "out").mkdir()
    with pytest.raises(SystemExit, match=r"01_second\.html was edited"):
        run(tmp_path)
