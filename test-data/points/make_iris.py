"""Writes iris.tsv from scikit-learn's copy of Fisher's irises."""

from pathlib import Path

from sklearn.datasets import load_iris

iris = load_iris()
lines = ["sample\tspecies\tsepal_length\tsepal_width\tpetal_length\tpetal_width"]
for number, (species, sizes) in enumerate(zip(iris.target, iris.data, strict=True), 1):
    lines.append("\t".join([f"iris{number}", iris.target_names[species], *map(str, sizes)]))
Path(__file__).with_name("iris.tsv").write_text("\n".join(lines) + "\n")
