"""The text of a polynomial as HTML that wraps between terms, and needs no fonts or scripts."""

import ast
import re
import unicodedata

from markupsafe import Markup

_TOKEN = re.compile(
    r"""Symbol\((?P<quoted>'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")\)
    | sqrt\((?P<root>\d+)\)
    | \*\*(?P<power>\d+)
    | (?P<fraction>\d+/\d+)
    | (?P<number>\d+(?:\.\d*)?(?:e[+-]?\d+)?)
    | (?P<name>[^\W\d]\w*)
    | \s*(?P<sign>[+-])\s*
    | (?P<other>.)""",
    re.VERBOSE | re.DOTALL,
)
_MINUS = "\u2212"
MAX_TERMS = 60


def typeset(expression: str) -> Markup:
    """Every piece of the input passes through `Markup.format`, which escapes it."""
    terms: list[list[Markup]] = [[]]
    depth = 0
    for token in _TOKEN.finditer(expression):
        depth += (token[0] == "(") - (token[0] == ")")
        if token.lastgroup == "sign" and depth:
            terms[-1].append(Markup(" {} ").format(token["sign"].replace("-", _MINUS)))
        elif token.lastgroup == "sign" and terms[-1]:
            terms.append([Markup('<span class="sign">{}</span>').format(token["sign"].replace("-", _MINUS))])
        else:
            terms[-1].append(_piece(str(token.lastgroup), token[str(token.lastgroup)]))
    shown = [Markup('<span class="term">{}</span>').format(Markup().join(term)) for term in terms[:MAX_TERMS]]
    if len(terms) > MAX_TERMS:
        shown.append(Markup("+ \u2026 ({} more terms)").format(len(terms) - MAX_TERMS))
    return Markup(
        re.sub(r"<sub>\d+</sub><sup>\d+</sup>", r'<span class="stack">\g<0></span>', " ".join(shown))
    )


def _piece(kind: str, content: str) -> Markup:
    match kind:
        case "quoted" | "name":
            return _variable(ast.literal_eval(content) if kind == "quoted" else content)
        case "root":
            return Markup('\u221a<span class="root">{}</span>').format(content)
        case "power":
            return Markup("<sup>{}</sup>").format(content)
        case "fraction":
            return Markup('<span class="fraction"><span>{}</span><span>{}</span></span>').format(
                *content.split("/")
            )
        case "number" if not content.isdigit():
            digits, _, power = content.partition("e")
            scale = (
                Markup("\u00b710<sup>{}</sup>").format(str(int(power)).replace("-", _MINUS)) if power else ""
            )
            return Markup("{}{}").format(digits, scale)
    return Markup("{}").format({"*": "\u200a", "-": _MINUS}.get(content, content))


def _variable(name: str) -> Markup:
    if parts := re.fullmatch(r"([A-Za-z]+)(\d*)", name):
        stem, index = parts.groups()
        if letter := stem if len(stem) == 1 else _greek(stem):
            return Markup("<i>{}</i><sub>{}</sub>" if index else "<i>{}</i>").format(letter, index)
    return Markup('<span class="word">{}</span>').format(name)


def _greek(name: str) -> str:
    case = "SMALL" if name.islower() else "CAPITAL"
    try:
        return unicodedata.lookup(f"GREEK {case} LETTER {name.upper().replace('LAMBDA', 'LAMDA')}")
    except KeyError:
        return ""
