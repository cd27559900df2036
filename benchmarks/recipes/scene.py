"""What recipes work on: a class, its work and its papers, which are alike at every size."""

import random
import re
import secrets
from base64 import b64decode
from contextlib import nullcontext
from functools import partial
from itertools import cycle
from typing import NamedTuple
from urllib.parse import quote

import httpx

from benchmarks.datasets import first_ids
from benchmarks.parts import papers
from benchmarks.report import Failed
from benchmarks.turns import timed
from tests.support.client import KEY, learner_path
from tests.support.letters import answer_message, leave_letter
from tests.support.sample import answer, opened
from tests.support.settling import settle

CLASS_SIZE = 30
DUE = "2099-01-01T09:00:00"
PICTURE = b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
)
QUESTION = {
    "type": "bench",
    "knowledge_points": ["bench"],
    "prompt": "Simulated?",
    "options": ["yes", "no"],
    "answer": ["yes"],
}
OWN_QUESTIONS = [f"bench-{number}" for number in range(20)]
ANSWERS = [{"question": each, "response": "yes"} for each in OWN_QUESTIONS]
_OWN_PAPER = {"mode": "past_paper", "past_paper": "bench"}


class Request(NamedTuple):
    ids: tuple
    options: dict


def to(*ids, **options):
    """A request with these ids in its path. Options are httpx's, `status` and `browser`."""
    return Request(ids, options)


def route_of(name):
    return name.partition(" (")[0]


def new_id():
    return f"bench-{secrets.token_hex(5)}"


class Scene:
    def __init__(self, deployment, data, traffic, folder):
        self.deployment, self.data, self.traffic, self.folder = deployment, data, traffic, folder
        self.api = api = deployment.api
        self._random, self._browsers = random.Random(0), {}
        self.questions = first_ids(data.questions, 200)
        self.resources = first_ids(data.resources, 100)
        papers.warm_up(deployment, traffic)
        api.load("questions", self.question_file(OWN_QUESTIONS))
        sections = [{"name": "All", "questions": OWN_QUESTIONS}]
        api.ok("PUT", "/v1/past-papers/bench", {"sections": sections})
        self.learners = [self.new_learner() for _ in range(CLASS_SIZE)]
        self._turns = cycle(self.learners)
        self.learner = next(self._turns)
        self.group = self.new_class(self.learners)
        self.control = self.new_class([self.new_learner() for _ in range(CLASS_SIZE)])
        self.assignment = self._sit_a_paper()
        self.experiment = self._run_an_experiment()
        self.media = api.ok("POST", "/v1/media", content=PICTURE)["url"].rpartition("/")[2]
        self.job = api.load("answers", self.answer_file())["id"]
        settle(deployment)

    def time(self, name, recipe):
        """In milliseconds."""
        self.learner = next(self._turns)  # one alone would meet their rate limit
        made = recipe(self)
        if isinstance(made, Request):
            made = self._sender(route_of(name), made)
        around, work = (nullcontext(), made) if callable(made) else made
        with around:
            return 1000 * timed(work)

    def close(self):
        for browser in self._browsers.values():
            browser.close()

    def events(self, learner):
        pick = self._random.choice
        answers = [answer(learner, pick(self.questions), pick((0, 1, 1))) for _ in range(80)]
        return answers + [opened(learner, pick(self.resources)) for _ in range(20)]

    def answer_file(self):
        learner = new_id()
        rows = (f"{learner},{question},1\n" for question in self.questions)
        return "learner,question,score\n" + "".join(rows)

    def question_file(self, ids):
        rows = (f"{id},bench,bench,Simulated?,yes;no,yes\n" for id in ids)
        return "id,type,knowledge_points,prompt,options,answer\n" + "".join(rows)

    def new_learner(self):
        self.api.send(*self.events(learner := new_id()))
        return learner

    def new_class(self, learners=None):
        members = [{"id": each, "name": each} for each in learners or [new_id()]]
        return self.api.ok("POST", "/v1/classes", {"name": "Simulated", "learners": members})["id"]

    def new_member(self):
        """A class, and its one learner."""
        return self.new_class([learner := new_id()]), learner

    def new_paper(self, started=True):
        id = self.api.paper(self.learner, **_OWN_PAPER)["id"]
        if started:
            self.api.ok("POST", f"/v1/papers/{id}/answers", {"answers": ANSWERS})
        return id

    def submitted_paper(self):
        self.api.ok("POST", f"/v1/papers/{(id := self.new_paper())}/submission", {})
        return id

    def new_entry(self, catalogue, body):
        return self.api.ok("POST", f"/v1/{catalogue}", body | {"id": new_id()})["id"]

    def experiment_plan(self, group=None):
        arms = [{"name": "popular"}, {"name": "lexicast"}]
        classes = [group or self.new_class()]
        return {"id": new_id(), "surface": "prefetch", "arms": arms, "classes": classes}

    def new_experiment(self, group=None):
        return self.api.ok("POST", "/v1/experiments", self.experiment_plan(group))["id"]

    def new_key(self):
        return self.api.ok("POST", "/v1/keys", {"name": new_id(), "role": "events"})["id"]

    def dead_letter(self):
        message = answer_message(self.deployment, self.learner, self.questions[0])
        return leave_letter(self.deployment, "predictor", message)

    def browser(self, learner=None, own=False):
        """Signed in as the learner, or else as an admin. No later recipe gets one that is `own`."""
        name = new_id() if own else learner
        if name not in self._browsers:
            key = self.api.ok("POST", learner_path(learner, "tokens"))["token"] if learner else KEY
            browser = httpx.Client(base_url=self.deployment.url, trust_env=False, timeout=3600)
            self._browsers[name] = browser
            page = browser.get("/console/sign-in").text
            browser.headers["X-Form-Token"] = re.search(r'"form_token" value="(.*?)"', page)[1]
            _require_success(browser.post("/console/sign-in", data={"key": key}))
        return self._browsers[name]

    def _sender(self, route, request):
        verb, template = route.split()
        path = re.sub("{.*?}", "{}", template).format(*(quote(str(each)) for each in request.ids))
        options = {"timeout": 3600} | request.options
        status, client = options.pop("status", None), options.pop("browser", self.api)
        if client is self.api and path.startswith("/console"):
            client = self.browser(self.learner if f"{path}/".startswith("/console/me/") else None)
        send = partial(client.request, verb, path, **options)
        return lambda: _require_success(send(), status)

    def _sit_a_paper(self):
        """A third of the class have yet to hand it in."""
        asked = _OWN_PAPER | {"learners": self.learners, "for_class": self.group}
        set_papers = self.api.ok("POST", "/v1/class-papers", asked)["papers"]
        for paper in set_papers[CLASS_SIZE // 3 :]:
            self.api.ok("POST", f"/v1/papers/{paper['id']}/submission", {"answers": ANSWERS})
        return set_papers[0]["assignment"]

    def _run_an_experiment(self):
        id = self.new_experiment(self.group)
        for learner in self.learners:
            self.api.send(opened(learner, self.api.prefetched(learner)[0]))
        self.api.ok("POST", f"/v1/experiments/{id}/stop")
        return id


def _require_success(reply, status=None):
    sent_to_sign_in = "/sign-in?" in reply.headers.get("location", "")
    succeeded = reply.status_code == status if status else not reply.is_error
    if not succeeded or sent_to_sign_in or "Lexicast-Stale" in reply.headers:
        raise Failed(f"{reply.status_code} from {reply.url.path}: {reply.text[:400]}")
