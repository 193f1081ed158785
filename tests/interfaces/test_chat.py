import os
import pty
import shutil
import signal
import sqlite3
import subprocess
import threading
from contextlib import closing

import pytest
from released import scene

from rhetograph.interfaces.chat_threads import open_threads
from support.chatting import PASTED, SUMMARY, chats, relayed, router
from support.processes import BIN
from support.reviewer import ARTICLE, POPULAR
from support.server import fault

CHAT = ("chat", "--model", "openai:local", "--set", "tool_calling=off")


@pytest.fixture
def model(server):
    model = router(lambda messages: "It insults." if "second" in messages[-1].text else SUMMARY)
    server.respond = relayed(model)
    return model


def test_a_thread_is_kept_resumed_listed_and_deleted(cli, model, home):
    first = cli(*CHAT, "--thread", "tonic", stdin=f'"""{PASTED}\n"""\n\n/quit\nUnread.'.encode())
    assert first.code == 0
    assert first.out.startswith(f"{SUMMARY}\n\n1. Ad populum")
    assert "rhetograph chat --thread tonic" in first.err
    second = cli(*CHAT, "--resume", stdin=b"Why is the second one name calling?\n")
    assert second.out == "It insults.\n\n"
    assert ARTICLE in chats(model)[-1][1].text
    cli(*CHAT, stdin=b"Hello!\n")
    assert len(chats(model)[-1]) == 2
    latest, older = cli("chat", "--list").out.splitlines()
    assert latest.endswith("Hello!")
    assert older.startswith("tonic ")
    assert cli("chat", "--delete", "tonic").code == 0
    assert cli("chat", "--list").out.splitlines() == [latest]
    assert not any(b"parrot" in path.read_bytes() for path in home.glob("chats/threads.sqlite*"))


def test_control_characters_are_spelled_out(cli, model):
    printed = cli(*CHAT, stdin=f"Check this: \x1b[2J[bold] {POPULAR}".encode()).out
    assert "\\x1b[2J[bold]" in printed
    assert "\x1b" not in printed


def test_a_broken_model_exits_1(cli, server):
    server.script(fault(401))
    outcome = cli(*CHAT, stdin=b"Hello!\n")
    assert (outcome.code, outcome.out) == (1, "")
    assert "API key" in outcome.err


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--resume"], "no thread to resume"),
        (["--thread", "../up"], "letters, digits"),
        (["--delete", "gone"], "no threads"),
        (["--evidence", "gone"], "gone"),
        (["--list", "--resume"], "only one"),
        (["--thread", "busy"], "open in another chat"),
    ],
)
def test_bad_usage_exits_2(cli, arguments, cause):
    with open_threads() as threads, threads.holding("busy"):
        outcome = cli("chat", *arguments)
    assert outcome.code == 2
    assert cause in outcome.err


def test_a_newer_or_damaged_file_is_refused_and_left_alone(cli, home):
    assert cli("chat", "--list").code == 0
    path = home / "chats" / "threads.sqlite"
    with closing(sqlite3.connect(path)) as connection:
        assert connection.execute("PRAGMA user_version").fetchone() == (1,)
        connection.execute("PRAGMA user_version = 2")
    assert "Upgrade" in cli("chat", "--list").err
    path.write_bytes(b"not a database" * 100)
    assert "Move the file away" in cli("chat", "--list").err
    assert path.read_bytes() == b"not a database" * 100


def sql(home, statement):
    with closing(sqlite3.connect(home / "chats" / "threads.sqlite")) as connection, connection:
        return connection.execute(statement).fetchall()


def test_storage_grows_in_line_with_the_turns(cli, model, home):
    sizes = []
    for _ in range(2):
        assert cli(*CHAT, "--thread", "long", stdin=b"Hello!\n" * 6).code == 0
        [[kept]] = sql(home, "SELECT sum(length(checkpoint)) FROM checkpoints")
        sizes.append(kept + sql(home, "SELECT total(length(value)) FROM writes")[0][0])
    assert sizes[0] < sizes[1] < 2 * sizes[0]
    assert len(chats(model)[-1]) == 2 * 12


