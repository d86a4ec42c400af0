"""From a study to its results: keys, the store, jobs and Snakemake."""
