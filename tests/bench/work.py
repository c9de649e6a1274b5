"""Random work for a session, weighted to give the mix of bytes and line sizes seen in real Claude Code histories."""

import math

import orjson

from sessionview.demo.script import image_block

COMMANDS = ["pytest -q {}", "git diff {}", "ruff check {}", "sed -n 1,80p {}", "python {}", "git log -p -3 {}"]
COMPACT_AT = 165_000


class Work:
    """Fills one script. `lean` work has small tool calls and no images, subagents or request logs."""

    def __init__(self, script, corpus, lean=False):
        self.script, self.corpus, self.rng, self.lean = script, corpus, corpus.rng, lean
        self.bulk = 0.1 if lean else 1
        self.logged = not lean and self.rng.random() < 0.1
        self.side_bytes = 0
        self._bytes = self._counted = 0

    @property
    def size(self):
        """Bytes in the session's own file."""
        records = self.script.records
        self._bytes += sum(len(orjson.dumps(record)) + 1 for record in records[self._counted :])
        self._counted = len(records)
        return self._bytes

    def fill(self, size, own=False):
        """Add turns up to `size` bytes; with `own`, not counting the side files."""

        def room():
            return size - self.size - (0 if own else self.side_bytes)

        self.turn(room)
        while room() > 0:
            self.turn(room)

    def turn(self, room=lambda: math.inf, steps=None):
        script, corpus, rng = self.script, self.corpus, self.rng
        before, text = script.tip, corpus.prose(220)
        image = corpus.png(200_000) if not self.lean and rng.random() < 0.028 else None
        script.wait(rng.expovariate(1 / 90)).prompt(text, image)
        if before is None:
            script.attach("skill_listing", content=corpus.prose(3000 * self.bulk), isInitial=True)
        if self.logged:
            self._log_request(text, first=before is None)
        for _ in range(int(rng.expovariate(1 / 8.5)) if steps is None else steps):
            if room() <= 0:
                break
            self.step()
        if rng.random() < 0.3:
            script.think(corpus.prose(450))
        script.reply(corpus.markdown(1500 * self.bulk)).system("turn_duration", durationMs=rng.randint(2000, 300_000))
        if rng.random() < 0.03:
            script.command(rng.choice(["/context", "/model opus", "!git status"]), corpus.prose(100))
        if before and rng.random() < 0.005 and room() > 0:
            script.tip = before
            self.turn(room)

    def step(self):
        """One reply that calls a tool."""
        script, corpus, rng, bulk = self.script, self.corpus, self.rng, self.bulk
        if rng.random() < 0.2:
            script.think(corpus.prose(450))
        if rng.random() < 0.25:
            script.reply(corpus.prose(350))
        kind = rng.random()
        if kind < 0.27:
            script.read(*corpus.code(3300 * bulk))
        elif kind < 0.59:
            command = rng.choice(COMMANDS).format(rng.choice(corpus.modules)[0])
            script.bash(command, corpus.output(1400 * bulk), failed=rng.random() < 0.08)
        elif kind < 0.78:
            script.edit(*corpus.change(4800 * bulk))
        elif kind < 0.82:
            script.write(*corpus.code(6000 * bulk))
        elif kind < 0.92:
            script.grep(corpus.title().split()[-1], corpus.matches(1000 * bulk))
        elif kind < 0.95:
            script.glob("src/**/*.py", [path for path, _ in rng.sample(corpus.modules, 12)])
        elif kind < 0.96:
            subject = corpus.title()
            script.bash(f'git commit -am "{subject}"', f"[{script.branch} {rng.getrandbits(28):07x}] {subject}")
        elif kind < 0.985 or self.lean:
            todos = [
                {"content": corpus.title(), "status": status} for status in ("completed", "in_progress", "pending")
            ]
            script.tool("TodoWrite", {"todos": todos}, "Todos updated.", {"oldTodos": [], "newTodos": todos})
        elif kind < 0.9883:
            self._screenshot()
        elif kind < 0.989:
            output = "".join(corpus.output(8000) for _ in range(10))
            self.side_bytes += len(output)
            script.persisted("pytest -v", output)
        elif script.agent_id is None:
            self._delegate()
        if rng.random() < 0.03:
            script.attach("task_reminder", content=corpus.prose(600 * bulk))
        if script.context > COMPACT_AT and not self.lean:
            script.compact(corpus.markdown(4000))

    def _screenshot(self):
        block = image_block(self.corpus.png(200_000))
        details = {"type": "image", "file": {"base64": block["source"]["data"], "type": "image/png"}}
        self.script.tool("Read", {"file_path": f"{self.script.cwd}/screenshot.png"}, [block], details)

    def _delegate(self):
        child = self.script.agent(self.corpus.title(), self.corpus.prose(600))
        work = Work(child, self.corpus)
        for _ in range(self.rng.randint(2, 16)):
            work.step()
        self.script.report(child, self.corpus.markdown(1500), background=self.rng.random() < 0.3)
        self.side_bytes += work.size + work.side_bytes

    def _log_request(self, text, first):
        script, digest = self.script, self.rng.randbytes(32).hex()
        if first:
            tools = [{"name": f"Tool{n}", "description": self.corpus.prose(3000)} for n in range(20)]
            script.raw({"type": "api-request-shape", "sessionId": script.id, "shape": {"tools": tools}})
        message = {"role": "user", "content": [{"type": "text", "text": text}]}
        script.raw({"type": "api-request-blob", "sessionId": script.id, "hash": digest, "message": message})
        script.raw({"type": "api-request", "sessionId": script.id, "params": {"model": script.model}, "tail": [digest]})
