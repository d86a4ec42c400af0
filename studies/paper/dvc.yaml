# dvc repro studies/paper/dvc.yaml
stages:
  paper:
    wdir: ../..
    cmd: scripts/reproduce paper
    deps: [config, src/plurality, workflow]
    params:
      - config/paper.yaml:
    outs:
      - results/paper/artifacts: { persist: true }
      - results/paper/messages: { persist: true }
      - results/paper/figures: { persist: true, cache: false }
      - results/paper/report.html: { persist: true, cache: false }
      - results/paper/records: { persist: true, cache: false }
      - results/paper/tables: { persist: true, cache: false }
    metrics:
      - results/paper/metrics.json: { persist: true, cache: false }
plots:
  - paper-evaluation:
      x: games
      y: { ../../results/paper/tables/curves.csv: mean }
      y_label: mean reward of trained populations
  - paper-parity:
      template: scatter
      x: add_connection
      y: { ../../results/paper/tables/parity.csv: evaluations }
