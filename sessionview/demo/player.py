"""Plays the demo's text files into sessions.

A line `@verb argument` starts a step, and the lines up to the next one are its body. In a body `\\e` is the escape
character, and an edit is written as a diff whose hunks are parted by `…`.
"""

import random
import re
from datetime import datetime, time, timedelta
from pathlib import Path

import orjson

from sessionview.demo.log import make_uuid
from sessionview.demo.screenshot import screenshot
from sessionview.demo.script import Script

MODELS = {"opus": "claude-opus-5-6", "sonnet": "claude-sonnet-5-6", "haiku": "claude-haiku-4-5"}
TODO_STATUS = {"x": "completed", ">": "in_progress", " ": "pending"}
COMMIT_PROMPTS = ["Commit that.", "Looks right, commit it", "Good. Commit, please.", "Thanks, ship it"]


def build(config_dir: Path, now: float) -> None:
    """Write the demo history, whose newest session ends five minutes before `now`."""
    for name in "routine.txt", "showcases.txt":
        text = Path(__file__).with_name(name).read_text("utf-8").replace("\\e[", "\x1b[")
        for story in text.split("@session ")[1:]:
            for script in Player(story, _start(story, now)).sessions:
                script.save(config_dir)


def _start(story: str, now: float) -> float:
    """A story ends `now` or `4h` ago, or starts at a time such as `3d 10:26`. Work is done on weekdays."""
    when = story.partition(" | ")[0]
    if when == "now" or when.endswith("h"):
        ago = 300 if when == "now" else int(when.removesuffix("h")) * 3600
        return now - ago - Player(story, 0).script.clock
    days, hour = when.split("d ")
    day = datetime.fromtimestamp(now) - timedelta(int(days))
    if " | work/" in story:
        day -= timedelta(max(day.weekday() - 4, 0))
    return datetime.combine(day, time.fromisoformat(hour)).timestamp()


