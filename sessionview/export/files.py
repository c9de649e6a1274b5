"""Where an export goes, and writing it there: private, whole or not at all, and over nothing unasked."""

from __future__ import annotations

import os
import re
from pathlib import Path
from tempfile import gettempdir

from sessionview import config
from sessionview.files import replacing
from sessionview.model import Problem, Session


def proposed_path(session: Session, suffix: str) -> Path:
    """A new file outside any repository, since transcripts hold secrets and `git add .` takes everything."""
    folder = _folder()
    stem = _stem(session)
    path = folder / f"{stem}{suffix}"
    number = 1
    while os.path.lexists(path):
        number += 1
        path = folder / f"{stem}-{number}{suffix}"
    return path


def _folder() -> Path:
    temporary = Path(gettempdir())
    for place in (Path.home() / "Downloads", Path.home(), config.data_folder(), temporary, Path("/var/tmp")):
        if os.access(place, os.W_OK) and place.is_dir() and not _in_repository(place):
            return place
    return temporary


def _stem(session: Session) -> str:
    """Only plain words of the title, so that no secret ends up in a file's name."""
    from sessionview.export.masking import Masker

    words = re.findall(r"[^\W_]+", Masker().text(session.title).lower())
    topic = "-".join(word for word in words if word.isalpha())[:40].rstrip("-")
    short_id = re.sub(r"\W", "", session.id)[:8]
    return f"{topic or 'session'}-{short_id}"


def _in_repository(folder: Path) -> bool:
    folder = folder.resolve()
    return any(os.path.lexists(above / ".git") for above in (folder, *folder.parents))


def save(path: Path, data: bytes, overwrite: bool = False) -> None:
    """Raises Problem if it cannot be done. The file is then as it was."""
    try:
        if path.is_char_device() or path.is_fifo():
            path.write_bytes(data)
        elif path.is_dir():
            raise Problem(f"{path} is a folder")
        else:
            with replacing(path.resolve() if overwrite else path, overwrite) as file:
                file.write(data)
    except FileExistsError:
        raise Problem(f"{path} already exists") from None
    except (OSError, ValueError, RuntimeError) as error:
        raise Problem(f"cannot write {path}: {getattr(error, 'strerror', None) or error}") from None
