"""Kernels in a small package of their own, each run in a new process."""

import os
import subprocess
import sys

import pytest

_KERNEL = "from scorecast.metrics.kernels.compiled import kernel\n"
_FILES = {
    "__init__.py": "",
    "constants.py": "STEP = 1\n",
    "inner.py": _KERNEL + "from .constants import (\n    STEP,\n)\n@kernel\ndef step(x):\n    return x + STEP\n",
    "outer.py": _KERNEL + "from . import inner\n@kernel\ndef twice(x):\n    return 2 * inner.step(x)\n",
    "unrelated.py": "",
}


@pytest.fixture
def package(tmp_path):
    (tmp_path / "loops").mkdir()
    for name, text in _FILES.items():
        (tmp_path / "loops" / name).write_text(text)
    return tmp_path / "loops"


def value_and_cache_hits(package, **variables):
    script = "from loops.outer import twice; print(twice(10), len(twice.stats.cache_hits))"
    environment = os.environ | {"NUMBA_CACHE_DIR": ""} | variables
    printed = subprocess.check_output([sys.executable, "-B", "-c", script], cwd=package.parent, env=environment)
    return tuple(map(int, printed.split()))


def test_a_kernel_is_compiled_again_only_when_a_file_behind_it_changes(package):
    assert value_and_cache_hits(package) == (22, 0)
    (package / "unrelated.py").write_text("CHANGED = True\n")
    assert value_and_cache_hits(package) == (22, 1)
    (package / "constants.py").write_text("STEP = 2\n")
    assert value_and_cache_hits(package) == (24, 0)


def test_kernels_run_where_no_cache_can_be_written(package):
    # A file in a folder's place stops root as well, which permissions would not.
    blocked = package / "__pycache__"
    blocked.touch()
    assert value_and_cache_hits(package, HOME=str(blocked), XDG_CACHE_HOME=str(blocked)) == (22, 0)
