"""Random work for a session, weighted to give the mix of records and bytes of real Claude Code histories.

The weights and sizes follow 286 published transcripts. `python -m tests.bench.mix FOLDER...` compares histories.
"""

import base64
import math

import orjson

from sessionview.demo.script import image_block

COMMANDS = ["pytest -q {}", "git diff {}", "ruff check {}", "sed -n 1,80p {}", "python {}", "git log -p -3 {}"]
COMPACT_AT = 165_000
CALLS_PER_TURN = 12
LONGEST_ORIGINAL = 10_000
"""Current clients leave a longer file's former text out of an edit's record."""


class Work:
    """Fills one script. `lean` work has small tool calls and no images, subagents or bookkeeping."""

    def __init__(self, script, corpus, lean=False):
        self.script = script
        self.corpus = corpus
        self.rng = corpus.rng
        self.lean = lean
        self.bulk = 0.1 if lean else 1
        self.has_hooks = not lean and self.rng.random() < 0.6
        self.logs_requests = not lean and self.rng.random() < 0.05
        self.omits_originals = self.rng.random() < 0.3
        self.files = {}
        """The present text of each file that it has changed."""
        self.tasks = 0
        self.side_bytes = 0
        self._bytes = 0
        self._counted = 0
        self._calls = {self._bash: 42, self._edit: 20, self._read: 18, self._grep: 6, self._task: 7, self._write: 2}
        self._calls |= {self._commit: 1.5, self._glob: 1}
        if not lean:
            self._calls |= {self._screenshot: 0.04, self._persisted: 0.07}
        if not lean and script.agent_id is None:
            self._calls[self.delegate] = 1.5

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
        before = script.tip
        self._prompt()
        if steps is None:
            steps = int(rng.expovariate(1 / CALLS_PER_TURN))
        for _ in range(steps):
            if room() <= 0:
                break
            self.step()
        if rng.random() < 0.3:
            self._think()
        script.reply(corpus.markdown(900 * self.bulk))
        if self.has_hooks:
            script.system("stop_hook_summary", hookCount=1, hookInfos=[{"command": "lint.sh"}], hookErrors=[])
        script.system("turn_duration", durationMs=rng.randint(2000, 300_000))
        if rng.random() < 0.1:
            script.command(rng.choice(["/context", "/model opus", "!git status"]), corpus.prose(100))
        if before and rng.random() < 0.005 and room() > 0:
            script.tip = before
            self.turn(room)

    def step(self):
        """One reply that calls a tool."""
        script, corpus, rng = self.script, self.corpus, self.rng
        if rng.random() < 0.22:
            self._think()
        if rng.random() < 0.4:
            script.reply(corpus.prose(150))
        (call,) = rng.choices(list(self._calls), list(self._calls.values()))
        call()
        if self.has_hooks:
            for _ in range(rng.randint(2, 6)):
                self._progress("hook_progress", hookEvent="PostToolUse", hookName="PostToolUse", command="lint.sh")
        if rng.random() < 0.06:
            script.attach("task_reminder", content=corpus.prose(700 * self.bulk))
        if script.context > COMPACT_AT and not self.lean:
            script.compact(corpus.markdown(4000))

    def delegate(self):
        child = self.script.agent(self.corpus.title(), self.corpus.prose(1200))
        work = Work(child, self.corpus)
        work.has_hooks = self.has_hooks
        for _ in range(self.rng.randint(2, 16)):
            work.step()
        if self.has_hooks:
            messages = [record for record in child.records if record["type"] in ("user", "assistant")]
            for record in messages[:10]:
                echo = {key: record[key] for key in ("type", "message", "uuid", "timestamp")}
                self._progress("agent_progress", message=echo, prompt=self.corpus.prose(1200))
        self.script.report(child, self.corpus.markdown(2500), background=self.rng.random() < 0.3)
        self.side_bytes += work.size + work.side_bytes

    def _prompt(self):
        script, corpus, rng = self.script, self.corpus, self.rng
        is_first = script.tip is None
        text = corpus.markdown(5000 * self.bulk) if is_first and rng.random() < 0.25 else corpus.prose(220)
        image = corpus.png(200_000) if not self.lean and rng.random() < 0.025 else None
        script.wait(rng.expovariate(1 / 90)).prompt(text, image)
        if is_first:
            script.attach("skill_listing", content=corpus.prose(7000 * self.bulk), isInitial=True)
        if self.lean:
            return
        snapshot = {"messageId": script.tip, "trackedFileBackups": {}}
        script.raw({"type": "file-history-snapshot", "messageId": script.tip, "snapshot": snapshot})
        script.raw({"type": "last-prompt", "lastPrompt": text[:200], "sessionId": script.id})
        script.raw({"type": "permission-mode", "permissionMode": "default", "sessionId": script.id})
        if self.logs_requests:
            self._log_request(text, is_first)

    def _think(self):
        """Most thinking is stored as a signature alone."""
        self.script.think(self.corpus.prose(500) if self.rng.random() < 0.2 else "")
        signature = self.rng.randbytes(int(self.corpus.around(2000 * self.bulk)))
        self.script.records[-1]["message"]["content"][0]["signature"] = base64.b64encode(signature).decode()

    def _progress(self, kind, **data):
        call = f"toolu_{self.rng.randbytes(12).hex()}"
        self.script.system("", data={"type": kind, **data}, parentToolUseID=call, toolUseID=call)
        record = self.script.records[-1]
        record["type"] = "progress"
        del record["subtype"]

    def _bash(self):
        command = self.rng.choice(COMMANDS).format(self.rng.choice(self.corpus.modules)[0])
        output = self.corpus.output(1100 * self.bulk)
        if self.has_hooks and self.rng.random() < 0.25:
            self._progress("bash_progress", output=output[-200:], fullOutput=output)
        self.script.bash(command, output, failed=self.rng.random() < 0.08)

    def _read(self):
        if self.files and self.rng.random() < 0.1:
            path = self.rng.choice(list(self.files)[-8:])
            self.script.read(path, self.files[path])
        else:
            path, text = self.corpus.code(3600 * self.bulk)
            self.script.read(f"vendor/{path}", text)

    def _edit(self):
        """Most edits return to a file that was changed a moment ago."""
        if self.files and self.rng.random() < 0.7:
            path = self.rng.choice(list(self.files)[-8:])
            before = self.files[path]
        else:
            path, text = self.corpus.code(22_000 * self.bulk)
            before = self.files.get(path, text)
        self.files[path] = self.corpus.edited(before)
        self.script.edit(path, before, self.files[path])
        if self.omits_originals and len(before) > LONGEST_ORIGINAL:
            self.script.records[-1]["toolUseResult"]["originalFile"] = None

    def _write(self):
        path, text = self.corpus.code(7000 * self.bulk)
        path = path.replace(".py", f"_{self.rng.getrandbits(24):x}.py")
        self.files[path] = text
        self.script.write(path, text)

    def _grep(self):
        self.script.grep(self.corpus.title().split()[-1], self.corpus.matches(800 * self.bulk))

    def _glob(self):
        self.script.glob("src/**/*.py", [path for path, _ in self.rng.sample(self.corpus.modules, 12)])

    def _commit(self):
        subject = self.corpus.title()
        output = f"[{self.script.branch} {self.rng.getrandbits(28):07x}] {subject}"
        self.script.bash(f'git commit -am "{subject}"', output)

    def _task(self):
        if not self.tasks or self.rng.random() < 0.3:
            self.tasks += 1
            task = {"id": str(self.tasks), "subject": self.corpus.title()}
            self.script.tool("TaskCreate", {"subject": task["subject"]}, "Task created.", {"task": task})
        else:
            update = {"taskId": str(self.tasks), "status": "completed"}
            self.script.tool("TaskUpdate", update, "Task updated.", {"taskId": update["taskId"]})

    def _screenshot(self):
        block = image_block(self.corpus.png(200_000))
        details = {"type": "image", "file": {"base64": block["source"]["data"], "type": "image/png"}}
        self.script.tool("Read", {"file_path": f"{self.script.cwd}/screenshot.png"}, [block], details)

    def _persisted(self):
        output = "".join(self.corpus.output(8000) for _ in range(10))
        self.side_bytes += len(output)
        self.script.persisted("pytest -v", output)

    def _log_request(self, text, is_first):
        script = self.script
        digest = self.rng.randbytes(32).hex()
        if is_first:
            tools = [{"name": f"Tool{n}", "description": self.corpus.prose(3000)} for n in range(20)]
            script.raw({"type": "api-request-shape", "sessionId": script.id, "shape": {"tools": tools}})
        message = {"role": "user", "content": [{"type": "text", "text": text}]}
        script.raw({"type": "api-request-blob", "sessionId": script.id, "hash": digest, "message": message})
        script.raw({"type": "api-request", "sessionId": script.id, "params": {"model": script.model}, "tail": [digest]})
