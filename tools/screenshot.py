#!/usr/bin/env python3
"""Take the README's picture of `show`'s page again. It needs nvcc, Chromium and pngquant."""

import argparse
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]

# By way of the PTX, where the source's folder can be taken out of the picture.
COMMANDS = """
nvcc -lineinfo -arch=sm_90 -ptx app.cu
sed -i "s|$PWD/||" app.ptx
nvcc -lineinfo -arch=sm_90 -fatbin app.ptx -o app
{warpglass} show -o page.html app >/dev/null
chromium --headless --no-sandbox --disable-gpu --disable-lcd-text --user-data-dir=profile \
    --disable-background-networking --host-resolver-rules="MAP * ~NOTFOUND" \
    --window-size=1440,580 --virtual-time-budget=5000 --screenshot=page.png \
    "file://$PWD/page.html#kernel=blur&sass=22"
pngquant --nofs --strip --output small.png 128 page.png
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--warpglass", type=Path, default=ROOT / "build/warpglass")
    warpglass = shlex.quote(str(parser.parse_args().warpglass.resolve()))
    with tempfile.TemporaryDirectory() as folder:
        shutil.copy(ROOT / "examples/app.cu", folder)
        subprocess.run(["sh", "-ec", COMMANDS.format(warpglass=warpglass)], cwd=folder, check=True)
        shutil.copyfile(Path(folder, "small.png"), ROOT / "docs/show.png")


if __name__ == "__main__":
    main()
