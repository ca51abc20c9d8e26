"""Scores [[reference, candidate], ...] from stdin with the PyPI package."""

import json
import sys

from codebleu import calc_codebleu, dataflow_match
from codebleu.parser import DFG


class OrderedSet(dict):
    """The package orders names by their hash, which differs from one process to the next."""

    def __init__(self, items=()):
        super().__init__(dict.fromkeys(items))

    def add(self, item):
        self[item] = None


if "--as-is" not in sys.argv:
    dataflow_match.set = DFG.set = OrderedSet
json.dump([calc_codebleu([a], [b], "java") for a, b in json.load(sys.stdin)], sys.stdout)
