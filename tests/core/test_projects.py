"""A repository is one project with all its worktrees, and projects with one name are told apart."""

import shutil
import unicodedata

import pytest

from sessionview import config
from sessionview.demo.script import Script
from sessionview.index.projects import short_names
from tests.agents.writers import Codex
from tests.conftest import indexed
from tests.core.support import listed


def projects():
    return {session.cwd: session.project for session in indexed().sessions.values()}


def link(repository, worktree):
    """The files that `git worktree add` leaves."""
    own = repository / ".git/worktrees" / worktree.name
    own.mkdir(parents=True)
    (worktree / "src").mkdir(parents=True)
    (own / "gitdir").write_text(f"{worktree}/.git\n")
    (worktree / ".git").write_text(f"gitdir: {own}\n")


@pytest.mark.parametrize(
    ("cwd", "project"),
    [
        ("/home/ada/shop/.claude/worktrees/3", "/home/ada/shop"),
        ("/home/ada/shop/.claude/worktrees/3/src", "/home/ada/shop"),
        ("/home/ada/shop/.worktrees/feat/login", "/home/ada/shop"),
        ("/home/ada/shop.worktrees/login", "/home/ada/shop"),
        ("/home/ada/shop-worktrees/login", "/home/ada/shop"),
        ("/home/ada/my-worktrees/login", "/home/ada/my-worktrees/login"),
        ("/home/ada/shop/worktrees/login", "/home/ada/shop"),
        ("/home/ada/.codex/worktrees/ab12/shop", "/home/ada/shop"),
        ("/home/ada/.codex/worktrees/ab12/shop/src", "/home/ada/shop"),
        ("/home/ada/worktrees/shop/2026-feat/login", "/home/ada/shop"),
        ("/home/ada/.worktrees/shop/login", "/home/ada/shop"),
        ("/home/ada/shop/.build/run-1/cwd", "/home/ada/shop"),
        ("/srv/blog/.claude/worktrees/3", "/srv/blog"),
        ("C:\\code\\blog\\.claude\\worktrees\\3", "C:/code/blog"),
        ("/home/ada/.codex/worktrees/ab12/blog", "/home/ada/.codex/worktrees/blog"),
        ("/home/ada/shop/src", "/home/ada/shop/src"),
        ("/home/ada/.config/nvim", "/home/ada/.config/nvim"),
        ("/home/ada/Shop", "/home/ada/Shop"),
    ],
)
def test_a_removed_worktree_is_known_by_its_path(root, cwd, project):
    for directory in ("/home/ada", "/home/ada/shop", cwd):
        Script(cwd=directory).prompt("go").save(root)
    assert projects()[cwd] == project


def test_a_worktree_is_not_guessed_into_one_of_two_namesakes(home):
    for cwd in ("/work/shop", "/play/shop", "/u/.codex/worktrees/ab12/shop", "/u/.codex/worktrees/cd34/shop"):
        Codex(home, cwd).prompt("go")
    assert set(projects().values()) == {"/work/shop", "/play/shop", "/u/.codex/worktrees/shop"}


def test_the_remote_decides_between_namesakes(home):
    for cwd, owner in (("/work/shop", "work"), ("/play/shop", "play"), ("/u/.codex/worktrees/ab12/shop", "play")):
        log = Codex(home, cwd)
        log.path.write_text(log.path.read_text().replace('"branch"', f'"repository_url":"git@h:{owner}/s","branch"'))
        log.prompt("go")
    assert projects()["/u/.codex/worktrees/ab12/shop"] == "/play/shop"


def test_a_linked_worktree_stays_with_its_repository_once_it_and_the_cache_are_gone(root, home):
    link(home / "shop", home / "fix")
    Script(cwd=str(home / "fix/src")).prompt("in the worktree").save(root)
    assert listed(f"project:{home}/shop") == ["in the worktree"]
    for folder in (home / "fix", home / "shop/.git/worktrees", config.cache_folder()):
        shutil.rmtree(folder)
    assert set(projects().values()) == {str(home / "shop")}


def test_a_worktree_that_went_before_it_was_seen_is_known_while_git_lists_it(root, home):
    link(home / "shop", home / "fix")
    shutil.rmtree(home / "fix")
    for name in ("shop", "fix"):
        Script(cwd=str(home / name)).prompt("go").save(root)
    assert set(projects().values()) == {str(home / "shop")}


def test_a_repository_in_a_former_worktrees_place_is_its_own_project(root, home):
    link(home / "shop", home / "fix")
    Script(cwd=str(home / "fix")).prompt("go").save(root)
    indexed()
    (home / "fix/.git").unlink()
    (home / "fix/.git").mkdir()
    Script(cwd=str(home / "fix")).prompt("again").save(root)
    assert set(projects().values()) == {str(home / "fix")}


def test_the_spellings_of_one_folder_on_a_mac_are_one_project(root):
    for cwd in ("/Users/ada/Café", unicodedata.normalize("NFD", "/Users/ada/Café"), "/Users/ada/café"):
        Script(cwd=cwd).prompt("go").save(root)
    assert len(set(projects().values())) == 1


@pytest.mark.parametrize(
    "names",
    [
        {"/a/shop": "shop", "/a/blog": "blog", "/": "/", "Unknown": "Unknown"},
        {"/u/work/api": "work/api", "/u/play/api": "play/api"},
        {"/gt/one/refinery/rig": "one/…/rig", "/gt/two/refinery/rig": "two/…/rig"},
        {"/a/x/api": "a/x/api", "/b/x/api": "b/x/api", "/a/y/api": "y/api"},
        {"/api": "/api", "/old/api": "old/api"},
    ],
)
def test_equal_names_are_told_apart_by_what_differs(names):
    assert short_names(names) == names
