import pytest
from hypothesis import given
from hypothesis import strategies as st

from fonte.text.sentences import split_sentences


@pytest.mark.parametrize(
    "marked",
    [
        "Use approx. 2.5 l of oil, e.g. SAE 30. |See Fig. 4 for the plug.",
        "Connect it to 400 V. |Wait 5 min. |Open the lid! |Is it dry?",
        "The cycle ends.|Next comes the rinse at 5V.|The pump stops.",
        "Open Setup.Network at www.example.com/a.Html with Config.exe.",
        "Serrare a ca. 12 Nm (vedi pag. 4). |Chiudere il coperchio.",
        "Am 3. Mai z. B. Öl bzw. Fett prüfen. |Die max. Drehzahl ist 900.",
        "先断电。|电压为3.5V！|然后“开盖。”|完成",
        "2. Remove the cover. |Keep the screws.",
    ],
)
def test_sentence_ends(marked):
    assert split_sentences(marked.replace("|", "")) == [part.strip() for part in marked.split("|")]


@given(st.text("aB3 .!?。\n)"))
def test_only_white_space_is_lost(text):
    assert "".join("".join(split_sentences(text)).split()) == "".join(text.split())
