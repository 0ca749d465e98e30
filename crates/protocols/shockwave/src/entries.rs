//! A circuit's matrices as lists of entries, in host memory.

use foldhash::HashMap;
use proofmill_arith::{Scalar, parallel};
use proofmill_device::timeline;
use proofmill_formats::{R1cs, R1csExt};

use crate::Result;
use crate::shape::{LISTS, MATRICES, Shape};

/// Fewer rows than this take less time than handing them to another thread.
const PART_LEN: usize = 1 << 11;

/// Circuits have few distinct values, so an entry has a *code*, which is its value's place in a table.
pub(crate) struct Entries<F> {
    pub shape: Shape,
    /// The constraints, wires, public signals and entries of the fullest matrix, as a key has them.
    pub sizes: [u32; 4],
    /// The entries of each matrix.
    pub lens: [usize; MATRICES],
    /// The rows of the entries of A, B and C, then their positions in z, and then their codes. Each
    /// of the nine is padded with zeros.
    pub lists: Vec<u32>,
    /// It starts with zero, for the padding.
    pub table: Vec<F>,
}

/// The entries of some rows, as a row, a position in z and a code, with a table of their own.
struct Part<F> {
    matrices: [Vec<[u32; 3]>; MATRICES],
    table: Vec<F>,
}

impl<F: Scalar> Part<F> {
    fn read(circuit: &R1cs<F>, shape: &Shape, first_row: usize) -> Self {
        let mut matrices = [const { Vec::new() }; MATRICES];
        let mut table = Vec::new();
        let mut codes = HashMap::<F, u32>::default();
        for row in first_row..circuit.constraints().min(first_row + PART_LEN) {
            for (entries, side) in matrices.iter_mut().zip(circuit.constraint(row)) {
                for (wire, value) in side.terms() {
                    let code = *codes.entry(value).or_insert_with(|| {
                        table.push(value);
                        table.len() as u32 - 1
                    });
                    entries.push([row as u32, shape.column(wire), code]);
                }
            }
        }
        Self { matrices, table }
    }
}

/// How often the entries read the cells of one memory. The padding reads cell 0.
pub(crate) struct Reads {
    /// For each entry of A, B and C, how many earlier ones have its address.
    pub earlier: Vec<u32>,
    /// For each cell, how many entries have its address.
    pub totals: Vec<u32>,
}

impl<F: Scalar> Entries<F> {
    pub fn of(circuit: &R1cs<F>) -> Result<Self> {
        let _span = timeline::span("list entries");
        let constraints = circuit.constraints();
        let wires = circuit.wires();
        let public = circuit.public();
        let without_entries = Shape::new(constraints, wires, public, 0)?;
        let parts = parallel::map(constraints.div_ceil(PART_LEN), 1, |part| {
            Part::read(circuit, &without_entries, part * PART_LEN)
        });
        let lens: [usize; MATRICES] = std::array::from_fn(|matrix| {
            parts.iter().map(|part| part.matrices[matrix].len()).sum()
        });
        let most = lens.into_iter().max().unwrap_or(0);
        let shape = Shape::new(constraints, wires, public, most)?;

        let mut table = vec![F::ZERO];
        let mut first_codes = Vec::new();
        for part in &parts {
            first_codes.push(table.len() as u32);
            table.extend(&part.table);
        }
        let len = 1 << shape.log_entries;
        let mut lists = vec![0; (LISTS + MATRICES) * len];
        parallel::for_each_part(&mut lists, len, &|start, list| {
            let number = start / len;
            let mut places = list.iter_mut();
            for (part, &first_code) in parts.iter().zip(&first_codes) {
                let offset = if number < LISTS { 0 } else { first_code };
                for (entry, place) in part.matrices[number % MATRICES].iter().zip(&mut places) {
                    *place = offset + entry[number / MATRICES];
                }
            }
        });
        Ok(Self {
            shape,
            // The shape has bounded these.
            sizes: [constraints, wires, public, most].map(|size| size as u32),
            lens,
            lists,
            table,
        })
    }

    /// The lists of rows and of positions in z, and then the lists of codes.
    pub fn addresses_and_codes(&self) -> (&[u32], &[u32]) {
        self.lists.split_at(LISTS << self.shape.log_entries)
    }

    /// The reads of the rows' memory and of the columns'.
    pub fn reads(&self) -> (Reads, Reads) {
        let count = |addresses: &[u32]| {
            let mut totals = vec![0; 1 << self.shape.log_cells()];
            let visit = |&address: &u32| {
                totals[address as usize] += 1;
                totals[address as usize] - 1
            };
            let earlier = addresses.iter().map(visit).collect();
            Reads { earlier, totals }
        };
        let (rows, columns) =
            (self.addresses_and_codes().0).split_at(MATRICES << self.shape.log_entries);
        parallel::join(|| count(rows), || count(columns))
    }
}
