"""The article on an HTML page, without its menus."""

import re
import warnings
from collections import Counter
from copy import deepcopy
from typing import Any

from ...schemas.errors import InputError
from .blocks import Block, blocks, drop_unread
from .document import Document
from .omissions import is_prose, left_out

_META_CHARSET = re.compile(rb"<meta[^>]{0,200}?charset\s*=\s*[\"']?([\w-]+)", re.IGNORECASE)
_REFRESH = "//meta[translate(@http-equiv, 'REFSH', 'refsh')='refresh']/@content"
_SHORT_ARTICLE = 250
_MENUS = "//nav | //*[@role='navigation'] | //body/footer"
_ASIDES = f"{_MENUS} | //aside | //footer"
_NOT_ARTICLE = re.compile(r"comment|related|promo|newsletter|advert|share|cookie", re.IGNORECASE)


def declared_encoding(data: bytes) -> str | None:
    found = _META_CHARSET.search(data[:4096])
    return found[1].decode() if found else None


def html_article(page: Any, name: str) -> Document:
    """The article with its title and date. Other prose on the page is named in a warning."""
    # Importing trafilatura makes urllib3 warn of a proxy library that nothing here uses.
    warnings.filterwarnings("ignore", "SOCKS support in urllib3")
    from trafilatura import bare_extraction, extract_metadata

    unread = drop_unread(page, name)
    shown = blocks(page)
    _refuse_redirect(page, shown, name)
    article: Any = bare_extraction(deepcopy(page), include_comments=False, prune_xpath=_MENUS)
    extracted = [block.text for block in blocks(article.body)] if article else []
    kept = _article(page, shown, extracted)
    # Some pages hold their article only as data for a script.
    from_data = 2 * sum(len(shown[at].text) for at in kept) < sum(map(len, extracted))
    found = extracted if from_data else [shown[at].text for at in sorted(kept)]
    if not found:
        raise InputError(
            f"{name} holds no article that could be found. If the page needs JavaScript or a "
            "login, copy its text into a file and check that."
        )
    rest = (text for text, _ in shown if is_prose(text))
    read = set(found)
    unread += left_out(name, "text outside the article", (x for x in rest if x not in read))
    about = extract_metadata(page, extensive=False)
    return Document("\n\n".join(found), name, about.title, tuple(unread), about.date)


def _article(page: Any, shown: list[Block], extracted: list[str]) -> set[int]:
    """Which of the page's own paragraphs make up the article.

    trafilatura finds it, but drops repeats and the headline, glues neighbours together, and stops
    at the end of the first box when the article runs over several.
    """
    aside = {inner for each in page.xpath(_ASIDES) for inner in each.iter()}
    body = {at: block for at, block in enumerate(shown) if block.element not in aside}
    if sum(map(len, extracted)) < _SHORT_ARTICLE:
        main = set(next(iter(page.xpath("//main") or page.xpath("//article")), page).iter())
        short = {at for at, block in body.items() if block.element in main}
        if 0 < sum(len(shown[at].text) for at in short) < 2 * _SHORT_ARTICLE:
            return short | _headline(shown)
    whole = set(map(_letters, extracted))
    glued = "".join(map(_letters, extracted))
    openings = {glued[at : at + 20] for at in range(min(len(glued), 400_000))}
    kept = {
        at
        for at, (text, _) in enumerate(shown)
        if _letters(text) in whole or (at in body and _letters(text)[:20] in openings)
    }
    boxes = {_box(shown[at].element) for at in kept if is_prose(shown[at].text)}
    homes = Counter(next(shown[at].element.iterancestors("article"), None) for at in kept)
    home = homes.most_common(1)[0][0] if homes else None
    for at, (text, element) in body.items():
        if at not in kept and is_prose(text) and not _is_furniture(element):
            inside = next(element.iterancestors("article"), None)
            if inside is home and (home is not None or _box(element) in boxes):
                kept.add(at)
    return kept | _headline(shown) if kept else kept


def _headline(shown: list[Block]) -> set[int]:
    found = {at for at, block in enumerate(shown) if block.element.tag == "h1"}
    return found if len(found) == 1 else set()


def _box(element: Any) -> tuple[str | None, ...]:
    parent = element.getparent()
    return (element.tag,) if parent is None else (element.tag, parent.tag, parent.get("class"))


def _is_furniture(element: Any) -> bool:
    linked = sum(len(link.text_content()) for link in element.findall("a"))
    around = [element, *element.iterancestors("div", "section", "ul", "ol")][:3]
    names = " ".join(each.get(key, "") for each in around for key in ("class", "id"))
    return bool(_NOT_ARTICLE.search(names)) or (
        linked > 0 and 2 * linked > len(element.text_content())
    )


def _letters(text: str) -> str:
    return re.sub(r"\W+", "", text)


def _refuse_redirect(page: Any, shown: list[Block], name: str) -> None:
    if sum(len(block.text) for block in shown) < 2 * _SHORT_ARTICLE:
        for content in page.xpath(_REFRESH):
            if target := re.match(
                r"(?i)\s*[\d.]+\s*[;,]\s*(?:url\s*=\s*)?['\"]?([^'\"\s]+)", content
            ):
                raise InputError(
                    f"{name} only redirects to {target[1][:300]}. Check that address instead."
                )
