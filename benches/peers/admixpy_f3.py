"""f3 of every triple by admixpy: PREFIX OUT. The groups are the families of the PLINK fileset."""

import sys
from itertools import combinations
from pathlib import Path

import admixpy
import pandas as pd

prefix, out = sys.argv[1:]
groups = sorted({line.split()[0] for line in Path(f"{prefix}.fam").read_text().splitlines()})
triples = [(c, a, b) for c in groups for a, b in combinations(groups, 2) if c not in (a, b)]
table = pd.DataFrame(triples, columns=["pop1", "pop2", "pop3"])
admixpy.f3(prefix, table, blgsize=5_000_000, outgroupmode=True, verbose=False).to_csv(out, sep="\t")
