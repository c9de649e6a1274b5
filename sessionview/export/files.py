"""Where an export goes, and writing it there: private, whole or not at all, and over nothing unasked."""

from __future__ import annotations

import os
import re
from itertools import count
from pathlib import Path

from sessionview import config
from sessionview.files import replacing
from sessionview.model import Problem, Session


def proposed_path(session: Session, suffix: str) -> Path:
    """A new file outside any repository, since transcripts hold secrets and `git add .` takes everything."""
    from tempfile import gettempdir

    from sessionview.export.masking import Masker

    places = [Path.home() / "Downloads", Path.home(), config.data_folder(), Path(gettempdir()), Path("/var/tmp")]
    usable = (place for place in places if os.access(place, os.W_OK) and place.is_dir() and not _in_repository(place))
    folder = next(usable, Path(gettempdir()))
    words = re.findall(r"[^\W_]+", Masker().text(session.title).lower())
    stem = "-".join(["-".join(words)[:40].rstrip("-") or "session", re.sub(r"\W", "", session.id)[:8]])
    paths = (folder / f"{stem}{f'-{number}' * (number > 1)}.{suffix.lstrip('.')}" for number in count(1))
    return next(path for path in paths if not os.path.lexists(path))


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
