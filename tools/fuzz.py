"""Coverage-guided fuzzing of a parser:  python tools/fuzz.py criterion|expression|file [LIBFUZZER OPTIONS]

Any error but InputError is a finding, and so is a slow input or an operation outside the whitelist.
"""

import re
import sys
from contextlib import suppress
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["acceptance", "sqlglot.parser", "sqlglot.tokenizer_core"]):
    from acceptance.checking.loading import interpret
    from acceptance.checking.sentences import sentence
    from acceptance.errors import InputError
    from acceptance.spec.criteria import parse_criterion
    from acceptance.spec.document import from_yaml
    from acceptance.spec.expressions.parsing import parse_expression
    from acceptance.spec.expressions.tree import COMPARISONS, FUNCTIONS, LOGIC, Call, walk

ROOT = Path(__file__).resolve().parents[1]
ALLOWED = {*COMPARISONS, *LOGIC, *FUNCTIONS, *"+-*/%", "neg", "is null"}
FILES = [
    path.read_text(encoding="utf-8")
    for path in (*sorted(ROOT.glob("requirements/*.yaml")), ROOT / "tests" / "spec" / "format-1.yaml")
]
SIGNS = (
    "and,or,not,in,between,is,null,true,inf,abs(,coalesce(,least(,select,from,case,interval,as,per,baseline,"
    "million,p99(,max(,<=,>=,==,!=,1e99,1e-99,0%,100%,'2024-03-01','18:30',seen,none,&a,*a,<<:,{},[]"
)


def criterion(data: bytes) -> None:
    text, _, expected = data.decode(errors="replace").partition("|")
    parse_criterion(text, observed=len(data) % 2 == 0).parse_value(expected)


def expression(data: bytes) -> None:
    tree = parse_expression(data.decode(errors="replace"))
    assert {part.op for part in walk(tree) if isinstance(part, Call)} <= ALLOWED


def file(data: bytes) -> None:
    for claim in interpret(from_yaml(data, "fuzz.yaml"), without_data=True)[1]:
        sentence(claim)


def values_of(keys: str) -> list[str]:
    return re.findall(rf"\b(?:{keys}): ([^#}}\n]+)", "\n".join(FILES))


TARGETS = {
    "criterion": (criterion, [f"{text}|1 per km" for text in values_of("criterion")]),
    "expression": (expression, [*values_of("actual|predicted|where|events"), "0 < coalesce(a, 1) in (1, 2)"]),
    "file": (file, FILES),
}


def main(name: str, options: list[str]) -> None:
    target, seeds = TARGETS[name]
    corpus = ROOT / "build" / "fuzz" / name
    corpus.mkdir(parents=True, exist_ok=True)
    for n, seed in enumerate(seeds):
        (corpus / f"seed-{n}").write_text(seed, encoding="utf-8")
    words = {*SIGNS.split(","), *re.findall(r"\w+: ", "\n".join(FILES) if name == "file" else "", re.ASCII)}
    corpus.with_suffix(".dict").write_text("".join(f'"{word}"\n' for word in sorted(words)), encoding="utf-8")

    def one_input(data: bytes) -> None:
        with suppress(InputError):
            target(data)

    fixed = [f"-dict={corpus}.dict", f"-artifact_prefix={corpus}-", "-timeout=10", "-verbosity=0"]
    atheris.Setup(
        [sys.argv[0], str(corpus), *fixed, "-print_final_stats=1", *options],
        atheris.instrument_func(one_input),
    )
    atheris.Fuzz()


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2:])
