use std::{
    fs,
    path::{Path, PathBuf},
    process::Output,
};

use assert_cmd::Command;
use tempfile::TempDir;

/// A file in test-data/.
pub fn test_data(name: &str) -> String {
    format!("{}/test-data/{name}", env!("CARGO_MANIFEST_DIR"))
}

/// A file of the public reference data. Tests that use it are marked
/// `#[ignore = "needs POPSCAPE_DATA"]`, and run with `cargo test --release -- --ignored`.
pub fn reference_data(name: &str) -> String {
    let root = std::env::var("POPSCAPE_DATA").expect("POPSCAPE_DATA names the reference data folder");
    format!("{}/{name}", std::path::absolute(root).unwrap().display())
}

/// A temporary working directory in which to run popscape.
pub struct Workspace(TempDir);

impl Workspace {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.path(name), content).unwrap();
    }

    pub fn bytes(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    pub fn text(&self, name: &str) -> String {
        String::from_utf8(self.bytes(name)).unwrap()
    }

    /// `POPSCAPE` may name a release build, which is much quicker on the reference data.
    pub fn command(&self, args: &[&str]) -> Command {
        let program = std::env::var_os("POPSCAPE").unwrap_or(env!("CARGO_BIN_EXE_popscape").into());
        let mut command = Command::new(program);
        command.current_dir(self.0.path()).args(args);
        command
    }

    /// Runs a command that must succeed, and returns its messages.
    pub fn run(&self, args: &[&str]) -> String {
        self.exits(0, args)
    }

    /// Runs a command that must end with `code`, and returns its messages.
    pub fn exits(&self, code: i32, args: &[&str]) -> String {
        let Output { status, stderr, .. } = self.command(args).output().unwrap();
        let messages = String::from_utf8_lossy(&stderr).into_owned();
        assert_eq!(status.code(), Some(code), "popscape {args:?}\n{messages}");
        messages
    }

    /// One column of a tab-separated file.
    pub fn column(&self, file: &str, name: &str) -> Vec<String> {
        let mut reader = csv::ReaderBuilder::new().delimiter(b'\t').from_path(self.path(file)).unwrap();
        let header = reader.headers().unwrap().clone();
        let index = header.iter().position(|column| column == name);
        let index = index.unwrap_or_else(|| panic!("{file} has no column {name}: {header:?}"));
        reader.records().map(|record| record.unwrap()[index].to_owned()).collect()
    }

    /// One column of numbers; `NA` is NaN.
    pub fn numbers(&self, file: &str, name: &str) -> Vec<f64> {
        let number = |cell: &String| if cell == "NA" { f64::NAN } else { cell.parse().unwrap() };
        self.column(file, name).iter().map(number).collect()
    }
}
