# Every job computes a pack of cells, publishes each in the store, and leaves a stamp.
# The other rules differ from this one only in their stage and what they ask of the machine.
rule render:
    input:
        jobs.inputs,
    output:
        touch(jobs.stamp),
    log:
        jobs.log,
    benchmark:
        jobs.benchmark
    wildcard_constraints:
        job=r"render-\d+",
    priority: 4
    resources:
        mem_mb=3000,
        runtime=jobs.minutes,
    params:
        command=jobs.command,
    shell:
        "{params.command} > {log} 2>&1"


use rule render as graph with:
    wildcard_constraints:
        job=r"graph-\d+",
    resources:
        mem_mb=1000,
        runtime=jobs.minutes,


use rule render as train with:
    wildcard_constraints:
        job=r"train-\d+",
    priority: 3
    resources:
        mem_mb=4000,
        runtime=jobs.minutes,
        gpu=jobs.gpus_a_job,


use rule train as evaluate with:
    wildcard_constraints:
        job=r"evaluate-\d+",
    priority: 2


use rule render as language with:
    wildcard_constraints:
        job=r"language-\d+",
    priority: 1
