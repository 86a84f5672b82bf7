"""Exit status 1 is a gate's alone."""

import asyncio
import os
import subprocess
import sys

import pytest
from scorecast.cli.crashes import status_of
from support import SCORECAST


@pytest.mark.parametrize(
    ("crash", "status"),
    [
        (ImportError("half installed"), 3),
        (asyncio.CancelledError(), 3),
        (SystemExit(1), 3),
        (SystemExit("a library gave up"), 3),
        (SystemExit(0), 0),
        (KeyboardInterrupt(), 130),
    ],
)
def test_what_escapes_a_command(crash, status):
    def command():
        raise crash

    assert status_of(command) == status


def test_a_traceback_that_was_asked_for(tmp_path):
    environment = os.environ | {"SCORECAST_DEBUG": "1"}
    done = subprocess.run([SCORECAST, "report"], cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert (done.returncode, "Traceback" in done.stderr) == (3, True)


_NO_HOME = """
import pwd, sys
from pathlib import Path
from scorecast.flows.serving.prefect_server import prepare_for_prefect

def unknown_user(uid):
    raise KeyError(uid)

pwd.getpwuid = unknown_user
prepare_for_prefect(Path(sys.argv[1]))
from prefect.settings import get_current_settings
print(get_current_settings().home)
"""


def test_prefect_loads_for_a_user_with_no_home(tmp_path):
    environment = {name: value for name, value in os.environ.items() if name not in ("HOME", "PREFECT_HOME")}
    done = subprocess.run([sys.executable, "-c", _NO_HOME, tmp_path], env=environment, capture_output=True, text=True)
    assert (done.stderr, done.stdout.startswith(str(tmp_path))) == ("", True)


def test_templates_need_no_cache(tmp_path):
    (tmp_path / f"_jinja2-cache-{os.getuid()}").write_text("not a folder of ours")
    (tmp_path / "frame.csv").write_text("series_id,date,model,mean,actual\na,2025-01-01,m,2,1\na,2025-01-02,m,2,3\n")
    command, environment = [SCORECAST, "compare", "frame.csv"], os.environ | {"TMPDIR": str(tmp_path)}
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert (tmp_path / "scorecast-report/index.html").is_file()
