rule project:
    """Place one batch of new samples on a model."""
    input:
        unpack(projection_input),
    output:
        "results/{projection}.batches/{batch}/projected.tsv",
    log:
        "logs/{projection}/project.{batch}.log",
    conda:
        "../envs/popscape.yaml"
    threads: 4
    resources:
        mem_mb=4000,
        runtime=120,
    params:
        out=output_folder,
        flags=projection_flags,
    shell:
        "popscape project --model={input.model:q} --no-figures -o {params.out:q} --threads {threads}"
        " --memory {resources.mem_mb}MB {params.flags:q} -- {input.data:q} 2> {log:q}"


rule gather_batches:
    """Join the batches under one header."""
    input:
        batches,
    output:
        "results/{projection}/projected.tsv",
    log:
        "logs/{projection}/gather.log",
    localrule: True
    conda:
        "../envs/popscape.yaml"
    shell:
        "awk 'FNR > 1 || NR == 1' {input:q} > {output:q} 2> {log:q}"
