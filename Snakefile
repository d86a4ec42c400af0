# snakemake --cores 2 [--config study=NAME_OR_FILE]
include: "workflow/Snakefile"


workflow.default_target = "all"  # an include does not hand its own on
