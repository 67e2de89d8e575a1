"""An answer, or none and the closest passages; search; and follow-ups."""

import pytest
from documents.conftest import DRYER, INVERTERS, METER, PUMPS, assert_answers, shown

USERS = '[users.ann]\nroles = ["staff"]\n[users.bob]\nroles = ["service"]\n'


def test_an_answer_is_short_and_about_the_thing_asked(manuals):
    answer = manuals.ask("What is the tank capacity of the DH-42C?")
    assert_answers(answer, DRYER, "5.5 l", "[1]", never=["13.6", "44 dB"])
    assert len(answer.answer) < 200 and not answer.related


def test_a_procedure_is_whole(manuals):
    assert_answers(manuals.ask("How do I clean the filter of the Quorrel?"), DRYER, "Unplug", "rear grille", "lukewarm")


@pytest.mark.parametrize(
    ("question", "file"),
    [
        ("What refrigerant does the Quorrel use?", DRYER),
        ("What is the weight of the Quorrel's filter?", DRYER),
        ("What is the minimum current of the Taldera?", METER),
        ("What is the maximum altitude for the BX-5000?", INVERTERS),
        ("What is the max discharging current of the BX-5000?", INVERTERS),
    ],
)
def test_no_answer_is_said_so_with_the_closest_passages(manuals, question, file):
    answer = manuals.ask(question)
    assert (answer.status, answer.evidence) == ("not_found", ()), answer.answer
    assert "no answer" in answer.answer.lower() and "not say" not in answer.answer
    assert 0 < len(answer.related) <= 5
    for each in answer.related:
        assert each.source.file == file and each.about and len(each.text) <= 1300
        assert each.text not in answer.answer and bool(each.source.page) == file.endswith(".pdf")


def test_search_gives_several_passages_of_a_file_with_section_and_card(manuals):
    hits = [hit for hit in manuals.search("Quorrel dehumidifier filter and tank") if hit.id == DRYER]
    sections = {hit.source.section.split(" > ")[-1] for hit in hits if hit.source.section}
    assert {"Cleaning the filter", "Technical data"} <= sections
    assert len({hit.text for hit in hits}) == len(hits)
    assert all(word in hit.about for hit in hits for word in ("Quorrel", "DH-42C", "dehumidifier"))


def test_a_row_is_found_with_its_header(manuals):
    hit = manuals.search("Zelmora braking resistor")[0]
    assert all(word in hit.text for word in ("Err07", "Remedy")) and hit.source.section.endswith("Faults")


def test_a_datasheets_hit_shows_the_value_of_the_model_asked(manuals):
    hit = manuals.search("peak output power BX-10000")[0]
    assert "13400 W" in hit.text and (hit.source.file, hit.source.page) == (INVERTERS, 2), hit


@pytest.mark.parametrize(
    ("follow_up", "says", "never"),
    [
        ("and the 10000?", "10000 W", "5000 W"),
        ("What about the BX-3000?", "3000 W", "5000 W"),
        ("and the weight?", "16 kg", "11 kg"),
        ("How heavy is it?", "16 kg", "11 kg"),
        ("and the peak?", "6900 W", "4100 W"),
    ],
)
def test_a_follow_up_changes_the_model_the_property_or_the_qualifier(talk, follow_up, says, never):
    assert_answers(talk("What is the rated output power of the BX-5000?"), INVERTERS, "5000 W")
    assert_answers(talk(follow_up), INVERTERS, says, never=[never])


def test_follow_ups_build_on_one_another(talk):
    assert_answers(talk("What is the max head of the HV-25?"), PUMPS, "27")
    assert_answers(talk("and the HV-65?"), PUMPS, "68", never=["27"])
    assert_answers(talk("and the weight?"), PUMPS, "14.4", never=["8.2"])
    assert_answers(talk("and the Quorrel?"), DRYER, "13.6 kg")
    assert_answers(talk("What is the warranty period?"), DRYER, "3 years")


@pytest.mark.parametrize("follow_up", ["and the BX-6000?", "and the 6000?"])
def test_a_follow_up_about_an_absent_model_gets_no_value(talk, follow_up):
    assert_answers(talk("What is the weight of the BX-5000?"), INVERTERS, "16 kg")
    answer = talk(follow_up)
    assert answer.status in ("not_found", "clarify") and "16 kg" not in shown(answer), shown(answer)


def test_a_follow_up_after_the_file_is_closed(own, tmp_path):
    settings = tmp_path / "files/fonte.toml"
    settings.write_text(USERS)
    follow_ups = ["and the 10000?", "and the weight?", "and the peak?", "Summarise this manual"]
    for each in follow_ups:
        first = own.ask("What is the rated output power of the BX-5000?", user="ann", conversation=each)
        assert_answers(first, INVERTERS, "5000 W")
    settings.write_text(f'{USERS}[access.files]\n"{INVERTERS}" = ["service"]\n')
    answers = {each: own.ask(each, user="ann", conversation=each) for each in follow_ups}
    for answer in answers.values():
        assert not any(each in shown(answer) for each in (INVERTERS, "Brenvik", "10000 W", "16 kg", "6900 W"))
    assert {each: answer.answer for each, answer in answers.items() if answer.status == "answered"} == {}
    assert_answers(own.ask("What is the weight of the BX-5000?", user="bob"), INVERTERS, "16 kg")
