package:
  name: popscape
  version: "0.1.0"

source:
  # To submit this to Bioconda, give a release archive's url and sha256 here instead.
  path: ../..

build:
  number: 0
  run_exports:
    - {{ pin_subpackage("popscape", max_pin="x.x") }}
  script:
    - cargo-bundle-licenses --format yaml --output THIRDPARTY.yml
    - cargo install --locked --no-track --path . --root "$PREFIX"

requirements:
  build:
    - {{ compiler("c") }}
    - {{ compiler("rust") }}
    - {{ stdlib("c") }}
    - cargo-bundle-licenses

test:
  commands:
    - popscape --version
    - printf '3\na\nb 1\nc 2 2\n' > three.phy && popscape tree three.phy -o out && test -s out/nj.nwk

about:
  summary: Finds structure in genotypes and gene expression with PCA, a VAE, mixtures and trees
  license: MIT
  license_family: MIT
  license_file:
    - LICENSE
    - THIRDPARTY.yml