class Player:
    """One story, headed `when | folder | branch | model | title`. With no title, the session is automated."""

    def __init__(self, story: str, start: float) -> None:
        header, *steps = story.split("\n@")
        _, folder, branch, model, title = (field.strip() for field in header.split("|"))
        self.rng = random.Random(header)
        id = make_uuid(self.rng)
        cwd = f"/home/ada/{folder}"
        self.script = Script(cwd, id=id, start=start, branch=branch, model=MODELS[model], automated=not title)
        self.script.context += self.rng.randrange(4000, 40_000)
        self.sessions = [self.script.title(title) if title else self.script]
        self.files: dict[str, str] = {}
        self.mark: str | None = None
        for step in steps:
            head, _, body = step.rstrip().partition("\n")
            verb, _, argument = head.partition(" ")
            # The stories leave out the bulk of real work, but not its time or its tokens.
            self.script.context += self.rng.randrange(200, 2500)
            self.script.wait(self.rng.randrange(60, 400) if verb == "prompt" and self.script.tip else 6)
            self.play(verb, argument, body)

    def play(self, verb: str, argument: str, body: str) -> None:
        script = self.script
        text = f"{argument}\n{body}".strip()
        match verb:
            case "prompt" | "think" | "reply" | "queued" | "compact" | "recap":
                getattr(script, verb)(text)
            case "bash" | "grep" | "command":
                getattr(script, verb)(argument, body)
            case "read" | "write":
                self.files[argument] = body + "\n"
                getattr(script, verb)(argument, body + "\n")
            case "edit":
                self.edit(argument, body)
            case "fix":
                self.fix(argument, body)
            case "refused":
                self.refused(argument, body)
            case "slash":
                script.skill(argument)
            case "hook":
                self.hook(text)
            case "pull-request":
                self.pull_request(argument)
            case "fail":
                script.bash(argument, body, failed=True)
            case "glob":
                script.glob(argument, body.split())
            case "test":
                self.test(int(argument))
            case "commit":
                self.commit(argument)
            case "persisted":
                lines = (body.format(n=n, ms=self.rng.randrange(3, 40)) for n in range(1, 901))
                script.persisted(argument, "\n".join(lines))
            case "paste":
                script.prompt(text, screenshot())
            case "tool":
                name, _, fields = argument.partition(" ")
                script.tool(name, orjson.loads(fields), [{"type": "text", "text": body}])
            case "skill":
                details = {"success": True, "commandName": argument}
                script.tool("Skill", {"skill": argument}, f"Launching skill: {argument}", details)
            case "plan":
                script.tool("ExitPlanMode", {"plan": text}, "User has approved your plan.", {"plan": text})
            case "todos":
                todos = [{"content": line[4:], "status": TODO_STATUS[line[1]]} for line in body.splitlines()]
                script.tool("TodoWrite", {"todos": todos}, "Todos updated.", {"oldTodos": [], "newTodos": todos})
            case "ask":
                self.ask(argument, body)
            case "agent" | "background":
                type, _, description = argument.partition(" ")
                self.script = script.agent(description, body, type, background=verb == "background")
                self.script.model = MODELS["haiku"] if type == "Explore" else script.model
            case "meanwhile":
                self.sessions[-1].reply(text)
            case "report":
                self.script = self.sessions[-1].report(script, text)
            case "mark":
                self.mark = script.tip
            case "rewind":
                script.tip = self.mark
            case "fork":
                self.script = script.fork().wait(2400).title(argument, custom=True)
                self.sessions.append(self.script)
            case _:
                raise ValueError(f"unknown step @{verb}")

    def edit(self, path: str, diff: str) -> None:
        """Change a file that the story has read or written."""
        before = self.files[path]
        for old, new in map(_sides, diff.split("\n…\n")):
            if old not in self.files[path]:
                raise ValueError(f"{path} lacks {old!r}")
            self.files[path] = self.files[path].replace(old, new, 1)
        self.script.edit(path, before, self.files[path])

    def fix(self, place: str, diff: str) -> None:
        """Find and change a passage at `path:line` in a file too long to spell out."""
        path, line = place.split(":")
        before, after = _sides(diff)
        first = before.split("\n")[0]
        self.script.grep(max(re.findall(r"\w+", first), key=len), f"{place}:{first}").edit(path, before, after)
        details = self.script.records[-1]["toolUseResult"]
        details["originalFile"] = None
        for hunk in details["structuredPatch"]:
            hunk["oldStart"] += int(line) - 1
            hunk["newStart"] += int(line) - 1

    def refused(self, argument: str, diff: str) -> None:
        """An edit that the user rejects, as `path` or `path | feedback`."""
        path, _, feedback = argument.partition(" | ")
        old, new = _sides(diff)
        input = {"file_path": f"{self.script.cwd}/{path}", "old_string": old, "new_string": new}
        self.script.refuse(self.script.call("Edit", input), feedback)

    def hook(self, complaint: str) -> None:
        """A linter objects to the edit just made."""
        (result,) = self.script.records[-1]["message"]["content"]
        hook = {"hookName": "PostToolUse:Edit", "toolUseID": result["tool_use_id"]}
        self.script.attach("hook_non_blocking_error", **hook, stderr=complaint, exitCode=1)

    def pull_request(self, argument: str) -> None:
        number, _, title = argument.partition(" ")
        repository = f"example/{self.script.cwd.rpartition('/')[2]}"
        address = f"https://github.com/{repository}/pull/{number}"
        self.script.bash(f'git push -u origin HEAD && gh pr create --title "{title}" --fill', address)
        self.script.pull_request(repository, int(number))

    def test(self, count: int) -> None:
        passed = f"\x1b[1;32m{count} passed\x1b[0m"
        if "storefront" in self.script.cwd:
            self.script.bash("pnpm test", f"\x1b[1;36m RUN \x1b[0m vitest\n\n\x1b[2mTests\x1b[0m  {passed} ({count})")
        else:
            self.script.bash("pytest -q", f"\x1b[32m{'.' * count} [100%]\x1b[0m\n{passed} in {count / 37:.2f}s")

    def commit(self, subject: str) -> None:
        script = self.script
        sha = self.rng.randbytes(4).hex()[:7]
        script.wait(self.rng.randrange(120, 3000)).prompt(self.rng.choice(COMMIT_PROMPTS))
        script.bash(f'git commit -am "{subject}"', f"[{script.branch} {sha}] {subject}").reply(f"Committed as `{sha}`.")

    def ask(self, question: str, choices: str) -> None:
        """The user takes the first choice."""
        options = [dict(zip(("label", "description"), line.split(": "), strict=True)) for line in choices.splitlines()]
        input = {"questions": [{"question": question, "header": "Choice", "options": options, "multiSelect": False}]}
        answer = options[0]["label"]
        content = f'Your questions have been answered: "{question}"="{answer}".'
        self.script.tool("AskUserQuestion", input, content, {**input, "answers": {question: answer}})


def _sides(diff: str) -> tuple[str, str]:
    lines = diff.split("\n")
    before = "".join(f"{line[1:]}\n" for line in lines if not line.startswith("+"))
    after = "".join(f"{line[1:]}\n" for line in lines if not line.startswith("-"))
    return before, after
