"""Waits for a deployment to finish what it does in the background."""

import time

from tests.support.servers import eventually


class Silent(AssertionError):
    pass


def backlogs(deployment):
    found = [each["backlog"] for each in deployment.api.ok("GET", "/v1/lag")["services"]]
    if not all(each and each["unapplied"] is not None for each in found):
        raise Silent(f"a service or the event log does not answer: {found}")
    return found


def settle(deployment, seconds=3_600):
    """Until no service has anything left to apply, to announce or to fold again."""

    def is_idle():
        busy = any(b["outbox"] or any(b["unapplied"].values()) for b in backlogs(deployment))
        return not busy and not deployment.api.ok("GET", "/v1/rebuild")["learners"]

    # Twice, as the services are not asked at one instant. Asking more often would slow them.
    eventually(lambda: (is_idle() and is_idle()) or time.sleep(0.25), seconds)
