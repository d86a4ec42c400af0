# The short studies. Snakemake stays the only DAG: a stage hands its study over, and versions what comes back.
# The long ones have their own files under studies/, so that a bare `dvc repro` never starts them.
stages:
  smoke:
    cmd: scripts/reproduce smoke
    deps: [config, src/plurality, workflow]
    params:
      - config/smoke.yaml:
    outs:
      - results/smoke/artifacts: { persist: true }
      - results/smoke/messages: { persist: true }
      - results/smoke/figures: { persist: true }
      - results/smoke/report.html: { persist: true }
      - results/smoke/records: { persist: true, cache: false }
      - results/smoke/summary.txt: { persist: true, cache: false }
      - results/smoke/tables: { persist: true, cache: false }
    metrics:
      - results/smoke/metrics.json: { persist: true, cache: false }
  quick:
    cmd: scripts/reproduce quick
    deps: [config, src/plurality, workflow]
    params:
      - config/quick.yaml:
    outs:
      - results/quick/artifacts: { persist: true }
      - results/quick/messages: { persist: true }
      - results/quick/figures: { persist: true }
      - results/quick/report.html: { persist: true }
      - results/quick/records: { persist: true, cache: false }
      - results/quick/summary.txt: { persist: true, cache: false }
      - results/quick/tables: { persist: true, cache: false }
    metrics:
      - results/quick/metrics.json: { persist: true, cache: false }
plots:
  - smoke-evaluation:
      x: games
      y: { results/smoke/tables/curves.csv: mean }
      y_label: mean reward of trained populations
  - smoke-parity:
      template: scatter
      x: add_connection
      y: { results/smoke/tables/parity.csv: evaluations }
  - quick-evaluation:
      x: games
      y: { results/quick/tables/curves.csv: mean }
      y_label: mean reward of trained populations
  - quick-parity:
      template: scatter
      x: add_connection
      y: { results/quick/tables/parity.csv: evaluations }
