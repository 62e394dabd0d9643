"""Learns an architecture's encodings from nvdisasm, and writes its table in src/sass/tables.

Run it from the project's root, with NVIDIA's nvdisasm and cuobjdump on PATH:

    python3 -m tools.learn_sass sm_90a,sm_90 libcublas.so libcurand.so

nvdisasm is asked about the first architecture, and the table serves them all. The files are
optional: their code supplies the rare words that neither a sweep nor chance finds.
"""

import argparse
import gc
import sys
from pathlib import Path

from .form import Asking, Form
from .oracle import Oracle
from .seeds import find_forms, read_real_words
from .writer import Writer

TABLES = Path(__file__).resolve().parents[2] / "src/sass/tables"


def learn_all(oracle: Oracle, forms: list[Form]) -> None:
    waiting: list[tuple[Asking, list[int]]] = []
    for form in forms:
        learning = form.learn()
        waiting.append((learning, next(learning)))
    while waiting:
        answers = iter(oracle.ask([word for _, words in waiting for word in words]))
        asked, waiting = waiting, []
        for learning, words in asked:
            try:
                waiting.append((learning, learning.send([next(answers) for _ in words])))
            except StopIteration:
                continue
        print(
            f"\r{oracle.probes} words asked, {len(waiting):4} opcodes to go",
            end="",
            file=sys.stderr,
        )
    print(file=sys.stderr)


def report_gaps(form: Form, is_written: bool) -> None:
    gaps = sum(table.is_hopeless or bool(table.conflicts()) for table in form.tables())
    if gaps or not is_written:
        extent = "partly" if is_written else "wholly"
        print(
            f"{form.seed.text.words[0]} ({form.seed.word:#x}) is {extent} unknown", file=sys.stderr
        )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("architectures", type=lambda text: text.split(","))
    parser.add_argument("files", type=Path, nargs="*")
    options = parser.parse_args()
    gc.disable()  # millions of samples, and none is garbage

    oracle = Oracle(options.architectures[0])
    real = read_real_words(options.files, options.architectures, oracle.generation)
    forms = find_forms(oracle, real)
    learn_all(oracle, forms)

    writer = Writer(oracle.generation)
    for form in sorted(
        forms, key=lambda form: (form.seed.text.words[0], form.seed.word & form.mask)
    ):
        report_gaps(form, writer.add(form))
    path = TABLES / f"{options.architectures[0].rstrip('af')}.txt"
    path.write_text(writer.text(options.architectures, [file.name for file in options.files]))


if __name__ == "__main__":
    main()
