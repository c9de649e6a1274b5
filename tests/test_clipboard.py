import base64
import shutil
import subprocess
import sys
import tempfile

import pytest

from sessionview import clipboard

TEXT = "naïve 连接\n\tsecond line\n"
TMUX = shutil.which("tmux")

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="elsewhere there is a real clipboard to disturb")


@pytest.fixture
def program(home, monkeypatch):
    """Install a stand-in that records its arguments and input. No other program is on the PATH."""
    monkeypatch.setenv("PATH", str(home / "bin"))

    def install(name, ending="exit 0"):
        script = home / "bin" / name
        script.write_text(f'#!/bin/sh\necho "$@" >> ~/{name}.args\n/bin/cat > ~/{name}.input\n{ending}\n')
        script.chmod(0o755)

    return install


def copy(text=TEXT):
    written = []
    return clipboard.copy(text, written.append), "".join(written)


def osc52(text):
    return f"\x1b]52;c;{base64.b64encode(text.encode()).decode()}\a"


@pytest.mark.parametrize(
    ("variable", "name", "encoding"),
    [
        ("WAYLAND_DISPLAY", "wl-copy", "utf-8"),
        ("DISPLAY", "xclip", "utf-8"),
        ("DISPLAY", "xsel", "utf-8"),
        ("WSL_DISTRO_NAME", "clip.exe", "utf-16-le"),
    ],
)
def test_a_local_program_gets_the_exact_text(home, program, monkeypatch, variable, name, encoding):
    program(name)
    monkeypatch.setenv(variable, "set")
    assert copy() == ("Copied 2 lines", "")
    assert (home / f"{name}.input").read_bytes() == TEXT.encode(encoding)


def test_over_ssh_the_terminal_is_asked_and_success_is_not_claimed(home, program, monkeypatch):
    program("xclip")
    monkeypatch.setenv("DISPLAY", "set")
    monkeypatch.setenv("SSH_CONNECTION", "set")
    assert copy("ls") == ("Sent 2 characters to the terminal's clipboard, if it allows that", osc52("ls"))
    assert not (home / "xclip.input").exists()


@pytest.mark.parametrize("ending", ["exit 1", "exec /bin/sleep 600"])
def test_a_program_that_fails_or_hangs_is_passed_over(program, monkeypatch, ending):
    program("xclip", ending)
    monkeypatch.setenv("DISPLAY", "set")
    monkeypatch.setattr(clipboard, "PATIENCE", 0.2)
    assert copy()[1] == osc52(TEXT)


def test_too_much_for_the_terminal_points_to_export(program):
    assert copy("x" * 100_000) == (
        "Not copied: 100 kB is too much for a terminal's clipboard; export it to a file with e",
        "",
    )
    assert len(copy("x" * clipboard.OSC52_LIMIT)[1]) <= 100_000


def test_no_control_code_is_copied(program):
    assert copy("\x1b[31mls\x1b[0m\x1b[201~\r\n\trm\x03\x9b")[1] == osc52("ls\n\trm\ufffd\ufffd")
    assert copy("\x1b[201~") == ("Nothing to copy", "")


def test_nothing_leaves_the_clipboard_alone(program):
    assert copy("") == ("Nothing to copy", "")


def test_an_old_tmux_gets_a_buffer_and_the_sequence(home, program, monkeypatch):
    program("tmux", '[ "$2" != -w ]')
    monkeypatch.setenv("TMUX", "set")
    assert copy()[1] == osc52(TEXT)
    assert (home / "tmux.args").read_text() == "load-buffer -w -\nload-buffer -\n"


@pytest.mark.skipif(not TMUX, reason="tmux is not installed")
def test_inside_tmux_the_text_reaches_its_buffer(home, program, monkeypatch):
    (home / "bin/tmux").symlink_to(TMUX)
    with tempfile.TemporaryDirectory() as folder:
        tmux = [TMUX, "-S", f"{folder}/socket", "-f", "/dev/null"]
        subprocess.run([*tmux, "new-session", "-d", "/bin/cat"], check=True)
        try:
            monkeypatch.setenv("TMUX", f"{folder}/socket,0,0")
            assert copy() == ("Copied 2 lines to tmux's buffer, and to the clipboard if tmux passes it on", "")
            assert subprocess.check_output([*tmux, "show-buffer"]) == TEXT.encode()
            assert copy("x" * 100_000)[0].startswith("Copied to tmux's buffer, but 100 kB is too much")
        finally:
            subprocess.run([*tmux, "kill-server"], check=True)
