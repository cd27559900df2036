"""Where the keyword models, and what they are trained from, are kept."""

from lexicast_prefetch.keywords.stored import KeywordModel
from lexicast_shared import calls
from lexicast_shared.models.store import ModelStore
from lexicast_shared.state.documents import Documents

_MEASURE = "share of held-out texts mislabelled"

CATEGORIES = ModelStore("keywords", KeywordModel(), _MEASURE)
RELATIONS = ModelStore("relations", KeywordModel(), _MEASURE)
RESOURCES = Documents(calls.RESOURCES.noun, calls.RESOURCES.schema)
TEXTS = Documents(calls.TEXTS.noun, calls.TEXTS.schema)
