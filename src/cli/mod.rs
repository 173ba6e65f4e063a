//! The command line: arguments to a plan, then progress bars and messages.

mod command;
mod recipe;
mod terminal;

use std::process::ExitCode;

use crate::Error;

/// Runs the command that the process was given.
pub fn main() -> ExitCode {
    match command::parse().run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            terminal::say(&format!("error: {error}"));
            ExitCode::from(if matches!(error, Error::Usage(_)) { 2 } else { 1 })
        }
    }
}
