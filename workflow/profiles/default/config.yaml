# Applies to every run. Keys decide what is stale and file locks guard the store,
# so Snakemake's own metadata and lock would only get in the way.
nolock: true
drop-metadata: true
rerun-triggers: [mtime]
rerun-incomplete: true
keep-going: true
scheduler: greedy
