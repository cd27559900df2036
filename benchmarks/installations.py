"""A running lexicast whose stored data comes from a folder, and can be saved to one."""

import shutil
import subprocess
from contextlib import ExitStack, closing, contextmanager

from benchmarks.report import Failed
from lexicast_shared.db.tables import consumed, published
from lexicast_shared.names import SERVICES
from tests.support import deployments
from tests.support.servers import Broker, Missing, Postgres
from tests.support.settling import backlogs, settle
from tests.support.traces import database_of

MODES = ("embedded", "cluster")


@contextmanager
def installation(mode, folder, copy_of=None, save_to=None, **settings):
    """Fails if a service logs an error."""
    start = _embedded if mode == "embedded" else _cluster
    with start(folder, copy_of, settings) as (deployment, save):
        try:
            settle(deployment)
            yield deployment
            if save_to:
                settle(deployment)
            _require_no_logged_error(deployment)
        finally:
            for process in deployment.processes.values():
                process.stop()  # a kill would leave a training's processes running
        if save_to:
            save(save_to)


def require_no_dead_letters(deployment):
    if count := sum(each["dead_letters"] for each in backlogs(deployment)):
        raise Failed(f"{count} messages could not be applied")


def _require_no_logged_error(deployment):
    for process in deployment.processes.values():
        with process.log.open() as lines:
            if error := next((line for line in lines if '"level":"error"' in line), None):
                raise Failed(f"a service logged an error: {error}")


@contextmanager
def _embedded(folder, copy_of, settings):
    if copy_of:
        _copy(copy_of, folder / "data")
    with deployments.embedded(folder, **settings) as deployment:
        yield deployment, lambda to: _copy(folder / "data", to)


@contextmanager
def _cluster(folder, copy_of, settings):
    with ExitStack() as stack:
        postgres = stack.enter_context(closing(_CopiedPostgres()))
        if not postgres.is_ours:
            raise Missing("it copies PostgreSQL's files, so unset LEXICAST_TEST_DATABASE_URL")
        if copy_of:
            postgres.take(copy_of)
        broker = stack.enter_context(closing(Broker()))
        deployment = stack.enter_context(deployments.cluster(folder, postgres, broker, **settings))

        def save(to):
            # A copy starts with empty topics, so its offsets must start from nothing too.
            for service in SERVICES:
                with database_of(deployment, service) as db, db.write() as connection:
                    for offsets in (consumed, published):
                        connection.execute(offsets.delete())
            postgres.save(to)

        yield deployment, save


class _CopiedPostgres(Postgres):
    """A server with one database, whose files are copied while it is stopped."""

    @contextmanager
    def database(self):
        yield self.url

    def take(self, saved):
        self.stop()
        shutil.rmtree(self._folder / "data")
        _copy(saved, self._folder / "data")
        self.start()

    def save(self, to):
        self._execute("VACUUM ANALYZE")  # or every copy would do it in the middle of a timing
        self.stop()
        _copy(self._folder / "data", to)
        self.start()


def _copy(folder, to):
    """Whole or not at all, with its owners, and on disk before anything is timed."""
    partial = to.with_suffix(".partial")
    shutil.rmtree(partial, ignore_errors=True)
    subprocess.run(["cp", "-a", "--reflink=auto", folder, partial], check=True)
    subprocess.run(["sync", "--file-system", partial], check=True)
    partial.rename(to)
