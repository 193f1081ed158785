import re
import time
from collections import Counter

from rhetograph.models.backends.base import Reply
from rhetograph.models.backends.embedded import EmbeddedBackend
from rhetograph.schemas.results import Usage
from support import SMALL_MODEL

CALLS_A_ROW = 6


def test_no_spare_row_comes_between_the_calls_of_another(job, monkeypatch):
    calls, begun = Counter(), []

    def send(_, request):
        calls[re.search(r"Claim (\d+)", str(request.messages))[1]] += 1
        begun.append(sum(count < CALLS_A_ROW for count in list(calls.values())))
        time.sleep(0.01)
        return Reply(text='{"label": "No"}', usage=Usage(calls=1))

    monkeypatch.setattr(EmbeddedBackend, "send", send)
    job.graph = "persuasion_multitask"
    job.write([f"Claim {number} is popular." for number in range(10)])
    job.run(model=SMALL_MODEL, answers="scored", concurrency=4)
    assert job.column("status") == ["ok"] * 10
    assert max(begun) <= 4
