process POPSCAPE_RUN {
    tag "${meta.id}"
    label 'process_high'

    conda "${moduleDir}/environment.yml"
    container 'popscape:0.1.0'

    input:
    // Files are staged in folders and found by the shell, so no name is pasted into the script.
    tuple val(meta), path(data, stageAs: 'input/*'), path(sheet, stageAs: 'sheet/*')

    output:
    tuple val(meta), path("*.samples.tsv"), emit: samples
    tuple val(meta), path("*.tsv"), emit: tables
    tuple val(meta), path("*.nwk"), emit: trees, optional: true
    tuple val(meta), path("*.model.safetensors"), emit: model, optional: true
    tuple val(meta), path("figures/*"), emit: figures, optional: true
    tuple val(meta), path("*.report.html"), emit: report
    tuple val(meta), path("*_mqc.json"), emit: multiqc, optional: true
    tuple val(meta), path("*.run.json"), emit: json
    tuple val("${task.process}"), val('popscape'), eval("popscape --version | cut -d ' ' -f 2"), emit: versions_popscape, topic: versions

    when:
    task.ext.when == null || task.ext.when

    script:
    def args = task.ext.args ?: ''
    def prefix = task.ext.prefix ?: "${meta.id}"
    def memory = task.memory ? "--memory ${task.memory.toMega()}MiB" : ''
    def samples = sheet ? '--samples sheet/*' : ''
    """
    popscape run \\
        input/* \\
        ${samples} \\
        --no-cache \\
        --out . \\
        --prefix '${prefix}' \\
        --threads ${task.cpus} \\
        ${memory} \\
        ${args}
    """

    stub:
    def prefix = task.ext.prefix ?: "${meta.id}"
    """
    touch '${prefix}.samples.tsv'
    touch '${prefix}.pca.tsv'
    touch '${prefix}.nj.nwk'
    touch '${prefix}.model.safetensors'
    touch '${prefix}.report.html'
    touch '${prefix}.report_mqc.json'
    touch '${prefix}.run.json'
    """
}
