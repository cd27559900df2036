"""`column IN (...)` with the whole list as one parameter, so that the statement never changes.

A parameter for each value has SQLAlchemy, the driver and the database parse it anew every time.
"""

from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import ARRAY
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement

_TEXTS = sa.JSON().with_variant(ARRAY(sa.Text), "postgresql")


class _Among(FunctionElement[bool]):
    inherit_cache = True


def among(column: sa.ColumnElement[str], parameter: str) -> sa.ColumnElement[bool]:
    """The parameter of that name takes a list of texts."""
    return _Among(column, sa.bindparam(parameter, type_=_TEXTS)).as_comparison(1, 2)


@compiles(_Among)
def _compiled(element: _Among, compiler: SQLCompiler, **options: Any) -> str:
    column, texts = (compiler.process(each, **options) for each in element.clauses)
    if compiler.dialect.name == "postgresql":
        return f"{column} = ANY({texts})"
    return f"{column} IN (SELECT value FROM json_each({texts}))"
