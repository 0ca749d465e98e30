//! Room for public lists that may be larger than memory.

use std::io::{self, Read};
use std::ops::{Deref, DerefMut};
use std::sync::atomic::{AtomicUsize, Ordering};

use bytes::Bytes;
use memmap2::MmapMut;
use proofmill_arith::{Curve, Points};

/// All the scratch lists of a process have this much memory between them.
const MOST_IN_MEMORY: usize = 640 << 20;

static IN_MEMORY: AtomicUsize = AtomicUsize::new(0);

/// Bytes that start as zeros. Those that the share of memory has no room for are a nameless file of the temporary
/// folder, which the system can page out. So they must never be secret.
pub struct Scratch(Place);

enum Place {
    Memory(Vec<u8>),
    File(MmapMut),
}

impl Scratch {
    /// `len` bytes. Where the temporary folder is read-only or full, they are in memory whatever their size.
    pub fn new(len: usize) -> Self {
        let is_over = IN_MEMORY.fetch_add(len, Ordering::Relaxed) + len > MOST_IN_MEMORY;
        match is_over.then(|| in_file(len)) {
            Some(Ok(map)) => {
                IN_MEMORY.fetch_sub(len, Ordering::Relaxed);
                Self(Place::File(map))
            }
            _ => Self(Place::Memory(vec![0; len])),
        }
    }

    /// Room for `count` points, each of which starts as the identity.
    pub fn for_points<C: Curve>(count: usize) -> Self {
        Self::new(count * Points::<C>::POINT_BYTES)
    }

    /// What [`Self::for_points`] has come to hold.
    pub fn into_points<C: Curve>(self) -> Points<C> {
        Points::from_bytes(Bytes::from_owner(self)).expect("it was made for whole points")
    }
}

fn in_file(len: usize) -> io::Result<MmapMut> {
    let file = tempfile::tempfile()?;
    // Writing the zeros finds a full disk now. Filling a hole through the map would find it by SIGBUS.
    let mut out = io::BufWriter::with_capacity(1 << 20, &file);
    io::copy(&mut io::repeat(0).take(len as u64), &mut out)?;
    out.into_inner()?;
    // SAFETY: the file has no name, so nothing else can change it.
    unsafe { MmapMut::map_mut(&file) }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        if let Place::Memory(bytes) = &self.0 {
            IN_MEMORY.fetch_sub(bytes.len(), Ordering::Relaxed);
        }
    }
}

impl Deref for Scratch {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match &self.0 {
            Place::Memory(bytes) => bytes,
            Place::File(map) => map,
        }
    }
}

impl DerefMut for Scratch {
    fn deref_mut(&mut self) -> &mut [u8] {
        match &mut self.0 {
            Place::Memory(bytes) => bytes,
            Place::File(map) => map,
        }
    }
}

impl AsRef<[u8]> for Scratch {
    fn as_ref(&self) -> &[u8] {
        self
    }
}
