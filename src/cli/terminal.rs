use std::io::Write;

/// Prints a line on standard error. A closed pipe there is no reason to fail.
pub fn say(line: &str) {
    let _ = writeln!(std::io::stderr(), "{line}");
}
