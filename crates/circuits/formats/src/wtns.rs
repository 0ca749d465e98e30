//! Witness files. Section 1 holds the prime r and the number of values, and section 2 the values
//! in wire order, as plain integers.

use std::fmt;
use std::io::{self, Write};
use std::ops::Deref;
use std::sync::atomic::{AtomicUsize, Ordering};

use ark_ff::BigInteger;
use bytes::Bytes;
use proofmill_arith::{Scalar, Secret, as_bytes};
use rayon::prelude::*;

use crate::CurveIdExt;
use crate::container::{Container, Format, Section, count_bytes};
use crate::error::CauseExt;
use crate::limbs::{all_from_plain, to_plain};
use crate::mapping::while_unchanged;
use crate::{Cause, CurveId, Error, FileKind, Prime, SnarkjsCurve};
use crate::{constructors, named};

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

/// A witness file over any prime, whose outline has been checked.
pub struct AnyWtns {
    name: String,
    prime: Prime,
    wires: usize,
    values: Bytes,
}

impl AnyWtns {
    constructors!();

    fn outline(name: String, bytes: Bytes) -> Result<Self, Cause> {
        let container = Container::index(&FORMAT, bytes)?;
        let mut header = container.section(HEADER)?;
        let prime = Prime::new(&header.prime()?)?;
        let wires = header.count()?;
        Ok(Self {
            name,
            wires,
            values: container.section(VALUES)?.items(wires, prime.width())?,
            prime,
        })
    }

    /// The field of the values.
    pub fn prime(&self) -> &Prime {
        &self.prime
    }

    /// Checks, without reading a value, that this witness fits a circuit over `prime` with `wires`
    /// wires.
    pub fn check_fits(&self, prime: &Prime, wires: usize) -> Result<(), Error> {
        named(&self.name, || {
            self.prime.require(prime)?;
            self.require_wires(wires)
        })
    }

    fn require_wires(&self, expected: usize) -> Result<(), Cause> {
        let found = self.wires;
        if found != expected {
            return Err(Cause::WitnessLength { expected, found });
        }
        Ok(())
    }

    /// The values where they lie, which may be in a [mapped file](crate::mapping). Each must be
    /// below the prime, and the first must be 1.
    pub fn plain_values(&self) -> Result<&[u8], Error> {
        let each = || self.values.chunks_exact(self.prime.width());
        named(&self.name, || {
            if let Some(wire) = each().position(|value| !self.prime.exceeds(value)) {
                return Err(unreduced(wire));
            }
            match each().next() {
                Some([1, high @ ..]) if high.iter().all(|&byte| byte == 0) => Ok(&self.values[..]),
                _ => Err(wrong_constant()),
            }
        })
    }

    /// Converts the values in parallel, if they are scalars of `E`, and checks them likewise.
    pub fn parse<E: SnarkjsCurve>(&self) -> Result<Witness<E::ScalarField>, Error> {
        named(&self.name, || self.prime.curve()?.require(E::ID))?;
        while_unchanged(&[&self.values], || {
            named(&self.name, || convert(&self.values))
        })
    }
}

/// A witness file whose outline has been checked, and which is on a curve.
pub struct WtnsFile {
    file: AnyWtns,
    curve: CurveId,
}

impl WtnsFile {
    constructors!();

    fn outline(name: String, bytes: Bytes) -> Result<Self, Cause> {
        let file = AnyWtns::outline(name, bytes)?;
        let curve = file.prime.curve()?;
        Ok(Self { file, curve })
    }

    /// The curve whose scalars these are.
    pub fn curve(&self) -> CurveId {
        self.curve
    }

    /// Checks, without reading a value, that this witness fits a circuit on `curve` with `wires`
    /// wires.
    pub fn check_fits(&self, curve: CurveId, wires: usize) -> Result<(), Error> {
        named(&self.file.name, || {
            self.curve.require(curve)?;
            self.file.require_wires(wires)
        })
    }

    /// Converts the values in parallel. Each must be below r, and the first must be 1.
    pub fn parse<E: SnarkjsCurve>(&self) -> Result<Witness<E::ScalarField>, Error> {
        self.file.parse::<E>()
    }
}

fn unreduced(wire: usize) -> Cause {
    Cause::malformed(
        VALUES,
        format!("has a value for wire {wire} that is not below r"),
    )
}

fn wrong_constant() -> Cause {
    Cause::malformed(VALUES, "does not start with the value 1")
}

/// Writes a `.wtns` file of these plain values, byte for byte as snarkjs does.
pub fn write_wtns(prime: &Prime, values: &[u8], out: &mut dyn Write) -> io::Result<()> {
    write_up_to_values(prime.bytes(), values.len() / prime.width(), out)?;
    out.write_all(values)
}

fn write_up_to_values(prime: &[u8], wires: usize, out: &mut dyn Write) -> io::Result<()> {
    let header = [&count_bytes(prime.len())?, prime, &count_bytes(wires)?];
    FORMAT.write_start(out, 2)?;
    HEADER.write(out, &header)?;
    VALUES.write_start(out, wires * prime.len())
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
    let mut witness = Witness::from(plain.collect::<Vec<_>>());

    let wire = first_unreduced.into_inner();
    if wire != usize::MAX {
        return Err(unreduced(wire));
    }
    witness.0.par_chunks_mut(PART).for_each(all_from_plain);
    if witness.first() != Some(&F::ONE) {
        return Err(wrong_constant());
    }
    Ok(witness)
}

/// The value of every wire: the constant 1, the public signals, then the private wires.
///
/// It is a secret, so `Debug` shows only its length and dropping it overwrites it.
pub struct Witness<F: Scalar>(Secret<F>);

impl<F: Scalar> Witness<F> {
    /// Writes a `.wtns` file, byte for byte as snarkjs does.
    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        write_up_to_values(&F::MODULUS.to_bytes_le(), self.len(), out)?;
        self.chunks(BLOCK).try_for_each(|block| {
            let plain = Secret::from(Vec::from_iter(block.iter().copied().map(to_plain)));
            out.write_all(as_bytes(&plain))
        })
    }
}

impl<F: Scalar> From<Vec<F>> for Witness<F> {
    fn from(values: Vec<F>) -> Self {
        Self(values.into())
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
