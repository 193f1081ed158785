import pytest

from rhetograph.readers.text.decoding import decode
from rhetograph.schemas import InputError

WESTERN = "The café’s “naïve” claim costs €5…\r\nGröße"


@pytest.mark.parametrize(
    "encoding",
    ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252", "mac_roman"],
)
def test_western_text_survives_every_usual_encoding(encoding):
    assert decode(WESTERN.encode(encoding), "a.txt") == WESTERN


@pytest.mark.parametrize("text", ["é", "It’s", "señor", "ação", "£5", "déjà vu", "“Hi”", "Öl"])
def test_short_windows_text_is_not_taken_for_another_script(text):
    assert decode(text.encode("cp1252"), "a.txt") == text


def test_another_script_is_recognised():
    text = "Все так говорят, значит это правда. Мы не можем доверять этому человеку."
    assert decode(text.encode("cp1251"), "a.txt") == text


def test_one_accent_late_in_a_long_file_is_found():
    text = "plain line\n" * 50_000 + "café"
    assert decode(text.encode("cp1252"), "a.txt") == text


def test_mixed_encodings_are_refused_with_the_line():
    with pytest.raises(InputError, match=r"a\.txt .*line 3"):
        decode("café\nplain\n".encode() + "café".encode("cp1252"), "a.txt")


def test_binary_data_is_refused():
    with pytest.raises(InputError, match="isn't a text file"):
        decode(bytes(range(256)) * 4, "a.png")
