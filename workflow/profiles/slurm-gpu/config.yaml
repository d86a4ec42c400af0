# As the slurm profile, with one GPU for each job that plays the game.
# Cells are packed into few jobs, because a GPU wants wide stacks of pairs.
executor: slurm
jobs: 100
latency-wait: 60
retries: 20
config:
  - gpus=3 # how many to plan for
set-resources:
  train: { gpu: 1, mem_mb: 8000 }
  evaluate: { gpu: 1, mem_mb: 8000 }
