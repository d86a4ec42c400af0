# conda env create -f envs/environment.yaml
# conda-forge has no Snakemake, so pip installs the same pinned requirements as scripts/reproduce does.
name: plurality
channels: [conda-forge]
dependencies:
  - python=3.11
  - pip
  - pip:
      - -r requirements.txt
      - -e ..
