import queue
import threading

import torch

from rhetograph.models.local import scheduler
from rhetograph.models.local.decoding import Feed

TEXTS, LENGTH, QUESTIONS = 8, 1000, 4


def test_long_texts_that_overflow_the_cache_are_read_once_for_all_their_questions(monkeypatch):
    # A token takes one byte, so each of these holds two texts.
    monkeypatch.setattr(scheduler, "CACHE_BYTES", 2500)
    monkeypatch.setattr(scheduler, "ACTIVE_BYTES", 2500)
    all_sent, finished, read = threading.Event(), queue.SimpleQueue(), []

    def forward(pieces):
        all_sent.wait()
        lengths = [len(piece.tokens) for piece in pieces]
        read.extend(lengths)
        return [(torch.zeros(1, 1, 1, n, 1, dtype=torch.uint8), None) for n in lengths]

    def program(text, question):
        yield Feed([text] * LENGTH + [100 + question] * 10)

    def ask(text, question):
        if question == QUESTIONS:
            finished.put(text)
            return
        job = running.submit(program(text, question), fixed=0, growth=2)
        job.result.add_done_callback(lambda _: ask(text, question + 1))

    running = scheduler.Scheduler(forward, None, token_bytes=1)
    for text in range(TEXTS):
        ask(text, 0)
    all_sent.set()
    assert {finished.get(timeout=30) for _ in range(TEXTS)} == set(range(TEXTS))
    assert sum(read) == TEXTS * (LENGTH + 10 * QUESTIONS)
