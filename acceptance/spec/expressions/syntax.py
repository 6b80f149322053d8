"""The syntax of expressions, which sqlglot parses. Whatever is not on the whitelist here is refused."""

import logging
from itertools import accumulate, pairwise
from typing import Any, ClassVar

from sqlglot import Tokenizer, TokenType, exp
from sqlglot.errors import SqlglotError
from sqlglot.parser import Parser
from sqlglot.tokenizer_core import Token

from acceptance.errors import InputError
from acceptance.spec import limits
from acceptance.spec.expressions.nodes import ALLOWED, comparison, function, joined, named, operation
from acceptance.spec.expressions.tree import (
    Call,
    Column,
    Constant,
    Node,
    call,
    number,
)
from acceptance.spec.units import parse_number

_WORDS = ("AND", "OR", "NOT", "IN", "BETWEEN", "IS", "NULL", "TRUE", "FALSE", "==", "!=", "<>", "<=", ">=")
_PREFIX = "$"
_SIGNS = {*"()[],.+-*/%<>="}
_HINTS = {
    "&": "Write 'and' for &.",
    "|": "Write 'or' for |.",
    "~": "Write 'not' for ~.",
    "!": "Write 'not' for !.",
}
_COMPARISONS: dict[type, str] = {
    exp.EQ: "=",
    exp.NEQ: "!=",
    exp.LT: "<",
    exp.LTE: "<=",
    exp.GT: ">",
    exp.GTE: ">=",
}
_ARITHMETIC: dict[type, str] = {exp.Add: "+", exp.Sub: "-", exp.Mul: "*", exp.Div: "/", exp.Mod: "%"}

logging.getLogger("sqlglot").addHandler(logging.NullHandler())


class _Tokenizer(Tokenizer):
    """Only the whitelist's words are keywords, so a column may be called `order`, `date` or `left`."""

    QUOTES: ClassVar[list[Any]] = ["'", '"']
    STRING_ESCAPES: ClassVar[list[str]] = ["'", '"']
    IDENTIFIERS: ClassVar[list[Any]] = ["`"]
    COMMENTS: ClassVar[list[Any]] = []
    KEYWORDS: ClassVar[dict[str, TokenType]] = {word: Tokenizer.KEYWORDS[word] for word in _WORDS}


def parsed_tree(source: str) -> Node | None:
    """None if it is no expression at all."""
    try:
        tokens = _Tokenizer().tokenize(source)
        _check_tokens(tokens)
        return _convert(_parsed(tokens, source), 0)
    except (SqlglotError, RecursionError):
        return None


def _parsed(tokens: list[Token], source: str) -> Any:
    """Each bare name gets a prefix, so that the parser gives none of them a meaning from SQL."""
    for token in tokens:
        if token.token_type is TokenType.VAR:
            token.text = _PREFIX + token.text
    (parsed,) = Parser().parse_into(exp.Condition, tokens, source)
    return parsed


def _check_tokens(tokens: list[Token]) -> None:
    words = (TokenType.VAR, TokenType.IDENTIFIER, TokenType.STRING, TokenType.NUMBER)
    signs = [token.text for token in tokens if token.token_type not in words]
    for sign in signs:
        if sign not in _SIGNS and sign.upper() not in _WORDS:
            raise InputError(_HINTS.get(sign, f"'{sign}' is not allowed. {ALLOWED}"))
    if not tokens or any(token.comments for token in tokens):
        raise InputError(ALLOWED)
    for first, second in pairwise(tokens):
        if first.token_type in words and second.token_type in words:
            raise InputError(f"nothing joins '{first.text}' and '{second.text}'. {ALLOWED}")
        if first.token_type is TokenType.NULL and second.text in ("(", "["):
            raise SqlglotError  # the parser would try it as a type, again at every level
        if first.token_type is TokenType.COMMA and second.token_type is TokenType.COMMA:
            raise InputError("two commas have nothing between them.")
    nesting = accumulate((sign in "([") - (sign in ")]") for sign in signs)
    if max(nesting, default=0) > limits.EXPRESSION_BRACKETS:
        raise InputError(f"brackets are nested more than {limits.EXPRESSION_BRACKETS} deep. Simplify it.")


