# Paths are relative to the working directory; these work from the repository's root.
# docs/workflows.md describes each key.
datasets:
  kg500:
    input: [test-data/genotypes/kg500.vcf.gz]
    samples: test-data/genotypes/kg500.samples.tsv
  counts:
    input: [test-data/expression/counts.tsv]
    samples: test-data/expression/samples.tsv

projections:
  kg500-again:
    input: [test-data/genotypes/kg500.vcf.gz]
    reference: kg500
    batches: 2
