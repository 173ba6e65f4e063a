name: popscape_census
description: Count one piece of a genome, for filters that need all of it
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
        description: "The genotypes of one or more whole chromosomes"
        ontologies: []
output:
  census:
    - - meta: { type: map, description: "Sample information, such as [id: 'cohort']" }
      - "*.census":
          type: file
          description: "The counts, for popscape/part"
          pattern: "*.census"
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
