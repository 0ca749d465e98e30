//! A circuit's matrices as the vectors that its key commits to. They hold no secret.

use proofmill_arith::{Scalar, Vector};
use proofmill_device::timeline;
use proofmill_loops::{Loops, map};

use crate::Result;
use crate::entries::Entries;
use crate::shape::Shape;

pub(crate) struct Index<F: Scalar> {
    pub shape: Shape,
    /// The row addresses of A, B and C, then their column addresses.
    pub addresses: Vector<u32>,
    /// Those six lists, the count of earlier reads for each, and the values of A, B and C.
    pub entries: Vector<F>,
    /// The total reads of each row, then of each column.
    pub counts: Vector<F>,
}

impl<F: Scalar> Index<F> {
    pub fn new(on: &Loops, lists: &Entries<F>) -> Result<Self> {
        let _span = timeline::span("place entries");
        let (addresses, codes) = lists.addresses_and_codes();
        let addresses = on.upload(addresses)?;
        let codes = on.upload(codes)?;
        let table = on.upload(&lists.table)?;
        let (rows, columns) = lists.reads();
        let of_rows = on.upload(&rows.earlier)?;
        let of_columns = on.upload(&columns.earlier)?;
        let reads = codes.len();
        let entries = map!(
            on,
            for (part, i) in (0..5usize, 0..reads) {
                if part < 2 {
                    F::from(addresses[part * reads + i])
                } else if part == 2 {
                    F::from(of_rows[i])
                } else if part == 3 {
                    F::from(of_columns[i])
                } else {
                    table[codes[i] as usize]
                }
            }
        )?;
        let totals = Vector::from([rows.totals, columns.totals].concat());
        let counts = map!(
            on,
            for i in 0..totals.len() {
                F::from(totals[i])
            }
        )?;
        on.wait()?;
        Ok(Self {
            shape: lists.shape,
            addresses,
            entries,
            counts,
        })
    }
}
