import errno
import stat
from pathlib import Path

import pandas as pd
import pytest

from imprecise_stats.cli.saving import save, save_table


def test_a_full_disk_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch):
    def fill_up(path, content):
        path.write_text("half")
        raise OSError(errno.ENOSPC, "No space left on device")

    (report := tmp_path / "report.html").write_text("old")
    monkeypatch.setattr(Path, "write_bytes", fill_up)
    with pytest.raises(OSError, match=r"No space.*report\.html"):
        save(report, b"new")
    assert (report.read_text(), list(tmp_path.iterdir())) == ("old", [report])


def test_links_and_permissions_are_kept(tmp_path):
    real, link = tmp_path / "real.html", tmp_path / "link.html"
    real.touch(0o600)
    link.symlink_to(real)
    save(link, b"new")
    assert (link.is_symlink(), real.read_text(), stat.S_IMODE(real.stat().st_mode)) == (True, "new", 0o600)


def test_full_width_signs_stay_text(tmp_path):
    save_table(tmp_path / "table.csv", pd.DataFrame({"site": ["＝1+1"], "mean": [-2]}))
    assert (tmp_path / "table.csv").read_text(encoding="utf-8-sig").split() == ["site,mean", "'＝1+1,-2"]
