"""What `cmake --install` leaves, used from a prefix that has since moved."""

import os
import re
import subprocess

import pytest
from harness import BUILD, IS_SANITIZED, ROOT, warpglass

SANITIZERS = "-fsanitize=address,undefined" if IS_SANITIZED else ""


def call(*command, status=0, **options):
    done = subprocess.run(command, capture_output=True, text=True, timeout=120, **options)
    assert done.returncode == status, done.stderr
    return done


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("install")
    # Naming the component spares the install_manifest.txt of a real installation.
    call("cmake", "--install", BUILD, "--prefix", folder / "first", "--component", "Unspecified")
    return (folder / "first").rename(folder / "déjà vu")


def test_it_finds_the_bug_of_the_example(prefix):
    command = [prefix / "bin/warpglass", "run", BUILD / "examples/squares", "squares.ptx"]
    done = call(*command, cwd=ROOT / "examples", status=66)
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


def test_nvidias_names_are_in_a_folder_of_their_own(prefix):
    assert os.listdir(prefix / "bin") == ["warpglass"]
    for name in ("cuobjdump", "compute-sanitizer", "cuda-memcheck"):
        printed = call(prefix / "libexec/warpglass" / name, "--help").stdout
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
