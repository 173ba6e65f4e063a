channels:
  - conda-forge
  - bioconda
dependencies:
  - bioconda::popscape=0.1.0
