rule embed:
    input:
        lambda wildcards: plan.cell_files(wildcards.output),
    output:
        f"{RESULTS}/embeddings/{{output}}.npz",
    log:
        f"{RESULTS}/logs/embed/{{output}}.log",
    localrule: True
    conda:
        "../../envs/cpu.yaml"
    resources:
        mem_mb=2000,
        runtime=10,
    params:
        cells=lambda wildcards: plan.cell_records(wildcards.output),
        code=lambda wildcards: plan.hash_source("ladgnn.training.embeddings"),
        claim=lambda wildcards: claim_files(wildcards.output, f"embeddings/{wildcards.output}.npz"),
    script:
        "../../scripts/embed.py"


rule evaluate:
    input:
        runs=lambda wildcards: plan.cell_files(wildcards.output),
        embeddings=embeddings_of,
    output:
        f"{RESULTS}/{{output}}.csv",
    log:
        f"{RESULTS}/logs/evaluate/{{output}}.log",
    localrule: True
    conda:
        "../../envs/cpu.yaml"
    resources:
        mem_mb=1000,
        runtime=20,
    params:
        function=lambda wildcards: OUTPUTS[wildcards.output].numbers,
        cells=lambda wildcards: plan.cell_records(wildcards.output),
        demo=plan.config["demo"],
        code=lambda wildcards: plan.numbers_code(wildcards.output),
        claim=lambda wildcards: claim_files(wildcards.output, f"{wildcards.output}.csv"),
    script:
        "../../scripts/evaluate.py"


rule models:
    input:
        lambda wildcards: plan.cell_files(wildcards.model),
    output:
        f"{RESULTS}/{{model}}.npz",
    log:
        f"{RESULTS}/logs/{{model}}.log",
    localrule: True
    conda:
        "../../envs/cpu.yaml"
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        cells=lambda wildcards: plan.cell_records(wildcards.model),
        code=lambda wildcards: plan.hash_source("ladgnn.model_file"),
        claim=lambda wildcards: claim_files(wildcards.model, f"{wildcards.model}.npz"),
    script:
        "../../scripts/models.py"
