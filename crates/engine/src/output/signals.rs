//! Holding back the signals that would end the process while it has temporary files.
//!
//! Only signals that still have their default action are touched, and only for that time. A host
//! such as Python keeps its own handlers, and `nohup` keeps its effect.
#![allow(unsafe_code)]

use std::ffi::c_int;
use std::io;
use std::sync::atomic::{AtomicI32, Ordering};

use libc::{SIG_DFL, SIGINT, SIGTERM, sighandler_t};
use parking_lot::{Condvar, Mutex};

/// The signal that has arrived, or 0.
static ARRIVED: AtomicI32 = AtomicI32::new(0);
/// How many [`HeldSignals`] are alive.
static HOLDERS: Mutex<usize> = Mutex::new(0);
static LAST_HAS_LEFT: Condvar = Condvar::new();

/// While any of these lives, an ending signal is only noted. It takes effect when the last is dropped.
pub(super) struct HeldSignals(());

impl HeldSignals {
    pub fn new() -> Self {
        let mut holders = HOLDERS.lock();
        // Were writers to keep joining, the signal would never take effect.
        LAST_HAS_LEFT.wait_while(&mut holders, |holders| *holders > 0 && has_arrived());
        if *holders == 0 {
            swap_handlers(SIG_DFL, our_handler());
        }
        *holders += 1;
        Self(())
    }

    /// Fails once a signal has arrived, so that a long write gives up.
    pub fn check(&self) -> io::Result<()> {
        if has_arrived() {
            return Err(io::Error::other("a signal asked the process to end"));
        }
        Ok(())
    }
}

impl Drop for HeldSignals {
    fn drop(&mut self) {
        let mut holders = HOLDERS.lock();
        *holders -= 1;
        if *holders > 0 {
            // The last holder is about to end the process, and this thread must not report first.
            LAST_HAS_LEFT.wait_while(&mut holders, |_| has_arrived());
            return;
        }
        swap_handlers(our_handler(), SIG_DFL);
        let signal = ARRIVED.swap(0, Ordering::SeqCst);
        if signal != 0 {
            // SAFETY: it only sends a signal to this process.
            unsafe {
                #[cfg(unix)]
                libc::kill(libc::getpid(), signal);
                #[cfg(windows)]
                libc::raise(signal);
            }
        }
        LAST_HAS_LEFT.notify_all();
    }
}

fn has_arrived() -> bool {
    ARRIVED.load(Ordering::SeqCst) != 0
}

fn our_handler() -> sighandler_t {
    extern "C" fn note(signal: c_int) {
        ARRIVED.store(signal, Ordering::SeqCst);
    }
    note as *const () as sighandler_t
}

/// Gives the handler `new` to each ending signal that has the handler `old`.
#[cfg(unix)]
fn swap_handlers(old: sighandler_t, new: sighandler_t) {
    use std::{mem, ptr};

    for signal in [libc::SIGHUP, SIGINT, libc::SIGQUIT, SIGTERM, libc::SIGXFSZ] {
        // SAFETY: zeros are a valid action, and our handler only stores to an atomic.
        unsafe {
            let mut action: libc::sigaction = mem::zeroed();
            libc::sigaction(signal, ptr::null(), &mut action);
            if action.sa_sigaction == old {
                action.sa_sigaction = new;
                // Without SA_RESTART, a write to a full pipe returns. Go requires SA_ONSTACK.
                action.sa_flags = libc::SA_ONSTACK;
                libc::sigaction(signal, &action, ptr::null_mut());
            }
        }
    }
}

/// Here a handler can be read only by replacing it.
#[cfg(windows)]
fn swap_handlers(old: sighandler_t, new: sighandler_t) {
    for signal in [SIGINT, SIGTERM] {
        // SAFETY: our handler only stores to an atomic, and any other is put back.
        unsafe {
            let found = libc::signal(signal, new);
            if found != old {
                libc::signal(signal, found);
            }
        }
    }
}
