import math
import tempfile
from pathlib import Path

import pytest

import installations
from control_plane import ControlPlane
from name_server import name_server
from processes import require_isolation, run, serve, wait_until

pytest.register_assert_rewrite("uses")

REGISTRY = "127.0.0.1:5000"
PACKAGES = {
    "installed": installations.copy_installed,
    "tarball": installations.unpack_tarball,
    "conda": installations.install_conda_package,
}


@pytest.fixture(scope="session")
def new_folder():
    """Makes folders outside the checkout."""
    require_isolation()
    with tempfile.TemporaryDirectory() as scratch:
        yield lambda: Path(tempfile.mkdtemp(dir=scratch))


@pytest.fixture(scope="session")
def plane(new_folder):
    with ControlPlane(new_folder()) as plane, name_server("127.0.0.1"):
        plane.start("--disable-admission-plugins=ServiceAccount")
        yield plane


@pytest.fixture(scope="session")
def registry(new_folder):
    with serve(new_folder() / "log", "crane", "registry", "serve", f"--address={REGISTRY}"):
        wait_until("the registry answers", lambda: run("crane", "catalog", REGISTRY) == "")
        yield REGISTRY


@pytest.fixture(scope="session")
def push(registry):
    """Sends an image archive to a registry, and returns its name there."""

    def send(archive, tag):
        name = f"{registry}/neural-autoscaler:{tag}"
        run("crane", "push", archive, name)
        return name

    return send


@pytest.fixture(scope="session")
def image(push):
    return push(installations.RELEASE / "image.tar", "release")


@pytest.fixture(scope="session", params=PACKAGES)
def prefix(request, new_folder):
    return PACKAGES[request.param](new_folder())


@pytest.fixture(scope="session")
def usage(new_folder):
    """Four days of CPU that swing between 0.3 and 0.7 cores."""
    rows = (
        f"{1767225600 + 300 * i},{0.5 + 0.2 * math.sin(i * math.tau / 288):.3f}"
        for i in range(4 * 288)
    )
    path = new_folder() / "usage.csv"
    path.write_text("\n".join(["timestamp,cpu", *rows]))
    return path
