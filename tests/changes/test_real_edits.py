"""Replay and blame on recorded sessions."""

from sessionview.changes.lines import text_of
from sessionview.changes.replay import Replay
from tests.changes.accuracy import all_changes, measure


def is_undisturbed(changes, replay, earlier, later):
    latest = replay.eras[-1].moments[-1]
    is_same_turn = earlier.prompt is later.prompt
    return latest.whole and not latest.doubt and is_same_turn and not changes.ran_command(earlier.time, later.time)


def whole_text(step):
    if step.diff:
        return step.diff.read().original
    view = step.view and step.view.read()
    return view.text if view and view.whole else None


def comparisons(changes):
    """Wherever a record holds the whole file and no command or prompt came since it was last whole: replay, and it."""
    for path in changes.paths:
        replay = Replay()
        last_whole = None
        for step in changes.replay(path).steps:
            recorded = whole_text(step)
            if recorded is not None and last_whole and is_undisturbed(changes, replay, last_whole, step):
                yield changes.session.id[:8], text_of(replay.eras[-1].file.lines), recorded
            replay.play(step)
            if recorded is not None or (step.diff and step.diff.read().whole):
                last_whole = step


def test_replay_equals_later_records_and_blame_meets_its_goal(real_history):
    """One test, since unpacking and indexing take most of its time."""
    sessions = all_changes(real_history)
    compared = [comparison for changes in sessions for comparison in comparisons(changes)]
    assert len(compared) > 1000
    # In that session, somebody changed a label by hand while the agent was at work.
    assert [name for name, replayed, recorded in compared if replayed != recorded] == ["93db84f8"]
    accuracy = measure(real_history, sessions)
    assert accuracy.found >= 0.8 and accuracy.false <= 0.01
