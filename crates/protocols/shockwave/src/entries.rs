//! A circuit's matrices as lists of entries, in host memory.

use proofmill_arith::{Scalar, parallel};
use proofmill_device::Devices;
use proofmill_formats::R1cs;
use proofmill_formats::R1csExt;
use proofmill_poly::sparse::{Csr, Matrix};

use crate::Result;
use crate::shape::{MATRICES, Shape};

/// Fewer rows or entries than this take less time than handing them to another thread.
const PART_LEN: usize = 1 << 11;

/// A row, a position in z and a value.
type Entry<F> = (u32, u32, F);

pub(crate) struct Entries<F> {
    pub shape: Shape,
    /// The entries of the fullest matrix.
    pub most: usize,
    matrices: [Vec<Entry<F>>; MATRICES],
}

/// What the entries read from one memory, padded with reads of cell 0.
pub(crate) struct Reads {
    /// Those of A, then B, then C.
    pub addresses: Vec<u32>,
    /// For each, how many earlier reads have its address.
    pub earlier: Vec<u32>,
    /// For each cell, how many reads have its address.
    pub totals: Vec<u32>,
}

impl<F: Scalar> Entries<F> {
    pub fn of(circuit: &R1cs<F>) -> Result<Self> {
        let constraints = circuit.constraints();
        let wires = circuit.wires();
        let public = circuit.public();
        let without_entries = Shape::new(constraints, wires, public, 0)?;
        let matrices: [Vec<_>; MATRICES] = std::array::from_fn(|matrix| {
            let of_row = |row: usize| {
                (circuit.constraint(row)[matrix].terms())
                    .map(move |(wire, value)| (row as u32, without_entries.column(wire), value))
            };
            let parts = parallel::map(constraints.div_ceil(PART_LEN), 1, |part| {
                let rows = part * PART_LEN..constraints.min((part + 1) * PART_LEN);
                Vec::from_iter(rows.flat_map(of_row))
            });
            parts.concat()
        });
        let most = matrices.iter().map(Vec::len).max().unwrap_or(0);
        Ok(Self {
            shape: Shape::new(constraints, wires, public, most)?,
            most,
            matrices,
        })
    }

    /// One part of every entry, with each matrix's padded by `zero`.
    fn padded<T: Copy + Send + Sync>(&self, zero: T, part: fn(&Entry<F>) -> T) -> Vec<T> {
        let len = 1 << self.shape.log_entries;
        let at = |index: usize| {
            self.matrices[index / len]
                .get(index % len)
                .map_or(zero, part)
        };
        parallel::map(MATRICES * len, PART_LEN, at)
    }

    pub fn values(&self) -> Vec<F> {
        self.padded(F::ZERO, |entry| entry.2)
    }

    /// The reads of the rows' memory and of the columns'.
    pub fn reads(&self) -> (Reads, Reads) {
        let count = |addresses: Vec<u32>| {
            let mut totals = vec![0; 1 << self.shape.log_cells()];
            let visit = |&address: &u32| {
                totals[address as usize] += 1;
                totals[address as usize] - 1
            };
            Reads {
                earlier: addresses.iter().map(visit).collect(),
                addresses,
                totals,
            }
        };
        parallel::join(
            || count(self.padded(0, |entry| entry.0)),
            || count(self.padded(0, |entry| entry.1)),
        )
    }

    /// A, B and C one above another with a fourth block of empty rows, and the transpose of the
    /// three.
    pub fn into_matrices(self, devices: &Devices) -> Result<(Matrix<F>, Matrix<F>)> {
        let rows = 1 << self.shape.log_rows;
        let columns = 1 << self.shape.log_columns();
        let mut stacked = Vec::with_capacity(self.matrices.iter().map(Vec::len).sum());
        for (block, entries) in self.matrices.into_iter().enumerate() {
            let lower = |(row, column, value)| ((block * rows) as u32 + row, column, value);
            stacked.extend(entries.into_iter().map(lower));
        }
        let upright = Csr::new((MATRICES + 1) * rows, columns, &stacked)?;
        (stacked.iter_mut()).for_each(|entry| std::mem::swap(&mut entry.0, &mut entry.1));
        let transposed = Csr::new(columns, MATRICES * rows, &stacked)?;
        Ok((
            Matrix::new(devices, upright)?,
            Matrix::new(devices, transposed)?,
        ))
    }
}
