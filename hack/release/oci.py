"""Writes an image archive that is both an OCI layout and what `docker save` makes."""

import gzip
import hashlib
import io
import json
import tarfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

MEDIA_TYPE = "application/vnd.oci.image."


def digest(data: bytes) -> str:
    return "sha256:" + hashlib.sha256(data).hexdigest()


def blob_path(descriptor: dict[str, Any]) -> str:
    return "blobs/" + str(descriptor["digest"]).replace(":", "/")


def normalise(entry: tarfile.TarInfo) -> tarfile.TarInfo:
    """The same files give the same digest, whoever built them, when, and with whichever umask."""
    entry.uid = entry.gid = entry.mtime = 0
    entry.uname = entry.gname = ""
    entry.mode = 0o755 if entry.isdir() or entry.mode & 0o100 else 0o644
    return entry


def pack(root: Path) -> bytes:
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as layer:
        for child in sorted(root.iterdir()):
            layer.add(child, child.name, filter=normalise)
    return buffer.getvalue()


def write_image(archive: Path, name: str, roots: Sequence[Path], config: dict[str, Any]) -> int:
    """Makes a layer of each of `roots`, and returns their unpacked size. `name` has a tag."""
    files: dict[str, bytes] = {}

    def store(kind: str, data: bytes) -> dict[str, Any]:
        descriptor = {"mediaType": MEDIA_TYPE + kind, "digest": digest(data), "size": len(data)}
        files[blob_path(descriptor)] = data
        return descriptor

    def encode(value: Any) -> bytes:
        return json.dumps(value).encode()

    tars = [pack(root) for root in roots]
    layers = [store("layer.v1.tar+gzip", gzip.compress(tar, 6, mtime=0)) for tar in tars]
    platform = {"architecture": "amd64", "os": "linux"}
    rootfs = {"type": "layers", "diff_ids": [digest(tar) for tar in tars]}
    settings = store("config.v1+json", encode({**platform, "config": config, "rootfs": rootfs}))
    header = {"schemaVersion": 2, "mediaType": MEDIA_TYPE + "manifest.v1+json"}
    manifest = store("manifest.v1+json", encode({**header, "config": settings, "layers": layers}))
    manifest["annotations"] = {
        "io.containerd.image.name": name,
        "org.opencontainers.image.ref.name": name.rpartition(":")[2],
    }
    files["oci-layout"] = encode({"imageLayoutVersion": "1.0.0"})
    files["index.json"] = encode({"schemaVersion": 2, "manifests": [manifest]})
    saved = {"Config": blob_path(settings), "Layers": [blob_path(layer) for layer in layers]}
    files["manifest.json"] = encode([{**saved, "RepoTags": [name]}])

    with tarfile.open(archive, "w") as output:
        for path, data in files.items():
            entry = tarfile.TarInfo(path)
            entry.size = len(data)
            output.addfile(entry, io.BytesIO(data))
    return sum(map(len, tars))


def image_descriptor(archive: Path) -> dict[str, Any]:
    """Of the manifest in an archive that `write_image` made."""
    with tarfile.open(archive) as files:
        index = files.extractfile("index.json")
        assert index is not None
        [manifest] = json.load(index)["manifests"]
    return {key: manifest[key] for key in ("mediaType", "digest", "size")}


def write_artifact(
    layout: Path, kind: str, files: Sequence[Path], subject: dict[str, Any] | None = None
) -> str:
    """Writes an OCI layout of plain files, as `oras pull` reads them, and returns its digest.

    With a `subject`, a registry lists the artifact among the referrers of that manifest.
    """

    def store(media_type: str, data: bytes) -> dict[str, Any]:
        descriptor = {"mediaType": media_type, "digest": digest(data), "size": len(data)}
        (layout / blob_path(descriptor)).write_bytes(data)
        return descriptor

    (layout / "blobs/sha256").mkdir(parents=True)
    title = "org.opencontainers.image.title"
    content = {
        "schemaVersion": 2,
        "mediaType": MEDIA_TYPE + "manifest.v1+json",
        "artifactType": kind,
        # Registries without the referrers API take the kind from here.
        "config": store(kind, b"{}"),
        "layers": [store(kind, f.read_bytes()) | {"annotations": {title: f.name}} for f in files],
    } | ({"subject": subject} if subject else {})
    manifest = store(MEDIA_TYPE + "manifest.v1+json", json.dumps(content).encode())
    (layout / "oci-layout").write_text(json.dumps({"imageLayoutVersion": "1.0.0"}))
    (layout / "index.json").write_text(json.dumps({"schemaVersion": 2, "manifests": [manifest]}))
    return str(manifest["digest"])
