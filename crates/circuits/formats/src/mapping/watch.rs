//! The live maps, and whether their files have changed.

use std::fs::{File, Metadata};
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;

use crate::error::CauseExt;
use crate::{Cause, Error};

/// Every live map. No mapped byte is read under this lock, so the thread that faults on one does
/// not hold it, and the handler may wait for it.
static MAPS: Mutex<Vec<Arc<Watch>>> = Mutex::new(Vec::new());

/// What changes when a file is written to. Renaming another over it changes neither part.
#[derive(PartialEq)]
pub(crate) struct Stamp {
    length: u64,
    modified: Option<SystemTime>,
}

impl Stamp {
    pub fn of(metadata: &Metadata) -> Self {
        Self {
            length: metadata.len(),
            modified: metadata.modified().ok(),
        }
    }

    pub fn still_holds(&self, file: &File) -> bool {
        file.metadata().is_ok_and(|now| Self::of(&now) == *self)
    }
}

pub(super) struct Watch {
    pub name: String,
    pub file: File,
    pub stamp: Stamp,
    pub addresses: Range<usize>,
    pub has_lost_pages: AtomicBool,
}

impl Watch {
    pub(super) fn check(&self) -> Result<(), Error> {
        if self.has_lost_pages.load(Ordering::SeqCst) || !self.stamp.still_holds(&self.file) {
            return Err(Cause::Changed.in_file(&self.name));
        }
        Ok(())
    }
}

pub(super) fn maps() -> MutexGuard<'static, Vec<Arc<Watch>>> {
    MAPS.lock().unwrap_or_else(PoisonError::into_inner)
}
