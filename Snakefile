# snakemake --cores 2 [--config study=NAME_OR_FILE]
include: "workflow/Snakefile"
