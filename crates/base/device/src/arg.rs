//! The arguments of a kernel.

use crate::Buffer;

/// A kernel argument. Kernels take offsets as numbers, since OpenCL cannot point into a buffer.
#[derive(Clone, Copy)]
pub enum Arg<'a> {
    /// A `GLOBAL` pointer.
    Buffer(&'a Buffer),
    /// A `u32`.
    Word(u32),
    /// A struct by value, such as a field element.
    Bytes(&'a [u8]),
}

impl<'a> From<&'a Buffer> for Arg<'a> {
    fn from(buffer: &'a Buffer) -> Self {
        Self::Buffer(buffer)
    }
}

impl<'a> From<&'a [u8]> for Arg<'a> {
    fn from(bytes: &'a [u8]) -> Self {
        Self::Bytes(bytes)
    }
}

impl From<u32> for Arg<'_> {
    fn from(word: u32) -> Self {
        Self::Word(word)
    }
}

impl From<bool> for Arg<'_> {
    fn from(flag: bool) -> Self {
        Self::Word(flag.into())
    }
}

impl From<usize> for Arg<'_> {
    fn from(count: usize) -> Self {
        Self::Word(count.try_into().expect("plans keep every count below 2^32"))
    }
}

/// Builds a kernel's argument list from buffers, counts, flags and byte slices.
#[macro_export]
macro_rules! args {
    ($($arg:expr),* $(,)?) => { &[$($crate::Arg::from($arg)),*] };
}
