//! A circuit's matrices in the two sparse forms that Spartan multiplies by.

use proofmill_arith::Scalar;
use proofmill_device::{Devices, timeline};
use proofmill_poly::sparse::{Csr, CsrExt, Entry, Matrix, MatrixExt};

use crate::Result;
use crate::entries::Entries;
use crate::shape::MATRICES;

/// Both forms, in host memory as [`Csr`] or on a device as [`Matrix`].
pub(crate) struct Matrices<M> {
    /// A, B and C one above another, and a fourth block of empty rows.
    pub stacked: M,
    /// The transpose of the three.
    pub transposed: M,
}

impl<F: Scalar> Matrices<Csr<F>> {
    pub fn of(entries: &Entries<F>) -> Result<Self> {
        let _span = timeline::span("sort matrices");
        let Entries { shape, lens, .. } = entries;
        let rows = 1 << shape.log_rows;
        let columns = 1 << shape.log_columns();
        let reads = MATRICES << shape.log_entries;
        let (addresses, codes) = entries.addresses_and_codes();
        let starts = [0, lens[0], lens[0] + lens[1]];
        let build = |[height, width]: [usize; 2], is_transposed: bool| {
            let source = |index: usize| {
                let block = usize::from(index >= starts[1]) + usize::from(index >= starts[2]);
                let at = (block << shape.log_entries) + index - starts[block];
                let place = [(block * rows) as u32 + addresses[at], addresses[reads + at]];
                Entry {
                    matrix: 0,
                    row: place[usize::from(is_transposed)],
                    column: place[usize::from(!is_transposed)],
                    raw: entries.table[codes[at] as usize],
                }
            };
            Csr::build(height, width, lens.iter().sum(), source, |value| value)
        };
        let [stacked] = build([(MATRICES + 1) * rows, columns], false)?;
        let [transposed] = build([columns, MATRICES * rows], true)?;
        Ok(Self {
            stacked,
            transposed,
        })
    }

    /// The most that they and their products take of a device's budget.
    pub fn bytes(&self) -> usize {
        let of = |csr: &Csr<F>| {
            Matrix::<F>::resident_bytes(csr.rows(), csr.entries(), csr.table_len())
                + Matrix::<F>::scratch_bytes(csr.entries())
        };
        of(&self.stacked) + of(&self.transposed)
    }

    pub fn place(self, devices: &Devices) -> Result<Matrices<Matrix<F>>> {
        let _span = timeline::span("place matrices");
        Ok(Matrices {
            stacked: Matrix::new(devices, self.stacked)?,
            transposed: Matrix::new(devices, self.transposed)?,
        })
    }
}
