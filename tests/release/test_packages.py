"""`make install`, the tarball and the conda package, with the checkout and toolchain hidden."""

import shutil

import pytest

from installations import CHECKOUT, RELEASE, TOOLCHAIN, without_the_checkout
from processes import run
from uses import check_chronos, check_replay, check_run

SHARE = "share/neural-autoscaler"


@pytest.fixture(params=["neural-autoscaler", "kubectl neural-autoscaler"], ids=["binary", "plugin"])
def installation(request, prefix, new_folder):
    return without_the_checkout(prefix, new_folder() / "work", *request.param.split())


def test_the_checkout_and_the_toolchain_are_really_hidden(new_folder):
    ls = without_the_checkout(new_folder(), new_folder() / "work", "/bin/ls")
    assert ls.run("--almost-all", CHECKOUT) == ""
    with pytest.raises(AssertionError, match="No such file"):
        ls.run(TOOLCHAIN / "lib")


def test_replay(installation, usage):
    check_replay(installation, usage)


def test_run(installation, plane):
    check_run(installation, plane, installation.root / SHARE / "chart", plane.address)


def test_chronos(prefix, new_folder, usage):
    installation = without_the_checkout(prefix, new_folder() / "work", "neural-autoscaler")
    shutil.copytree(CHECKOUT / "tests/data/chronos/tiny", installation.work / "tiny")
    check_chronos(installation, usage, "--model-path=tiny")


def test_nothing_is_loaded_from_where_it_was_built(prefix):
    readelf = TOOLCHAIN / "bin/x86_64-conda-linux-gnu-readelf"
    dynamic = run(readelf, "--dynamic", prefix / "bin/neural-autoscaler")
    assert "[$ORIGIN/../lib/neural-autoscaler]" in dynamic
    for library in (prefix / "lib/neural-autoscaler").iterdir():
        assert library.read_bytes().find(bytes(TOOLCHAIN)) == -1, library


def test_licences_come_with_it(prefix):
    assert (prefix / SHARE / "LICENSE").read_text() == (CHECKOUT / "LICENSE").read_text()
    for package in ("libcurl", "nlohmann_json", "onnxruntime-cpp", "openssl", "uplot"):
        assert {path.name for path in (prefix / SHARE / "licenses" / package).iterdir()} > {
            "PACKAGE"
        }


def test_the_checksums_cover_both_packages():
    checked = run("sha256sum", "--check", "SHA256SUMS", cwd=RELEASE / "packages")
    assert ".tar.gz: OK" in checked
    assert ".conda: OK" in checked
