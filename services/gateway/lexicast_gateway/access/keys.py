"""The keys that open the gateway."""

import secrets

from lexicast_gateway.access.digests import settle
from lexicast_shared.db.database import Database
from lexicast_shared.settings import Settings
from lexicast_shared.web.app import key_digest

BROWSER_SCRIPT = "/prefetch.js"
_OPEN_PATHS = ("/", "/docs", "/openapi.json", BROWSER_SCRIPT)
DOCS_ASSETS = "/docs-assets"


def new_key() -> str:
    return f"lxc_{secrets.token_urlsafe(24)}"


class Keys:
    def __init__(self, settings: Settings) -> None:
        self._admins = {key_digest(settings.admin_key)} if settings.admin_key else set()
        self._scraper = key_digest(settings.metrics_key) if settings.metrics_key else None

    def ensure_admin(self, db: Database) -> str | None:
        """Without a configured key, uses the installation's own. Returns it if it is made now."""
        if self._admins:
            return None
        key = new_key()
        stored = settle(db, "admin key", key_digest(key))
        self._admins.add(stored)
        return key if stored == key_digest(key) else None

    def add_temporary(self) -> str:
        """A key that lasts as long as this process."""
        key = new_key()
        self._admins.add(key_digest(key))
        return key

    def admits(self, path: str, key: bytes) -> bool:
        digest = key_digest(key)
        return (
            digest in self._admins
            or (path == "/metrics" and digest == self._scraper)
            or path in _OPEN_PATHS
            or path.startswith(f"{DOCS_ASSETS}/")
        )
