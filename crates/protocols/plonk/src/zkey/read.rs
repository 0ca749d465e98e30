//! Reading a key. The powers of τ stay in the file, and of each polynomial's stored values only the first is read.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use ark_ec::AffineRepr;
use ark_ff::AdditiveGroup;
use proofmill_arith::{ElementExt, Scalar, as_bytes_mut, parallel};
use proofmill_formats::container::{Container, Reader, validate_wires};
use proofmill_formats::limbs::u32_at;
use proofmill_formats::mapping::while_unchanged;
use proofmill_formats::points::{in_group, validate_setup_point};
use proofmill_formats::{
    Bytes, Cause, CauseExt, CurveId, CurveIdExt, Error, Protocol, SnarkjsCurve, constructors, named,
};
use rayon::prelude::*;

use super::key::{Addition, Zkey};
use super::sections::{ADDITIONS, COLUMNS, FOR_TESTS, HEADER, Layout, POLYNOMIAL};
use crate::equations::FIXED;
use crate::variant::Variant;
use crate::verifying_key::VerifyingKey;

const PER_TASK: usize = 1 << 14;
const POINTS_PER_TASK: usize = 1 << 8;

/// A key file of PLONK or FFLONK whose outline has been checked.
pub struct ZkeyFile {
    name: String,
    whole: Bytes,
    variant: Variant,
    curve: CurveId,
    container: Container,
    /// Section 2, after its two primes.
    header: Reader,
}

impl ZkeyFile {
    constructors!();

    fn outline(name: String, bytes: Bytes) -> Result<Self, Cause> {
        let variant = Variant::of(Protocol::of_zkey(&bytes)?)?;
        let container = Container::index(&Layout::of(variant).format, bytes.clone())?;
        let mut header = container.section(HEADER)?;
        let base_prime = header.prime()?;
        let curve = CurveId::from_scalar_prime(&header.prime()?)?;
        if base_prime != curve.base_prime() {
            return Err(Cause::UnknownCurve);
        }
        Ok(Self {
            name,
            whole: bytes,
            variant,
            curve,
            container,
            header,
        })
    }

    /// The curve of the key.
    pub fn curve(&self) -> CurveId {
        self.curve
    }

    /// Its protocol.
    pub fn variant(&self) -> Variant {
        self.variant
    }

    /// Checks the sizes, the header's points, every wire and every coefficient.
    pub fn parse<E: SnarkjsCurve>(&self) -> Result<Zkey<E>, Error> {
        while_unchanged(&[&self.whole], || named(&self.name, || self.read()))
    }

    /// Does what [`Self::parse`] does, and checks that every power of τ is in its group, and is not the
    /// identity. Returns how many points there are. `progress` is told, from any thread, what fraction is done.
    pub fn check<E: SnarkjsCurve>(&self, progress: &(dyn Fn(f64) + Sync)) -> Result<usize, Error> {
        let key = self.parse::<E>()?;
        let (section, len) = (Layout::of(self.variant).powers, key.powers.len());
        let done = AtomicUsize::new(0);
        let fault_from = |first: usize| {
            let points = key.powers.slice(first..len.min(first + POINTS_PER_TASK));
            progress((done.fetch_add(points.len(), Relaxed) + points.len()) as f64 / len as f64);
            let mut numbered = (first..).zip(points.iter());
            let (index, point) = numbered.find(|(_, it)| it.is_zero() || in_group(it).is_err())?;
            validate_setup_point(&format!("point {index} of {section}"), &point).err()
        };
        let check = || {
            let firsts = (0..len).into_par_iter().step_by(POINTS_PER_TASK);
            let total = len + key.verifying_key.commitments.len() + 1;
            firsts.find_map_first(fault_from).map_or(Ok(total), Err)
        };
        while_unchanged(&[&self.whole], || named(&self.name, check))
    }

    /// The verification key, from the header alone.
    pub fn verifying_key<E: SnarkjsCurve>(&self) -> Result<VerifyingKey<E>, Error> {
        while_unchanged(&[&self.whole], || {
            named(&self.name, || Ok(self.read_header()?.0))
        })
    }

