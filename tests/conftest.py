import gc
import os
import shutil
import subprocess
from pathlib import Path

import pytest
import servers
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


# With every library loaded, Python's usual setting spends a good part of each test looking for garbage.
gc.set_threshold(500_000)
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def pytest_xdist_auto_num_workers():
    """One more than the cores, as many tests wait for a server or a schedule."""
    return (os.cpu_count() or 1) + 1


def _absent(reason):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@pytest.fixture(scope="session", autouse=True)
def _own_prefect_home(tmp_path_factory):
    """No test may reach the developer's own Prefect server."""
    for name in [name for name in os.environ if name.startswith("PREFECT_")]:
        del os.environ[name]
    os.environ["PREFECT_HOME"] = str(tmp_path_factory.mktemp("prefect"))
    os.environ["DO_NOT_TRACK"] = "1"


@pytest.fixture(autouse=True)
def _one_duckdb_thread(request):
    """On a few rows, more threads only add a quarter to the time. Commands and the real data sets keep them all."""
    from scorecast.sql.session import Session

    start = Session.__init__

    def start_with_one_thread(session, *arguments, **options):
        start(session, *arguments, **options)
        session.connection.execute("SET threads = 1")

    with pytest.MonkeyPatch.context() as patch:
        if "data" not in request.fixturenames:
            patch.setattr(Session, "__init__", start_with_one_thread)
        yield


@pytest.fixture(scope="session")
def data():
    folder = Path(os.environ.get("SCORECAST_DATA", Path(__file__).parents[2] / "shared" / "data"))
    if not folder.is_dir():
        _absent("the public data sets are not here; set SCORECAST_DATA to their folder")
    return folder


@pytest.fixture(scope="session")
def cases(data):
    folder = data.parent / "cases"
    if not folder.is_dir():
        _absent("the folder `cases` is not beside the public data sets")
    return folder


@pytest.fixture(scope="session")
def chromium():
    path = os.environ.get("SCORECAST_BROWSER") or shutil.which("chromium") or shutil.which("chromium-browser")
    if not path:
        _absent("Chromium is not on PATH; install it, or set SCORECAST_BROWSER")
    return path


@pytest.fixture(scope="session")
def firefox():
    path = shutil.which("firefox-esr") or shutil.which("firefox")
    if not path:
        _absent("Firefox is not on PATH; install firefox-esr")
    return path


@pytest.fixture(scope="session")
def pdftotext():
    """Gives the text of a PDF's bytes."""
    if not shutil.which("pdftotext"):
        _absent("pdftotext is not on PATH; install poppler-utils")

    def text_of(pdf, *options):
        return subprocess.check_output(["pdftotext", *options, "-", "-"], input=pdf).decode()

    return text_of


@pytest.fixture(scope="session")
def postgres_port():
    if not servers.postgres_programs():
        _absent("PostgreSQL is not installed; install it, or put initdb on PATH")
    with servers.postgres_server() as port:
        yield port


@pytest.fixture(scope="session")
def s3_port():
    if not shutil.which("minio"):
        _absent("MinIO is not on PATH; install conda-forge's minio-server")
    with servers.s3_server() as port:
        yield port
