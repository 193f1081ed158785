import shutil

import pytest

HOSTILE = "</pre><script>document.title='ran'</script><img src=x> [bold]$\\frac$ \x1b[2J"


@pytest.fixture
def pages(cli, parrot, labelled, tmp_path):
    """The pages of a run and a comparison, and the terminal's output, for markup-laden rows."""
    rows = [(f"{HOSTILE} {{{{straw_man}}}}", "none", HOSTILE), ("Fine {{none}}", "none", "blog")]
    path = labelled(rows, "text,label,site", name="<b>.csv")
    runs = {graph: tmp_path / graph for graph in ("fallacy_zero_shot", "fallacy_analysis")}
    for graph, out in runs.items():
        ran = cli("eval", graph, path, "--model", parrot, "--by", "site", "--out", out)
    assert cli("compare", *runs.values(), "--html", tmp_path / "both.html").code == 0
    return [out / "report.html", tmp_path / "both.html"], ran.out


def test_users_text_stays_text(pages):
    files, terminal = pages
    assert "\x1b" not in terminal and "[bold]" in terminal
    for file in files:
        page = file.read_text(encoding="utf-8")
        assert "&lt;script&gt;" in page and "analyze · assistant" in page
        assert "<script" not in page and "<img src=x" not in page and "<b>.csv" not in page


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium")
def test_a_browser_shows_the_pages_and_fetches_nothing(pages):
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 390, "height": 800})
        fetched = []
        page.on("request", lambda request: fetched.append(request.url))
        for file in pages[0]:
            page.goto(file.as_uri())
            page.locator("summary").click()
            assert "<script>document.title='ran'</script>" in page.inner_text("pre.text")
            assert page.title() != "ran" and page.locator(".heat").first.is_visible()
            assert page.evaluate("[...document.images].map(i => i.naturalWidth > 0)") == [True]
            assert page.evaluate("document.documentElement.scrollWidth") <= 390
        assert [url for url in fetched if not url.startswith(("file:", "data:"))] == []
