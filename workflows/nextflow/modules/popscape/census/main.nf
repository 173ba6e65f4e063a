process POPSCAPE_CENSUS {
    tag "${meta.id}"
    label 'process_low'

    conda "${moduleDir}/environment.yml"
    container 'popscape:0.1.0'

    input:
    // Files are staged in folders and found by the shell, so no name is pasted into the script.
    tuple val(meta), path(data, stageAs: 'input/*')

    output:
    tuple val(meta), path("*.census"), emit: census
    tuple val("${task.process}"), val('popscape'), eval("popscape --version | cut -d ' ' -f 2"), emit: versions_popscape, topic: versions

    when:
    task.ext.when == null || task.ext.when

    script:
    def args = task.ext.args ?: ''
    def prefix = task.ext.prefix ?: "${meta.id}"
    def memory = task.memory ? "--memory ${task.memory.toMega()}MiB" : ''
    """
    popscape census \\
        input/* \\
        --out . \\
        --prefix '${prefix}' \\
        --threads ${task.cpus} \\
        ${memory} \\
        ${args}
    """

    stub:
    def prefix = task.ext.prefix ?: "${meta.id}"
    """
    touch '${prefix}.genotypes.census'
    """
}
