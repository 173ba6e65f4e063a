import json
import shutil
import subprocess
from pathlib import Path

from workflow_support import AWKWARD, assert_same_tables_and_trees, environment, split_genome

WORKFLOW = Path(__file__).resolve().parents[2] / "workflows/snakemake"
SNAKEFILE = WORKFLOW / "workflow/Snakefile"


def snakemake(binary, folder, *args, config=None, snakefile=SNAKEFILE):
    command = ["snakemake", "--snakefile", snakefile, "--cores", "2", *args]
    if config:
        (folder / "config.json").write_text(json.dumps(config, default=str))
        command += ["--configfile", "config.json"]
    done = subprocess.run(
        command, cwd=folder, env=environment(binary), capture_output=True, text=True, check=False
    )
    logs = "".join(log.read_text() for log in folder.glob("logs/*/*.log"))
    return done.returncode, done.stdout + done.stderr + logs


def test_lint_passes(binary, tmp_path):
    code, messages = snakemake(binary, tmp_path, "--lint", "--configfile", WORKFLOW / "config/config.yaml")
    assert code == 0, messages


def test_scattered_results_equal_those_of_one_process(binary, popscape, test_data, tmp_path):
    vcf = test_data / "genotypes/kg500.vcf.gz"
    sheet = shutil.copy(test_data / "genotypes/kg500.samples.tsv", tmp_path / f"{AWKWARD}.tsv")
    filters, args = ["--min-maf", 0.05], ["--components", 5]
    genotypes = {"input": split_genome(vcf, tmp_path), "samples": sheet, "filter_args": filters, "args": args}
    config = {
        "datasets": {
            "kg": {**genotypes, "scatter": True},
            "rna": {"input": [test_data / "expression/counts.tsv"]},
        },
        "projections": {"new": {"input": genotypes["input"], "reference": "kg", "batches": 3}},
    }
    code, messages = snakemake(binary, tmp_path, config=config)
    assert code == 0, messages
    assert not list(tmp_path.rglob("hacked"))
    assert (tmp_path / "results/rna/genes.tsv").exists()

    popscape("run", vcf, "--samples", sheet, *filters, *args, "-o", "single")
    assert_same_tables_and_trees(tmp_path / "single", tmp_path / "results/kg")
    popscape("project", vcf, "--model", "single/model.safetensors", "-o", "placed")
    assert (tmp_path / "placed/projected.tsv").read_text() == (
        tmp_path / "results/new/projected.tsv"
    ).read_text()


def test_the_rules_import_as_a_module(binary, test_data, tmp_path):
    (tmp_path / "Snakefile").write_text(
        f"module popscape:\n    snakefile: {str(SNAKEFILE)!r}\n    config: config['popscape']\n\n"
        "use rule * from popscape as popscape_*\n"
    )
    dataset = {"input": [test_data / "genotypes/kg500.vcf.gz"], "regions": [1, 2]}
    config = {"popscape": {"datasets": {"two": dataset}}}
    code, messages = snakemake(binary, tmp_path, config=config, snakefile="Snakefile")
    assert code == 0, messages
    assert "popscape_census" in messages
    assert (tmp_path / "results/two/report.html").exists()


def test_a_misspelt_key_is_refused(binary, tmp_path):
    code, messages = snakemake(
        binary, tmp_path, "-n", config={"datasets": {"a": {"input": ["x"], "sheet": "y"}}}
    )
    assert code != 0
    assert "'sheet' was unexpected" in messages
