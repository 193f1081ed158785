import pytest

from rhetograph.readers.documents.reading import read_bytes
from rhetograph.readers.tables.reading import Table
from rhetograph.schemas import InputError

WESTERN = "The café’s “naïve” claim costs €5… Größe"
POLISH = "Mówią, że wszyscy się mylą, więc łatwo im wierzyć."


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32"])
def test_unicode_is_read_without_a_warning(encoding):
    document = read_bytes(WESTERN.encode(encoding), "a.txt")
    assert (document.text, document.warnings) == (WESTERN, ())


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (WESTERN, "cp1252"),
        (WESTERN, "mac-roman"),
        ("It’s what they don’t tell you.", "cp1252"),
        (POLISH, "cp1250"),
        ("Все так говорят, значит это правда.", "cp1251"),
        ("plain line\n" * 10_000 + "in the café", "cp1252"),
    ],
    ids=range(6),
)
def test_a_guess_is_named(text, encoding):
    document = read_bytes(text.encode(encoding), "a.txt")
    assert document.text == text
    assert encoding in document.warnings[0] and "--encoding" in document.warnings[0]


def test_a_named_or_declared_encoding_takes_the_place_of_the_guess(tmp_path):
    data = "Ō ā".encode("cp1257")
    for how in ("encoding", "charset"):
        document = read_bytes(data, "a.txt", **{how: "windows-1257"})
        assert (document.text, document.warnings) == ("Ō ā", ())
    (tmp_path / "a.csv").write_bytes(b"text\n" + data)
    assert next(iter(Table(tmp_path / "a.csv", encoding="cp1257"))).cells == {"text": "Ō ā"}


@pytest.mark.parametrize(
    ("data", "encoding", "cause"),
    [
        (
            "café plain ".encode() + b"caf\xe9 x",
            "utf-8",
            "isn't valid utf-8 after 'café plain caf'",
        ),
        (b"plain", "rot13", "Unknown encoding"),
        (bytes(range(256)) * 4, None, "isn't a text file"),
    ],
    ids=range(3),
)
def test_what_cannot_be_decoded_is_refused(data, encoding, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        read_bytes(data, "a.txt", encoding=encoding)
    (tmp_path / "a.txt").write_bytes(data)
    with pytest.raises(InputError, match=cause):
        Table(tmp_path / "a.txt", encoding=encoding)
