include { POPSCAPE_CENSUS } from './modules/popscape/census/main'
include { POPSCAPE_PART } from './modules/popscape/part/main'
include { POPSCAPE_PROJECT } from './modules/popscape/project/main'
include { POPSCAPE_RUN } from './modules/popscape/run/main'

// The files that a glob matches, in order of name.
def matching(pattern) {
    return files(pattern, checkIfExists: true).sort { path -> path.name }
}

workflow {
    if (!params.input && !(params.model && params.project)) {
        error('Give --input, or --model and --project')
    }
    if (!(params.name ==~ /[A-Za-z0-9][A-Za-z0-9_.-]*/)) {
        error('--name may hold only letters, digits, dots, dashes and underscores')
    }

    def meta = [id: params.name]
    def sheet = params.samples ? file(params.samples, checkIfExists: true) : []
    def model = params.model ? channel.of(file(params.model, checkIfExists: true)) : channel.empty()

    if (params.input) {
        def inputs = matching(params.input)
        def data = channel.of([meta, inputs, sheet])
        if (params.scatter) {
            // Numbered ids keep the pieces in order wherever they are sorted by name.
            def pieces = channel.fromList(
                inputs.withIndex().collect { path, index -> [[id: "piece${index.toString().padLeft(6, '0')}".toString()], path] }
            )
            POPSCAPE_CENSUS(pieces)
            def censuses = POPSCAPE_CENSUS.out.census.map { _meta, census -> census }.collect().map { all -> [all] }
            POPSCAPE_PART(pieces.combine(censuses))
            data = POPSCAPE_PART.out.part.map { _meta, part -> part }.collect().map { parts -> [meta, parts, sheet] }
        }
        POPSCAPE_RUN(data)
        if (!params.model) {
            model = POPSCAPE_RUN.out.model.map { _meta, saved -> saved }
        }
    }

    if (params.project) {
        def newcomers = matching(params.project)
        def count = params.batches as Integer
        def batches = channel.fromList((1..count).toList()).map { batch ->
            [[id: "batch${batch.toString().padLeft(6, '0')}".toString(), batch: batch, batches: count], newcomers]
        }
        POPSCAPE_PROJECT(batches.combine(model))
        POPSCAPE_PROJECT.out.projected
            .map { _meta, table -> table }
            .collectFile(name: "${params.name}.projected.tsv", keepHeader: true, skip: 1, sort: { table -> table.name }, storeDir: params.outdir)
    }

    channel.topic('versions')
        .map { process_name, tool, version -> "${process_name}:\n  ${tool}: ${version}".toString() }
        .unique()
        .collectFile(name: 'versions.yml', newLine: true, sort: true, storeDir: params.outdir)
}
