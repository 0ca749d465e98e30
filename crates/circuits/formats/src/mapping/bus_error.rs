//! The handler that puts zeros in place of a map's lost pages. Windows lets nobody cut a mapped file.

use std::ffi::{c_int, c_void};
use std::sync::OnceLock;
use std::sync::atomic::Ordering;
use std::{mem, ptr};

use super::watch::maps;

/// Whoever handled SIGBUS before us gets the faults that are not in our maps.
static EARLIER_HANDLER: OnceLock<libc::sigaction> = OnceLock::new();

pub(super) fn handle() {
    EARLIER_HANDLER.get_or_init(install_handler);
}

fn install_handler() -> libc::sigaction {
    // SAFETY: all zeros is a valid `sigaction`, and the handler has the type that SA_SIGINFO needs.
    unsafe {
        let mut ours: libc::sigaction = mem::zeroed();
        ours.sa_sigaction = on_bus_error as *const () as usize;
        // Go requires SA_ONSTACK of every handler in its process.
        ours.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK;
        let mut earlier = mem::zeroed();
        libc::sigaction(libc::SIGBUS, &ours, &mut earlier);
        earlier
    }
}

unsafe extern "C" fn on_bus_error(signal: c_int, info: *mut libc::siginfo_t, context: *mut c_void) {
    // SAFETY: the system passes a valid `siginfo_t`, which for this code holds an address.
    let fault = unsafe { ((*info).si_code == libc::BUS_ADRERR).then(|| (*info).si_addr()) };
    // A later handler, such as Python's `faulthandler`, puts ours back and raises the signal anew,
    // which loses the address. After a return the read faults again, this time straight to us.
    // SAFETY: as above, and a signal that a process sent holds its id.
    let was_raised_here = || unsafe { (*info).si_pid() == libc::getpid() };
    let is_handled = match fault {
        Some(address) => replace_with_zeros(address),
        None => was_raised_here() && !maps().is_empty(),
    };
    if !is_handled {
        // SAFETY: these are the arguments of a handler.
        unsafe { pass_on(signal, info, context) };
    }
}

/// Maps zeros from the page of `fault` to the end of its map, if that is one of ours.
fn replace_with_zeros(fault: *mut c_void) -> bool {
    let maps = maps();
    let Some(watch) = maps.iter().find(|it| it.addresses.contains(&fault.addr())) else {
        return false;
    };
    watch.has_lost_pages.store(true, Ordering::SeqCst);
    // SAFETY: the range is whole pages of a map that stays alive while the lock is held.
    unsafe {
        let page_size = libc::sysconf(libc::_SC_PAGESIZE) as usize;
        let page = fault.map_addr(|address| address - address % page_size);
        let length = watch.addresses.end - page.addr();
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_FIXED;
        libc::mmap(page, length, libc::PROT_READ, flags, -1, 0) != libc::MAP_FAILED
    }
}

/// Does what would have happened without our handler.
unsafe fn pass_on(signal: c_int, info: *mut libc::siginfo_t, context: *mut c_void) {
    type Plain = unsafe extern "C" fn(c_int);
    type WithInfo = unsafe extern "C" fn(c_int, *mut libc::siginfo_t, *mut c_void);
    let is_function =
        |it: &&libc::sigaction| ![libc::SIG_DFL, libc::SIG_IGN].contains(&it.sa_sigaction);
    // SAFETY: the flag says which of the two types the earlier handler has.
    unsafe {
        let Some(earlier) = EARLIER_HANDLER.get().filter(is_function) else {
            libc::signal(signal, libc::SIG_DFL);
            libc::raise(signal);
            return;
        };
        let handler = ptr::with_exposed_provenance::<()>(earlier.sa_sigaction);
        if earlier.sa_flags & libc::SA_SIGINFO == 0 {
            mem::transmute::<*const (), Plain>(handler)(signal);
        } else {
            mem::transmute::<*const (), WithInfo>(handler)(signal, info, context);
        }
    }
}
