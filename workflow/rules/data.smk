# Stores and splits are named by their content, so the time stamps of their sources do not count.
# These rules use `shell`, because `script` would rerun them, and all training, after a checkout.


rule download_dataset:
    output:
        f"{RESULTS}/data/downloads/{{dataset}}.zip",
    log:
        f"{RESULTS}/logs/download/{{dataset}}.log",
    localrule: True
    conda:
        "../../envs/cpu.yaml"
    resources:
        mem_mb=500,
        runtime=30,
    shell:
        'python "$LADGNN_SCRIPTS/download.py" dataset {wildcards.dataset:q} {output:q} {log:q}'


rule download_split:
    output:
        f"{RESULTS}/data/downloads/{{dataset}}_splits.json",
    log:
        f"{RESULTS}/logs/download/{{dataset}}_splits.log",
    localrule: True
    conda:
        "../../envs/cpu.yaml"
    resources:
        mem_mb=500,
        runtime=10,
    shell:
        'python "$LADGNN_SCRIPTS/download.py" split {wildcards.dataset:q} {output:q} {log:q}'


rule prepare:
    input:
        ancient(
            lambda wildcards: get_downloads(
                source_of(wildcards), source_of(wildcards).request.path
            )
        ),
    output:
        directory(f"{RESULTS}/data/graphs/{{dataset}}/{{key}}"),
    log:
        f"{RESULTS}/logs/prepare/{{dataset}}/{{key}}.log",
    group:
        "prepare"
    conda:
        "../../envs/cpu.yaml"
    resources:
        mem_mb=lambda wildcards, attempt: attempt
        * (1000 + source_of(wildcards).facts.edges // 10_000),
        runtime=lambda wildcards, attempt: attempt * 5,
    params:
        request=lambda wildcards: source_of(wildcards).to_json(),
        content=lambda wildcards: source_of(wildcards).content,
    shell:
        'python "$LADGNN_SCRIPTS/prepare.py" {params.request:q} {params.content} {output:q} {log:q}'


rule split:
    input:
        graphs=lambda wildcards: source_of(wildcards).store,
        file=ancient(
            lambda wildcards: get_downloads(
                split_file_of(wildcards), split_file_of(wildcards).origin
            )
        ),
    output:
        f"{RESULTS}/data/splits/{{dataset}}/{{key}}.json",
    log:
        f"{RESULTS}/logs/split/{{dataset}}/{{key}}.log",
    localrule: True
    conda:
        "../../envs/cpu.yaml"
    resources:
        mem_mb=500,
        runtime=5,
    params:
        kind=lambda wildcards: split_file_of(wildcards).kind,
        folds=lambda wildcards: split_file_of(wildcards).folds,
        seed=lambda wildcards: split_file_of(wildcards).seed,
        file=lambda wildcards: split_file_of(wildcards).origin or "",
    shell:
        'python "$LADGNN_SCRIPTS/split.py" {input.graphs:q} {params.kind} {params.folds}'
        " {params.seed} {output:q} {log:q} {params.file:q}"