    /// With it come the counts of all the wires, of the additions and of the gates.
    fn read_header<E: SnarkjsCurve>(&self) -> Result<(VerifyingKey<E>, [usize; 3]), Cause> {
        self.curve.require(E::ID)?;
        let mut header = self.header.clone();
        let (wires, public, n) = (header.count()?, header.count()?, header.count()?);
        let (additions, gates) = (header.count()?, header.count()?);
        validate_wires(HEADER, wires.saturating_sub(additions), public)?;
        if !n.is_power_of_two()
            || gates + self.variant.random_rows() > n
            || public + additions > gates
        {
            let problem = format_args!("counts {gates} gates in {n} rows");
            return Err(Cause::malformed(HEADER, problem));
        }
        let scalar = |header: &mut Reader| reduced::<E::ScalarField>(header.element()?);
        let shifts = [scalar(&mut header)?, scalar(&mut header)?];
        let mut roots = Vec::new();
        let (commitments, tau_g2) = match self.variant {
            Variant::Plonk => {
                let points = (0..FIXED).map(|_| header.element());
                (points.collect::<Result<_, _>>()?, header.element()?)
            }
            Variant::Fflonk => {
                roots = (0..4)
                    .map(|_| scalar(&mut header))
                    .collect::<Result<_, _>>()?;
                let tau_g2 = header.element()?;
                (vec![header.element()?], tau_g2)
            }
        };
        let key = VerifyingKey::new(self.variant, public, n.ilog2(), shifts, commitments, tau_g2)?;
        if !roots.is_empty() && roots != key.small_roots().map(|(_, root)| root) {
            return Err(Cause::malformed(
                HEADER,
                "has other roots of unity than snarkjs's",
            ));
        }
        Ok((key, [wires, additions, gates]))
    }

    fn read<E: SnarkjsCurve>(&self) -> Result<Zkey<E>, Cause> {
        let (verifying_key, [all_wires, additions, gates]) = self.read_header::<E>()?;
        let (layout, n) = (Layout::of(self.variant), verifying_key.domain_size());
        let wires = all_wires - additions;
        let powers = self.container.section(layout.powers)?;
        let column = |k: usize| {
            let bytes = self.container.section(COLUMNS[k])?.items(gates, 4)?;
            let column = parallel::map(gates, PER_TASK, |row| u32_at(&bytes, 4 * row));
            match column.iter().max() {
                Some(&wire) if wire as usize >= all_wires => {
                    let problem = format_args!("has wire {wire} of only {all_wires}");
                    Err(Cause::malformed(COLUMNS[k], problem))
                }
                _ => Ok(column),
            }
        };
        Ok(Zkey {
            powers: powers.points(self.variant.stored_powers(n))?,
            columns: [column(0)?, column(1)?, column(2)?].into(),
            additions: self.additions(wires, additions)?.into(),
            fixed: self.polynomials(layout, n)?.into(),
            is_for_tests: self.container.optional(FOR_TESTS).is_some(),
            verifying_key,
            wires,
        })
    }

    fn additions<F: Scalar>(&self, wires: usize, count: usize) -> Result<Vec<Addition<F>>, Cause> {
        let size = 8 + 2 * size_of::<F>();
        let bytes = self.container.section(ADDITIONS)?.items(count, size)?;
        let additions = parallel::map(count, PER_TASK, |index| {
            let bytes = &bytes[index * size..][..size];
            Addition {
                wires: [u32_at(bytes, 0), u32_at(bytes, 4)],
                factors: <[F; 2]>::from_limb_bytes(&bytes[8..]),
            }
        });
        let is_sound = |(index, addition): (usize, &Addition<F>)| {
            let are_earlier = addition
                .wires
                .iter()
                .all(|wire| (*wire as usize) < wires + index);
            are_earlier && addition.factors.is_reduced()
        };
        if !additions.iter().enumerate().all(is_sound) {
            let problem = "has a later wire, or a factor that is not below r";
            return Err(Cause::malformed(ADDITIONS, problem));
        }
        Ok(additions)
    }

    fn polynomials<F: Scalar>(&self, layout: &Layout, n: usize) -> Result<Vec<F>, Cause> {
        let length = n * size_of::<F>();
        let mut stored = Vec::new();
        for &(section, count) in layout.polynomials {
            let bytes = self
                .container
                .section(section)?
                .items(count, POLYNOMIAL * length)?;
            stored.extend((0..count).map(|k| (section, bytes.slice(k * POLYNOMIAL * length..))));
        }
        let mut fixed = parallel::map(FIXED * n, PER_TASK, |_| <F as AdditiveGroup>::ZERO);
        for ((section, bytes), place) in stored.into_iter().zip(layout.order) {
            let coefficients = &mut fixed[place * n..][..n];
            parallel::copy(&bytes[..length], as_bytes_mut(coefficients));
            if !(coefficients.par_chunks(PER_TASK)).all(|part| part.iter().all(F::is_reduced)) {
                return Err(Cause::malformed(
                    section,
                    "has a coefficient that is not below r",
                ));
            }
            // The first stored value is p(1). A changed coefficient would break every gate, and the
            // witness would take the blame.
            let sum: F = coefficients.par_iter().with_min_len(PER_TASK).sum();
            if sum != F::from_limb_bytes(&bytes[length..][..size_of::<F>()]) {
                let problem = "has coefficients that do not give its values";
                return Err(Cause::malformed(section, problem));
            }
        }
        Ok(fixed)
    }
}

fn reduced<F: Scalar>(value: F) -> Result<F, Cause> {
    let refusal = || Cause::malformed(HEADER, "has a number that is not below r");
    Some(value).filter(F::is_reduced).ok_or_else(refusal)
}
