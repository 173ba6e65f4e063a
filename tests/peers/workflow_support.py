"""What the tests of both workflow engines need."""

import gzip
import os

# A name that a shell would split, expand or run if it were not quoted.
AWKWARD = "a b;$(touch hacked)'\"&"


def environment(binary):
    return {**os.environ, "PATH": f"{binary.parent}:{os.environ['PATH']}"}


def split_genome(vcf, folder, pieces=3):
    """Writes runs of whole chromosomes to files with awkward names, and returns them in order."""
    lines = gzip.decompress(vcf.read_bytes()).splitlines(keepends=True)
    header = b"".join(line for line in lines if line.startswith(b"#"))
    records = [line for line in lines if not line.startswith(b"#")]
    contigs = list(dict.fromkeys(line.split(b"\t", 1)[0] for line in records))
    piece_of = {contig: index * pieces // len(contigs) for index, contig in enumerate(contigs)}
    paths = [folder / f"{piece} {AWKWARD}.vcf" for piece in range(pieces)]
    for piece, path in enumerate(paths):
        path.write_bytes(
            header + b"".join(line for line in records if piece_of[line.split(b"\t", 1)[0]] == piece)
        )
    return paths


def assert_same_tables_and_trees(single, scattered, prefix=""):
    files = sorted(path for pattern in ("*.tsv", "*.nwk", "*.phy") for path in single.glob(pattern))
    assert {"samples.tsv", "pca.tsv", "vae.tsv", "clusters.tsv", "nj.nwk", "groups.nwk"} <= {
        f.name for f in files
    }
    assert [f.name for f in files if f.read_bytes() != (scattered / (prefix + f.name)).read_bytes()] == []
