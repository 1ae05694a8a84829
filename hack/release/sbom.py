"""Lists what a release is made of, as a CycloneDX software bill of materials (SBOM)."""

import argparse
import base64
import json
import re
import tarfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import quote

Component = dict[str, Any]

NPM_LOCK = Path(__file__).resolve().parents[2] / "src/report/page/package-lock.json"


def library(name: str, version: str, licence: str | None, purl: str) -> Component:
    component: Component = {"type": "library", "name": name, "version": version, "purl": purl}
    if licence:
        # By name, since packages do not always give a valid SPDX expression.
        component["licenses"] = [{"license": {"name": licence}}]
    return component | {"bom-ref": purl}


def package_records(image: Path) -> Iterator[str]:
    """The line that licences.py leaves in the image for each package that it holds a part of."""
    with tarfile.open(image) as archive:
        [saved] = json.load(archive.extractfile("manifest.json") or missing(image))
        for path in saved["Layers"]:
            with tarfile.open(fileobj=archive.extractfile(path), mode="r|gz") as layer:
                for entry in layer:
                    if re.search(r"/licenses/.+/PACKAGE$", entry.name):
                        yield (layer.extractfile(entry) or missing(image)).read().decode()


def missing(image: Path) -> Any:
    raise SystemExit(f"error: {image} is not an archive from `make image`")


def conda_components(image: Path) -> Iterator[Component]:
    for record in package_records(image):
        name, version, licence = record.strip().split(" ", 2)
        version = version.removesuffix(":")
        yield library(name, version, licence, f"pkg:conda/{name}@{version}?channel=conda-forge")


def npm_components(lock: Path) -> Iterator[Component]:
    """What the report's page has built in. Tools for development are not shipped."""
    for path, package in json.loads(lock.read_text())["packages"].items():
        if "node_modules/" not in path or package.get("dev") or package.get("link"):
            continue
        name = package.get("name", path.rpartition("node_modules/")[2])
        version = package["version"]
        purl = f"pkg:npm/{quote(name)}@{version}"
        component = library(name, version, package.get("license"), purl)
        algorithm, _, checksum = package.get("integrity", "").partition("-")
        if algorithm == "sha512":
            component["hashes"] = [{"alg": "SHA-512", "content": base64.b64decode(checksum).hex()}]
        yield component


def bill_of_materials(image: Path, version: str, npm_lock: Path) -> dict[str, Any]:
    from_npm = list(npm_components(npm_lock)) if npm_lock.exists() else []
    # The image also has a licence record for each of those.
    known = {(one["name"], one["version"]) for one in from_npm}
    from_conda = [c for c in conda_components(image) if (c["name"], c["version"]) not in known]
    if not from_conda:
        missing(image)
    components = {one["purl"]: one for one in from_conda + from_npm}
    product = {
        "type": "application",
        "bom-ref": "neural-autoscaler",
        "name": "neural-autoscaler",
        "version": version,
        "licenses": [{"license": {"id": "Apache-2.0"}}],
    }
    return {
        "bomFormat": "CycloneDX",
        "specVersion": "1.6",
        "version": 1,
        "metadata": {"component": product},
        "components": [components[purl] for purl in sorted(components)],
        "dependencies": [{"ref": product["bom-ref"], "dependsOn": sorted(components)}],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("image", type=Path, help="it holds every library that the packages do")
    parser.add_argument("output", type=Path)
    parser.add_argument("--version", required=True)
    parser.add_argument("--npm-lock", type=Path, default=NPM_LOCK, help="read if it exists")
    arguments = parser.parse_args()
    bill = bill_of_materials(arguments.image, arguments.version, arguments.npm_lock)
    arguments.output.write_text(json.dumps(bill, indent=2) + "\n")
    print(f"{arguments.output}: {len(bill['components'])} components")


if __name__ == "__main__":
    main()
