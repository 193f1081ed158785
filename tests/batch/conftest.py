import csv
import json
import re

import pytest

from rhetograph.batch import run_batch

MODEL = "openai:gpt-5.4-mini"


class Job:
    """A file of numbered texts, the command that runs it, and what came of it."""

    def __init__(self, folder, server):
        self.file, self.out, self.server = folder / "in.csv", folder / "out.jsonl", server
        self.graph = "fallacy_zero_shot"

    def write(self, texts):
        if isinstance(texts, int):
            texts = [f"Claim <{number}> is popular." for number in range(1, texts + 1)]
        with self.file.open("w", newline="", encoding="utf-8") as file:
            rows = ([f"{number:03}", text] for number, text in enumerate(texts, 1))
            csv.writer(file).writerows([["id", "text"], *rows])

    def run(self, **settings):
        return run_batch(self.graph, self.file, self.out, **{"model": MODEL} | settings)

    def arguments(self, *more):
        return ["batch", self.graph, self.file, "--out", self.out, "--model", MODEL, *more]

    def records(self):
        return [json.loads(line) for line in self.out.read_text("utf-8").splitlines()]

    def column(self, key):
        return [record.get(key) for record in self.records()]

    def answer(self, respond):
        """Have the server reply with `respond(number of the claim)`, or else with a label."""
        self.server.respond = lambda request: respond(self.number(request)) or "ad_populum"

    def asked(self):
        return [self.number(request) for request in self.server.requests]

    @staticmethod
    def number(request):
        found = re.search(r"Claim \W*(?:lt;)?(\d+)", json.dumps(request["messages"]))
        return found and int(found[1])


@pytest.fixture
def job(tmp_path, server):
    return Job(tmp_path, server)
