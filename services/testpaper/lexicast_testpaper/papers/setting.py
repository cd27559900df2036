"""Sets a paper for a learner, or one for each learner of a class."""

import asyncio
import secrets
from dataclasses import replace

from lexicast_shared import calls, clock, metrics
from lexicast_shared.errors import Invalid, LexicastError
from lexicast_shared.runtime import Runtime
from lexicast_shared.schemas.fields import ById
from lexicast_shared.schemas.paper_requests import ClassPaperRequest, PaperOptions, PaperRequest
from lexicast_shared.schemas.papers import ClassPaper, ClassPapers, Paper, PaperHead
from lexicast_shared.schemas.problems import Fault
from lexicast_shared.schemas.questions import Question, Version
from lexicast_testpaper.assembly.assemble import Assembly, assemble
from lexicast_testpaper.assembly.classes import assemble_for_class
from lexicast_testpaper.assembly.past import as_set, pick_past_paper
from lexicast_testpaper.assembly.plan import Order
from lexicast_testpaper.assembly.standing import Standing
from lexicast_testpaper.bank.store import Bank
from lexicast_testpaper.papers.store import PaperStore, id_prefix, keep_reserved
from lexicast_testpaper.papers.stored import Item, StoredPaper
from lexicast_testpaper.rules.service import Rules

_PREDICTOR_SECONDS = 1.0


class PaperSetter:
    def __init__(self, bank: Bank, rules: Rules, store: PaperStore, runtime: Runtime) -> None:
        self._bank = bank
        self._rules = rules
        self._store = store
        self._runtime = runtime

    async def set(self, request: PaperRequest) -> Paper:
        if request.practice:
            await asyncio.to_thread(self._store.require_room_for_practice, request.learner)
        lacking, diagnosis = [], None
        if request.mode not in ("random", "past_paper"):
            try:
                learner = ById(id=request.learner)
                diagnosis = await self._runtime.call(calls.DIAGNOSE, learner, _PREDICTOR_SECONDS)
            except LexicastError:
                metrics.PAPERS_WITHOUT_PREDICTOR.inc()
                lacking.append("The predictor did not answer, so plain score rates were used.")
        rates = await self._bank.rates.get(request.learner)
        standing = Standing.of(rates.unpacked(), diagnosis)
        return await asyncio.to_thread(self._make, request, standing, lacking)

    def set_for_class(self, request: ClassPaperRequest) -> ClassPapers:
        """Papers that must be equally hard cannot follow ability, so the predictor is not asked."""
        order = self._order(request, Standing())
        if request.mode == "past_paper":
            order, assembly = self._past(order)
            assemblies = [assembly] * len(request.learners)
        else:
            rates = self._bank.rates.get_many(request.learners)
            assemblies = list(
                assemble_for_class(order, (Standing.of(each.unpacked(), None) for each in rates))
            )
        papers = {
            learner: _stored(
                replace(order, seed=order.seed + at),
                assembly,
                request.extra_minutes.get(learner, 0),
            )[0]
            for at, (learner, assembly) in enumerate(zip(request.learners, assemblies, strict=True))
        }
        for paper in papers.values():
            paper.head.assignment = request.assignment
        self._store.add(papers.items(), request.for_class)
        return ClassPapers(
            papers=[
                ClassPaper(
                    **vars(p.head), learner=learner, questions=[i.question[0] for i in p.items]
                )
                for learner, p in papers.items()
            ]
        )

    def _make(self, request: PaperRequest, standing: Standing, lacking: list[str]) -> Paper:
        reserved = self._store.reserved(request.learner) if request.practice else set()
        order = replace(self._order(request, standing), reserved=reserved)
        order, assembly = (
            self._past(order) if request.mode == "past_paper" else (order, assemble(order))
        )
        assembly.lacking[:0] = lacking
        paper, questions = _stored(order, assembly, request.extra_minutes)
        keep_reserved(reserved, (item.question[0] for item in paper.items))
        paper.head.practice = request.practice
        self._store.add([(request.learner, paper)])
        return paper.for_learner(questions)

    def _order(self, options: PaperOptions, standing: Standing) -> Order:
        blueprint = self._bank.blueprints.value.get(options.blueprint or "")
        if options.blueprint and (blueprint is None or blueprint.withdrawn):
            detail = f"there is no blueprint {options.blueprint!r}"
            raise Invalid.listing([Fault(detail=detail, pointer="#/blueprint")])
        seed = secrets.randbits(48) if options.seed is None else options.seed
        index, unused = self._bank.index_with_usage.get()
        return Order(index, options, blueprint, standing, self._rules.book, seed, unused)

    def _past(self, order: Order) -> tuple[Order, Assembly]:
        past = pick_past_paper(order, self._bank.past_papers.value)
        named = {"past_paper": past.id, "title": order.options.title or past.title}
        return replace(order, options=order.options.model_copy(update=named)), as_set(order, past)


def _stored(
    order: Order, assembly: Assembly, extra_minutes: float
) -> tuple[StoredPaper, dict[Version, Question]]:
    bank, options, now = order.bank, order.options, clock.now()
    questions: dict[Version, Question] = {}

    def version(question: Question) -> Version:
        questions[question.id, question.version] = question
        return question.id, question.version

    items = []
    for row, reason, section, marks in assembly.chosen:
        holder = bank.passage_of(row)
        passage = version(holder) if holder else None
        items.append(Item(version(bank.questions[row]), passage, reason, section, marks))
    eases = bank.eases[[each.row for each in assembly.chosen]]
    head = PaperHead(
        id=id_prefix(now) + secrets.token_hex(9),
        mode=options.mode,
        title=options.title or (order.blueprint.title if order.blueprint else None),
        blueprint=options.blueprint,
        past_paper=options.past_paper,
        seed=order.seed,
        created=clock.to_datetime(now),
        minutes=assembly.minutes,
        extra_minutes=extra_minutes,
        due=options.due,
        expected_score=round(float(eases.mean()), 4) if items and bank.calibrated else None,
        fallback=bool(assembly.lacking),
        notes=assembly.lacking + assembly.notes,
    )
    paper = StoredPaper.model_construct(head=head, items=items, working=assembly.working)
    paper.settle_deadline()
    return paper, questions
