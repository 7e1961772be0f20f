"""Evaluates what the library cannot. It asks once for each expression and values, from a thread of its own."""

import ast
import functools
import json
from types import CodeType
from typing import Any

from ._tokens import kinds
from ._values import Objects


class Evaluator:
    def __init__(self, objects: Objects) -> None:
        self._objects = objects

    def evaluate(self, request: str) -> str:
        source, names, floors = json.loads(request)
        # As globals, the variables can be seen from within a comprehension.
        scope = _built_in() | {name: self._objects.decode(value) for name, value in names}
        return json.dumps(self._objects.encode(eval(_compiled(source, floors), scope)))

    def run_import(self, statement: str) -> str:
        scope: dict[str, object] = {}
        exec(statement, {}, scope)
        return json.dumps([(name, self._objects.encode(value)) for name, value in scope.items()])


@functools.cache
def _built_in() -> dict[str, object]:
    black_token, _, multiset = kinds()
    return {"dot": black_token(), "BlackToken": black_token, "MultiSet": multiset, "__divide": _divide}


def _divide(left: Any, right: Any) -> Any:
    return left // right if isinstance(left, int) and isinstance(right, int) else left / right


class _Flooring(ast.NodeTransformer):
    """In ABCD, `/` rounds integers down, as in Python 2."""

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        self.generic_visit(node)
        divides = isinstance(node.op, ast.Div)
        return ast.Call(ast.Name("__divide", ast.Load()), [node.left, node.right], []) if divides else node


@functools.lru_cache(maxsize=4096)
def _compiled(source: str, floors: bool) -> CodeType:
    tree = ast.parse(source, mode="eval")
    code: CodeType = compile(ast.fix_missing_locations(_Flooring().visit(tree)) if floors else tree, "<net>", "eval")
    return code
