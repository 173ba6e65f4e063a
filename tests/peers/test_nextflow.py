"""Nextflow's runtime cannot be installed from Debian or PyPI. So the modules are parsed, and their
scripts run as Nextflow would run them; the pipeline itself runs only where Nextflow is on PATH."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml
from reftrace import ConfigFile, Module
from workflow_support import AWKWARD, assert_same_tables_and_trees, environment, split_genome

PIPELINE = Path(__file__).resolve().parents[2] / "workflows/nextflow"
MODULES = sorted(path.name for path in (PIPELINE / "modules/popscape").iterdir())


def source(module):
    return (PIPELINE / "modules/popscape" / module / "main.nf").read_text()


def run_task(binary, work, module, prefix, inputs, section="script"):
    """Stages the inputs, runs the script, and returns the files of each declared output."""
    text = source(module)
    for name, folder in re.findall(r"path\((\w+), stageAs: '(\w+)/\*'\)", text):
        (work / folder).mkdir(parents=True)
        for path in inputs.get(name, []):
            (work / folder / path.name).symlink_to(path)
    values = {"args": "", "prefix": prefix, "task.cpus": "2", "memory": "--memory 4096MiB"}
    for name, condition, flag in re.findall(r"def (\w+) = (\w+) \? '([^']*)' : ''", text):
        values[name] = flag if inputs.get(condition) else ""
    template = re.search(rf'{section}:.*?"""(.*?)"""', text, re.DOTALL)[1]
    script = re.sub(r"\$\{([\w.]+)\}", lambda match: values[match[1]], template).replace("\\\\", "\\")
    version = re.search(r'eval\("(.*?)"\)', text)[1]
    command = ["bash", "-Ceuo", "pipefail", "-c", f"{script}\n{version}"]
    done = subprocess.run(
        command, cwd=work, env=environment(binary), capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stderr
    assert re.fullmatch(r"\d+\.\d+\.\d+\n", done.stdout)

    outputs = {}
    for pattern, name, optional in re.findall(r'path\("(.+?)"\), emit: (\w+)(, optional: true)?', text):
        outputs[name] = sorted(work.glob(pattern))
        assert outputs[name] or optional, f"{module} left nothing for {pattern}"
    return outputs


def test_the_pipeline_and_its_config_parse():
    pipeline = Module.from_file(str(PIPELINE / "main.nf"))
    assert isinstance(pipeline, Module), pipeline
    assert sorted(include.from_module.split("/")[-2] for include in pipeline.includes) == MODULES
    for config in ("nextflow.config", "conf/processes.config"):
        assert ConfigFile.from_file(str(PIPELINE / config)).error is None


@pytest.mark.parametrize("module", MODULES)
def test_a_module_parses_and_its_stub_gives_what_its_meta_says(binary, module, tmp_path):
    folder = PIPELINE / "modules/popscape" / module
    parsed = Module.from_file(str(folder / "main.nf"))
    assert isinstance(parsed, Module), parsed
    assert [process.name for process in parsed.processes] == [f"POPSCAPE_{module.upper()}"]
    outputs = run_task(binary, tmp_path, module, "stub", {}, section="stub")
    assert [*outputs, "versions_popscape"] == list(
        yaml.safe_load((folder / "meta.yml").read_text())["output"]
    )


def test_the_scripts_chain_to_the_results_of_one_process(binary, popscape, test_data, tmp_path):
    def task(module, prefix, **inputs):
        return run_task(binary, tmp_path / f"{module}-{prefix}", module, prefix, inputs)

    vcf = test_data / "genotypes/kg500.vcf.gz"
    sheet = shutil.copy(test_data / "genotypes/kg500.samples.tsv", tmp_path / f"{AWKWARD}.tsv")
    pieces = {f"piece{index}": [path] for index, path in enumerate(split_genome(vcf, tmp_path))}
    censuses = [task("census", name, data=data)["census"][0] for name, data in pieces.items()]
    parts = [task("part", name, data=data, censuses=censuses)["part"][0] for name, data in pieces.items()]
    outputs = task("run", "kg", data=parts, sheet=[sheet])
    assert all(outputs.values())
    placed = task("project", "new", data=[vcf], model=outputs["model"])["projected"][0]
    assert len(placed.read_text().splitlines()) == len(sheet.read_text().splitlines())
    assert not list(tmp_path.rglob("hacked"))

    popscape("run", vcf, "--samples", sheet, "-o", "single")
    assert_same_tables_and_trees(tmp_path / "single", tmp_path / "run-kg", prefix="kg.")


@pytest.mark.skipif(not shutil.which("nextflow"), reason="nextflow is not on PATH")
def test_the_pipeline_runs(binary, popscape, test_data, tmp_path):
    vcf, sheet = test_data / "genotypes/kg500.vcf.gz", test_data / "genotypes/kg500.samples.tsv"
    for index, path in enumerate(split_genome(vcf, tmp_path)):
        path.rename(tmp_path / f"piece {index}.vcf")
    flags = [
        "--input",
        "*.vcf",
        "--scatter",
        "--samples",
        sheet,
        "--name",
        "kg",
        "--project",
        vcf,
        "--batches",
        "2",
    ]
    command = ["nextflow", "run", PIPELINE, "-profile", "local", *flags]
    subprocess.run(command, cwd=tmp_path, env=environment(binary), check=True)
    popscape("run", vcf, "--samples", sheet, "-o", "single")
    for name in ("samples.tsv", "nj.nwk"):
        assert (tmp_path / "single" / name).read_bytes() == (tmp_path / f"results/kg.{name}").read_bytes()
    assert (tmp_path / "results/kg.projected.tsv").exists()
