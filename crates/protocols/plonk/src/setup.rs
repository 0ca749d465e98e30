//! Making a key. It holds no secret of its own, so the same circuit and ceremony give snarkjs's bytes.

use std::sync::Arc;

use ark_ec::{AffineRepr, CurveGroup};
use ark_ff::AdditiveGroup;
use proofmill_arith::{GroupSpec, Points, Scalar, Secret, Vector, erasing_stack, parallel};
use proofmill_device::{Devices, DevicesExt, timeline};
use proofmill_formats::mapping::while_unchanged;
use proofmill_formats::{
    Cause, CauseExt, CurveId, PtauFile, PtauFileExt, R1cs, R1csExt, SnarkjsCurve, named,
};
use proofmill_loops::Loops;
use proofmill_msm::{cpu_seconds, msm, multiples};
use proofmill_poly::dense::powers;
use proofmill_poly::ntt::{Ntt, Transform};

use crate::equations::{FIXED, PLONK_ORDER, SIGMA};
use crate::error::{Error, Result};
use crate::gates::for_each_gate;
use crate::random::secret_scalars;
use crate::variant::Variant;
use crate::verifying_key::{LEAST_LOG_SIZE, VerifyingKey, most_log_size};
use crate::zkey::{Addition, Zkey, domain};

const PER_TASK: usize = 1 << 14;
/// k1 and k2. Their quotient and they themselves have orders that are no powers of two.
const SHIFTS: [u8; 2] = [2, 3];

/// A circuit's polynomials, before they are committed to.
pub struct Draft<E: SnarkjsCurve> {
    variant: Variant,
    wires: usize,
    public: usize,
    log_size: u32,
    additions: Arc<Vec<Addition<E::ScalarField>>>,
    columns: Arc<[Vec<u32>; 3]>,
    fixed: Arc<Vec<E::ScalarField>>,
}

impl<E: SnarkjsCurve> Draft<E> {
    /// Turns `circuit` into gates, and interpolates them, on the CPU.
    pub fn new(variant: Variant, circuit: &R1cs<E::ScalarField>) -> Result<Self> {
        if variant == Variant::Fflonk && E::ID != CurveId::Bn254 {
            return Err(Error::FflonkCurve);
        }
        let _span = timeline::span("make gates");
        while_unchanged(&[circuit.stored()], || Self::of(variant, circuit))
    }

    fn of(variant: Variant, circuit: &R1cs<E::ScalarField>) -> Result<Self> {
        // Counting first lets every list be made at its final size.
        let mut gates = 0;
        for_each_gate(variant, circuit, &mut |_| gates += 1);
        let added = gates - circuit.public() - circuit.constraints();
        let most = ((1 << most_log_size::<E::ScalarField>()) - variant.random_rows())
            .min(u32::MAX as usize - circuit.wires());
        if gates > most {
            return Err(Error::TooManyGates { gates, most });
        }
        let n = (gates + variant.random_rows())
            .next_power_of_two()
            .max(1 << LEAST_LOG_SIZE);

        let mut fixed = parallel::map(FIXED * n, PER_TASK, |_| E::ScalarField::ZERO);
        let mut columns = [(); 3].map(|()| Vec::with_capacity(gates));
        let mut additions = Vec::with_capacity(added);
        for_each_gate(variant, circuit, &mut |gate| {
            for (k, selector) in gate.selectors.into_iter().enumerate() {
                fixed[k * n + columns[0].len()] = selector;
            }
            (columns.iter_mut().zip(gate.wires)).for_each(|(column, wire)| column.push(wire));
            if gate.is_addition {
                additions.push(Addition {
                    wires: [gate.wires[0], gate.wires[1]],
                    factors: [-gate.selectors[0], -gate.selectors[1]],
                });
            }
        });
        let domain = domain(n.ilog2())?;
        let cycles = cycles(
            &columns,
            circuit.wires() + added,
            n,
            n - variant.random_rows(),
        );
        name_cells(&mut fixed[SIGMA * n..], &cycles, domain.root())?;
        drop(cycles);
        Ntt::new(&Devices::cpu(), &domain)?.apply_to_slice(Transform::INVERSE, &mut fixed)?;
        Ok(Self {
            variant,
            wires: circuit.wires(),
            public: circuit.public(),
            log_size: n.ilog2(),
            additions: additions.into(),
            columns: columns.into(),
            fixed: fixed.into(),
        })
    }

    /// A rough time for the CPU to commit to it.
    pub fn cpu_seconds(&self) -> f64 {
        let bits = <E::ScalarField as ark_ff::PrimeField>::MODULUS_BIT_SIZE as _;
        FIXED as f64 * cpu_seconds(&GroupSpec::of::<E::G1Curve>(), bits, 1 << self.log_size)
    }

