# Memory and time requests come from the rules. Copy this folder to add your account and partition:
#   default-resources: {slurm_account: ..., slurm_partition: ...}
executor: slurm
jobs: 100
latency-wait: 60
retries: 20 # a job that reaches its time limit continues from its checkpoints
config:
  - minutes_per_job=30 # cells share a job up to this much CPU time; a longer cell gets its own
