//! Ending at Ctrl-C, when the terminal closes or when asked to terminate, with no unfinished file left behind.

use std::ffi::c_int;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;
use std::{io, thread};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::{flag, low_level};

use crate::io::abandon_transactions;

/// How often a thread looks for a signal. It has to poll, since a handler may only set a flag, and
/// waiting for a signal is not portable.
const POLL: Duration = Duration::from_millis(30);

/// Starts a thread that, on a signal, removes unfinished files and then ends the process.
pub(super) fn clean_up_on_signals() -> io::Result<()> {
    // The number of the signal, or 0 until one arrives.
    let caught = Arc::new(AtomicUsize::new(0));
    let watched = caught.clone();
    thread::Builder::new()
        .name("signals".to_owned())
        .spawn(move || {
            while watched.load(Relaxed) == 0 {
                thread::sleep(POLL);
            }
            abandon_transactions();
            // Dying of the signal, rather than exiting, is what stops a shell's loop.
            _ = low_level::emulate_default_handler(watched.load(Relaxed) as i32);
            low_level::abort()
        })?;
    for signal in [SIGINT, SIGTERM].into_iter().chain(hangup()) {
        flag::register_usize(signal, caught.clone(), signal as usize)?;
    }
    Ok(())
}

/// `SIGHUP`, if it would end the process. Under `nohup` it is ignored, and a handler would undo that.
/// Only Linux has a safe way to ask, so elsewhere the signal is left as it is.
#[cfg(target_os = "linux")]
fn hangup() -> Option<c_int> {
    use signal_hook::consts::SIGHUP;

    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let mask = status
        .lines()
        .find_map(|line| line.strip_prefix("SigIgn:"))?;
    let ignored = u128::from_str_radix(mask.trim(), 16).ok()?;
    // The lowest bit stands for signal 1.
    let bit = 1 << (SIGHUP - 1);
    (ignored & bit == 0).then_some(SIGHUP)
}

#[cfg(not(target_os = "linux"))]
fn hangup() -> Option<c_int> {
    None
}
