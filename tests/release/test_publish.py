"""What a tagged release publishes, read back from a registry."""

import base64
import json
import os
import re
import subprocess
import sys
from pathlib import Path
from typing import Any

import pytest

from installations import CHECKOUT, RELEASE
from processes import run

CHART = CHECKOUT / "charts/neural-autoscaler"
SCRIPTS = CHECKOUT / "hack/release"
[VERSION] = re.findall(r"^appVersion: (.*)$", (CHART / "Chart.yaml").read_text(), re.M)


def publish(folder: Path, repository: str, tag: str = f"v{VERSION}") -> tuple[int, str]:
    for name in ("image.tar", "sbom.cdx.json", "packages"):
        (folder / name).symlink_to(RELEASE / name)
    flags = [f"--chart={CHART}", f"--repository={repository}", f"--tag={tag}"]
    command = [sys.executable, "-B", SCRIPTS / "publish.py", folder, *flags]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    return done.returncode, done.stderr


def manifest(name: str) -> Any:
    return json.loads(run("crane", "manifest", name))


@pytest.fixture(scope="module")
def published(registry, new_folder) -> str:
    code, errors = publish(new_folder(), f"{registry}/Example/Autoscaler")
    assert code == 0, errors
    return f"{registry}/example/autoscaler"


def test_the_chart_runs_the_published_image(published: str) -> None:
    chart = [f"oci://{published}/charts/neural-autoscaler", f"--version={VERSION}", "--plain-http"]
    for values in ([], ["--set=image.repository=ghcr.io/pluralsh/neural-autoscaler"]):
        rendered = run("helm", "template", *chart, *values)
        assert set(re.findall(r'image: "(.*)"', rendered)) == {f"{published}:{VERSION}"}
    config = json.loads(run("crane", "config", f"{published}:{VERSION}"))["config"]
    assert config["Entrypoint"] == ["/usr/local/bin/neural-autoscaler"]


def test_the_packages_come_back_whole(published: str, new_folder) -> None:
    folder = new_folder()
    for layer in manifest(f"{published}/packages:{VERSION}")["layers"]:
        with (folder / layer["annotations"]["org.opencontainers.image.title"]).open("wb") as file:
            blob = f"{published}/packages@{layer['digest']}"
            subprocess.run(["crane", "blob", blob], stdout=file, check=True)
    checked = run("sha256sum", "--check", "SHA256SUMS", cwd=folder)
    assert set(re.findall(r"\.(\w+): OK", checked)) == {"gz", "conda", "tgz", "json"}


def test_the_sbom_is_attached_to_the_image(published: str) -> None:
    digest = run("crane", "digest", f"{published}:{VERSION}").strip()
    # Where a registry has no referrers API, they are listed under this tag.
    [referrer] = manifest(f"{published}:{digest.replace(':', '-')}")["manifests"]
    assert referrer["artifactType"] == "application/vnd.cyclonedx+json"
    [layer] = manifest(f"{published}@{referrer['digest']}")["layers"]
    bill = json.loads(run("crane", "blob", f"{published}@{layer['digest']}"))
    names = {component["name"] for component in bill["components"]}
    assert {"libcurl", "openssl", "cli11", "ca-certificates", "sysroot_linux-64"} <= names
    assert not {"gtest", "cmake"} & names


def test_the_sbom_lists_what_an_npm_lock_file_ships(new_folder) -> None:
    folder = new_folder()
    integrity = "sha512-" + base64.b64encode(b"\xab" * 64).decode()
    packages = {
        "": {"name": "page"},
        "node_modules/@example/plot": {"version": "1.2.3", "integrity": integrity},
        "node_modules/linter": {"version": "4.0.0", "dev": True},
    }
    (folder / "lock").write_text(json.dumps({"lockfileVersion": 3, "packages": packages}))
    flags = [f"--version={VERSION}", f"--npm-lock={folder}/lock"]
    run(sys.executable, "-B", SCRIPTS / "sbom.py", RELEASE / "image.tar", folder / "out", *flags)
    components = json.loads((folder / "out").read_text())["components"]
    [plot] = [one for one in components if one["purl"].startswith("pkg:npm/")]
    assert plot["purl"] == "pkg:npm/%40example/plot@1.2.3"
    assert plot["hashes"] == [{"alg": "SHA-512", "content": "ab" * 64}]


def test_a_release_can_be_repeated_but_not_replaced(published: str, registry, new_folder) -> None:
    assert publish(new_folder(), published)[0] == 0
    taken = f"{registry}/example/taken"
    run("crane", "mutate", f"{published}:{VERSION}", "--label=a=b", f"--tag={taken}:{VERSION}")
    before = run("crane", "digest", f"{taken}:{VERSION}")
    code, errors = publish(new_folder(), taken)
    assert code != 0
    assert "published already" in errors
    assert run("crane", "digest", f"{taken}:{VERSION}") == before


def test_a_tag_that_is_not_the_charts_version_publishes_nothing(registry, new_folder) -> None:
    code, errors = publish(new_folder(), f"{registry}/example/mistagged", "v99.0.0")
    assert code != 0
    assert f"Chart.yaml has version: {VERSION}" in errors
    assert "mistagged" not in run("crane", "catalog", registry)


def test_logging_in_stores_the_token_for_that_registry(registry, new_folder) -> None:
    folder = new_folder()
    login = {"DOCKER_CONFIG": str(folder), "REGISTRY_USER": "ci", "REGISTRY_TOKEN": "made-up"}
    run(SCRIPTS / "login.sh", f"{registry}/example/autoscaler", env=os.environ | login)
    stored = json.loads((folder / "config.json").read_text())["auths"][registry]["auth"]
    assert base64.b64decode(stored) == b"ci:made-up"
