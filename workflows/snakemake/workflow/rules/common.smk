from pathlib import Path

from snakemake.exceptions import WorkflowError

DATASETS = config.get("datasets", {})
PROJECTIONS = config.get("projections", {})

for name, projection in PROJECTIONS.items():
    if name in DATASETS:
        raise WorkflowError(f"{name} names both a data set and a projection")
    if "reference" in projection and projection["reference"] not in DATASETS:
        raise WorkflowError(f"the reference of {name} is not among the datasets")


wildcard_constraints:
    dataset=r"[\w.-]+",
    projection=r"[\w.-]+",
    piece=r"\d+",
    batch=r"\d+",


def words(settings: dict, *keys: str) -> list[str]:
    """Flags from the config, as separate words for the shell to quote."""
    return [str(word) for key in keys for word in settings.get(key, [])]


def companions(paths: list[str]) -> list[str]:
    """The .bim and .fam that popscape reads along with each .bed."""
    beds = [Path(path) for path in paths if path.endswith(".bed")]
    return [str(bed.with_suffix(end)) for bed in beds for end in (".bim", ".fam")]


def pieces(name: str) -> list[tuple[list[str], list[str]]]:
    """The files and flags of each scattered job; none if the data set is read whole."""
    dataset = DATASETS[name]
    if "regions" in dataset:
        return [(dataset["input"], ["--region", str(region)]) for region in dataset["regions"]]
    return [([path], []) for path in dataset["input"] if dataset.get("scatter")]


def of_every_piece(name: str, file: str) -> list[str]:
    return [f"results/{name}.pieces/{piece}/{file}" for piece in range(len(pieces(name)))]


def piece_input(wildcards) -> dict[str, list[str]]:
    files, _ = pieces(wildcards.dataset)[int(wildcards.piece)]
    return {"data": files, "companions": companions(files)}


def piece_flags(wildcards) -> list[str]:
    _, flags = pieces(wildcards.dataset)[int(wildcards.piece)]
    return flags + words(DATASETS[wildcards.dataset], "filter_args")


def censuses(wildcards) -> list[str]:
    return of_every_piece(wildcards.dataset, "census/genotypes.census")


def analysis_input(wildcards) -> dict[str, list[str]]:
    dataset = DATASETS[wildcards.dataset]
    files = of_every_piece(wildcards.dataset, "part/genotypes.part") or dataset["input"]
    sheet = [dataset["samples"]] if "samples" in dataset else []
    return {"data": files, "companions": companions(files), "sheet": sheet}


def analysis_flags(wildcards, input) -> list[str]:
    sheet = [f"--samples={path}" for path in input.sheet]
    # Parts remember the filters that they were made with.
    keys = ["args"] if pieces(wildcards.dataset) else ["filter_args", "args"]
    return sheet + words(DATASETS[wildcards.dataset], *keys)


def projection_input(wildcards) -> dict[str, list[str]]:
    projection = PROJECTIONS[wildcards.projection]
    model = projection.get("model") or f"results/{projection['reference']}/model.safetensors"
    files = projection["input"]
    return {"data": files, "companions": companions(files), "model": [model]}


def batch_count(wildcards) -> int:
    return PROJECTIONS[wildcards.projection].get("batches", 1)


def projection_flags(wildcards) -> list[str]:
    count = batch_count(wildcards)
    batch = ["--sample-batch", f"{wildcards.batch}/{count}"] if count > 1 else []
    return batch + words(PROJECTIONS[wildcards.projection], "args")


def batches(wildcards) -> list[str]:
    numbers = range(1, batch_count(wildcards) + 1)
    return [f"results/{wildcards.projection}.batches/{batch}/projected.tsv" for batch in numbers]


def output_folder(wildcards, output) -> str:
    return str(Path(output[0]).parent)
