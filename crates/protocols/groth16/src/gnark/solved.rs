//! A solved witness, and the `.solved` file in which the Go module exports one.
//!
//! ```text
//! "gnwt", u32 version (1), the prime r in 32 bytes, u32 commitments, u32 wires
//! each commitment's x and y, each wire's value
//! ```
//!
//! Everything is little-endian, and elements are in Montgomery form, as in Go's memory.

use bytes::{Buf, Bytes};
use proofmill_arith::{
    ElementExt, PairingCurve, Scalar, Secret, as_bytes, as_bytes_mut, parallel, view,
};
use proofmill_formats::container::cut;
use proofmill_formats::points::in_group;
use proofmill_formats::{Cause, CauseExt, FileKind};
use rayon::prelude::*;

use super::matrices::open_over;

const VALUES_PER_TASK: usize = 1 << 14;

/// Reduced scalars in memory that may be the caller's.
pub struct Scalars<F>(Bytes, std::marker::PhantomData<F>);

impl<F: Scalar> std::ops::Deref for Scalars<F> {
    type Target = [F];

    fn deref(&self) -> &[F] {
        view(&self.0).expect("`scalars` has aligned them")
    }
}

/// Checks that `bytes` are `count` reduced scalars. They are copied only if they are not aligned.
pub fn scalars<F: Scalar>(mut bytes: Bytes, count: usize) -> Result<Scalars<F>, Cause> {
    struct Owner<F>(Secret<F>);

    impl<F: Scalar> AsRef<[u8]> for Owner<F> {
        fn as_ref(&self) -> &[u8] {
            as_bytes(&self.0)
        }
    }

    if bytes.len() != count * size_of::<F>() {
        return Err(Cause::WitnessLength {
            expected: count,
            found: bytes.len() / size_of::<F>(),
        });
    }
    if view::<F>(&bytes).is_none() {
        let mut copy = Secret::from(parallel::map(count, VALUES_PER_TASK, |_| F::ZERO));
        parallel::copy(&bytes, as_bytes_mut(&mut copy));
        bytes = Bytes::from_owner(Owner(copy));
    }
    let values = Scalars::<F>(bytes, std::marker::PhantomData);
    if !(values.par_chunks(VALUES_PER_TASK)).all(|part| part.iter().all(F::is_reduced)) {
        return Err(Cause::malformed("a value", "is not below the prime"));
    }
    Ok(values)
}

/// The value of every wire, and the commitments that the solver made on its way.
pub struct Solved<E: PairingCurve> {
    pub(super) values: Scalars<E::ScalarField>,
    pub(super) commitments: Vec<E::G1Affine>,
}

impl<E: PairingCurve> Solved<E> {
    /// Checks that a file has so many `wires`, without reading a value, and gives the bytes of the
    /// values and of the commitments.
    pub fn outline(bytes: &Bytes, wires: usize) -> Result<(Bytes, Bytes), Cause> {
        let mut rest = open_over::<E::ScalarField>(FileKind::GnarkWitness, bytes)?;
        let mut header = cut(&mut rest, 8, &"the header")?;
        let [commitments, found] = std::array::from_fn(|_| u64::from(header.get_u32_le()));
        if found != wires as u64 {
            return Err(Cause::WitnessLength {
                expected: wires,
                found: found as usize,
            });
        }
        let length = commitments * size_of::<E::G1Affine>() as u64;
        let commitments = cut(&mut rest, length, &"the list of commitments")?;
        let length = found * size_of::<E::ScalarField>() as u64;
        let values = cut(&mut rest, length, &"the list of values")?;
        if !rest.is_empty() {
            return Err(Cause::malformed(
                "the last value",
                "has more bytes after it",
            ));
        }
        Ok((values, commitments))
    }

    /// Checks the `values` of so many `wires`, and the points of so many `commitments`.
    pub fn new(
        values: Bytes,
        wires: usize,
        points: &[u8],
        commitments: usize,
    ) -> Result<Self, Cause> {
        let values = scalars(values, wires)?;
        let size = size_of::<E::G1Affine>();
        if points.len() != commitments * size {
            return Err(Cause::OtherSetup(format!(
                "has {} commitments, but the circuit has {commitments}",
                points.len() / size
            )));
        }
        let commitments = Vec::from_iter(points.chunks(size).map(E::G1Affine::from_limb_bytes));
        (commitments.iter().try_for_each(in_group))
            .map_err(|fault| Cause::malformed("a commitment", fault))?;
        Ok(Self {
            values,
            commitments,
        })
    }

    /// The value of every wire, from the constant on.
    pub fn values(&self) -> &[E::ScalarField] {
        &self.values
    }
}
