# A job declares only a marker. Its folds are written beside it, one by one, so that Snakemake does
# not delete them and a killed job resumes. The device is a resource, so changing it retrains nothing.


rule plain:
    input:
        training_inputs,
    output:
        touch(f"{RESULTS}/runs/{{dataset}}/{{backbone}}/plain/{{run}}/{{part}}.done"),
    log:
        f"{RESULTS}/logs/plain/{{dataset}}/{{backbone}}/{{run}}.{{part}}.log",
    group:
        get_group
    conda:
        f"../../envs/{DEVICE}.yaml"
    threads: 1
    resources:
        **ON_GPU,
        device=DEVICE,
        turn=lambda wildcards, attempt: "retry" if attempt > 1 else "first",
        mem_mb=lambda wildcards, attempt: needs.megabytes(run_of(wildcards), attempt, DEVICE),
        runtime=lambda wildcards, attempt: needs.minutes(
            run_of(wildcards), wildcards.part, attempt, DEVICE
        ),
    params:
        run=lambda wildcards: run_of(wildcards).run.to_json(),
        folds=lambda wildcards: run_of(wildcards).folds(wildcards.part),
    shell:
        'python "$LADGNN_SCRIPTS/train.py" {params.run:q} {resources.device} {resources.turn}'
        " {output:q} {log:q} {params.folds}"


use rule plain as teacher with:
    output:
        touch(f"{RESULTS}/runs/{{dataset}}/{{backbone}}/teacher/{{run}}/{{part}}.done"),
    log:
        f"{RESULTS}/logs/teacher/{{dataset}}/{{backbone}}/{{run}}.{{part}}.log",


use rule plain as student with:
    output:
        touch(f"{RESULTS}/runs/{{dataset}}/{{backbone}}/student/{{run}}/{{part}}.done"),
    log:
        f"{RESULTS}/logs/student/{{dataset}}/{{backbone}}/{{run}}.{{part}}.log",


use rule plain as multi_task with:
    output:
        touch(f"{RESULTS}/runs/{{dataset}}/{{backbone}}/mtrl/{{run}}/{{part}}.done"),
    log:
        f"{RESULTS}/logs/mtrl/{{dataset}}/{{backbone}}/{{run}}.{{part}}.log",


use rule plain as rival with:
    output:
        touch(f"{RESULTS}/runs/{{dataset}}/{{backbone}}/rival/{{run}}/{{part}}.done"),
    log:
        f"{RESULTS}/logs/rival/{{dataset}}/{{backbone}}/{{run}}.{{part}}.log",


use rule plain as audit_training with:
    output:
        touch(f"{RESULTS}/audit/runs/{{dataset}}/{{backbone}}/audit/{{run}}/{{part}}.done"),
    log:
        f"{RESULTS}/logs/audit/{{dataset}}/{{backbone}}/{{run}}.{{part}}.log",
