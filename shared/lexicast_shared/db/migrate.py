"""Alembic, driven from code. A service's schema is its own branch plus the shared ones it uses."""

from collections.abc import Sequence
from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Connection, inspect
from sqlalchemy.schema import CreateSchema

from lexicast_shared.db.database import Database, PostgresDatabase
from lexicast_shared.errors import SetupError

_SHARED = Path(__file__).parent.parent / "migrations"
CORE = _SHARED / "core"
LEARNERS = _SHARED / "learners"
MODELS = _SHARED / "models"


def migrate(db: Database, branches: Sequence[Path]) -> None:
    config = _config(branches)
    with db.write(exclusive=True) as connection:
        if isinstance(db, PostgresDatabase) and not inspect(connection).has_schema(db.schema):
            connection.execute(CreateSchema(db.schema))
        if _is_behind(db, connection, config):
            config.attributes["connection"] = connection
            command.upgrade(config, "heads")


def require_migrated(db: Database, branches: Sequence[Path]) -> None:
    with db.read() as connection:
        if _is_behind(db, connection, _config(branches)):
            raise SetupError(f"the {db.name} schema is not up to date: run `lexicast migrate`")


def _is_behind(db: Database, connection: Connection, config: Config) -> bool:
    scripts = ScriptDirectory.from_config(config)
    applied = set(MigrationContext.configure(connection).get_current_heads())
    if applied - {script.revision for script in scripts.walk_revisions()}:
        raise SetupError(f"the {db.name} data was written by a newer lexicast: upgrade this one")
    return applied != set(scripts.get_heads())


def _config(branches: Sequence[Path]) -> Config:
    config = Config()
    options = {
        "script_location": str(_SHARED),
        "path_separator": "newline",
        "version_locations": "\n".join(map(str, branches)),
    }
    for name, value in options.items():
        config.set_main_option(name, value.replace("%", "%%"))
    return config
