# dvc repro studies/paper/dvc.yaml
stages:
  paper:
    wdir: ../..
    cmd:
      - scripts/reproduce paper
      # As cached outputs of a stage that has not run, these would fail every bare `dvc pull` and `checkout`.
      - dvc add results/paper/artifacts results/paper/messages
    deps: [config, src/plurality, workflow]
    params:
      - config/paper.yaml:
    outs:
      - results/paper/figures: { persist: true, cache: false }
      - results/paper/metrics.json: { persist: true, cache: false }
      - results/paper/records: { persist: true, cache: false }
      - results/paper/report.html: { persist: true, cache: false }
      - results/paper/summary.txt: { persist: true, cache: false }
      - results/paper/tables: { persist: true, cache: false }
