"""Where Pegboard keeps its own files, and how any file is replaced safely."""

import errno
import os
import shutil
import stat
from pathlib import Path


def config_dir() -> Path:
    if home := os.environ.get("PEGBOARD_HOME"):
        return Path(home).expanduser().absolute()
    import platformdirs

    return platformdirs.user_config_path("pegboard", appauthor=False)


def state_dir() -> Path:
    if os.environ.get("PEGBOARD_HOME"):
        return config_dir()
    import platformdirs

    return platformdirs.user_state_path("pegboard", appauthor=False)


def write_atomically(path: Path, data: bytes, *, overwrite: bool = True, mode: int = 0o666) -> None:
    """Leave `path` either as it was or holding all of `data`, whenever the process dies.

    A file that is replaced keeps its permissions and owner; a new one gets `mode`.
    """
    path = Path(os.path.realpath(path))  # replace a link's target, not the link
    path.parent.mkdir(parents=True, exist_ok=True)
    old = path.stat() if path.exists() else None
    draft = _draft_beside(path)
    mode = stat.S_IMODE(old.st_mode) if old else mode
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if old:
            if hasattr(os, "geteuid") and os.geteuid() == 0:
                os.chown(draft, old.st_uid, old.st_gid)
            draft.chmod(mode)  # the umask may have taken bits away
        _rename(draft, path, overwrite)
    finally:
        draft.unlink(missing_ok=True)


def move_whole(source: Path, target: Path, *, overwrite: bool) -> None:
    """Rename a file or folder. Onto another disk, `target` appears only once it is all there."""
    try:
        _rename(source, target, overwrite)
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
        draft = _draft_beside(target)
        try:
            if _is_folder(source):
                shutil.copytree(source, draft, symlinks=True)
            else:
                shutil.copy2(source, draft, follow_symlinks=False)
            _rename(draft, target, overwrite)
        finally:
            _remove(draft)
        _remove(source)


def _draft_beside(path: Path) -> Path:
    return path.with_name(f".pegboard-{os.urandom(6).hex()}.tmp")


def _is_folder(path: Path) -> bool:
    return path.is_dir() and not path.is_symlink()


def _remove(path: Path) -> None:
    shutil.rmtree(path) if _is_folder(path) else path.unlink(missing_ok=True)


def _rename(source: Path, target: Path, overwrite: bool) -> None:
    """Without `overwrite`, raise `FileExistsError` even for what another writer just made."""
    if overwrite:
        source.replace(target)
        return
    try:
        os.link(source, target, follow_symlinks=False)
    except (OSError, NotImplementedError):  # a folder, or a file system without hard links
        if os.path.lexists(target):
            raise FileExistsError(target) from None
        source.rename(target)
    else:
        source.unlink()
