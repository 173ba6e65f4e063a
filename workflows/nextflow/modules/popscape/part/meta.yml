name: popscape_part
description: Filter and prune one piece of a genome, and reduce it to partial sums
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
        description: "The genotypes that popscape/census counted"
        ontologies: []
    - censuses:
        type: file
        description: "The census of every piece; their names sort in genome order"
        ontologies: []
output:
  part:
    - - meta: { type: map, description: "Sample information, such as [id: 'cohort']" }
      - "*.part":
          type: file
          description: "The part, for popscape/run"
          pattern: "*.part"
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
