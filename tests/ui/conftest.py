from contextlib import ExitStack

import pytest

from tests.conftest import indexed
from tests.ui.support import Screen


@pytest.fixture(autouse=True)
def long_retention(root):
    """It keeps the offer to archive off the screen."""
    root.mkdir()
    (root / "settings.json").write_text('{"cleanupPeriodDays": 36500}')


@pytest.fixture
def view(root):
    """Save these scripts and start the viewer, by default on a warm index and up to its first frame."""
    with ExitStack() as stack:

        def start(*scripts, arguments=(), sign="quit", warm=True, **options):
            for script in scripts:
                script.save(root)
            if warm:
                indexed()
            screen = stack.enter_context(Screen(arguments, **options))
            screen.wait(sign)
            return screen

        yield start
