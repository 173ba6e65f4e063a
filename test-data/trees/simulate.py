"""Writes simulated.fasta: 600 bases that evolved down a known tree."""

import random
from pathlib import Path

# Each node's parent, and the chance that a base changes on the way. Leaves have a letter in front.
BRANCHES = {
    "out": ("root", 0.14),
    "1": ("root", 0.04),
    "2": ("1", 0.05),
    "3": ("1", 0.05),
    "4": ("2", 0.03),
    "5": ("3", 0.03),
    "a1": ("4", 0.02),
    "a2": ("4", 0.02),
    "a3": ("2", 0.04),
    "b1": ("5", 0.02),
    "b2": ("5", 0.02),
    "b3": ("3", 0.04),
}
CHANGES = {"A": "GGGGCT", "G": "AAAACT", "C": "TTTTAG", "T": "CCCCAG"}


def main() -> None:
    rng = random.Random(1)
    nodes = {"root": rng.choices("ACGT", k=600)}
    for node, (parent, rate) in BRANCHES.items():
        nodes[node] = [rng.choice(CHANGES[base]) if rng.random() < rate else base for base in nodes[parent]]
    with Path(__file__).with_name("simulated.fasta").open("w") as out:
        for leaf in filter(lambda node: node[0].isalpha(), BRANCHES):
            gap = rng.randrange(590)
            nodes[leaf][gap : gap + 10] = "------NN--"
            out.write(f">{leaf}\n{''.join(nodes[leaf])}\n")


if __name__ == "__main__":
    main()
