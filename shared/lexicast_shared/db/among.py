"""`column IN (...)` with the whole list as one parameter, so that the statement never changes.

A parameter for each value has SQLAlchemy, the driver and the database parse it anew every time.
"""

from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import ARRAY
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement


class _Among(FunctionElement[bool]):
    inherit_cache = True


def texts(parameter: str) -> sa.BindParameter[Any]:
    """Takes a list of texts, which SQLite gets as JSON."""
    return sa.bindparam(parameter, type_=sa.JSON().with_variant(ARRAY(sa.Text), "postgresql"))


def among(column: sa.ColumnElement[str], parameter: str) -> sa.ColumnElement[bool]:
    return _Among(column, texts(parameter)).as_comparison(1, 2)


@compiles(_Among)
def _compiled(element: _Among, compiler: SQLCompiler, **options: Any) -> str:
    column, given = (compiler.process(each, **options) for each in element.clauses)
    if compiler.dialect.name == "postgresql":
        return f"{column} = ANY({given})"
    return f"{column} IN (SELECT value FROM json_each({given}))"
