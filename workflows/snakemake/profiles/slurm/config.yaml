# Needs snakemake-executor-plugin-slurm. Add your site's slurm_account and slurm_partition under
# default-resources, and change a rule's needs with set-threads and set-resources.
executor: slurm
jobs: 100
