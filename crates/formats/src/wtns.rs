//! Witness files. Section 1 holds the prime r and the number of values, and section 2 the values
//! in wire order, as plain integers.

use std::fmt;
use std::io::{self, Write};
use std::ops::Deref;
use std::sync::atomic::{AtomicUsize, Ordering};

use ark_ff::BigInteger;
use bytes::Bytes;
use proofmill_arith::{Scalar, as_bytes};
use rayon::prelude::*;
use zeroize::Zeroize;

use crate::container::{Container, Format, Section, count_bytes};
use crate::limbs::{all_from_plain, to_plain};
use crate::source::{constructors, named};
use crate::{Cause, CurveId, Error, FileKind, SnarkjsCurve};

const HEADER: Section = Section::new(1, "header");
const VALUES: Section = Section::new(2, "values");
const FORMAT: Format = Format {
    kind: FileKind::Wtns,
    magic: *b"wtns",
    version: 2,
    newest_version: 2,
    sections: &[HEADER, VALUES],
};

/// Fewer values than this are not worth another thread. In a service, waking a pool for each witness
/// also takes the cores from the threads that feed the card.
const PART: usize = 1 << 16;
/// How many values are written at a time.
const BLOCK: usize = 1 << 12;

/// A witness file whose outline has been checked.
pub struct WtnsFile {
    name: String,
    curve: CurveId,
    wires: usize,
    values: Bytes,
}

impl WtnsFile {
    constructors!();

    fn outline(name: String, bytes: Bytes) -> Result<Self, Cause> {
        let container = Container::index(&FORMAT, bytes)?;
        let mut header = container.section(HEADER)?;
        let prime = header.prime()?;
        let curve = CurveId::from_scalar_prime(&prime)?;
        let wires = header.count()?;
        Ok(Self {
            name,
            curve,
            wires,
            values: container.section(VALUES)?.items(wires, prime.len())?,
        })
    }

    /// The curve whose scalars these are.
    pub fn curve(&self) -> CurveId {
        self.curve
    }

    /// Checks, without reading a value, that this witness fits a circuit on `curve` with `wires`
    /// wires.
    pub fn check_fits(&self, curve: CurveId, wires: usize) -> Result<(), Error> {
        named(&self.name, || {
            self.curve.require(curve)?;
            if self.wires == wires {
                return Ok(());
            }
            Err(Cause::WitnessLength {
                expected: wires,
                found: self.wires,
            })
        })
    }

    /// Converts the values in parallel. Each must be below r, and the first must be 1.
    pub fn parse<E: SnarkjsCurve>(&self) -> Result<Witness<E::ScalarField>, Error> {
        named(&self.name, || {
            self.curve.require(E::ID)?;
            convert(&self.values)
        })
    }
}

fn convert<F: Scalar>(bytes: &[u8]) -> Result<Witness<F>, Cause> {
    // Noting a failure on the side keeps the iterator's length known, so that each thread writes
    // straight into its part of one fresh allocation.
    let first_unreduced = AtomicUsize::new(usize::MAX);
    let chunks = bytes.par_chunks_exact(size_of::<F>()).with_min_len(PART);
    let plain = chunks.map(F::from_limb_bytes).enumerate();
    let plain = plain.map(|(wire, value)| {
        if !value.is_reduced() {
            first_unreduced.fetch_min(wire, Ordering::Relaxed);
        }
        value
    });
    let mut witness = Witness(plain.collect());

    let wire = first_unreduced.into_inner();
    if wire != usize::MAX {
        let problem = format!("has a value for wire {wire} that is not below r");
        return Err(Cause::malformed(VALUES, problem));
    }
    witness.0.par_chunks_mut(PART).for_each(all_from_plain);
    if witness.first() != Some(&F::ONE) {
        return Err(Cause::malformed(VALUES, "does not start with the value 1"));
    }
    Ok(witness)
}

/// The value of every wire: the constant 1, the public signals, then the private wires.
///
/// It is a secret, so `Debug` shows only its length and dropping it overwrites it.
pub struct Witness<F: Scalar>(Vec<F>);

impl<F: Scalar> Witness<F> {
    /// Writes a `.wtns` file, byte for byte as snarkjs does.
    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let prime = F::MODULUS.to_bytes_le();
        let (width, wires) = (count_bytes(prime.len())?, count_bytes(self.len())?);
        FORMAT.write_start(out, 2)?;
        HEADER.write(out, &[&width, &prime, &wires])?;
        VALUES.write_start(out, size_of_val(&self[..]))?;
        self.chunks(BLOCK).try_for_each(|block| {
            let plain = Witness(block.iter().copied().map(to_plain).collect());
            out.write_all(as_bytes(&plain))
        })
    }
}

impl<F: Scalar> From<Vec<F>> for Witness<F> {
    fn from(values: Vec<F>) -> Self {
        Self(values)
    }
}

impl<F: Scalar> Deref for Witness<F> {
    type Target = [F];

    fn deref(&self) -> &[F] {
        &self.0
    }
}

impl<F: Scalar> fmt::Debug for Witness<F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Witness({} values)", self.len())
    }
}

impl<F: Scalar> Drop for Witness<F> {
    fn drop(&mut self) {
        let values = self.0.par_iter_mut().with_min_len(PART);
        values.for_each(Zeroize::zeroize);
    }
}
