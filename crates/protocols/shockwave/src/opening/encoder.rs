//! The Reed-Solomon code.
//!
//! A row is taken as coefficients and evaluated at the roots of unity, in bit-reversed order. In that
//! order each coset of a smaller group of roots is a run of columns, so a lean prover makes one such
//! *block* at a time.

use proofmill_arith::{Scalar, Secret, Vector};
use proofmill_device::{Devices, timeline};
use proofmill_loops::{Loops, parallel};
use proofmill_poly::ntt::{Domain, Ntt, Order, Transform};

use super::message::Message;
use crate::Result;
use crate::adversary::Hook;
use crate::footprint::Footprint;
use crate::plan::Code;

const ENCODE: Transform = Transform::FORWARD.ordered(Order::Natural, Order::BitReversed);

/// The place of a column among the powers of the root of unity, or the reverse.
fn reversed(index: usize, bits: usize) -> usize {
    (index.reverse_bits().checked_shr(usize::BITS - bits as u32)).unwrap_or(0)
}

/// The point at which the rows are evaluated in column `index` of `domain`.
pub(crate) fn point_of_column<F: Scalar>(domain: &Domain<F>, index: usize) -> F {
    (domain.root()).pow([reversed(index, domain.log_size() as usize) as u64])
}

/// The symbols of one `row` at `indices`, on the host.
pub(crate) fn symbols_of<F: Scalar>(code: &Code, row: &[F], indices: &[usize]) -> Result<Vec<F>> {
    let mut codeword = Secret::from(vec![F::ZERO; code.columns()]);
    codeword[..row.len()].copy_from_slice(row);
    let domain = Domain::new(code.log_columns as u32)?;
    Ntt::new(&Devices::cpu(), &domain)?.apply_to_slice(ENCODE, &mut codeword)?;
    Ok(indices.iter().map(|&index| codeword[index]).collect())
}

/// One code on one device.
pub(crate) struct Encoder<F: Scalar> {
    pub code: Code,
    /// The transform onto each block's coset.
    blocks: Vec<Ntt<F>>,
}

impl<F: Scalar> Encoder<F> {
    pub fn new(devices: &Devices, code: Code, footprint: Footprint) -> Result<Self> {
        let log_block = match footprint {
            Footprint::Ample => code.log_columns,
            Footprint::Lean => code.log_width,
        };
        let whole: Domain<F> = Domain::new(code.log_columns as u32)?;
        let transform = |block: usize| {
            let shift = point_of_column(&whole, block << log_block);
            let coset = Domain::new(log_block as u32)?.with_shift(shift)?;
            Ok(Ntt::new(devices, &coset)?)
        };
        let blocks = (0..code.columns() >> log_block).map(transform);
        let blocks = blocks.collect::<Result<_>>()?;
        Ok(Self { code, blocks })
    }

    pub fn blocks(&self) -> usize {
        self.blocks.len()
    }

    pub fn block_len(&self) -> usize {
        self.code.columns() / self.blocks.len()
    }

    /// The first block is the group itself, and needs no shift.
    fn apply(&self, block: usize, transform: Transform, values: &mut Vector<F>) -> Result<()> {
        let transform = match block {
            0 => transform,
            _ => transform.on_coset(),
        };
        Ok(self.blocks[block].apply(transform, values)?)
    }

    /// The symbols of each row in one block, and then its salts.
    pub fn encode(
        &self,
        on: &Loops,
        hook: Hook<'_, F>,
        message: &Message<'_, F>,
        block: usize,
    ) -> Result<Vector<F>> {
        let _span = timeline::span("encode rows");
        let rows = message.rows();
        let len = self.block_len();
        let mut symbols = on.zeros::<F>(rows * len)?;
        let sources = (message.parts.iter())
            .flat_map(|part| (0..part.count).map(move |row| (part, row * part.len)));
        for (row, (part, from)) in sources.enumerate() {
            on.copy(part.values, from..from + part.len, &mut symbols, row * len)?;
        }
        if let Some((tails, _)) = message.hiding {
            // On a block's coset x^len is a constant, so a tail that does not fit wraps round.
            let width = self.code.width();
            let at = width % len;
            let scale = (self.blocks[block].domain().shift()).pow([(width - at) as u64]);
            let tail = self.code.tail;
            let tails = on.upload(tails)?;
            parallel!(
                on,
                for (row, i) in (0..rows, 0..tail) {
                    symbols[row * len + at + i] += scale * tails[row * tail + i];
                }
            )?;
        }
        self.apply(block, ENCODE, &mut symbols)?;
        if let Some((_, salts)) = message.hiding {
            let mut salted = on.zeros::<F>(symbols.len() + len)?;
            on.copy(&symbols, 0..symbols.len(), &mut salted, 0)?;
            salts.write_salts(on, block * len..(block + 1) * len, &mut salted)?;
            symbols = salted;
        }
        (hook.within(message.committed.name())).vector("encoded rows", &mut symbols)?;
        Ok(symbols)
    }

    /// Adds Σ weightⱼ xⱼ^i to element i of `target` for each i below the width, where xⱼ is the point
    /// of the column at `indices[j]`.
    ///
    /// This is the transpose of encoding. An inverse transform takes values v at points y to
    /// Σ v y^−i over the block's length, so each weight is put where y = 1/x.
    pub fn add_powers(
        &self,
        on: &Loops,
        indices: &[usize],
        weights: &[F],
        target: &mut Vector<F>,
    ) -> Result<()> {
        let _span = timeline::span("weigh columns");
        let code = self.code;
        let len = self.block_len();
        let of_inverse = |&index: &usize| {
            let exponent = code.columns() - reversed(index, code.log_columns);
            reversed(exponent % code.columns(), code.log_columns)
        };
        let inverses: Vec<usize> = indices.iter().map(of_inverse).collect();
        let scale = F::from(len as u64);
        for block in 0..self.blocks.len() {
            let (places, terms): (Vec<usize>, Vec<F>) = (inverses.iter().zip(weights))
                .filter(|(index, _)| *index / len == block)
                .map(|(index, weight)| (index % len, scale * weight))
                .unzip();
            let mut powers = on.zeros::<F>(len)?;
            // A loop may scatter only if it has one iteration. There are some two hundred terms.
            parallel!(
                on,
                for _ in 0..1usize {
                    for term in 0..terms.len() {
                        powers[places[term]] = terms[term];
                    }
                }
            )?;
            let inverse = Transform::INVERSE.ordered(Order::BitReversed, Order::Natural);
            self.apply(block, inverse, &mut powers)?;
            parallel!(
                on,
                for i in 0..code.width() {
                    target[i] += powers[i];
                }
            )?;
        }
        Ok(())
    }
}
