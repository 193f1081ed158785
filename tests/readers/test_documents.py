import io
import zipfile

import pytest
from docx import Document as Word
from docx.oxml import parse_xml
from pypdf import PdfReader, PdfWriter

from rhetograph.readers.documents.reading import MAX_BYTES, read_bytes, read_file
from rhetograph.readers.text.language import language_warning
from rhetograph.schemas import InputError
from support.documents import pdf, saved

FIRST = "The café’s owner said “no” to the plan, and the council will vote on it again in March."
SECOND = "Most of the traders on the street have written to say that they would like it to pass."
PAGE = f"""<!DOCTYPE html><html><head><meta charset="CHARSET"><title>A vote</title>
<script>track("reader")</script></head><body>
<nav><a href="/">Home</a> <a href="/sport">Sport</a></nav>
<article><h1>A vote</h1><p>{FIRST}</p><blockquote><p>It is madness.</p></blockquote>
<p>{SECOND.replace("traders", '<a href="/t">traders</a>')}</p><p>{FIRST} {SECOND}</p></article>
<footer>Subscribe to our newsletter</footer></body></html>"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_text_reads_the_same_however_it_was_saved(tmp_path, encoding, newline):
    path = tmp_path / "letter.txt"
    path.write_bytes(f"{FIRST}{newline * 2}{SECOND}{newline}".encode(encoding))
    assert read_file(path).text == f"{FIRST}\n\n{SECOND}"


@pytest.mark.parametrize("name", ["page.html", "standard input"])
@pytest.mark.parametrize(
    ("declared", "actual"),
    [("utf-8", "utf-8"), ("iso-8859-1", "cp1252"), ("iso-8859-1", "utf-8"), ("utf-8", "utf-16")],
)
def test_a_page_gives_its_article_without_the_menus(name, declared, actual):
    document = read_bytes(PAGE.replace("CHARSET", declared).encode(actual), name)
    assert document.title == "A vote"
    assert document.text.split("\n\n") == [
        "A vote",
        FIRST,
        "> It is madness.",
        SECOND,
        f"{FIRST} {SECOND}",
    ]


def test_a_short_page_keeps_its_paragraphs_apart():
    page = b"<nav>Home</nav><h1>Tax</h1><p>It is <b>too</b> high.</p><p>Cut it &amp; see.</p>"
    assert read_bytes(page, "a.html").text == "Tax\n\nIt is too high.\n\nCut it & see."


def test_a_page_keeps_its_headline_and_its_repeats():
    paragraphs = [FIRST, FIRST, f"{SECOND} {SECOND}", FIRST]
    body = "".join(f"<p>{paragraph}</p>" for paragraph in paragraphs)
    page = f"<html><body><header><h1>A vote</h1></header><main>{body}</main></body></html>"
    assert read_bytes(page.encode(), "a.html").text.split("\n\n") == ["A vote", *paragraphs]


def test_markdown_loses_its_formatting_and_code_but_no_prose():
    source = (
        "---\ntitle: Notes\n---\n# Tax\n\nIt is *too*\nhigh, says [a study](http://a.example).\n\n"
        "```\nprint(1)\n```\n\n> Cut it.\n\n- one\n- two & three < four\n"
    )
    assert read_bytes(source.encode(), "notes.md").text == (
        "Tax\n\nIt is too high, says a study.\n\n> Cut it.\n\none\n\ntwo & three < four"
    )


def test_markup_in_a_text_file_stays_as_it_is():
    text = "Write <b>bold</b> or *stars*, and <script>alert(1)</script> too."
    assert read_bytes(text.encode(), "a.txt").text == text


def test_colour_codes_and_padding_are_not_part_of_the_text():
    assert read_bytes(f"\x1b[32m{FIRST}\x1b[0m\0".encode(), "a.md").text == FIRST


def test_a_pdf_gets_its_paragraphs_back_and_loses_its_margins():
    one = [
        "The Daily Example",
        "The council met on Monday to settle the future of the well-",
        "known market, and heard from traders that the old coun-",
        "cil had promised it.",
        "A second meeting has been called for the spring, at which the",
        "1",
    ]
    two = ["The Daily Example", "plan will be put to a vote of all of the members present.", "2"]
    document = read_bytes(pdf(one, two, []), "report")
    assert document.text == (
        "The council met on Monday to settle the future of the well-known market, and heard from "
        "traders that the old council had promised it.\n\nA second meeting has been called for "
        "the spring, at which the plan will be put to a vote of all of the members present."
    )
    assert document.warnings == (
        "These pages of report are blank or scanned, and went unchecked: 3.",
    )


def test_word_gives_tables_and_tracked_insertions_but_not_deletions():
    word = Word()
    namespace = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
    paragraph = word.add_paragraph("Taxes are ")._p
    paragraph.append(parse_xml(f"<w:del {namespace}><w:r><w:delText>low</w:delText></w:r></w:del>"))
    paragraph.append(parse_xml(f"<w:ins {namespace}><w:r><w:t>high.</w:t></w:r></w:ins>"))
    word.add_table(1, 1).cell(0, 0).text = FIRST
    word.add_paragraph("Cut them.", style="Quote")
    assert read_bytes(saved(word.save), "a.docx").text == (
        f"Taxes are high.\n\n{FIRST}\n\n> Cut them."
    )


def locked_pdf():
    writer = PdfWriter(clone_from=PdfReader(io.BytesIO(pdf(["Secret."]))))
    writer.encrypt("password")
    return saved(writer.write)


def archive(size):
    def write(file):
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as out:
            out.writestr("word/document.xml", bytes(size))

    return saved(write)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: b" \n", "holds no text"),
        (lambda: bytes(range(256)) * 4, "isn't a text file"),
        (lambda: b"\x89PNG\r\n", "is an image"),
        (lambda: b"{\\rtf1 Hello}", "is an RTF file"),
        (lambda: pdf([], ["2"]), "scanned PDF"),
        (lambda: pdf(["Words."])[:120], "damaged PDF"),
        (lambda: pdf(*[[]] * 301), "more than 300 pages"),
        (locked_pdf, "password"),
        (lambda: archive(10), "isn't a Word document"),
        (lambda: archive(100_000_001), "unpacks to more than 100 MB"),
        (lambda: b"<html><body><script>app()</script></body></html>", "no article"),
        (lambda: b"word " * 40_001, "200,000 characters"),
        (lambda: b"a" * (MAX_BYTES + 1), "larger than 20 MB"),
    ],
)
def test_what_cannot_be_read_is_refused_with_its_cause(make, cause):
    with pytest.raises(InputError, match=cause):
        read_bytes(make(), "input")


def test_a_missing_file_and_a_folder_are_named(tmp_path):
    with pytest.raises(InputError, match=r"no file .*gone\.txt"):
        read_file(tmp_path / "gone.txt")
    with pytest.raises(InputError, match="can't be read"):
        read_file(tmp_path)


@pytest.mark.parametrize(
    ("text", "foreign"),
    [
        (FIRST, False),
        ("Vote now!", False),
        ("Flights to Los Angeles and Las Vegas are late, but the café is open.", False),
        ("Alle kaufen es, also muss es gut sein, und das ist nicht zu bestreiten.", True),
        ("Todo el mundo lo compra, así que tiene que funcionar.", True),
        ("Все это покупают, значит, это работает.", True),
        ("大家都买，所以一定有效。", True),
    ],
)
def test_only_other_languages_get_a_warning(text, foreign):
    assert (language_warning(text) is not None) == foreign
