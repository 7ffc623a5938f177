//! Dying tidily. A process listens for signals only once it has something to tidy.

use std::collections::BTreeMap;
use std::io;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use signal_hook::iterator::Signals;

static CHORES: Mutex<Chores> =
    Mutex::new(Chores { listening: false, next: 0, pending: BTreeMap::new() });
static STOPS_BY_ITSELF: AtomicBool = AtomicBool::new(false);
static STOP_REQUESTED: AtomicBool = AtomicBool::new(false);

/// What to undo if the process is interrupted. While this is held, it is not.
pub struct Chores {
    listening: bool,
    next: u64,
    pending: BTreeMap<u64, Box<dyn FnOnce() + Send>>,
}

/// Cancels its chore when dropped, which must not happen while [`Chores`] is held.
pub struct Chore(u64);

impl Chores {
    pub fn add(&mut self, chore: impl FnOnce() + Send + 'static) -> Chore {
        self.next += 1;
        self.pending.insert(self.next, Box::new(chore));
        Chore(self.next)
    }
}

impl Drop for Chore {
    fn drop(&mut self) {
        lock().pending.remove(&self.0);
    }
}

/// Holds off interrupts until the result is dropped.
pub fn postpone() -> io::Result<MutexGuard<'static, Chores>> {
    let mut chores = lock();
    if !chores.listening {
        listen()?;
        chores.listening = true;
    }
    Ok(chores)
}

/// From now on the first signal only makes [`stop_requested`] true; a second ends the process.
pub fn stop_by_request() -> io::Result<()> {
    STOPS_BY_ITSELF.store(true, Ordering::SeqCst);
    postpone().map(drop)
}

pub fn stop_requested() -> bool {
    STOP_REQUESTED.load(Ordering::SeqCst)
}

/// Does the chores, then ends as `signal` would have ended the process.
pub fn die(signal: i32) -> ! {
    let mut chores = lock();
    std::mem::take(&mut chores.pending).into_values().for_each(|chore| chore());
    let _ = signal_hook::low_level::emulate_default_handler(signal);
    std::process::exit(128 + signal)
}

fn lock() -> MutexGuard<'static, Chores> {
    CHORES.lock().unwrap_or_else(PoisonError::into_inner)
}

fn listen() -> io::Result<()> {
    let ignored = ignored_signals();
    let heeded =
        [SIGHUP, SIGINT, SIGTERM].into_iter().filter(|signal| ignored >> (signal - 1) & 1 == 0);
    let mut signals = Signals::new(heeded)?;
    std::thread::Builder::new().spawn(move || {
        for signal in signals.forever() {
            if !STOPS_BY_ITSELF.load(Ordering::SeqCst)
                || STOP_REQUESTED.swap(true, Ordering::SeqCst)
            {
                die(signal);
            }
        }
    })?;
    Ok(())
}

/// The mask of signals that the parent told us to ignore, as `nohup` does. A handler would undo it.
fn ignored_signals() -> u64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"));
    mask.and_then(|hex| u64::from_str_radix(hex.trim(), 16).ok()).unwrap_or(0)
}
