"""Prose comes out of a reader, or a warning says that it didn't."""

import io
import re
import zipfile
from textwrap import wrap

import pytest
from docx import Document as Word
from hypothesis import given, settings
from hypothesis import strategies as st

from rhetograph.readers.documents.reading import read_bytes
from rhetograph.readers.text.passages import sentences
from rhetograph.schemas import InputError
from support.documents import pdf, saved

BIRDS = re.findall(r"\w+", "Herons Swifts Ravens Plovers Wrens Gannets Curlews Linnets")
SENTENCES = [
    f"{bird} nest by the weir, so the {bird.lower()} of the town must be fed." for bird in BIRDS
]
HTML = [
    *("<p>{}</p>", "<section>{}</section>", "<pre>{}</pre>", "<ul><li>{}</li></ul>", "{}<br>"),
    *("<aside>{}</aside>", "<footer>{}</footer>", "<nav>{}</nav>", "<p hidden>{}</p>"),
    *("<article><p>{}</p></article>", "<div class='comments'><p>{}</p></div>", "</body>{}"),
    *("<table><tr><td>{}</td></tr></table>", "<del>{}</del>", "<figcaption>{}</figcaption>"),
    *("<details><summary>More</summary>{}</details>", "<pre><code>f({})</code></pre>"),
]
MARKDOWN = [
    *("{}", "    {}", "> {}", "- {}", "# {}", "```\n{}\n```", "```py\n{}\n```", "~~{}~~"),
    *("A <style> tag. {}", "<title> is a tag. {}", "<!-- {} -->", "![{}](a.png)", "<div>{}</div>"),
    *("| a |\n|---|\n| {} |", "<script> runs. {}", "A <select> and <textarea>: {}"),
]


def accounted_for(document, count):
    warnings = " ".join(document.warnings)
    missing = [s for s in SENTENCES[:count] if s not in " ".join(document.text.split())]
    unnamed = [s for s in missing if s.split()[0] not in warnings]
    assert len(unnamed) <= sum(map(int, re.findall(r"and (\d+) more", warnings))), document


def filled(shapes):
    return [shape.format(s) for shape, s in zip(shapes, SENTENCES[1:], strict=False)]


@settings(max_examples=80)
@given(st.lists(st.sampled_from(HTML), max_size=7), st.sampled_from(["div", "main", "article"]))
def test_of_a_page(shapes, box):
    page = f"<html><body><{box}><p>{SENTENCES[0]}</p>{''.join(filled(shapes))}</{box}></html>"
    accounted_for(read_bytes(page.encode(), "a.html"), len(shapes) + 1)


@settings(max_examples=80)
@given(st.lists(st.sampled_from(MARKDOWN), max_size=7))
def test_of_markdown(shapes):
    source = "\n\n".join([SENTENCES[0], *filled(shapes)])
    accounted_for(read_bytes(source.encode(), "a.md"), len(shapes) + 1)


@settings(max_examples=20)
@given(st.lists(st.sampled_from(["body", "cell", "hidden", "header", "comment"]), max_size=7))
def test_of_word(places):
    word = Word()
    first = word.add_paragraph().add_run(SENTENCES[0])
    for place, sentence in zip(places, SENTENCES[1:], strict=False):
        if place == "comment":
            word.add_comment(first, sentence)
        elif place == "cell":
            word.add_table(1, 1).cell(0, 0).text = sentence
        else:
            part = word.sections[0].header if place == "header" else word
            part.add_paragraph().add_run(sentence).font.hidden = place == "hidden"
    document = read_bytes(saved(word.save), "a.docx")
    accounted_for(document, len(places) + 1)
    assert document.text.count("weir") == 1 + places.count("body") + places.count("cell")


@settings(max_examples=20)
@given(st.integers(25, 90), st.integers(2, 9))
def test_of_a_pdf(width, height):
    lines = wrap(" ".join(SENTENCES), width)
    pages = [[*lines[at : at + height], str(at)] for at in range(0, len(lines), height)]
    accounted_for(read_bytes(pdf(*pages), "a.pdf"), len(SENTENCES))


def test_an_article_in_several_boxes_is_whole():
    box = "<div><div class='article-body'><p>{} {}</p><p>{} {}</p></div></div>"
    halves = (box.format(*SENTENCES[:4]), "<aside>Buy it now.</aside>", box.format(*SENTENCES[4:]))
    document = read_bytes(f"<article>{''.join(halves)}</article>".encode(), "a.html")
    assert " ".join(document.text.split()) == " ".join(SENTENCES)
    assert "Buy it now." in document.warnings[0]


def test_a_pdf_keeps_words_and_sentences_whole_and_names_its_scans():
    one = ["The harbour needs a tax-", "free zone and a light-", "house, which the pro-"]
    stamp = ["Made with a phone"]
    pages = [*one, ("1 Or so they say.", 7)], ["moters will pay for."], stamp
    document = read_bytes(pdf(*pages, scans=[stamp]), "a.pdf")
    assert document.text == (
        "The harbour needs a tax-free zone and a lighthouse, which the promoters will pay for."
        "\n\n1 Or so they say."
    )
    assert document.warnings[0].endswith("went unchecked: 3.")


def test_strict_word_with_a_foreign_quote_style_and_a_broken_link():
    word, changed = Word(), io.BytesIO()
    word.add_paragraph("Cut them.", style="Quote")
    swaps = {
        b'styleId="Quote"': b'styleId="Zitat"',
        b'pStyle w:val="Quote"': b'pStyle w:val="Zitat"',
        b"schemas.openxmlformats.org/wordprocessingml/2006": b"purl.oclc.org/ooxml/w",
        b"fontTable.xml": b"gone.xml",
    }
    with zipfile.ZipFile(io.BytesIO(saved(word.save))) as old, zipfile.ZipFile(changed, "w") as new:
        for name in old.namelist():
            new.writestr(
                name,
                re.sub(b"|".join(map(re.escape, swaps)), lambda m: swaps[m[0]], old.read(name)),
            )
    assert read_bytes(changed.getvalue(), "a.docx").text == "> Cut them."


@pytest.mark.parametrize(
    ("page", "cause"),
    [
        ('<meta http-equiv="Refresh" content="0; URL=/new"><p>Moved.</p>', "redirects to /new"),
        ("<div>" * 5000 + SENTENCES[0], "nests more than"),
        ("<b>a</b>" * 300_001, "300,000 tags"),
    ],
    ids=range(3),
)
def test_a_page_that_is_no_article_is_refused(page, cause):
    with pytest.raises(InputError, match=cause):
        read_bytes(page.encode(), "a.html")


def test_abbreviations_end_no_sentence_and_quotations_have_several():
    parts = ["Dr. Oke et al. [2021] say so, e.g. on p. 4.", "\"You can't.", 'Never!"', "it is late"]
    text = " ".join(parts)
    assert [text[a:b] for a, b in sentences(text, (0, len(text)))] == parts
