"""Writing files: a failure leaves the old one as it was, and users' text stays text."""

import shutil
import uuid
from pathlib import Path
from typing import Any

import pandas as pd

#: A spreadsheet in an East Asian language may take the full-width forms too.
_FORMULA_STARTS = tuple("=+-@＝＋－＠")


def save_table(path: Path, table: pd.DataFrame) -> None:
    """Write a CSV. Its byte-order mark tells a spreadsheet that it is in UTF-8."""
    text = table.astype(object).map(_as_text).rename(columns=_as_text).to_csv(index=False, lineterminator="\r\n")
    save(path, text.encode("utf-8-sig", "backslashreplace"))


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


def _as_text(cell: Any) -> Any:
    """An apostrophe keeps a spreadsheet from running text as a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(_FORMULA_STARTS) else cell
