"""The image, as it comes back from a registry."""

import json
import shutil
import sys
import tarfile

import pytest

from control_plane import NAME
from installations import CHECKOUT, RELEASE, TOOLCHAIN, pull_image
from processes import run
from uses import check_chronos, check_replay, check_run


@pytest.fixture
def container(image, new_folder):
    return pull_image(image, new_folder())


def build(archive, *flags):
    script = CHECKOUT / "hack/release/image.py"
    flags = [f"--env={TOOLCHAIN}", "--name=localhost/test:1", *flags]
    run(sys.executable, "-B", script, RELEASE / "tree", archive, *flags)
    return archive


def test_it_runs_as_a_user_who_can_read_all_and_change_nothing(image, new_folder):
    assert json.loads(run("crane", "config", image))["config"]["User"] == "65532:65532"
    archive = new_folder() / "root.tar"
    run("crane", "export", image, archive)
    with tarfile.open(archive) as files:
        entries = [entry for entry in files if not entry.issym()]
    assert {(entry.uid, entry.mode) for entry in entries} == {(0, 0o644), (0, 0o755)}
    programs = [entry.name for entry in entries if "bin/" in entry.name]
    assert programs == ["usr/local/bin/neural-autoscaler"]


def test_replay(container, usage):
    check_replay(container, usage)


def test_it_knows_time_zones_without_their_files(container, usage):
    window = {"name": "sale", "timeZone": "Asia/Tokyo", "schedule": "0 0 * * *", "duration": "24h"}
    resize = {"windows": [{**window, "cpu": {"min": "7"}}]}
    spec = {"metrics": {"type": "MetricsServer"}, "resize": resize}
    (container.work / "m.json").write_text(json.dumps({"kind": "NeuralAutoscaler", "spec": spec}))
    shutil.copy(usage, container.work)
    container.run("replay", usage.name, "--manifest=m.json", "--decisions=decisions")
    last = (container.work / "decisions" / usage.name).read_text().splitlines()[-1]
    assert last.split(",")[1] == "7"


def test_run_finds_the_api_server_by_name(container, plane):
    (container.root / "etc/resolv.conf").write_text("nameserver 127.0.0.1\n")
    check_run(container, plane, CHECKOUT / "charts/neural-autoscaler", NAME)


def test_a_bundled_model_is_used_without_a_flag(push, new_folder, usage):
    archive = build(new_folder() / "image.tar", f"--model={CHECKOUT}/tests/data/chronos/tiny")
    check_chronos(pull_image(push(archive, "model"), new_folder()), usage)


def test_the_same_tree_gives_the_same_image(new_folder):
    first, second = (build(new_folder() / "image.tar") for _ in range(2))
    assert run("cmp", first, second) == ""
