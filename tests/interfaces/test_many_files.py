import json

import pytest

from support.scanning import INSULT, PLAIN


@pytest.fixture
def folder(tmp_path, encoder):
    (tmp_path / "in/deep").mkdir(parents=True)
    (tmp_path / "in/a.txt").write_text(PLAIN)
    (tmp_path / "in/deep/a.txt").write_text(INSULT)
    (tmp_path / "in/<b>.pdf").write_bytes(b"%PDF-broken")
    return tmp_path / "in"


def test_each_gets_a_report_and_the_index_ranks_them(cli, folder):
    for _ in range(2):
        outcome = cli("check", folder, folder / "a.txt", "--html", folder / "out", "--json")
        found = json.loads(outcome.out)
        assert [(each["status"], each["fallacies"]) for each in found] == [
            ("ok", 1),
            ("ok", 0),
            ("unreadable", None),
        ]
    assert outcome.code == 2 and "<b>.pdf is a damaged PDF" in outcome.err
    assert "Ad hominem" in (folder / "out" / found[0]["report"]).read_text()
    index = (folder / "out/index.html").read_text()
    assert "<b>" not in index and index.index(found[0]["report"]) < index.index('"a.txt.html"')


def test_without_a_folder_the_reports_are_printed(cli, folder):
    outcome = cli("check", folder / "a.txt", folder / "deep")
    assert outcome.code == 0 and "Ad hominem" in outcome.out and "Document" in outcome.out


def test_a_folder_of_the_user_s_is_not_written_to(cli, folder):
    outcome = cli("check", folder, "--html", folder)
    assert outcome.code == 2 and "new or empty folder" in outcome.err
