rule census:
    """Count one piece of the genome, since the sample filter needs all of it."""
    input:
        unpack(piece_input),
    output:
        "results/{dataset}.pieces/{piece}/census/genotypes.census",
    log:
        "logs/{dataset}/census.{piece}.log",
    conda:
        "../envs/popscape.yaml"
    threads: 4
    resources:
        mem_mb=4000,
        runtime=120,
    params:
        out=output_folder,
        flags=piece_flags,
    shell:
        "popscape census -o {params.out:q} --threads {threads}"
        " --memory {resources.mem_mb}MB {params.flags:q} -- {input.data:q} 2> {log:q}"


rule part:
    """Filter and prune one piece, and reduce it to partial sums for distances."""
    input:
        unpack(piece_input),
        censuses=censuses,
    output:
        temp("results/{dataset}.pieces/{piece}/part/genotypes.part"),
    log:
        "logs/{dataset}/part.{piece}.log",
    conda:
        "../envs/popscape.yaml"
    threads: 4
    resources:
        mem_mb=8000,
        runtime=240,
    params:
        out=output_folder,
        flags=piece_flags,
    shell:
        "popscape part --census {input.censuses:q} -o {params.out:q} --threads {threads}"
        " --memory {resources.mem_mb}MB {params.flags:q} -- {input.data:q} 2> {log:q}"


rule analyse:
    """Find the structure of genotypes, their gathered parts, or an expression table."""
    input:
        unpack(analysis_input),
    output:
        report="results/{dataset}/report.html",
        samples="results/{dataset}/samples.tsv",
        model="results/{dataset}/model.safetensors",
    log:
        "logs/{dataset}/run.log",
    conda:
        "../envs/popscape.yaml"
    threads: 8
    resources:
        mem_mb=16000,
        runtime=480,
    params:
        out=output_folder,
        flags=analysis_flags,
    shell:
        "popscape run --no-cache -o {params.out:q} --threads {threads}"
        " --memory {resources.mem_mb}MB {params.flags:q} -- {input.data:q} 2> {log:q}"
