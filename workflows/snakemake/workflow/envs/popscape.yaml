channels:
  - conda-forge
  - bioconda
dependencies:
  - popscape =0.1.0
  - gawk
