//! Faults at the device interface, switched on and off by a test.

use std::ops::Range;
use std::sync::Arc;

use parking_lot::{Mutex, RwLock};
use proofmill_device::DevicesExt;
use proofmill_device::ErrorExt;
use proofmill_device::{Devices, Error, Faults, Result};
use proofmill_testkit::{accelerator, accelerator_name};

use crate::groth16::cases::unshared;

/// Every launch or download from now on.
pub const ALL: Range<usize> = 0..usize::MAX;

pub type Corruption = fn(&mut [u8]);

/// Changes every coordinate, since the identity would stay what it is if only some changed.
pub fn flip_bits(bytes: &mut [u8]) {
    bytes.chunks_mut(32).for_each(|word| word[0] ^= 1);
}

#[derive(Default)]
pub struct Saboteur(Mutex<State>, RwLock<()>);

#[derive(Default)]
struct State {
    launches: usize,
    failing: Range<usize>,
    is_full: bool,
    room: Option<usize>,
    downloads: usize,
    corrupted: Option<(Range<usize>, Corruption)>,
}

impl Saboteur {
    /// The device under test, named outright.
    pub fn on_named_device() -> (Arc<Self>, Devices) {
        Self::on(unshared(&accelerator_name()))
    }

    /// The device under test with the CPU standing by, as under `auto`.
    pub fn on_first_device() -> (Arc<Self>, Devices) {
        Self::on(unshared(&format!("{},cpu", accelerator_name())).in_turn())
    }

    fn on(devices: Devices) -> (Arc<Self>, Devices) {
        let saboteur = Arc::new(Self::default());
        (saboteur.clone(), devices.with_faults(saboteur))
    }

    /// Ends all faults, and counts from zero again.
    pub fn rest(&self) {
        *self.0.lock() = State::default();
    }

    /// Fails these launches, counted from now.
    pub fn fail_launches(&self, failing: Range<usize>) {
        *self.0.lock() = State {
            failing,
            ..State::default()
        };
    }

    /// Has these launches, counted from now, find no memory.
    pub fn starve_launches(&self, failing: Range<usize>) {
        self.fail_launches(failing);
        self.0.lock().is_full = true;
    }

    /// Has another program take all but `bytes` of the card.
    pub fn leave_room(&self, bytes: usize) {
        self.0.lock().room = Some(bytes);
    }

    /// Corrupts these downloads, counted from now.
    pub fn corrupt_downloads(&self, which: Range<usize>, corruption: Corruption) {
        *self.0.lock() = State {
            corrupted: Some((which, corruption)),
            ..State::default()
        };
    }

    /// Holds up every launch, once it is counted, until the result is dropped.
    pub fn stall(&self) -> impl Sized {
        self.1.write()
    }

    pub fn launches(&self) -> usize {
        self.0.lock().launches
    }

    pub fn downloads(&self) -> usize {
        self.0.lock().downloads
    }
}

impl Faults for Saboteur {
    fn before_launch(&self, kernel: &str) -> Result<()> {
        let mut state = self.0.lock();
        state.launches += 1;
        if !state.failing.contains(&(state.launches - 1)) {
            drop(state);
            drop(self.1.read());
            return Ok(());
        }
        let action = "launching";
        Err(if state.is_full {
            let device = accelerator().open()?[0].id().to_string();
            Error::Full { device, action }
        } else {
            Error::failed("the test's device", action, kernel)
        })
    }

    fn has_room_for(&self, bytes: usize) -> bool {
        self.0.lock().room.is_none_or(|room| bytes <= room)
    }

    fn after_download(&self, bytes: &mut [u8]) {
        let mut state = self.0.lock();
        if let Some((which, corruption)) = &state.corrupted
            && which.contains(&state.downloads)
        {
            corruption(bytes);
        }
        state.downloads += 1;
    }
}
