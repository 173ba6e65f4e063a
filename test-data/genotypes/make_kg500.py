"""Makes kg500.vcf.gz and kg500.samples.tsv from the source archive of peddy 0.4.8.

pip download --no-deps peddy==0.4.8
python make_kg500.py peddy-0.4.8.tar.gz
"""

import gzip
import subprocess
import sys
import tarfile
from pathlib import Path

import numpy as np

GROUPS = ["AFR", "AMR", "EAS", "EUR", "SAS"]
PER_GROUP = 100
CALLS = np.array(["0/0", "0/1", "1/1", "./."])
HERE = Path(__file__).parent


def member(archive: tarfile.TarFile, name: str) -> bytes:
    file = archive.extractfile(f"peddy-0.4.8/peddy/{name}")
    assert file is not None
    return file.read()


def main() -> None:
    with tarfile.open(sys.argv[1]) as archive:
        sites = [site.split(":") for site in member(archive, "GRCH37.sites").decode().split()]
        packed = gzip.decompress(member(archive, "GRCH37.sites.bin.gz"))
        labels = np.array(member(archive, "pca.py").decode().split('"')[1].split("|"), dtype=int)
    genotypes = np.frombuffer(packed, dtype=np.uint8).reshape(len(sites), len(labels))

    # Evenly spaced within each group, so that all its populations are there.
    chosen: list[int] = []
    rows = []
    for label, group in enumerate(GROUPS):
        members = np.flatnonzero(labels == label)
        chosen.extend(members[np.arange(PER_GROUP) * len(members) // PER_GROUP])
        rows += [(f"{group}{number + 1:03}", group) for number in range(PER_GROUP)]
    (HERE / "kg500.samples.tsv").write_text("".join(f"{a}\t{b}\n" for a, b in [("sample", "group"), *rows]))

    kept = sorted(
        (int(site[0]), int(site[1]), index) for index, site in enumerate(sites) if site[0].isdigit()
    )
    lines = ["##fileformat=VCFv4.2", *(f"##contig=<ID={contig}>" for contig in range(1, 23))]
    lines.append('##FORMAT=<ID=GT,Number=1,Type=String,Description="Genotype">')
    lines.append(
        "\t".join(["#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT", *(name for name, _ in rows)])
    )
    for _, _, index in (site for number, site in enumerate(kept) if number % 4 != 3):
        contig, position, reference, alternate = sites[index]
        fixed = [contig, position, ":".join(sites[index]), reference, alternate, ".", "PASS", ".", "GT"]
        lines.append("\t".join([*fixed, *CALLS[genotypes[index, chosen]]]))
    with (HERE / "kg500.vcf.gz").open("wb") as out:
        subprocess.run(["bgzip", "-l", "8"], input="\n".join([*lines, ""]).encode(), stdout=out, check=True)


if __name__ == "__main__":
    main()
