"""A generated query, in many wordings, gives what a plain filter over the rows gives."""

import operator
import random
from dataclasses import dataclass, replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fonte import Fonte

_random = random.Random(7)
ROWS = [
    {
        "code": f"{kind[:2].upper()}-{100 + 10 * n}",
        "kind": kind,
        "colour": _random.choice(["red", "blue", "green"]),
        "weight": _random.randint(2, 60),
        "pressure": _random.randint(2, 40),
        "price": _random.randint(20, 400),
    }
    for kind in ("pump", "valve")
    for n in range(12)
]
UNITS = {"weight": "kg", "pressure": "bar", "price": "EUR"}
TESTS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
OPPOSITE = {"<": ">=", "<=": ">", ">": "<=", ">=": "<"}
WORDS = {
    "en": {
        "pump": "pumps",
        "valve": "valves",
        "weight": "weight",
        "pressure": "pressure",
        "price": "price",
        "red": "red",
        "blue": "blue",
        "green": "green",
        "not": "not {}",
        "and": " and ",
        "or": " or ",
        "<": ["under {}", "less than {}", "below {}", "< {}"],
        "<=": ["at most {}", "no more than {}", "up to {}", "{} or less", "not over {}", "<= {}"],
        ">": ["over {}", "more than {}", "above {}", "> {}"],
        ">=": ["at least {}", "no less than {}", "{} or more", "not under {}", "≥ {}"],
        "named": ["{limit}", "{field} {limit}", "with a {field} of {limit}"],
        "asked": ["{kind} {where}", "Which {kind} are {where}?", "Hello, please list {kind} {where}. Thanks!"],
    },
    "de": {
        "pump": "Pumpen",
        "valve": "Ventile",
        "weight": "Gewicht",
        "pressure": "Druck",
        "price": "Preis",
        "red": "rot",
        "blue": "blau",
        "green": "grün",
        "not": "nicht {}",
        "and": " und ",
        "or": " oder ",
        "<": ["unter {}", "weniger als {}"],
        "<=": ["höchstens {}", "nicht mehr als {}", "bis {}", "{} oder weniger"],
        ">": ["über {}", "mehr als {}"],
        ">=": ["mindestens {}", "nicht unter {}", "ab {}", "{} oder mehr"],
        "named": ["{limit}", "{field} {limit}", "mit {limit} {field}"],
        "asked": ["Ich suche {kind} {where}", "Welche {kind} sind {where}?"],
    },
    "it": {
        "pump": "pompe",
        "valve": "valvole",
        "weight": "peso",
        "pressure": "pressione",
        "price": "prezzo",
        "red": "rosse",
        "blue": "blu",
        "green": "verdi",
        "not": "non {}",
        "and": " e ",
        "or": " o ",
        "<": ["sotto i {}", "meno di {}", "inferiore a {}"],
        "<=": ["al massimo {}", "non più di {}", "fino a {}", "{} o meno"],
        ">": ["oltre i {}", "più di {}", "superiore a {}"],
        ">=": ["almeno {}", "non meno di {}", "{} o più"],
        "named": ["{limit}", "con {field} {limit}"],
        "asked": ["Cerco delle {kind} {where}", "Quali {kind} sono {where}?"],
    },
    "zh": {
        "pump": "泵",
        "valve": "阀门",
        "weight": "重量",
        "pressure": "压力",
        "price": "价格",
        "red": "红色",
        "blue": "蓝色",
        "green": "绿色",
        "not": "不是{}",
        "and": "且",
        "or": "或",
        "<": ["小于{}", "低于{}"],
        "<=": ["不超过{}", "最多{}", "{}以下"],
        ">": ["大于{}", "超过{}"],
        ">=": ["至少{}", "不低于{}", "{}以上"],
        "named": ["{limit}", "{field}{limit}"],
        "asked": ["{where}的{kind}", "有哪些{where}的{kind}？"],
    },
}


