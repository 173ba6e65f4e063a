//! The command line: arguments to a plan, then progress bars and messages.

mod bars;
mod command;
mod options;
mod reference;
mod signals;
mod summary;
mod terminal;

use std::process::ExitCode;

use crate::Error;

/// Runs the command that the process was given.
pub fn main() -> ExitCode {
    match command::run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            terminal::say(&format!("error: {error}"));
            ExitCode::from(if matches!(error, Error::Usage(_)) { 2 } else { 1 })
        }
    }
}
