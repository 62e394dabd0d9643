"""The program that compiles src/sass/tables/ refuses a bad file, by its line."""

import subprocess

import pytest
from harness import BUILD

HEAD = "architectures sm_90 sm_90a\ntable instruction\n"


def compile_tables(folder, *texts):
    paths = [folder / f"{number}.txt" for number in range(len(texts))]
    for path, text in zip(paths, texts, strict=True):
        path.write_text(text)
    command = [BUILD / "src/sass/compile_sass_tables", folder / "diagram", *paths]
    return subprocess.run(command, capture_output=True, text=True)


@pytest.mark.parametrize(
    ("rows", "line", "words"),
    [
        ("0=1 A", 3, "expected a number"),
        ("0=1", 3, "expected a space and ->"),
        ("0 -> A", 3, "expected = or !="),
        ("0+2=4 -> A", 3, "does not fit in 2 bits"),
        ("124+8=0 -> A", 3, "only 128 bits"),
        ("0+40,64+40=0 -> A", 3, "1 to 64 bits"),
        ("0+4,2=0 -> A", 3, "a bit twice"),
        ("0+4=1 0=0 -> A", 3, "contradict"),
        ("-> A <Q 0+8>", 3, "expected a format"),
        ("-> A <R 0+8", 3, "expected *, ^ or >"),
        ("-> A $o", 3, "a table's name"),
        ("0=0 -> A\n0=1 -> B $o1", 4, "there is no table o1"),
        ("-> A\ntable instruction", 4, "line 2 has a table instruction"),
        ("-> A $s1\ntable s1\n-> $s2\ntable s2\n0=1 -> $s1", 7, "s1 reaches itself"),
        ("0=1 -> A\n# note\n1=1 -> B", 5, f"line 3 both fit 0x{3:032x}"),
        ("0+8!=0 -> A\n0+8!=1 -> B", 4, "line 3 both fit"),
        ("60+8=pow2 -> A\n64=1 -> B", 4, f"line 3 both fit 0x{1 << 64:032x}"),
        ("0+2!=pow2 -> A\n0+2!=0 -> B", 4, f"line 3 both fit 0x{3:032x}"),
    ],
)
def test_a_bad_row_is_refused(tmp_path, rows, line, words):
    done = compile_tables(tmp_path, HEAD + rows + "\n")
    assert done.returncode == 1 and not (tmp_path / "diagram").exists()
    assert done.stderr.startswith(f"{tmp_path}/0.txt:{line}: ") and words in done.stderr


@pytest.mark.parametrize(
    "rows",
    [
        "0+8=0xff -> A\n0+8!=0xff -> B",
        "0!=0 1!=0 -> A\n0+2!=3 -> B",
        "32+32=pow2 32+32!=1 -> A\n32+32=1 -> B\n32+32=0 -> C\n32+32!=pow2 32+32!=0 -> D",
    ],
)
def test_rows_that_exclude_each_other_pass(tmp_path, rows):
    done = compile_tables(tmp_path, HEAD + rows + "\n")
    assert (done.returncode, done.stderr) == (0, "")


def test_an_architecture_has_one_file(tmp_path):
    done = compile_tables(tmp_path, HEAD + "-> A\n", HEAD + "-> B\n")
    assert done.stderr == f"{tmp_path}/1.txt:1: another file is for sm_90 too\n"
