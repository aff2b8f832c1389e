rule table:
    input:
        numbers=f"{RESULTS}/{{table}}.csv",
    output:
        markdown=f"{RESULTS}/{{table}}.md",
        latex=f"{RESULTS}/{{table}}.tex",
        html=reported(f"{RESULTS}/{{table}}.html", "table"),
    log:
        f"{RESULTS}/logs/draw/{{table}}.log",
    localrule: True
    conda:
        "../../envs/cpu.yaml"
    resources:
        mem_mb=500,
        runtime=5,
    params:
        function=lambda wildcards: OUTPUTS[wildcards.table].drawing,
        caption=lambda wildcards: CAPTIONS[wildcards.table],
        code=lambda wildcards: plan.drawing_code(wildcards.table),
        claim=lambda wildcards: claim_drawn_files(wildcards.table),
    script:
        "../../scripts/table.py"


rule figure:
    input:
        numbers=f"{RESULTS}/{{figure}}.csv",
    output:
        pdf=f"{RESULTS}/{{figure}}.pdf",
        png=reported(f"{RESULTS}/{{figure}}.png", "figure"),
    log:
        f"{RESULTS}/logs/draw/{{figure}}.log",
    localrule: True
    conda:
        "../../envs/cpu.yaml"
    resources:
        mem_mb=1000,
        runtime=5,
    params:
        function=lambda wildcards: OUTPUTS[wildcards.figure].drawing,
        caption=lambda wildcards: CAPTIONS[wildcards.figure],
        code=lambda wildcards: plan.drawing_code(wildcards.figure),
        claim=lambda wildcards: claim_drawn_files(wildcards.figure),
    script:
        "../../scripts/figure.py"
