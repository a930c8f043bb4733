import os
import subprocess
import sys

import pytest

from gridlab.jit import inline

HELPER = "from gridlab.jit import inline\n\n@inline\ndef answer():\n    return {}\n"
KERNEL = (
    "from gridlab.jit import hot_kernel\nfrom helper import answer\n\n@hot_kernel\ndef ask():\n    return answer()\n"
)
ASK = "from asking import ask; print(ask(), sum(ask.dispatcher().stats.cache_hits.values()))"


def python(code, folder=None, **environment):
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"} | environment
    return subprocess.check_output([sys.executable, "-c", code], cwd=folder, env=environment, encoding="utf-8").strip()


@pytest.fixture
def package(tmp_path):
    (tmp_path / "helper.py").write_text(HELPER.format(1))
    (tmp_path / "asking.py").write_text(KERNEL)
    return tmp_path


def test_the_cache_is_used_until_a_helper_in_another_file_changes(package):
    cache = str(package / "cache")
    assert python(ASK, package, NUMBA_CACHE_DIR=cache) == "1 0"
    assert python(ASK, package, NUMBA_CACHE_DIR=cache) == "1 1"
    (package / "helper.py").write_text(HELPER.format(2))
    assert python(ASK, package, NUMBA_CACHE_DIR=cache) == "2 0"


def test_kernels_run_where_no_cache_can_be_written(package):
    assert python(ASK, package, NUMBA_CACHE_DIR=str(package / "helper.py" / "cache")) == "1 0"


def test_python_cannot_call_an_inlined_helper():
    with pytest.raises(TypeError, match="only a kernel"):
        inline(lambda: 1)()


@pytest.mark.parametrize("arguments", [None, ["--help"], ["run", "--help"]], ids=str)
def test_importing_and_help_load_neither_numba_nor_qt(arguments):
    code = "import sys, gridlab\n"
    if arguments:
        code += f"from gridlab.cli import program\nprogram({arguments}, standalone_mode=False)\n"
    code += "print([name for name in ('numba', 'PySide6') if name in sys.modules])"
    assert python(code, PYTHONUTF8="1").splitlines()[-1] == "[]"
