"""The size of a program's HTML page beside its listing, and how fast the page responds."""

import importlib
import sys
import tempfile
import time
from pathlib import Path

from common import ROOT, Build, tool, usage_of

# Each kernel is shown and laid out, and then its first source line with code is pointed at.
MEASURE = """(async () => {
    const times = {choose: 0, point: 0, rows: 0};
    for (const entry of index.kernels) {
        const start = performance.now();
        showKernel(entry, await unpack(`kernel-${entry.number}`));
        document.body.offsetHeight;
        const shown = performance.now();
        const number = kernel.source.findIndex((row) => row.kind === "code");
        if (number >= 0) hover({pane: panes[0], number});
        document.body.offsetHeight;
        times.choose = Math.max(times.choose, shown - start);
        times.point = Math.max(times.point, performance.now() - shown);
        times.rows = Math.max(times.rows, kernel.ptx.length + kernel.sass.length);
    }
    return {...times, kernels: index.kernels.length};
})()"""


def html(build: Build) -> None:
    """The page of a dozen Thrust algorithms, in Chromium."""
    tool("chromium")
    program = build.cuda("algorithms")
    sys.path.append(str(ROOT / "tests" / "cli"))
    with tempfile.TemporaryDirectory() as folder:
        page = Path(folder, "page.html")
        for output in [Path(folder, "listing.txt"), page]:
            seconds = usage_of([build.warpglass, "show", "-o", output, program]).cpu_seconds
            print(f"{output.name}: {output.stat().st_size / 1e6:.1f} MB, {seconds:.2f} s of CPU")
        browser = importlib.import_module("browser").Browser(Path(folder, "profile"))
        try:
            start = time.monotonic()
            browser.open(page)
            print(f"open: {time.monotonic() - start:.2f} s")
            times = browser.value(MEASURE)
        finally:
            browser.close()
    print(f"{times['kernels']} kernels; the longest has {times['rows']} lines of PTX and SASS")
    print(f"slowest choice: {times['choose']:.0f} ms; slowest hover: {times['point']:.0f} ms")
