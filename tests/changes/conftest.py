import tarfile

import pytest

from sessionview.cli import run
from tests.conftest import indexed
from tests.core.conftest import Outcome, cli  # noqa: F401


@pytest.fixture
def binary_cli(capsysbinary):
    def call(*arguments):
        code = run(list(map(str, arguments)))
        out, err = capsysbinary.readouterr()
        return Outcome(code, out, err.decode())

    return call


@pytest.fixture
def real_history(samples, home):
    with tarfile.open(samples / "real/home.tar.xz") as archive:
        archive.extractall(home, filter="data")
    return indexed()