def _convert(parsed: Any, depth: int) -> Node:
    if depth > limits.EXPRESSION_DEPTH:
        raise InputError(f"operations are nested more than {limits.EXPRESSION_DEPTH} deep. Simplify it.")
    node = _leaf(parsed) or _branch(parsed, depth + 1)
    if isinstance(node, Call) and node.terms > limits.EXPRESSION_TERMS:
        raise InputError(f"it has more than {limits.EXPRESSION_TERMS:,} terms. Simplify it.")
    return node


def _path(parsed: Any) -> list[Any]:
    """The parts of a dotted name, or none. sqlglot puts those after the fourth outside the column."""
    if type(parsed) is exp.Dot and (start := _path(parsed.this)):
        return [*start, parsed.expression]
    return list(parsed.parts) if type(parsed) is exp.Column else []


def _leaf(parsed: Any) -> Node | None:
    if (parts := _path(parsed)) and all(type(part) is exp.Identifier for part in parts):
        name = ".".join(part.name[0 if part.args.get("quoted") else len(_PREFIX) :] for part in parts)
        if not name.strip():
            raise InputError("the backticks hold no name.")
        return Column(name) if parts[0].quoted else named(name)
    if type(parsed) is exp.Literal:
        return Constant(parsed.this, "text") if parsed.is_string else number(parse_number(parsed.this))
    if type(parsed) is exp.Boolean:
        return Constant(parsed.this, "truth")
    if type(parsed) is exp.Null:
        raise InputError("nothing equals null. Write 'x is null' or 'x is not null'.")
    return None


def _branch(parsed: Any, depth: int) -> Node:
    def each(*parts: Any) -> list[Node]:
        return [_convert(part, depth) for part in parts]

    shape = type(parsed)
    extras = {key for key, value in parsed.args.items() if value} - {"this"} if parsed else set()
    if shape is exp.Paren:
        return _convert(parsed.this, depth)
    if shape in (exp.And, exp.Or):
        return operation(parsed.key, *each(*parsed.flatten(unnest=False)))
    if shape is exp.Not:
        return operation("not", *each(parsed.this))
    if shape is exp.Neg:
        (value,) = each(parsed.this)
        if isinstance(value, Constant) and value.kind == "number":
            return number(-float(value.value))
        return operation("neg", value)
    if shape in _ARITHMETIC:
        return operation(_ARITHMETIC[shape], *each(parsed.left, parsed.right))
    if shape in _COMPARISONS:
        operands, operators = _chain(parsed)
        if any(type(operand) in (exp.In, exp.Between, exp.Not) for operand in operands):
            raise InputError("it is unclear what is compared with what. Add brackets.")
        links = zip(operators, pairwise(each(*operands)), strict=True)
        return joined("and", [comparison(op, left, right) for op, (left, right) in links])
    if shape is exp.Between and extras == {"low", "high"}:
        value, low, high = each(parsed.this, parsed.args["low"], parsed.args["high"])
        return operation("and", comparison(">=", value, low), comparison("<=", value, high))
    if shape is exp.In and extras == {"expressions"}:
        value, *choices = each(parsed.this, *parsed.expressions)
        return joined("or", [comparison("=", value, choice) for choice in choices])
    if shape is exp.Is and type(parsed.expression) is exp.Null:
        test = call("is null", *each(parsed.this))
        return call("not", test) if "negate" in extras else test
    if shape is exp.Anonymous and extras <= {"expressions"}:
        name = parsed.name.removeprefix(_PREFIX).lower()
        is_count_of_rows = name == "count" and [type(arg) for arg in parsed.expressions] == [exp.Star]
        return function(name, [] if is_count_of_rows else each(*parsed.expressions))
    raise InputError(ALLOWED)


def _chain(parsed: Any) -> tuple[list[Any], list[str]]:
    """The operands and operators of `0 < x < 5` in the order written, however SQL would group them."""
    if type(parsed) not in _COMPARISONS:
        return [parsed], []
    (left, before), (right, after) = _chain(parsed.left), _chain(parsed.right)
    return left + right, [*before, _COMPARISONS[type(parsed)], *after]
