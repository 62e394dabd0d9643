"""Makes a manylinux wheel of a finished build, with the libraries that it needs and their licences.

It needs Debian or Ubuntu, whose packages tell the licences, and this folder's requirements.txt.
"""

import argparse
import contextlib
import importlib
import os
import platform
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
COMMAND = "libexec/warpglass/warpglass"
PRELOADED = "libexec/warpglass/lib/warpglass"
# Not with the preloaded libraries, whose folder goes on the search path of the user's program.
BUNDLED = "libexec/warpglass/lib/bundled"
# The debugger opens it by this name, and auditwheel sees only what is linked.
EDITOR = "libedit.so.2"
GLIBC = re.compile(r"lib(c|m|dl|rt|pthread)\.so")
# The manylinux policy leaves this one to the system too.
ZLIB = "libz.so.1"
COMMON_LICENCE = re.compile(r"/usr/share/common-licenses/[\w.-]*\w")
NOTICE = """\
Warpglass's wheel holds these libraries: as shared objects in {folder}, where
you may replace them, or linked into its own files if the package ends in -dev. They come unchanged,
but for their names and search paths, from the packages of {system}.
`apt-get source SOURCE=VERSION` fetches the source of each there.

PACKAGE SOURCE VERSION
{table}"""


def output_of(*command: str | Path) -> str:
    # pip puts patchelf beside this Python, which need not be on the path.
    path = sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | {"PATH": path})
    if done.returncode:
        sys.exit(f"{done.stderr}{' '.join(map(str, command))} failed")
    return done.stdout


def needs_beyond_glibc(*files: Path) -> dict[str, Path]:
    found = re.findall(r"^\t(\S+) => (/.*) \(", output_of("ldd", *files), re.MULTILINE)
    return {name: Path(path) for name, path in found if not GLIBC.match(name)}


def write_metadata(tree: Path) -> Path:
    """The .dist-info that `pip install .` would make, from pyproject.toml."""
    backend = importlib.import_module("scikit_build_core.build")
    with contextlib.chdir(ROOT):
        name: str = backend.prepare_metadata_for_build_wheel(str(tree))
    return tree / name


def install(build: Path, prefix: Path) -> None:
    for component in ("wheel", "manual"):
        options = ("--prefix", prefix, "--component", component)
        output_of("cmake", "--install", build, "--strip", *options)
    needed = needs_beyond_glibc(*(prefix / PRELOADED).glob("libwarpglass-*.so"))
    if needed:
        sys.exit(f"This build would load {', '.join(needed)} into programs, which may clash there")


def add_editor(folder: Path) -> Path:
    system = Path(output_of("cc", f"-print-file-name={EDITOR}").strip())
    if not system.is_absolute():
        sys.exit(f"{EDITOR} is missing: install the package libedit2")
    folder.mkdir()
    shutil.copy(system, folder / EDITOR)
    return system


def packages_of(libraries: list[Path]) -> set[str]:
    # By the folder and the name, since dpkg may know /usr/lib as /lib.
    files = {"/".join(library.resolve().parts[-2:]) for library in libraries}
    listed = output_of("dpkg-query", "--search", *(f"*/lib/{file}" for file in files))
    return {line.partition(":")[0] for line in listed.splitlines()}


def write_licences(packages: set[str], folder: Path) -> None:
    folder.mkdir(parents=True)
    for package in packages:
        copy = folder / f"{package}.copyright"
        shutil.copy(Path("/usr/share/doc", package, "copyright"), copy)
        for cited in COMMON_LICENCE.findall(copy.read_text(errors="replace")):
            if Path(cited).exists():
                shutil.copy(cited, folder)
    fields = "${Package} ${source:Package} ${source:Version}\n"
    table = output_of("dpkg-query", "--show", f"--showformat={fields}", *packages)
    system = platform.freedesktop_os_release()["PRETTY_NAME"]
    (folder / "README").write_text(NOTICE.format(folder=BUNDLED, system=system, table=table))


def make_wheel(build: Path, work: Path) -> Path:
    tree = work / "tree"
    tree.mkdir()
    metadata = write_metadata(tree)
    prefix = metadata.with_suffix(".data") / "data"
    install(build, prefix)

    editor = add_editor(prefix / BUNDLED)
    needed = needs_beyond_glibc(prefix / COMMAND, editor)
    needed.pop(ZLIB, None)
    archives = (build / "install/archive-packages.txt").read_text().split()
    packages = packages_of([editor, *needed.values()]).union(archives)
    write_licences(packages, metadata / "licenses/bundled")

    output_of(sys.executable, "-m", "wheel", "pack", tree, "--dest-dir", work)
    (plain,) = work.glob("*.whl")
    # auditwheel adds this to the project's name. Its own choice would be in site-packages, whose
    # place the command cannot know.
    folder = str((prefix / BUNDLED).relative_to(tree)).removeprefix("warpglass")
    options = (f"--lib-sdir={folder}", "--wheel-dir", work / "repaired")
    output_of(sys.executable, "-m", "auditwheel", "repair", *options, plain)
    (repaired,) = (work / "repaired").iterdir()
    return repaired


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build folder")
    parser.add_argument("--to", type=Path, help="the folder for the wheel (default: the build's)")
    arguments = parser.parse_args()
    folder = arguments.to or arguments.build
    with tempfile.TemporaryDirectory() as work:
        wheel = make_wheel(arguments.build, Path(work))
        folder.mkdir(parents=True, exist_ok=True)
        print(shutil.move(wheel, folder / wheel.name))


if __name__ == "__main__":
    main()