@dataclass(frozen=True)
class Limit:
    field: str
    op: str
    value: int

    def holds(self, row):
        return TESTS[self.op](row[self.field], self.value)

    def negated(self):
        return replace(self, op=OPPOSITE[self.op])

    def worded(self, words, pick):
        limit = pick(words[self.op]).format(f"{self.value} {UNITS[self.field]}")
        return pick(words["named"]).format(field=words[self.field], limit=limit)


@dataclass(frozen=True)
class Colour:
    name: str
    is_wanted: bool

    def holds(self, row):
        return (row["colour"] == self.name) == self.is_wanted

    def negated(self):
        return replace(self, is_wanted=not self.is_wanted)

    def worded(self, words, _):
        return words[self.name] if self.is_wanted else words["not"].format(words[self.name])


# A value of some row, so that "<" and "<=" differ.
limits = st.builds(
    lambda row, field, op: Limit(field, op, row[field]), *map(st.sampled_from, (ROWS, list(UNITS), list(TESTS)))
)
colours = st.builds(Colour, st.sampled_from(["red", "blue", "green"]), st.booleans())
queries = st.one_of(
    st.tuples(st.just("and"), st.lists(limits, min_size=1, max_size=3, unique_by=lambda limit: limit.field)),
    st.tuples(st.just("and"), st.tuples(limits, colours).map(list)),
    st.tuples(st.just("or"), st.lists(limits, min_size=2, max_size=2)),
)
kinds, languages = st.sampled_from(["pump", "valve"]), st.sampled_from(list(WORDS))


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    root = tmp_path_factory.mktemp("properties")
    (root / "files").mkdir()
    lines = ["Code,Name,Colour,Weight (kg),Pressure (bar),Price (EUR)", *(",".join(map(str, r.values())) for r in ROWS)]
    (root / "files/products.csv").write_text("\n".join(lines))
    with Fonte(root / "store") as fonte:
        fonte.ingest(root / "files")
        yield fonte


def question(kind, link, parts, language, rng, more=()):
    words = WORDS[language]
    where = words[link].join([*(part.worded(words, rng.choice) for part in parts), *more])
    return rng.choice(words["asked"]).format(kind=words[kind], where=where)


@settings(max_examples=250)
@given(kinds, queries, languages, st.randoms(use_true_random=False))
def test_results_are_those_of_a_plain_filter_and_change_with_a_condition(shop, kind, query, language, rng):
    link, parts = query
    for each in (parts, [*parts[:-1], parts[-1].negated()]):
        join = all if link == "and" else any
        expected = {row["code"] for row in ROWS if row["kind"] == kind and join(part.holds(row) for part in each)}
        asked = question(kind, link, each, language, rng)
        answer = shop.ask(asked)
        assert {result.code for result in answer.results} == expected, (asked, answer.interpretation)
        assert answer.status == ("answered" if expected else "not_found") and not answer.unapplied, asked


UNKNOWN = {
    "en": [
        "made in Portugal",
        "with a brass impeller",
        "under 70 dB",
        "not refurbished",
        "certified for drinking water",
    ],
    "de": ["aus Portugal", "mit Messinglaufrad", "unter 70 dB", "nicht generalüberholt"],
    "it": ["fatte in Portogallo", "con girante in ottone", "sotto i 70 dB", "non ricondizionate"],
    "zh": ["葡萄牙产", "带黄铜叶轮", "低于70分贝", "不是翻新"],
}


@settings(max_examples=100)
@given(kinds, limits, languages, st.randoms(use_true_random=False))
def test_a_condition_that_nothing_records_is_named(shop, kind, limit, language, rng):
    asked = question(kind, "and", [limit], language, rng, [rng.choice(UNKNOWN[language])])
    answer = shop.ask(asked)
    assert answer.status != "answered", asked
    assert answer.unapplied or not any(row["kind"] == kind and limit.holds(row) for row in ROWS), asked
