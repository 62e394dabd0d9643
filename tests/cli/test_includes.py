"""The check of the direction of includes, which CI runs on the real tree."""

import pytest
from harness import ROOT

from tools.check_includes import find_faults


@pytest.mark.parametrize(
    ("header", "fault"),
    [
        ("base/a.h", None),
        ("ptx/a.h", None),
        ("stdio.h", None),
        ("cli/a.h", "src/ptx/b.c:1: cli/ is not on a row below ptx/"),
        ("../cli/a.h", "src/ptx/b.c:1: cli/ is not on a row below ptx/"),
        ("sass/a.h", "src/ptx/b.c:1: sass/ is not on a row below ptx/"),
    ],
)
def test_includes_point_down(header, fault, tmp_path):
    (tmp_path / "docs").symlink_to(ROOT / "docs")
    for folder in (ROOT / "src").glob("*/"):
        (tmp_path / "src" / folder.name).mkdir(parents=True)
        (tmp_path / "src" / folder.name / "a.h").touch()
    (tmp_path / "src/ptx/b.c").write_text(f'#include "{header}"\n')
    assert list(find_faults(tmp_path)) == ([fault] if fault else [])
