# Gathers the study's cells into results/STUDY/, and draws its tables, figures and page.
use rule render as report with:
    wildcard_constraints:
        job="report",
