"""Kernels start at once, move over to machine code, and survive whatever happens to the cache or the compiler."""

import os
import subprocess
import sys

import pytest

HELPER = "from gridlab.jit import inline\n\n@inline\ndef answer():\n    return {}\n"
KERNEL = """
from gridlab.jit import inline, kernel
from parts.helper import answer
from numbers_of_ours import MORE

@inline
def other():
    return 10 * answer()

@kernel
def ask(table):
    return answer() + MORE + len(table)
"""
BEGIN = """
import sys, numpy as np
from asking import answer, ask, other
from gridlab import jit
from gridlab.jit import compiler
"""
ASK = BEGIN + "print(ask(np.zeros(0)), len(compiler._processes))"
"""It prints the answer, and whether the compiler had to be started."""


def python(code, folder=None, **environment):
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "1", "GRIDLAB_KERNELS": "compiled"} | environment
    return subprocess.check_output([sys.executable, "-c", code], cwd=folder, env=environment, encoding="utf-8").strip()


@pytest.fixture
def run(tmp_path):
    for folder in ("parts", "numbers_of_ours"):
        (tmp_path / folder).mkdir()
    (tmp_path / "parts" / "helper.py").write_text(HELPER.format(1))
    (tmp_path / "numbers_of_ours" / "__init__.py").write_text("MORE = 0")
    (tmp_path / "asking.py").write_text(KERNEL)
    return lambda code=ASK, **more: python(code, tmp_path, **{"NUMBA_CACHE_DIR": str(tmp_path / "cache")} | more)


def test_the_cache_is_used_until_a_helper_or_a_constant_in_another_folder_changes(run, tmp_path):
    assert [run(), run()] == ["1 1", "1 0"]
    (tmp_path / "parts" / "helper.py").write_text(HELPER.format(2))
    assert run() == "2 1"
    (tmp_path / "numbers_of_ours" / "__init__.py").write_text("MORE = 5")
    assert run() == "7 1"


@pytest.mark.parametrize("damage", [lambda data: b"", lambda data: data[:999], lambda data: data[:-9] + bytes(9)])
def test_a_damaged_cache_heals(run, tmp_path, damage):
    run()
    (file,) = (tmp_path / "cache" / "kernels").iterdir()
    file.write_bytes(damage(file.read_bytes()))
    assert [run(), run()] == ["1 1", "1 0"]


def test_kernels_are_compiled_where_no_cache_can_be_written(run, tmp_path):
    assert run(NUMBA_CACHE_DIR=str(tmp_path / "asking.py" / "cache")) == "1 1"


def test_kernels_are_compiled_on_a_full_disk(run, tmp_path):
    pytest.importorskip("resource")
    full = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))\n"
    assert run(full + ASK) == "1 1"
    assert not list((tmp_path / "cache" / "kernels").iterdir())


def test_a_hook_takes_a_helpers_place_interpreted_and_compiled(run):
    code = BEGIN + "print([one(np.zeros(0)) for one in (ask, ask.using(((answer, other),)), ask)])"
    assert [run(code, GRIDLAB_KERNELS=way) for way in ("interpreted", "compiled", "compiled")] == ["[1, 10, 1]"] * 3


def test_small_work_is_interpreted_and_large_work_compiled(run):
    code = BEGIN + "print(ask(np.zeros(9)), 'numba' in sys.modules, ask(np.zeros(99_999)), 'numba' in sys.modules)"
    assert run(code, GRIDLAB_KERNELS="") == "10 False 100000 True"


def test_work_that_goes_on_moves_over_to_machine_code(run):
    code = BEGIN + "seen = set()\nwhile not ask.native.call: seen.add(ask(np.zeros(3)))\nprint(seen, ask(np.zeros(3)))"
    assert run(code, GRIDLAB_KERNELS="") == "{4} 4"


def test_a_crash_of_the_compiler_leaves_work_interpreted(run, tmp_path):
    (tmp_path / "asking.py").write_text(KERNEL + "import os, sys\nif sys.flags.safe_path: os.abort()")
    code = BEGIN + "print(ask(np.zeros(999)), ask.native.order((np.zeros(9),)).result(), ask(np.zeros(999)))"
    assert run(code, GRIDLAB_KERNELS="") == "1000 False 1000"


@pytest.mark.parametrize("arguments", [None, ["--help"], ["run", "--help"], ["solve", "cliff"]], ids=str)
def test_importing_help_and_a_small_solve_load_neither_numba_nor_qt(arguments, tmp_path):
    code = "import sys, gridlab\n"
    if arguments:
        code += "from gridlab import jit\njit.LOADING = 1e9\n"  # however busy the machine is
        code += f"from gridlab.cli import program\nprogram({arguments}, standalone_mode=False)\n"
    code += "print([name for name in ('numba', 'PySide6') if name in sys.modules])"
    assert python(code, PYTHONUTF8="1", GRIDLAB_KERNELS="", NUMBA_CACHE_DIR=str(tmp_path)).splitlines()[-1] == "[]"
