# Nothing but the report waits for these, so they fill the cores that the game leaves idle.
use rule render as evolve with:
    wildcard_constraints:
        job=r"evolve-\d+",
    priority: 0
    resources:
        mem_mb=1500,
        runtime=jobs.minutes,