def test_the_checkpoints_of_an_earlier_release_are_kept(cli, model, home):
    shutil.copytree(scene.HERE / "fixtures/home/chats", home / "chats")
    before = sql(home, "SELECT checkpoint_id, checkpoint FROM checkpoints")
    assert cli(*CHAT, "--thread", "tonic", stdin=b"Hello!\n" * 3).code == 0
    assert set(before) < set(sql(home, "SELECT checkpoint_id, checkpoint FROM checkpoints"))


@pytest.mark.parametrize(
    "damage", ["checkpoint = substr(checkpoint, 1, 90)", "checkpoint = x'80'", "metadata = x'7b'"]
)
def test_a_damaged_turn_is_named_and_the_earlier_ones_go_on(cli, model, home, damage):
    cli(*CHAT, "--thread", "tonic", stdin=b"Hello!\nThanks!\n")
    last = "checkpoint_id = (SELECT max(checkpoint_id) FROM checkpoints)"
    sql(home, f"UPDATE checkpoints SET {damage} WHERE {last}")
    outcome = cli(*CHAT, "--resume", stdin=b"Hi!\nBye!\n")
    assert (outcome.code, "threads.sqlite is damaged" in outcome.err) == (0, True)
    assert [each.text for each in chats(model)[-1][1::2]] == ["Hello!", "Hi!", "Bye!"]
    sql(home, f"UPDATE checkpoints SET {damage}")
    outcome = cli(*CHAT, "--resume", stdin=b"Hi!\n")
    assert (outcome.code, str(home) in outcome.err) == (1, True)
    assert "rhetograph chat --delete tonic" in outcome.err
    assert cli("chat", "--delete", "tonic").code == 0


@pytest.mark.parametrize(
    ("pragma", "cure"), [("max_page_count = 1", "Free some space"), ("query_only = 1", "writable")]
)
def test_a_full_or_read_only_disk_loses_no_thread(cli, model, monkeypatch, pragma, cure):
    def limited(*arguments, **options):
        connection = connect(*arguments, **options)
        connection.execute(f"PRAGMA {pragma}")
        return connection

    cli(*CHAT, "--thread", "tonic", stdin=b"Hello!\n")
    with monkeypatch.context() as patch:
        connect = sqlite3.connect
        patch.setattr("sqlite3.connect", limited)
        outcome = cli(*CHAT, "--resume", stdin=b"What now? " + b"?" * 50_000)
    assert (outcome.code, cure in outcome.err, "Move" in outcome.err) == (1, True, False)
    assert "threads.sqlite" in outcome.err
    assert cli(*CHAT, "--resume", stdin=b"Thanks!\n").code == 0
    assert chats(model)[-1][1].text == "Hello!"


@pytest.mark.slow
def test_at_a_terminal_ctrl_c_stops_a_turn_and_a_paste_is_one_message(server, model):
    respond, asked, interrupted = server.respond, threading.Event(), threading.Event()

    def held(request):
        asked.set()
        interrupted.wait(60)
        return respond(request)

    def read_until(words):
        shown = b""
        while words.encode() not in shown:
            shown += os.read(terminal, 4096)
        return shown.decode()

    server.respond = held
    terminal, far_end = pty.openpty()
    ends = dict.fromkeys(["stdin", "stdout", "stderr"], far_end)
    process = subprocess.Popen(
        [BIN / "rhetograph", *CHAT], env=os.environ | {"TERM": "xterm"}, **ends
    )
    os.close(far_end)
    try:
        read_until("> ")
        os.write(terminal, b"Hello!\r")
        assert asked.wait(60)
        process.send_signal(signal.SIGINT)
        read_until("stopping")
        interrupted.set()
        assert SUMMARY not in read_until("> ")
        os.write(terminal, f"\x1b[200~{PASTED}\x1b[201~\r".encode())
        assert "2. Name calling" in read_until("heated one true")
        os.write(terminal, b"/quit\r")
        assert process.wait(60) == 0
    finally:
        process.kill()
        os.close(terminal)
