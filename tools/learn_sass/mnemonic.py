"""Splits the words of an opcode's mnemonics into groups, each with a table of its own."""

import graphlib
from collections import Counter
from collections.abc import Iterable
from itertools import pairwise

from .oracle import Sample
from .tables import WordsTable


class Mnemonic:
    def __init__(self, samples: list[Sample]) -> None:
        self.samples = samples
        self.table_of: dict[str, WordsTable] = {}
        self.seen: dict[tuple[str, ...], None] = {}
        self.order: list[WordsTable] = []

    def tables(self) -> list[WordsTable]:
        return list(dict.fromkeys(self.table_of.values()))

    def note(self, words: tuple[str, ...]) -> None:
        if words not in self.seen:
            self.seen[words] = None
            for word in words:
                self.table_of.setdefault(word, WordsTable(self.samples, frozenset([word])))

    def merge(self, tables: Iterable[WordsTable]) -> WordsTable:
        first, *others = dict.fromkeys(tables)
        for other in others:
            first.words |= other.words
            first.depend_on(other.bits, other.fields)
            first.forget()
            self.table_of |= dict.fromkeys(other.words, first)
        return first

    def join(self, a: tuple[str, ...], b: tuple[str, ...]) -> WordsTable:
        """What changes together is one group. Returns its table."""
        counts = Counter(a)
        counts.subtract(b)
        changed = [word for word, count in counts.items() if count]
        moved = [word for word, other in zip(a, b, strict=False) if word != other]
        return self.merge(self.table_of[word] for word in changed or moved)

    def put_in_order(self) -> None:
        """Groups whose words come between each other's are merged."""
        while True:
            before: dict[WordsTable, dict[WordsTable, None]] = {
                table: {} for table in self.tables()
            }
            for words in self.seen:
                for left, right in pairwise(self.table_of[word] for word in words):
                    if left is not right:
                        before[right][left] = None
            try:
                self.order = list(graphlib.TopologicalSorter(before).static_order())
                return
            except graphlib.CycleError as error:
                self.merge(error.args[1])
