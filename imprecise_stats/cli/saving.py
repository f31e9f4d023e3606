"""Writing a file so that a failure leaves the old one as it was."""

import shutil
import uuid
from pathlib import Path


def save(path: Path, content: bytes) -> None:
    """Write beside the file, and then take its place in one step. A link is followed, and permissions are kept."""
    target = path.resolve()
    draft = target.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        draft.touch(exist_ok=False)
        if target.exists():
            # Copied before the writing, so that a file which is private stays so, and one that is read-only refuses.
            shutil.copymode(target, draft)
        draft.write_bytes(content)
        draft.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        draft.unlink(missing_ok=True)
