name: popscape_project
description: Place new samples on a saved model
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
        description: "Genotypes or a table of the new samples"
        ontologies: []
    - model:
        type: file
        description: "The model from popscape/run"
        ontologies: []
output:
  projected:
    - - meta: { type: map, description: "Sample information, such as [id: 'cohort']" }
      - "*.projected.tsv":
          type: file
          description: "Each sample's PCs, latent position, cluster and group"
          pattern: "*.projected.tsv"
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
