# dvc repro studies/replication/dvc.yaml
stages:
  replication:
    wdir: ../..
    cmd: scripts/reproduce replication
    deps: [config, src/plurality, workflow]
    params:
      - config/replication.yaml:
    outs:
      - results/replication/artifacts: { persist: true }
      - results/replication/messages: { persist: true }
      - results/replication/figures: { persist: true, cache: false }
      - results/replication/report.html: { persist: true, cache: false }
      - results/replication/records: { persist: true, cache: false }
      - results/replication/tables: { persist: true, cache: false }
    metrics:
      - results/replication/metrics.json: { persist: true, cache: false }
plots:
  - replication-evaluation:
      x: games
      y: { ../../results/replication/tables/curves.csv: mean }
      y_label: mean reward of trained populations
  - replication-parity:
      template: scatter
      x: add_connection
      y: { ../../results/replication/tables/parity.csv: evaluations }
