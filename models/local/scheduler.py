"""One thread that runs a model for all its callers, gathering their work into shared passes."""

import atexit
import queue
import threading
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any

import torch
from torch import Tensor

from .decoding import Feed, Program
from .forward import Forward, Piece
from .prefix_cache import PrefixCache, between, shared_length
from .prefix_files import PrefixFiles

CACHE_BYTES = 400 * 10**6
ACTIVE_BYTES = 400 * 10**6
MOST_JOBS = 32
# Matrix products gain little from more rows, and jobs that are writing wait for each pass.
PASS_TOKENS = 256
# Less than this isn't worth waiting for, or keeping in a file.
_WORTHWHILE_TOKENS = 24


@dataclass(eq=False)
class Job:
    """A program at work on one sequence."""

    program: Program
    feed: Feed
    # How many of the first tokens hold nothing that a user wrote, and so may be kept on disk.
    fixed: int
    # The most tokens that it will add to its prompt.
    growth: int
    result: Future[Any] = field(default_factory=Future[Any])
    abandoned: bool = False
    tokens: list[int] = field(default_factory=list[int])
    past: list[Tensor] = field(default_factory=list[Tensor])
    # Of its tokens: the prompt's, those that the cache had, and those that are in `past`.
    prompt: int = 0
    cached: int = 0
    done: int = 0


class Scheduler:
    """Takes jobs from any thread. A new job joins the next pass, whatever the others are at."""

    def __init__(self, forward: Forward, files: PrefixFiles, token_bytes: int) -> None:
        self._forward, self._files, self._token_bytes = forward, files, token_bytes
        self._cache = PrefixCache(CACHE_BYTES)
        self._arrivals: queue.SimpleQueue[Job | None] = queue.SimpleQueue()
        self._waiting: list[Job] = []
        self._active: list[Job] = []
        self._thread = threading.Thread(target=self._serve, name="rhetograph-model", daemon=True)
        self._thread.start()
        # A thread that is inside torch when the interpreter ends aborts the process.
        atexit.register(self._stop)

    def submit(self, program: Program, *, fixed: int, growth: int) -> Job:
        """Start `program`. Its result, or its exception, arrives in the job's `result`."""
        try:
            feed = next(program)
        except StopIteration as finished:
            job = Job(program, Feed([]), fixed, growth)
            job.result.set_result(finished.value)
            return job
        job = Job(program, feed, fixed, growth, tokens=list(feed.tokens), prompt=len(feed.tokens))
        self._arrivals.put(job)
        return job

    def _stop(self) -> None:
        self._arrivals.put(None)
        self._thread.join()

    def _serve(self) -> None:
        with torch.inference_mode():
            while self._receive():
                try:
                    self._admit()
                    self._step()
                except Exception as error:
                    # The callers hear of it, and the thread lives on for later ones.
                    for job in self._active or self._waiting:
                        if not job.result.done():
                            job.result.set_exception(error)

    def _receive(self) -> bool:
        for jobs in (self._active, self._waiting):
            jobs[:] = [job for job in jobs if not (job.abandoned or job.result.done())]
        while not (self._arrivals.empty() and (self._active or self._waiting)):
            job = self._arrivals.get()
            if job is None:
                return False
            self._waiting.append(job)
        return True

    def _admit(self) -> None:
        is_full = False
        for job in list(self._waiting):
            if len(self._active) >= MOST_JOBS:
                return
            past = self._known(job)
            known = sum(chunk.shape[3] for chunk in past)
            reading = [other for other in self._active if other.done < other.prompt]
            if any(
                shared_length(job.tokens, other.tokens) >= known + _WORTHWHILE_TOKENS
                for other in reading
            ):
                # Another job is reading the same beginning, which will soon be in the cache.
                continue
            held = sum(other.prompt - other.cached + other.growth for other in self._active)
            needed = job.prompt - known + job.growth
            # A short question on a long text that was just read skips the queue: by its turn,
            # the texts ahead of it would have pushed its own out of the cache.
            is_follow_up = known - job.fixed > PASS_TOKENS and needed <= PASS_TOKENS
            if not is_follow_up:
                is_full |= held > 0 and (held + needed) * self._token_bytes > ACTIVE_BYTES
                if is_full:
                    continue
            job.past, job.cached, job.done = past, known, known
            self._waiting.remove(job)
            self._active.append(job)

    def _known(self, job: Job) -> list[Tensor]:
        # The last token is always run, since its logits are needed.
        tokens, fixed = job.tokens[:-1], job.tokens[: job.fixed]
        past = self._cache.find(tokens)
        if job.fixed - sum(chunk.shape[3] for chunk in past) >= _WORTHWHILE_TOKENS:
            stored = self._files.load(fixed)
            if stored is not None:
                self._cache.add(fixed, [stored])
                return self._cache.find(tokens)
        return past

    def _step(self) -> None:
        budget = PASS_TOKENS
        chosen: list[tuple[Job, Piece]] = []
        # The least work first, so that a long prompt holds up neither writers nor short questions.
        for job in sorted(self._active, key=lambda job: len(job.tokens) - job.done):
            if budget <= 0:
                break
            tokens = job.tokens[job.done : job.done + budget]
            is_last = job.done + len(tokens) == len(job.tokens)
            feed = job.feed if is_last else Feed([], [], [])
            chosen.append((job, Piece(job.past, tokens, feed.paths, feed.candidates)))
            budget -= len(tokens) + len(feed.paths)
        results = self._forward([piece for _, piece in chosen])
        for (job, _), (fresh, logits) in zip(chosen, results, strict=True):
            self._advance(job, fresh, logits)

    def _advance(self, job: Job, fresh: Tensor, logits: Tensor) -> None:
        was_reading = job.done < job.prompt
        job.done += fresh.shape[3]
        # Small chunks are merged, or attention would gather hundreds of them in every layer.
        if job.past and job.past[-1].shape[3] < 32:
            fresh = torch.cat([job.past.pop(), fresh], dim=3)
        job.past.append(fresh)
        if job.done < len(job.tokens):
            return
        if was_reading:
            self._cache.add(job.tokens, job.past)
            if job.fixed >= _WORTHWHILE_TOKENS:
                self._files.save(job.tokens[: job.fixed], between(job.past, 0, job.fixed))
        try:
            job.feed = job.program.send(logits)
            job.tokens += job.feed.tokens
        except StopIteration as finished:
            self._cache.add(job.tokens, job.past)
            job.past = []
            job.result.set_result(finished.value)
        except Exception as error:
            job.result.set_exception(error)
