"""What `cmake --install` and the wheel leave, used from a prefix that has since moved."""

import os
import re
import subprocess
from pathlib import Path

import pytest
from harness import BUILD, IS_SANITIZED, ROOT, missing, warpglass

SANITIZERS = "-fsanitize=address,undefined" if IS_SANITIZED else ""


def call(*command, status=0, **options):
    done = subprocess.run(command, capture_output=True, text=True, timeout=120, **options)
    assert done.returncode == status, done.stderr
    return done


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("install")
    # Naming the components spares the install_manifest.txt of a real installation.
    for component in ("Unspecified", "manual"):
        call("cmake", "--install", BUILD, "--prefix", folder / "first", "--component", component)
    return (folder / "first").rename(folder / "déjà vu")


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """The wheel of this build, installed with --target, which keeps the least of a wheel."""
    python = os.environ.get("WARPGLASS_PYTHON")
    if not python or not Path(python).with_name("auditwheel").exists():
        missing("tools/wheel/requirements.txt in WARPGLASS_PYTHON")
    folder = tmp_path_factory.mktemp("wheel")
    quickly = os.environ | {"AUDITWHEEL_ZIP_COMPRESSION_LEVEL": "0"}
    call(python, ROOT / "tools/wheel/bundle.py", BUILD, "--to", folder, env=quickly)
    (made,) = folder.glob("warpglass-*-py3-none-manylinux_2_*.whl")
    call(python, "-m", "pip", "install", "--no-index", "--target", folder / "first", made)
    return (folder / "first").rename(folder / "déjà vu")


# A sanitized build makes no wheel: its libraries need the sanitizers' own.
@pytest.fixture(params=["prefix"] if IS_SANITIZED else ["prefix", "wheel"])
def installed(request):
    return request.getfixturevalue(request.param)


def test_it_finds_the_bug_of_the_example(installed):
    command = [installed / "bin/warpglass", "run", BUILD / "examples/squares", "squares.ptx"]
    done = call(*command, cwd=installed / "share/doc/warpglass/examples", status=66)
    assert "error: write of 4 bytes out of bounds\n  --> squares.cu:11" in done.stderr


def test_every_library_is_there_and_needs_nothing_of_the_build(prefix):
    def files(folder):
        return {path.relative_to(folder) for path in folder.rglob("*") if path.is_file()}

    private = prefix / "lib/warpglass"
    assert files(private) == {
        path for path in files(BUILD / "lib/warpglass") if path.suffix != ".pyc"
    }
    dynamic = call("readelf", "-d", prefix / "bin/warpglass", *prefix.rglob("*.so*")).stdout
    assert set(re.findall(r"\(R(?:UN)?PATH\).*\[(.*)\]", dynamic)) == {"$ORIGIN"}


def test_a_program_gets_no_library_but_ours(installed):
    def libraries(*command):
        maps = call(*command, "cat", "/proc/self/maps").stdout
        return set(re.findall(r"/lib([\w+-]+)[\d.]*\.so", maps))

    sanitizers = {"asan", "ubsan", "stdc++", "gcc_s"} if IS_SANITIZED else set()
    added = libraries(installed / "bin/warpglass", "run") - libraries()
    assert added - sanitizers - {"m", "dl", "pthread"} == {"warpglass-cpu"}
    # The launcher puts this folder on the program's search path.
    (preloaded,) = installed.rglob("libwarpglass-cpu.so")
    assert not [
        path for path in preloaded.parent.glob("lib*") if not re.match("libcuda|libwarp", path.name)
    ]


if not IS_SANITIZED:

    def test_the_wheel_brings_its_libraries_and_their_licences(wheel):
        bundled = wheel / "libexec/warpglass/lib/bundled"
        found = call("ldd", wheel / "libexec/warpglass/warpglass", bundled / "libedit.so.2").stdout
        outside = {
            name
            for name, path in re.findall(r"(lib\w+)\S* => (.*)", found)
            if not path.startswith(str(bundled))
        }
        assert outside <= {"libc", "libm", "libdl", "libpthread", "libz"}  # manylinux promises them

        (licences,) = wheel.glob("*.dist-info/licenses/bundled")
        packages = [path.name for path in licences.glob("*.copyright")]
        for library in [*os.listdir(bundled), "libiberty"]:
            name = re.match(r"\w+", library)[0].replace("libcrypto", "libssl")
            assert any(package.startswith(name) for package in packages), library
        assert (licences / "LGPL-3").exists()  # elfutils'


def test_the_manuals_links_resolve(installed):
    pages = list((installed / "share/doc/warpglass").rglob("*.md"))
    targets = [
        page.parent / link
        for page in pages
        for link in re.findall(r"\]\(([\w./-]+)[#)]", page.read_text())
    ]
    assert targets and not [target for target in targets if not target.exists()]


