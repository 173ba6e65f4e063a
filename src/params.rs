//! A parameter is declared once, as a field of a struct that derives `clap::Args` and serde's
//! traits. That one declaration gives its flag, default, plan key, cache key and help.

use clap::{Args, Command};

use crate::{Error, Result};

/// The flags of a parameter struct, as a command of their own.
pub(crate) fn flags<T: Args>() -> Command {
    T::augment_args(Command::new("popscape").no_binary_name(true).disable_help_flag(true))
}

/// The parameters that result when no flag is given.
pub(crate) fn defaults<T: Args>() -> T {
    flags::<T>()
        .try_get_matches_from([""; 0])
        .and_then(|matches| T::from_arg_matches(&matches))
        .expect("every parameter has a default")
}

/// Implements `Default` for parameter structs from the defaults of their flags.
macro_rules! default_from_flags {
    ($($params:ty),+) => {$(
        impl Default for $params {
            fn default() -> Self {
                $crate::params::defaults()
            }
        }
    )+};
}
pub(crate) use default_from_flags;

/// A usage error, "`flag` must be `rule`", unless `holds`.
pub(crate) fn require(holds: bool, flag: &str, rule: &str) -> Result<()> {
    holds.then_some(()).ok_or_else(|| Error::Usage(format!("{flag} must be {rule}")))
}
