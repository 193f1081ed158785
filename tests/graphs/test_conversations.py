import io
import json
import zipfile

import pytest

from rhetograph.graphs import build, get_tools
from support.fakes import obliging
from support.scanning import INSULT, LOADED, PLAIN

pytestmark = pytest.mark.usefixtures("encoder")

OPENS, ENDS = INSULT[:25].strip(), INSULT[25:].strip()
SAID = [("Ann Lee", f"{PLAIN} {INSULT}"), ("Bo", LOADED), ("Ann Lee", "Good night.")]
CUES = [
    f"Ann Lee: {PLAIN}",
    f"<i>{OPENS}</i>",
    f"{ENDS} [applause]",
    f"Bo: {LOADED}",
    "Ann Lee: Good night.",
]


def timed(cues, mark):
    timing = "00:01:0{0}" + mark + "000 --> 00:01:0{0}" + mark + "900"
    return "".join(f"{n + 1}\n{timing.format(n)}\n{cue}\n\n" for n, cue in enumerate(cues))


VOICES = [cue.replace("Ann Lee: ", "<v Ann Lee>").replace("Bo: ", "<v.loud Bo>") for cue in CUES]
MESSAGES = [
    {"type": "message", "from": w, "date": "2030-01-02T09:15:00", "text": [x]} for w, x in SAID
]
FORMATS = {
    "lines.txt": "\n".join(f"{who}: {words}" for who, words in SAID),
    "clock.txt": "\n\n".join(f"{who} (01:0{n}):\n{words}" for n, (who, words) in enumerate(SAID)),
    "a.srt": timed(CUES, ",").replace("\n", "\r\n"),
    "a.vtt": "WEBVTT\n\n" + timed(VOICES, ".").replace("\n\n2\n", "\n\nNOTE an idiot\n\nnext\n"),
    "android.txt": "1/2/30, 9:14\u202fAM - Bo added an idiot\n"
    "1/2/30, 9:14\u202fAM - Bo: <Media omitted>\n"
    + "".join(f"1/2/30, 9:15\u202fAM - {who}: {words}\n" for who, words in SAID),
    "ios.txt": "[02.01.30, 09:14:00] Club: \u200eAn idiot made this group\n"
    + "".join(f"[02.01.30, 09:15:00] {who}: {words}\n" for who, words in SAID),
    "result.json": json.dumps({"messages": [{"type": "service", "text": "idiot"}, *MESSAGES]}),
    "messages.html": '<html><div class="history">'
    + "".join(
        '<div class="message default clearfix"><div class="body"><div class="date details" '
        f'title="02.01.2030 09:15:00 UTC"></div><div class="from_name">{who} </div>'
        f'<div class="text">{words}</div></div></div>'
        for who, words in SAID
    ),
}


def checked(cli, tmp_path, name, *flags):
    (tmp_path / name).write_bytes(FORMATS[name].encode())
    outcome = cli("check", tmp_path / name, "--json", *flags)
    assert outcome.code == 0, outcome.err
    return json.loads(outcome.out)


def marks(result):
    assert all(result["text"][f["start"] : f["end"]] == f["quote"] for f in result["findings"])
    return [(each["label"], each["quote"], each["speaker"]) for each in result["findings"]]


@pytest.mark.parametrize("name", FORMATS)
def test_every_format_gives_the_same_findings(cli, tmp_path, name):
    wanted = [("ad_hominem", INSULT, "Ann Lee"), ("loaded_language", LOADED, "Bo")]
    assert marks(checked(cli, tmp_path, name)) == wanted
    if not name.endswith("html"):
        assert marks(build("check").invoke({"text": FORMATS[name]})) == wanted


@pytest.mark.parametrize("name", ["a.srt", "android.txt"])
def test_a_model_is_asked_the_same_in_every_format(name):
    def asked(text):
        model = obliging()
        result = build("check", model=model, checks="fallacy", screen="off").invoke({"text": text})
        return marks(result), sorted(messages[-1].text for messages in model.calls)

    assert asked(FORMATS[name]) == asked(FORMATS["lines.txt"])


def test_a_finding_has_the_time_of_its_own_cue(cli, tmp_path):
    times = [each["time"] for each in checked(cli, tmp_path, "a.srt")["findings"]]
    assert times == ["00:01:01", "00:01:03"]
    report = cli("check", tmp_path / "a.srt").out
    assert "Ann Lee 1, Bo 1" in report and "Ann Lee, 00:01:01" in report


def test_a_zipped_export_is_read(cli):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        archive.writestr("_chat.txt", FORMATS["ios.txt"])
    result = json.loads(cli("check", "-", "--json", stdin=data.getvalue()).out)
    assert result["findings"][0]["time"] == "02.01.30, 09:15:00"


def test_a_model_s_quote_is_cut_where_the_speaker_changes():
    found = {"quote": "its last. Good night", "technique": "Loaded Language", "explanation": "So."}
    model = obliging({'"findings"': json.dumps({"findings": [found]})})
    result = build("check", model=model, checks="persuasion").invoke({"text": FORMATS["lines.txt"]})
    assert [mark[1:] for mark in marks(result)] == [("its last.", "Bo"), ("Good night", "Ann Lee")]


@pytest.mark.parametrize(
    "text",
    [
        f"Warning: {INSULT}",
        f"Problem: {INSULT}\n\nSolution: {PLAIN}",
        f"Star Wars: {INSULT}\n\n{PLAIN}\n\n{PLAIN}",
        f"{PLAIN}\n\nOne thing is clear: {INSULT}",
    ],
)
def test_prose_with_a_colon_has_no_speakers(text):
    (finding,) = build("check").invoke({"text": text})["findings"]
    assert (finding["speaker"], finding["time"]) == (None, None)


@pytest.mark.parametrize(
    "path", ["/home/me/My Notes/a.txt", "C:\\a\\b.docx", "debate.srt", "~/a/b"]
)
def test_a_tool_says_that_a_path_is_not_read(path):
    assert "a path isn't read" in get_tools()[0].invoke({"text": path})
