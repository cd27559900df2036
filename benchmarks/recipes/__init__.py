"""How to call each route, page and command once, so that it succeeds.

A recipe is named for what it calls, with any variant in brackets. It takes a `Scene` and makes
what the call needs, which is not timed. It returns a request from `to`, or a function to time,
or an untimed context manager and the function to time within it.
"""

from benchmarks.recipes import api, commands, console, jobs

ROUTES = api.RECIPES | console.RECIPES | commands.RECIPES | api.ERASING
JOBS = jobs.RECIPES
"""Those whose job is to read all learners or events, or a whole file. They run once, in order."""
CLUSTER_ONLY = {"lexicast reconcile"}
