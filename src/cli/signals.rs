//! Ending a run tidily on Ctrl-C, SIGTERM or SIGHUP.

use crate::pipeline::abandon_runs;

/// Without the handler an interrupted run leaves only a hidden folder, which the next removes.
pub fn clean_up_on_signals() {
    keeping_ignored(|| drop(ctrlc::set_handler(|| abandon_runs(130))));
}

/// `ctrlc` takes all three signals or none. One that we were started to ignore, as `nohup` does
/// with SIGHUP, is ignored again after `install`.
#[cfg(unix)]
#[allow(unsafe_code)]
fn keeping_ignored(install: impl FnOnce()) {
    let is_ignored = |&signal: &libc::c_int| {
        // SAFETY: all zeros is a valid `sigaction`, and with no new action the call only fills it in.
        unsafe {
            let mut action: libc::sigaction = std::mem::zeroed();
            libc::sigaction(signal, std::ptr::null(), &mut action) == 0
                && action.sa_sigaction == libc::SIG_IGN
        }
    };
    let ignored: Vec<_> =
        [libc::SIGINT, libc::SIGTERM, libc::SIGHUP].into_iter().filter(is_ignored).collect();
    install();
    for signal in ignored {
        // SAFETY: ignoring a signal runs no code of ours.
        unsafe { libc::signal(signal, libc::SIG_IGN) };
    }
}

#[cfg(not(unix))]
fn keeping_ignored(install: impl FnOnce()) {
    install();
}
