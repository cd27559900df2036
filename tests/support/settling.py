"""Waits for a deployment to finish what it does in the background."""

import time

from tests.support.servers import eventually


def backlogs(deployment):
    """Each service's, or None for one that does not answer."""
    return [each["backlog"] for each in deployment.api.ok("GET", "/v1/lag")["services"]]


def settle(deployment, seconds=3_600):
    """Until no service has anything left to apply, to announce or to fold again."""

    def is_idle():
        if all(map(_is_empty, backlogs(deployment))):
            return not deployment.api.ok("GET", "/v1/rebuild")["learners"]
        return False

    # Twice, as the services are not asked at one instant. Asking more often would slow them.
    eventually(lambda: (is_idle() and is_idle()) or time.sleep(0.25), seconds)


def _is_empty(backlog):
    answered = backlog and backlog["unapplied"] is not None
    return answered and not (backlog["outbox"] or any(backlog["unapplied"].values()))
