# dvc repro studies/replication/dvc.yaml
stages:
  replication:
    wdir: ../..
    cmd:
      - scripts/reproduce replication
      # As cached outputs of a stage that has not run, these would fail every bare `dvc pull` and `checkout`.
      - dvc add results/replication/artifacts results/replication/messages
    deps: [config, src/plurality, workflow]
    params:
      - config/replication.yaml:
    outs:
      - results/replication/figures: { persist: true, cache: false }
      - results/replication/metrics.json: { persist: true, cache: false }
      - results/replication/records: { persist: true, cache: false }
      - results/replication/report.html: { persist: true, cache: false }
      - results/replication/summary.txt: { persist: true, cache: false }
      - results/replication/tables: { persist: true, cache: false }
