"""Keeps the live rules, lists them, and starts their mining."""

from lexicast_shared import calls
from lexicast_shared.models.families import Family
from lexicast_shared.models.runs import TrainingRuns
from lexicast_shared.models.store import ModelStore
from lexicast_shared.models.trainer import Trainer
from lexicast_shared.schemas.fields import Page
from lexicast_shared.schemas.rules import Rule, RulePaging
from lexicast_shared.service import Service
from lexicast_shared.settings import Settings
from lexicast_testpaper.rules.book import RuleBook
from lexicast_testpaper.rules.model import RuleModel

RULE_MODELS = ModelStore("rules", RuleModel(), None)


class Rules:
    def __init__(self, service: Service, settings: Settings) -> None:
        self._live = RULE_MODELS.mirror_as(service.mirrors, RuleBook)
        trainer = Trainer("lexicast_testpaper.training", ("rules",), large_stage="rules")
        TrainingRuns(service, settings, trainer, Family(RULE_MODELS))
        service.answers(calls.LIST_RULES, self._list)

    @property
    def book(self) -> RuleBook:
        return self._live.value.model

    def _list(self, paging: RulePaging) -> Page[Rule]:
        start = int(paging.cursor or 0)
        rest = enumerate(self.book.rules(paging.over)[start:], start + 1)
        found = [(str(rank), rule) for rank, rule in rest if _is_wanted(rule, paging)]
        return Page[Rule].of(found, paging.limit)


def _is_wanted(rule: Rule, paging: RulePaging) -> bool:
    return (
        paging.when in (None, *(item.area for item in rule.when))
        and paging.then in (None, rule.then.area)
        and (rule.beyond_ability or not paging.beyond_ability)
    )
