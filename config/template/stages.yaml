stages:
  study:
    cmd: plurality run study.yaml
    # plurality itself knows when a graph, a picture or its own code has changed, and does nothing otherwise.
    always_changed: true
    params:
      - study.yaml:
    outs:
      - results/study/artifacts: { persist: true }
      - results/study/messages: { persist: true }
      - results/study/figures: { persist: true }
      - results/study/report.html: { persist: true }
      - results/study/records: { persist: true, cache: false }
      - results/study/summary.txt: { persist: true, cache: false }
      - results/study/tables: { persist: true, cache: false }
    metrics:
      - results/study/metrics.json: { persist: true, cache: false }
plots:
  - study-evaluation:
      x: games
      y: { results/study/tables/curves.csv: mean }
      y_label: mean reward of trained populations
  - study-parity:
      template: scatter
      x: add_connection
      y: { results/study/tables/parity.csv: evaluations }
