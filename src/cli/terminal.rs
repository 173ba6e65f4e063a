//! Standard output and standard error.

use std::io::{self, ErrorKind, Write};

use crate::{Error, Result};

/// Prints a message on standard error. Control characters in users' text are shown, not obeyed,
/// and a closed pipe is no reason to fail.
pub fn say(message: &str) {
    let mut shown = String::with_capacity(message.len());
    for character in message.chars() {
        if character.is_control() && character != '\n' {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    let _ = writeln!(io::stderr(), "{shown}");
}

/// Prints a command's product on standard output. A reader such as `head` may stop early.
pub fn print(product: &[u8]) -> Result<()> {
    match io::stdout().write_all(product).and_then(|()| io::stdout().flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Error::io("standard output".as_ref())(error))
        }
        _ => Ok(()),
    }
}
