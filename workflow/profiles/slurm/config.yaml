default-resources:
  # Edit these three. Delete the account if your site needs none, and gpu_partition to train on CPUs.
  slurm_account: my-account
  slurm_partition: cpu
  gpu_partition: gpu

executor: slurm
jobs: 50
local-cores: 2
retries: 2 # each with more memory and time
keep-going: true
rerun-incomplete: true
scheduler: greedy # the default one is slow on thousands of jobs
latency-wait: 60

# A submission holds several jobs of one kind, which take turns on one core and one GPU.
group-components:
  prepare: 20
  plain: 12
  teacher: 12
  student: 12
  multi_task: 12
  rival: 8
cores: 1
