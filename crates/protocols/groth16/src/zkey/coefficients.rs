//! Section 4 of a zkey: the entries of the matrices A and B, in any order.
//!
//! An entry is three `u32`s (matrix, row, wire) and the integer value·R² mod r, where R is the
//! Montgomery radix. Taken as the limbs of a field element, that integer means value·R.

use std::marker::PhantomData;

use bytes::Bytes;
use proofmill_arith::{Scalar, as_bytes};
use proofmill_formats::CauseExt;
use rayon::prelude::*;

use proofmill_formats::Cause;
use proofmill_formats::container::Reader;
use proofmill_formats::limbs::{from_plain, to_plain, u32_at};
use proofmill_formats::mapping::Scratch;

use super::sections::COEFFICIENTS;

/// Which matrix an entry is in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Matrix {
    /// The left factors.
    A = 0,
    /// The right factors.
    B = 1,
}

/// One entry of a matrix. Entries at the same place add up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Coefficient<F> {
    /// The matrix.
    pub matrix: Matrix,
    /// The row, below the size of the domain.
    pub row: u32,
    /// The column, below the number of wires.
    pub wire: u32,
    /// The stored limbs as they are, which is the value times the Montgomery radix.
    pub raw: F,
}

impl<F: Scalar> Coefficient<F> {
    /// The entry with this `value`.
    #[inline]
    pub fn new(matrix: Matrix, row: u32, wire: u32, value: F) -> Self {
        // The limbs of `value` spell value·R, which is below r like those of every element.
        let raw = from_plain(as_bytes(&[value])).unwrap_or_default();
        Self {
            matrix,
            row,
            wire,
            raw,
        }
    }

    /// The value that a [`Self::raw`] stands for, at the cost of one Montgomery reduction.
    #[inline]
    pub fn value_of(raw: F) -> F {
        to_plain(raw)
    }

    /// The value of this entry.
    #[inline]
    pub fn value(&self) -> F {
        Self::value_of(self.raw)
    }

    fn store(&self, entry: &mut [u8]) {
        let place = [self.matrix as u32, self.row, self.wire].map(u32::to_le_bytes);
        entry[..12].copy_from_slice(place.as_flattened());
        entry[12..].copy_from_slice(as_bytes(&[self.raw]));
    }
}

type Fill<'a, F> = &'a (dyn Fn(usize, &mut dyn FnMut(Coefficient<F>)) + Sync);

/// The entries of A and B as a file holds them. Cloning copies nothing. To make some in memory,
/// collect an iterator of [`Coefficient`]s.
#[derive(Clone)]
pub struct Coefficients<F> {
    bytes: Bytes,
    field: PhantomData<F>,
}

impl<F: Scalar> Coefficients<F> {
    const ENTRY_BYTES: usize = 12 + size_of::<F>();

    fn from_entries(bytes: Bytes) -> Self {
        let field = PhantomData;
        Self { bytes, field }
    }

    /// Makes the entries side by side, in parts of these lengths. `fill` pushes those of the part that it is given.
    pub(crate) fn from_parts(counts: &[usize], fill: Fill<'_, F>) -> Self {
        let mut bytes = Scratch::new(counts.iter().sum::<usize>() * Self::ENTRY_BYTES);
        let mut rest = &mut bytes[..];
        let part = |count| rest.split_off_mut(..count * Self::ENTRY_BYTES);
        let parts: Vec<_> = counts.iter().filter_map(part).collect();
        parts.into_par_iter().enumerate().for_each(|(index, part)| {
            let mut places = part.chunks_exact_mut(Self::ENTRY_BYTES);
            fill(index, &mut |entry| {
                entry.store(places.next().expect("the entries were counted"));
            });
        });
        Self::from_entries(Bytes::from_owner(bytes))
    }

    pub(super) fn view(mut section: Reader) -> Result<Self, Cause> {
        let count = section.count()?;
        Ok(Self::from_entries(section.items(count, Self::ENTRY_BYTES)?))
    }

    /// The entries as a file stores them.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The number of entries.
    pub fn len(&self) -> usize {
        self.bytes.len() / Self::ENTRY_BYTES
    }

    /// Whether there are no entries.
    pub fn is_empty(&self) -> bool {
        self.bytes.is_empty()
    }

    /// The entry at `index`, with no arithmetic done.
    ///
    /// # Panics
    /// If `index` is not below [`Self::len`].
    #[inline]
    pub fn get(&self, index: usize) -> Coefficient<F> {
        let entry = &self.bytes[index * Self::ENTRY_BYTES..][..Self::ENTRY_BYTES];
        Coefficient {
            matrix: match u32_at(entry, 0) {
                0 => Matrix::A,
                _ => Matrix::B,
            },
            row: u32_at(entry, 4),
            wire: u32_at(entry, 8),
            raw: F::from_limb_bytes(&entry[12..]),
        }
    }

    /// The entries in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Coefficient<F>> + '_ {
        (0..self.len()).map(|index| self.get(index))
    }

    /// Checks that every entry lies within the matrices and is reduced, and reports the first that
    /// does not.
    pub(super) fn validate(&self, rows: usize, wires: usize) -> Result<(), Cause> {
        const BLOCK: usize = 1 << 13;
        let fault = |entry: &[u8]| {
            let [matrix, row, wire] = [0, 4, 8].map(|offset| u32_at(entry, offset) as usize);
            if matrix > 1 {
                Some(format!("matrix {matrix} of only 2"))
            } else if row >= rows {
                Some(format!("row {row} of only {rows}"))
            } else if wire >= wires {
                Some(format!("wire {wire} of only {wires}"))
            } else if !F::from_limb_bytes(&entry[12..]).is_reduced() {
                Some("a value that is not below r".to_owned())
            } else {
                None
            }
        };
        let blocks = self.bytes.par_chunks(BLOCK * Self::ENTRY_BYTES).enumerate();
        let first = blocks.find_map_first(|(block, bytes)| {
            let mut entries = bytes.chunks_exact(Self::ENTRY_BYTES).zip(block * BLOCK..);
            entries.find_map(|(entry, index)| Some((index, fault(entry)?)))
        });
        first.map_or(Ok(()), |(index, what)| {
            let problem = format!("has {what} in entry {index}");
            Err(Cause::malformed(COEFFICIENTS, problem))
        })
    }
}

impl<F: Scalar> FromIterator<Coefficient<F>> for Coefficients<F> {
    fn from_iter<I: IntoIterator<Item = Coefficient<F>>>(entries: I) -> Self {
        let mut bytes = Vec::new();
        for entry in entries {
            let start = bytes.len();
            bytes.resize(start + Self::ENTRY_BYTES, 0);
            entry.store(&mut bytes[start..]);
        }
        Self::from_entries(bytes.into())
    }
}