    /// The key under a ceremony's powers of τ, which stay in their file.
    pub fn with_ceremony(&self, devices: &Devices, ptau: &PtauFile) -> Result<Zkey<E>> {
        let count = self.variant.stored_powers(1 << self.log_size);
        let (powers, [h, tau_h]) = ptau.powers::<E>(count - 1)?;
        let file = ptau.source();
        // A verifier knows only τH, and takes the generators for granted.
        if powers.get(0) != Some(E::G1Affine::generator()) || h != E::G2Affine::generator() {
            let cause = Cause::malformed("the first power", "is not the generator");
            return Err(cause.in_file(file.name).into());
        }
        while_unchanged(&[&file.bytes], || {
            let commitments = self.commit(devices, &powers)?;
            Ok(named(&file.name, || {
                self.finish(commitments, powers, tau_h, false)
            })?)
        })
    }

    /// The key under a τ of this process's own, which is fit for tests only.
    pub fn with_own_secret(&self, devices: &Devices) -> Result<Zkey<E>> {
        let count = self.variant.stored_powers(1 << self.log_size);
        let (powers, tau_h) = erasing_stack(|| -> Result<_> {
            let tau: Secret<E::ScalarField> = secret_scalars(1)?;
            let scalars = secret_powers(tau[0], count);
            let points = multiples::<E::G1Curve>(&devices.open()?[0], &scalars, &|_| ())?;
            Ok((points, (E::G2Affine::generator() * tau[0]).into_affine()))
        })?;
        let powers = Points::from(powers);
        let commitments = self.commit(devices, &powers)?;
        Ok(named("the new key", || {
            self.finish(commitments, powers, tau_h, true)
        })?)
    }

    /// One polynomial at a time, so that only n of the powers are ever copied.
    fn commit(&self, devices: &Devices, powers: &Points<E::G1Curve>) -> Result<Vec<E::G1Affine>> {
        let _span = timeline::span("commit");
        let n = 1 << self.log_size;
        let among = |first: usize, step: usize| {
            parallel::map(n, PER_TASK, |i| {
                powers.get(first + step * i).unwrap_or_default()
            })
        };
        let sum = |bases: &[E::G1Affine], k: usize| msm(devices, bases, &self.fixed[k * n..][..n]);
        let sums: std::result::Result<Vec<E::G1>, _> = match self.variant {
            Variant::Plonk => {
                let bases = among(0, 1);
                PLONK_ORDER.iter().map(|k| sum(&bases, *k)).collect()
            }
            Variant::Fflonk => {
                let parts = (0..FIXED).map(|k| sum(&among(k, FIXED), k));
                parts
                    .sum::<std::result::Result<E::G1, _>>()
                    .map(|c0| vec![c0])
            }
        };
        Ok(E::G1::normalize_batch(&sums?))
    }

    fn finish(
        &self,
        commitments: Vec<E::G1Affine>,
        powers: Points<E::G1Curve>,
        tau_h: E::G2Affine,
        is_for_tests: bool,
    ) -> std::result::Result<Zkey<E>, Cause> {
        let (variant, shifts) = (self.variant, SHIFTS.map(Into::into));
        let key = VerifyingKey::new(
            variant,
            self.public,
            self.log_size,
            shifts,
            commitments,
            tau_h,
        )?;
        Ok(Zkey {
            verifying_key: key,
            wires: self.wires,
            additions: self.additions.clone(),
            columns: self.columns.clone(),
            fixed: self.fixed.clone(),
            powers,
            is_for_tests,
        })
    }
}

fn secret_powers<F: Scalar>(base: F, count: usize) -> Secret<F> {
    let mut powers = Secret::from(parallel::map(count, PER_TASK, |_| F::ZERO));
    parallel::for_each_part(&mut powers, PER_TASK, &|first, part| {
        let mut power = base.pow([first as u64]);
        for place in part {
            *place = power;
            power *= base;
        }
    });
    powers
}

/// For each cell, the one before it with the same wire, reading row by row and round the end. Cell i of
/// column k is number kn + i. Those past the first `rows` are fixed, and those past the gates hold wire 0.
fn cycles(columns: &[Vec<u32>; 3], wires: usize, n: usize, rows: usize) -> Vec<u32> {
    let mut before = Vec::from_iter(0..3 * n as u32);
    let mut latest = vec![0; wires];
    // The first reading finds each wire's last cell.
    for _ in 0..2 {
        for row in 0..rows {
            for (k, column) in columns.iter().enumerate() {
                let (cell, wire) = (k * n + row, column.get(row).copied().unwrap_or(0));
                before[cell] = std::mem::replace(&mut latest[wire as usize], cell as u32);
            }
        }
    }
    before
}

/// Fills `names` with the name of each of `cells`.
fn name_cells<F: Scalar>(names: &mut [F], cells: &[u32], root: F) -> Result<()> {
    let n = cells.len() / 3;
    let roots: Vector<F> = powers(Loops::host(), root, n)?;
    let (roots, shifts) = (
        roots.as_slice()?,
        [F::ONE, SHIFTS[0].into(), SHIFTS[1].into()],
    );
    parallel::for_each_part(names, PER_TASK, &|first, part| {
        for (name, cell) in part.iter_mut().zip(&cells[first..]) {
            *name = shifts[*cell as usize / n] * roots[*cell as usize % n];
        }
    });
    Ok(())
}
