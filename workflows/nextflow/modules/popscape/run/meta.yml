name: popscape_run
description: Find the structure of genotypes, gathered parts or an expression table
keywords: [population structure, pca, clustering, genotypes, expression]
tools:
  - popscape:
      description: Finds structure in genotypes and gene expression
      licence: [MIT]
      identifier: ""
input:
  - - meta: { type: map, description: "Sample information, such as [id: 'cohort']" }
    - data:
        type: file
        description: "VCF, BCF, PLINK (.bed, .bim and .fam), the parts from popscape/part, or one table"
        ontologies: []
    - sheet:
        type: file
        description: "A sample sheet, or [] for none"
        ontologies: []
output:
  samples:
    - - meta: { type: map, description: "Sample information, such as [id: 'cohort']" }
      - "*.samples.tsv":
          type: file
          description: "One row a sample, with its PCs, latent position and cluster"
          pattern: "*.samples.tsv"
          ontologies: []
  tables:
    - - meta: { type: map, description: "Sample information, such as [id: 'cohort']" }
      - "*.tsv":
          type: file
          description: "Every table"
          pattern: "*.tsv"
          ontologies: []
  trees:
    - - meta: { type: map, description: "Sample information, such as [id: 'cohort']" }
      - "*.nwk":
          type: file
          description: "Newick trees"
          pattern: "*.nwk"
          ontologies: []
  model:
    - - meta: { type: map, description: "Sample information, such as [id: 'cohort']" }
      - "*.model.safetensors":
          type: file
          description: "The model, for popscape/project"
          pattern: "*.model.safetensors"
          ontologies: []
  figures:
    - - meta: { type: map, description: "Sample information, such as [id: 'cohort']" }
      - "figures/*":
          type: file
          description: "The figures"
          pattern: "figures/*"
          ontologies: []
  report:
    - - meta: { type: map, description: "Sample information, such as [id: 'cohort']" }
      - "*.report.html":
          type: file
          description: "The report"
          pattern: "*.report.html"
          ontologies: []
  multiqc:
    - - meta: { type: map, description: "Sample information, such as [id: 'cohort']" }
      - "*_mqc.json":
          type: file
          description: "Custom content for MultiQC"
          pattern: "*_mqc.json"
          ontologies: []
  json:
    - - meta: { type: map, description: "Sample information, such as [id: 'cohort']" }
      - "*.run.json":
          type: file
          description: "Parameters, decisions and findings"
          pattern: "*.run.json"
          ontologies: []
  versions_popscape:
    - - ${task.process}: { type: string, description: The process }
      - popscape: { type: string, description: The tool }
      - "popscape --version | cut -d ' ' -f 2": { type: eval, description: The command that gives its version }
topics:
  versions:
    - - ${task.process}: { type: string, description: The process }
      - popscape: { type: string, description: The tool }
      - "popscape --version | cut -d ' ' -f 2": { type: eval, description: The command that gives its version }
authors: [popscape]
maintainers: [popscape]
