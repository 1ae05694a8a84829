"""Publishes a built release to one registry: the image, its SBOM, the packages and the chart.

crane and helm must be on PATH, and both use the credentials that `crane auth login` stored.
"""

import argparse
import hashlib
import re
import shutil
import subprocess
import tarfile
import tempfile
from pathlib import Path

from oci import image_descriptor, write_artifact

UNPUBLISHED_IMAGE = "localhost/neural-autoscaler"
SBOM_TYPE = "application/vnd.cyclonedx+json"
PACKAGES_TYPE = "application/vnd.neural-autoscaler.packages.v1"


def run(*command: str | Path) -> None:
    if subprocess.run(command, check=False).returncode != 0:
        raise SystemExit(f"error: `{command[0]} {command[1]}` failed")


def check_version(chart: Path, tag: str) -> str:
    """Returns the version, which the tag and the chart must agree on."""
    version = tag.removeprefix("v")
    for field in ("version", "appVersion"):
        [written] = re.findall(rf"^{field}: (.*)$", (chart / "Chart.yaml").read_text(), re.M)
        if written != version:
            raise SystemExit(f"error: the tag is {tag}, but Chart.yaml has {field}: {written}")
    return version


def refuse_to_replace(image: str, digest: str) -> None:
    """The same image may go again, so that a run that failed halfway can be repeated."""
    found = subprocess.run(["crane", "digest", image], capture_output=True, text=True, check=False)
    if found.returncode == 0 and found.stdout.strip() != digest:
        raise SystemExit(f"error: {image} is published already, with other content")
    # A registry may say DENIED of a repository that does not exist yet.
    if found.returncode != 0 and not re.search(r"_UNKNOWN|DENIED|404 Not Found", found.stderr):
        raise SystemExit(f"error: cannot ask whether {image} exists: {found.stderr.strip()}")


def package_chart(chart: Path, repository: str, scratch: Path, folder: Path) -> None:
    """The published chart's default image is the published one."""
    copy = shutil.copytree(chart, scratch / "chart")
    for file in (copy / "values.yaml", copy / "Chart.yaml"):
        file.write_text(file.read_text().replace(UNPUBLISHED_IMAGE, repository))
    run("helm", "package", copy, "--destination", folder)


def write_checksums(folder: Path) -> None:
    lines = [
        f"{hashlib.sha256(file.read_bytes()).hexdigest()}  {file.name}\n"
        for file in sorted(folder.iterdir())
    ]
    (folder / "SHA256SUMS").write_text("".join(lines))


def gather(release: Path, version: str, folder: Path) -> Path:
    """Copies the packages and the SBOM to `folder`, and returns the SBOM's new path."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    for suffix in ("tar.gz", "conda"):
        pattern = f"neural-autoscaler-{version}-*.{suffix}"
        packages = list((release / "packages").glob(pattern))
        if not packages:
            raise SystemExit(f"error: there is no {pattern} in {release}; run `make package`")
        for package in packages:
            shutil.copy(package, folder)
    return Path(
        shutil.copy(release / "sbom.cdx.json", folder / f"neural-autoscaler-{version}.cdx.json")
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("release", type=Path, help="has image.tar, sbom.cdx.json and packages/")
    parser.add_argument("--chart", type=Path, required=True)
    parser.add_argument("--repository", required=True, help="such as ghcr.io/OWNER/NAME")
    parser.add_argument("--tag", required=True, help="such as v0.1.0")
    arguments = parser.parse_args()
    release: Path = arguments.release
    # GitHub's names may have capitals, and a registry's may not.
    repository: str = arguments.repository.lower()
    if not re.fullmatch(r"(localhost|[a-z0-9.-]+[.:][a-z0-9]+)(/[a-z0-9._-]+)+", repository):
        parser.error(f"--repository: '{repository}' is not HOST/PATH, such as ghcr.io/OWNER/NAME")
    version = check_version(arguments.chart, arguments.tag)
    for name in ("image.tar", "sbom.cdx.json"):
        if not (release / name).exists():
            parser.error(f"there is no {release / name}; run `make image package sbom`")

    files = release / "published"
    sbom = gather(release, version, files)
    image = image_descriptor(release / "image.tar")
    refuse_to_replace(f"{repository}:{version}", image["digest"])
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        package_chart(arguments.chart, repository, scratch, files)
        write_checksums(files)

        # From a layout crane keeps the manifest as it is, and so the digest.
        with tarfile.open(release / "image.tar") as archive:
            archive.extractall(scratch / "image", filter="data")
        run("crane", "push", scratch / "image", f"{repository}:{version}")
        attached = write_artifact(scratch / "sbom", SBOM_TYPE, [sbom], image)
        run("crane", "push", scratch / "sbom", f"{repository}@{attached}")
        write_artifact(scratch / "packages", PACKAGES_TYPE, sorted(files.iterdir()))
        run("crane", "push", scratch / "packages", f"{repository}/packages:{version}")

    # The chart goes last, so that nobody can install it before its image is there.
    is_local = re.match(r"(localhost|127\.0\.0\.1)[:/]", repository)
    flags = ["--plain-http"] if is_local else []
    chart = files / f"neural-autoscaler-{version}.tgz"
    run("helm", "push", chart, f"oci://{repository}/charts", *flags)


if __name__ == "__main__":
    main()
