//! C's pointers as Rust values.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::path::PathBuf;
use std::ptr::NonNull;
use std::{ptr, slice};

use bytes::Bytes;

use crate::error::{Error, Result, without_panic};
use crate::texts::Texts;

pub fn required<T>(name: &'static str, pointer: *const T) -> Result<NonNull<T>> {
    NonNull::new(pointer.cast_mut()).ok_or(Error::Null(name))
}

/// The caller's bytes, without a copy.
///
/// # Safety
/// Unless `start` is null, `size` bytes from it must stay unchanged while the result or anything
/// parsed from it lives.
pub unsafe fn borrowed(name: &'static str, start: *const c_void, size: u64) -> Result<Bytes> {
    let start = required(name, start)?.cast();
    let size = isize::try_from(size).map_err(|_| Error::Size(name))?;
    // SAFETY: the caller vouches for the range and its lifetime.
    let bytes = unsafe { slice::from_raw_parts(start.as_ptr(), size as usize) };
    Ok(Bytes::from_static(bytes))
}

/// A copy of a C string's bytes.
///
/// # Safety
/// `start` must be null or lead to a NUL.
pub unsafe fn text(name: &'static str, start: *const c_char) -> Result<Vec<u8>> {
    let start = required(name, start)?;
    // SAFETY: the caller vouches for the NUL.
    let text = unsafe { CStr::from_ptr(start.as_ptr()) };
    Ok(text.to_bytes().to_vec())
}

/// A file's name, which may be any bytes on Unix and is UTF-8 on Windows.
///
/// # Safety
/// As for [`text`].
pub unsafe fn path(name: &'static str, start: *const c_char) -> Result<PathBuf> {
    // SAFETY: the requirement is passed on.
    let bytes = unsafe { text(name, start) }?;
    #[cfg(unix)]
    let path: std::ffi::OsString = std::os::unix::ffi::OsStringExt::from_vec(bytes);
    #[cfg(windows)]
    let path = String::from_utf8_lossy(&bytes).into_owned();
    Ok(path.into())
}

/// # Safety
/// `buffer` must have room for `text` and a NUL.
unsafe fn write_text(buffer: NonNull<c_char>, text: &str) {
    // SAFETY: the caller vouches for the room, and C's buffer is not Rust's string.
    unsafe {
        ptr::copy_nonoverlapping(text.as_ptr().cast(), buffer.as_ptr(), text.len());
        buffer.add(text.len()).write(0);
    }
}

/// Runs the body of an exported function, and returns 0 or the `code` of its failure. The message
/// is cut between characters, since wrappers decode it as UTF-8.
///
/// # Safety
/// `buffer` must be null or have room for `capacity` bytes.
pub unsafe fn report(
    buffer: *mut c_char,
    capacity: u64,
    code: fn(&Error) -> c_int,
    body: impl FnOnce() -> Result<()>,
) -> c_int {
    let Err(error) = without_panic(body) else {
        return 0;
    };
    if let Some((buffer, room)) = NonNull::new(buffer).zip(capacity.checked_sub(1)) {
        let message = error.to_string();
        let end = message.floor_char_boundary(room.try_into().unwrap_or(usize::MAX));
        // SAFETY: `end` is below the capacity.
        unsafe { write_text(buffer, &message[..end]) };
    }
    code(&error)
}

/// The buffers for a proof and its public signals, and their sizes.
pub struct Outputs([NonNull<c_char>; 2], [NonNull<u64>; 2]);

impl Outputs {
    /// # Safety
    /// While the result lives, each pointer must be null or writable, and each buffer must be as
    /// long as its size says.
    pub unsafe fn new(
        proof: *mut c_char,
        proof_size: *mut u64,
        signals: *mut c_char,
        signals_size: *mut u64,
    ) -> Result<Self> {
        let buffers = [required("proof", proof)?, required("signals", signals)?];
        let proof_size = required("proof_size", proof_size)?;
        let signals_size = required("signals_size", signals_size)?;
        Ok(Self(buffers, [proof_size, signals_size]))
    }

    /// Writes both texts or neither.
    pub fn write(self, texts: Texts) -> Result<()> {
        let lengths = [texts.proof.len(), texts.signals.len()];
        let both = [texts.proof + "\0", texts.signals + "\0"];
        // The next proof has other digits, and may be longer than this one.
        self.fill(
            both.each_ref().map(String::as_bytes),
            lengths,
            texts.room_for_any_proof,
        )
    }

    /// The same for a binary proof, which has no NUL and is as long as any other.
    #[cfg(feature = "witness")]
    pub fn write_binary(self, proof: &[u8], signals: &str) -> Result<()> {
        let lengths = [proof.len(), signals.len()];
        let signals = format!("{signals}\0");
        self.fill([proof, signals.as_bytes()], lengths, proof.len() as u64)
    }

    /// Writes `both` and reports their `lengths`, or reports the room that another try needs.
    fn fill(self, both: [&[u8]; 2], lengths: [usize; 2], room_for_proof: u64) -> Result<()> {
        let Self(buffers, sizes) = self;
        // SAFETY: `new` has the caller's word for the sizes.
        let (given, store) = unsafe {
            let store = |new: [u64; 2]| (0..2).for_each(|i| sizes[i].write(new[i]));
            (sizes.map(|size| size.read()), store)
        };
        if (0..2).any(|i| both[i].len() as u64 > given[i]) {
            let needed = [room_for_proof, both[1].len() as u64];
            store(needed);
            return Err(Error::ShortBuffer { given, needed });
        }
        for (buffer, bytes) in buffers.into_iter().zip(both) {
            // SAFETY: the bytes fit the buffer, which is C's and so overlaps none of Rust's.
            unsafe {
                ptr::copy_nonoverlapping(bytes.as_ptr().cast(), buffer.as_ptr(), bytes.len())
            };
        }
        store(lengths.map(|length| length as u64));
        Ok(())
    }
}
