import pytest
from hypothesis import given
from hypothesis import strategies as st

from fonte.text.terms import content_words, index_terms, query_terms

LANGUAGES = ["en", "it", "de", "zh", "fr", "und"]


def shared(query, text, language="en", asked_in=None):
    return set(query_terms(query, asked_in or language)) & set(index_terms(text, language))


@pytest.mark.parametrize(
    ("forms", "term"),
    [
        (["AB-123", "ab 123", "AB123", "AB–123", "ＡＢ－１２３", "ab_123", "AB.123", "型号AB123的"], "ab123"),
        (["06-019-H52", "06019h52", "06.019.H52"], "06019h52"),
        (["120Nm", "120 Nm", "120\u00a0nm"], "120nm"),
        (["3,5 mm", "3.5mm"], "3.5mm"),
        (['1/2"', "½ inch", "1½"], "1/2"),
        (["1.000", "1,000", "1000"], "1000"),
        (["M8x1.25", "M8 x 1,25"], "x1.25"),
        (["Wi-Fi", "WiFi"], "wifi"),
    ],
)
def test_ways_of_writing_one_thing_share_a_term(forms, term):
    assert all(term in shared(query, text) for query in forms for text in forms)


@pytest.mark.parametrize(("query", "text"), [("1.25", "125"), ("1/2", "12"), ("11/2", "1½"), ("00123", "123")])
def test_different_numbers_share_nothing(query, text):
    assert not shared(query, text)


@pytest.mark.parametrize("asked_in", LANGUAGES[:4])
@pytest.mark.parametrize(
    ("query", "text", "language"),
    [
        ("tightening", "tightened", "en"),
        ("chiavi", "chiave", "it"),
        ("velocita", "Velocità", "it"),
        ("Schrauben", "Schraube", "de"),
        ("Schluessel", "Schlüssel", "de"),
        ("Schlüssel", "Drehmomentschlüssel", "de"),
        ("Drehmoment", "Drehmomentschlüssel", "de"),
        ("Ölfilter", "Filter", "de"),
        ("扳手", "扭矩扳手的使用", "zh"),
    ],
)
def test_word_forms_match_whatever_language_the_query_was_taken_for(query, text, language, asked_in):
    assert shared(query, text, language, asked_in)


def test_a_language_without_word_lists_is_still_stemmed():
    assert shared("serrer", "serrez", "fr")


def test_stop_words_match_nothing_but_stay_in_codes():
    assert not shared("what is the", "what is the")
    assert "a12" in shared("type A 12", "A-12")


def test_content_words_leave_out_numbers_codes_and_stop_words():
    assert content_words("Pulire il filtro F12 per 5 minuti") == ["pulire", "filtro", "minuti"]


@given(st.text(), st.sampled_from(LANGUAGES))
def test_a_text_asked_as_a_query_has_all_its_own_terms(text, language):
    terms = index_terms(text, language)
    assert set(terms) <= set(query_terms(text, language))
    assert " ".join(terms).split() == terms


@given(st.from_regex(r"[A-Z]{1,4}", fullmatch=True), st.from_regex(r"[0-9]{1,7}", fullmatch=True), st.data())
def test_a_code_survives_any_separator(letters, digits, data):
    first, second = (data.draw(st.sampled_from(["", " ", "-", "–", "_", ".", "/"])) for _ in range(2))
    assert f"{letters}{digits}".lower() in shared(f"{letters.lower()}{first}{digits}", f"{letters}{second}{digits}")
