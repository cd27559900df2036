"""What reads or trains on everything, and the calls that need one of those to have run."""

from contextlib import contextmanager
from functools import partial

from benchmarks.recipes import evaluations
from benchmarks.recipes.commands import on_gateway
from benchmarks.recipes.scene import to
from tests.support.deployments import Process, command
from tests.support.servers import eventually

_STATISTIC = {"measure": "learners", "by": "event_type", "epsilon": 0.001}


def _release(scene):
    made = scene.api.ok("GET", "/v1/research/statistics")["items"]
    return (made or [scene.api.ok("POST", "/v1/research/statistics", _STATISTIC, timeout=3600)])[0]


def _restorable(scene):
    """An earlier version of the rules, which every training replaces."""
    listed = scene.api.ok("GET", "/v1/models", params={"service": "testpaper"})["items"]
    if versions := [each["version"] for each in listed if each["restorable"] and not each["live"]]:
        return versions[0]
    scene.deployment.run("train")
    return _restorable(scene)


def _a_training(scene):
    running = scene.api.ok("GET", "/v1/training")["ids"]
    return running[0] if running else scene.api.ok("POST", "/v1/training")["id"]


def _stop(scene):
    for process in scene.deployment.processes.values():
        process.stop()


def _start(scene):
    for process in [each.start() for each in scene.deployment.processes.values()]:
        process.ready()


@contextmanager
def _stopped(scene):
    _stop(scene)
    try:
        yield
    finally:
        _start(scene)


def _serve(scene):
    """Until every process is ready."""
    _stop(scene)
    return lambda: _start(scene)


def _on_the_data(scene, *arguments):
    return partial(command, *arguments, **scene.deployment.settings)


def _backup(scene):
    return _on_the_data(scene, "backup", scene.folder / "backup.zip", "--replace")


def _restore(scene):
    if not (file := scene.folder / "backup.zip").exists():
        _backup(scene)()
    return _stopped(scene), _on_the_data(scene, "restore", file, "--replace")


@contextmanager
def _ended(process):
    try:
        yield
    finally:
        process.stop()


def _demo(scene):
    """Until it invites the user in. It is the same at every size."""
    process = Process(["demo"], {}, scene.folder)

    def invites():
        assert process.popen.poll() is None, process.log.read_text()
        return "Ctrl-C" in process.log.read_text()

    return _ended(process), lambda: process.start() and eventually(invites, 900)


RECIPES = {
    "POST /v1/research/statistics": lambda s: to(json=_STATISTIC),
    "GET /v1/research/statistics/{id}": lambda s: to(_release(s)["id"]),
    "GET /v1/research/export": lambda s: to(),
    "lexicast export-research": lambda s: on_gateway(s, "export-research", s.folder / "out.zip"),
    "lexicast rebuild": lambda s: on_gateway(s, "rebuild"),
    "POST /v1/rebuild": lambda s: to(),
    "lexicast serve": _serve,
    "lexicast migrate": lambda s: (_stopped(s), _on_the_data(s, "migrate")),
    "lexicast backup": _backup,
    "lexicast restore": _restore,
    "lexicast reconcile": lambda s: (_stopped(s), _on_the_data(s, "reconcile")),
    "lexicast demo": _demo,
    **evaluations.RECIPES,
    "lexicast train": lambda s: on_gateway(s, "train"),
    "POST /v1/models/{name}/rollback": lambda s: to("rules", json={"version": _restorable(s)}),
    "POST /console/system/models/rollback": lambda s: to(
        params={"name": "rules", "version": _restorable(s)}
    ),
    # These only start a training or ask after it, and it is cut short when the servers stop.
    "POST /v1/training": lambda s: to(),
    "GET /v1/training/{id}": lambda s: to(_a_training(s)),
    "GET /console/system/models/training/{id}": lambda s: to(_a_training(s)),
    "POST /console/system/models/training": lambda s: to(),
}
