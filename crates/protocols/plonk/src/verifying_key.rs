//! What checks a circuit's proofs.

use ark_ec::AffineRepr;
use ark_ff::{FftField, Field, PrimeField, Zero};
use num_bigint::BigUint;
use proofmill_arith::PairingCurve;
use proofmill_formats::points::{in_group, validate_setup_point};
use proofmill_formats::{Cause, CauseExt, CurveId, CurveIdExt, SnarkjsCurve, root_of_unity};

use crate::variant::Variant;

/// The blinded polynomials must overlap little enough for the quotient's split.
pub(crate) const LEAST_LOG_SIZE: u32 = 3;

/// A key's file holds values on four times the domain, and the prover indexes 9n elements in 32 bits.
pub(crate) fn most_log_size<F: FftField>() -> u32 {
    (F::TWO_ADICITY - 2).min(27)
}

/// A verification key whose numbers have been checked.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct VerifyingKey<E: PairingCurve> {
    pub(crate) variant: Variant,
    pub(crate) public: usize,
    pub(crate) log_size: u32,
    /// ω, which generates the domain.
    pub(crate) root: E::ScalarField,
    /// 1, k1 and k2. Row i of a column has the name of its shift times ωⁱ.
    pub(crate) shifts: [E::ScalarField; 3],
    /// In the order of [`Variant::key_names`].
    pub(crate) commitments: Vec<E::G1Affine>,
    pub(crate) tau_g2: E::G2Affine,
}

impl<E: SnarkjsCurve> VerifyingKey<E> {
    pub(crate) fn new(
        variant: Variant,
        public: usize,
        log_size: u32,
        [k1, k2]: [E::ScalarField; 2],
        commitments: Vec<E::G1Affine>,
        tau_g2: E::G2Affine,
    ) -> Result<Self, Cause> {
        if variant == Variant::Fflonk {
            E::ID.require(CurveId::Bn254)?;
        }
        let sizes = LEAST_LOG_SIZE..=most_log_size::<E::ScalarField>();
        let root = root_of_unity(log_size).filter(|_| sizes.contains(&log_size));
        let problem = format_args!("has 2^{log_size} rows");
        let root = root.ok_or_else(|| Cause::malformed("the domain", problem))?;
        if public > 1 << log_size {
            return Err(Cause::malformed("nPublic", "exceeds the domain"));
        }
        // Two cells of one name could trade their values unseen.
        let [one, first, second] = [Field::ONE, k1, k2].map(|k| k.pow([1u64 << log_size]));
        if first.is_zero() || second.is_zero() || first == one || second == one || first == second {
            return Err(Cause::malformed("k1 or k2", "gives no coset of its own"));
        }
        for (name, point) in variant.key_names().iter().zip(&commitments) {
            in_group(point).map_err(|fault| Cause::malformed(name, fault))?;
        }
        validate_setup_point("X_2", &tau_g2)?;
        Ok(Self {
            variant,
            public,
            log_size,
            root,
            shifts: [Field::ONE, k1, k2],
            commitments,
            tau_g2,
        })
    }
}

impl<E: PairingCurve> VerifyingKey<E> {
    /// Its protocol.
    pub fn variant(&self) -> Variant {
        self.variant
    }

    /// The number of public signals.
    pub fn public(&self) -> usize {
        self.public
    }

    /// The number of rows, a power of two.
    pub fn domain_size(&self) -> usize {
        1 << self.log_size
    }

    /// Whether τ = 1, as it is before a ceremony's first contribution.
    pub fn is_forgeable(&self) -> bool {
        self.tau_g2 == E::G2Affine::generator()
    }

    /// The constants of FFLONK's files, by name: roots of unity of orders 3, 4 and 8, and the cube root
    /// of ω that is a power of it. Our equations need none of them.
    pub(crate) fn small_roots(&self) -> [(&'static str, E::ScalarField); 4] {
        let order: BigUint = E::ScalarField::MODULUS.into();
        let third = ((order - 1u8) / 3u8).to_u64_digits();
        let n = self.domain_size() as u64;
        // n or 2n is one less than a multiple of three.
        let inverse_of_three = if n % 3 == 2 { n + 1 } else { 2 * n + 1 } / 3;
        [
            ("w3", E::ScalarField::GENERATOR.pow(third).square()),
            ("w4", self.root.pow([n / 4])),
            ("w8", self.root.pow([n / 8])),
            ("wr", self.root.pow([inverse_of_three])),
        ]
    }
}