def test_missing_packages_are_named_together(tmp_path):
    # pkg-config sees every module but these two.
    modules = tmp_path / "modules"
    modules.mkdir()
    for folder in call("pkg-config", "--variable=pc_path", "pkg-config").stdout.strip().split(":"):
        for path in Path(folder).glob("*.pc"):
            if path.stem not in ("jansson", "libzip") and not (modules / path.name).exists():
                (modules / path.name).symlink_to(path)
    environment = os.environ | {"PKG_CONFIG_LIBDIR": modules, "PKG_CONFIG_PATH": ""}
    done = call("cmake", "-S", ROOT, "-B", tmp_path / "build", status=1, env=environment)
    assert "  sudo apt install libjansson-dev libzip-dev\n" in done.stderr


def test_nvidias_names_are_in_a_folder_of_their_own(installed):
    assert os.listdir(installed / "bin") == ["warpglass"]
    folder = call(installed / "bin/warpglass", "--stand-ins").stdout
    assert folder == f"{installed}/libexec/warpglass\n"
    for name in ("cuobjdump", "compute-sanitizer", "cuda-memcheck"):
        printed = call(installed / "libexec/warpglass" / name, "--help").stdout
        assert printed.startswith(f"usage: warpglass {name} ")


def test_a_program_builds_through_pkg_config(prefix, tmp_path):
    (described,) = prefix.rglob("warpglass.pc")
    environment = os.environ | {
        "PKG_CONFIG_PATH": str(described.parent),
        "LD_LIBRARY_PATH": str(described.parents[1]),
    }
    # pkg-config quotes the space for a shell.
    script = f'eval cc {SANITIZERS} \'"$0"\' "$(pkg-config --cflags --libs warpglass)"'
    call("sh", "-c", script, ROOT / "examples/hot_lines.c", cwd=tmp_path, env=environment)
    done = call(tmp_path / "a.out", "absent", status=2, cwd=tmp_path, env=environment)
    assert "absent" in done.stderr


def test_cmake_finds_the_package(prefix, tmp_path):
    (config,) = prefix.rglob("warpglass-config.cmake")
    # With no language there is no compiler to examine, which would take most of the time.
    (tmp_path / "CMakeLists.txt").write_text("""
        cmake_minimum_required(VERSION 3.18)
        project(tool NONE)
        find_package(warpglass 0.1 REQUIRED)
        get_target_property(folder warpglass::warpglass INTERFACE_INCLUDE_DIRECTORIES)
        message("${folder}")""")
    done = call("cmake", "-B", "build", f"-Dwarpglass_DIR={config.parent}", cwd=tmp_path)
    assert done.stderr == f"{prefix}/include\n"


def test_the_man_page_and_zsh_have_the_options_of_the_help(prefix):
    page = (prefix / "share/man/man1/warpglass.1").read_text().replace("\\-", "-")
    completion = (prefix / "share/zsh/site-functions/_warpglass").read_text()
    for command in ("run", "cuobjdump"):
        options = re.findall(r"^  (-[\w-]+)", warpglass(command, "--help").stdout, re.M)
        section = page.split(f".SS {command}\n")[1].split("\n.S")[0]
        specs = completion.split(f"\n{command})\n")[1].split(";;")[0]
        assert options and re.findall(r"^\.TP\n\\fB([\w-]+)", section, re.M) == options
        assert set(re.findall(r"^ +'\*?([\w-]+)", specs, re.M)) >= set(options)


def test_bash_completes(prefix, tmp_path):
    completed = {
        "prof": "profile",
        "help expl": "help explain",
        "run --req": "run --require-checked",
        "run --check memory,ra": "run --check memory,race",
        "run --check=ra": "run --check=race",
        "run --check=race --gp": "run --check=race --gpu",
        "run -o kn": "run -o known issues.txt",
        "run -j 2 ./ke": "run -j 2 ./kernels",
        "run ./kernels --gp": "run ./kernels --gp",  # which is the program's
        "run ./kernels kn": "run ./kernels known issues.txt",
        "list kernels --tot": "list kernels --totals",
        "list --sort reg": "list --sort registers",
        "compute-sanitizer --tool r": "compute-sanitizer --tool racecheck",
        "list -k ke": "list -k ke",
        "extract --to s": "extract --to saved/",
        "cuobjdump -res": "cuobjdump -res-usage",
        "compute-sanitizer --leak-check f": "compute-sanitizer --leak-check full",
    }
    (tmp_path / "known issues.txt").touch()
    (tmp_path / "kernels").touch(mode=0o755)
    (tmp_path / "saved").mkdir()
    (tmp_path / "sum.cubin").touch()
    # An interactive bash reads even a pipe through readline, so these are real presses of Tab.
    typed = '. "$COMPLETION"; warpglass() { echo "$*"; }\n'
    typed += "".join(f"warpglass {start}\t\n" for start in completed)
    environment = {
        "COMPLETION": prefix / "share/bash-completion/completions/warpglass",
        "PATH": os.environ["PATH"],
        "HOME": tmp_path,
        "INPUTRC": os.devnull,
    }
    done = call(
        "bash", "--norc", "-i", input=typed, cwd=tmp_path, env=environment, start_new_session=True
    )
    assert done.stdout.splitlines() == list(completed.values())
