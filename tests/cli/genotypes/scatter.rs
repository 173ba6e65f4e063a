//! `census` and `part` against one process.

use super::*;

/// Writes one file a contig. Sample 3 passes the filter on the first contig and fails it on the
/// genome, the second file has its samples in another order, and the last holds no usable variant.
fn chromosomes(space: &Workspace) -> [&'static str; 5] {
    let mut calls = 0;
    let text = simulated(&["1", "2", "3", "X"], 300, 30, |contig, sample, call| {
        calls += 1;
        if (sample == 3 && contig != "1") || calls % 11 == 0 { "./." } else { call }
    });
    let files = ["1", "2", "3", "X", "4"];
    for contig in files {
        let own = text.lines().filter(|line| line.starts_with('#') || line.starts_with(contig));
        let reorder = |line: &str| {
            let mut fields: Vec<&str> = line.split('\t').collect();
            if contig == "2" && fields.len() > 9 {
                fields[9..].reverse();
            }
            fields.join("\t") + "\n"
        };
        space.write(contig, own.map(reorder).collect::<String>());
    }
    files
}

fn scatter(space: &Workspace, files: &[&str], flags: &[&str]) -> Vec<String> {
    let censuses: Vec<String> = files.iter().map(|file| format!("census{file}/genotypes.census")).collect();
    let censuses: Vec<&str> = censuses.iter().map(String::as_str).collect();
    for file in files {
        space.run(&[&["census", file, "-o", &format!("census{file}")], flags].concat());
    }
    for file in files {
        space.run(&[&["part", file, "-o", &format!("part{file}")], flags, &["--census"], &censuses].concat());
    }
    files.iter().map(|file| format!("part{file}/genotypes.part")).collect()
}

#[test]
fn parts_give_the_bytes_of_one_process() {
    let space = Workspace::new();
    let files = chromosomes(&space);
    let flags = ["--min-maf", "0.15", "--max-variant-missing", "0.09"];
    let parts = scatter(&space, &files, &flags);
    let parts: Vec<&str> = parts.iter().rev().map(String::as_str).collect();
    for command in ["pca", "tree"] {
        let flags = if command == "tree" { &flags[2..] } else { &flags };
        let (whole, gathered) = (format!("whole-{command}"), format!("gathered-{command}"));
        space.run(&[&[command, "-o", &whole], flags, &files].concat());
        space.run(&[&[command, "-o", &gathered], &parts[..]].concat());
        let names = space
            .path(&whole)
            .read_dir()
            .unwrap()
            .map(|file| file.unwrap().file_name().into_string().unwrap());
        // The hidden list of files holds the checksum of run.json.
        for name in names.filter(|name| name.contains('.') && name != "run.json" && name != ".popscape-files")
        {
            assert!(
                space.bytes(&format!("{whole}/{name}")) == space.bytes(&format!("{gathered}/{name}")),
                "{name}"
            );
        }
    }
    assert_eq!(space.column("gathered-pca/samples.tsv", "status")[3], "too many missing calls");
}

#[test]
fn parts_that_do_not_make_a_genome_are_refused() {
    let space = Workspace::new();
    let parts = scatter(&space, &chromosomes(&space)[..2], &[]);
    let (first, second) = (parts[0].as_str(), parts[1].as_str());
    let refused = |code, args: &[&str], words: &[&str]| {
        assert_mentions(&space.exits(code, &[args, &["-o", "out"]].concat()), words)
    };
    refused(1, &["pca", first], &["missing", "2"]);
    refused(1, &["pca", first, second, first], &["same part"]);
    refused(2, &["pca", first, second, "--min-maf", "0.3"], &["pruning flags"]);
    refused(2, &["pca", first, second, "--region", "1"], &["reading flags"]);
    refused(1, &["part", "3", "--census", "census1/genotypes.census"], &["its census"]);
    refused(
        1,
        &["part", "1", "--census", "census1/genotypes.census", "census1/genotypes.census"],
        &["one part"],
    );
    let whole = space.bytes(second);
    space.write(second, &whole[..whole.len() - 1]);
    refused(1, &["pca", first, second], &[second, "cut short"]);
}
