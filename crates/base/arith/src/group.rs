//! A short-Weierstrass group as kernels see it.

use ark_ec::short_weierstrass::SWCurveConfig;
use ark_ff::{AdditiveGroup, Field};
use num_bigint::BigUint;

use crate::FieldSpec;
use crate::field::fingerprint;

const LIBRARY: &str = concat!(
    include_str!("../kernels/coordinate.cl"),
    include_str!("../kernels/point.cl")
);

/// How a program's point formulas multiply.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Products {
    /// In line: the fastest while the kernel fits the instruction cache, and slow to compile.
    Inlined,
    /// In line, and no two share a reduction.
    InlinedApart,
    /// Each product is a call, which keeps the code short and quick to compile.
    Called,
}

/// A run-time description of a curve y^2 = x^3 + ax + b.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct GroupSpec {
    base: FieldSpec,
    /// u^2, where coordinates are c0 + c1 u.
    non_residue: Option<BigUint>,
    /// One value for each component of a coordinate.
    a: Vec<BigUint>,
    thrice_b: Vec<BigUint>,
}

impl GroupSpec {
    /// The description of an arkworks curve, which must be a [`Curve`](crate::Curve).
    pub fn of<C: SWCurveConfig>() -> Self {
        type Prime<C> = <<C as ark_ec::CurveConfig>::BaseField as Field>::BasePrimeField;
        let components = |x: C::BaseField| {
            x.to_base_prime_field_elements()
                .map(Into::into)
                .collect::<Vec<BigUint>>()
        };
        let u = (C::BaseField::extension_degree() == 2)
            .then(|| C::BaseField::from_base_prime_field_elems([Prime::<C>::ZERO, Prime::<C>::ONE]))
            .flatten();
        Self {
            base: FieldSpec::of::<Prime<C>>(),
            non_residue: u.map(|u| components(u.square()).swap_remove(0)),
            a: components(C::COEFF_A),
            thrice_b: components(C::COEFF_B.double() + C::COEFF_B),
        }
    }

    /// The prime field under the coordinates.
    pub fn base(&self) -> &FieldSpec {
        &self.base
    }

    /// How many elements of the base field make a coordinate: 1 or 2.
    pub fn degree(&self) -> usize {
        self.a.len()
    }

    /// The 32-bit multiplications in a product of coordinates, which Karatsuba's method makes of one or
    /// three in the base field.
    pub fn multiplies_per_product(&self) -> f64 {
        (2 * self.degree() - 1) as f64 * self.base.multiplies_per_product()
    }

    /// Whether coordinates are c0 + c1 i, with i^2 = -1.
    pub fn is_complex(&self) -> bool {
        (self.non_residue.as_ref()).is_some_and(|square| square + 1u8 == *self.base.modulus())
    }

    /// The size of an affine point in bytes.
    pub fn affine_bytes(&self) -> usize {
        2 * self.degree() * self.base.bytes()
    }

    /// The size of an XYZZ point in bytes.
    pub fn xyzz_bytes(&self) -> usize {
        2 * self.affine_bytes()
    }

    /// A short name that tells groups apart, for naming programs.
    pub fn name(&self) -> String {
        format!(
            "g{}x{}-{:016x}",
            self.base.bits(),
            self.degree(),
            fingerprint(self)
        )
    }

    /// The macros `THRICE_B` and `SMALL_THRICE_B`, which only complete formulas need.
    pub fn thrice_b_source(&self) -> String {
        let is_integer = self.thrice_b[1..].iter().all(|c| *c == BigUint::ZERO);
        let small = u8::try_from(&self.thrice_b[0]).ok().filter(|_| is_integer);
        let value = self.coordinate(&self.thrice_b);
        let small = small.unwrap_or(0);
        format!("#define THRICE_B {value}\n#define SMALL_THRICE_B {small}\n")
    }

    /// The initializer of a value with these components.
    fn coordinate(&self, components: &[BigUint]) -> String {
        let element = |value: &BigUint| self.base.initializer(&self.base.to_montgomery(value));
        match components {
            [c0, c1] => format!("{{{}, {}}}", element(c0), element(c1)),
            prime => element(&prime[0]),
        }
    }

    /// Kernel source for the base field `fq`, the coordinate field `fe`, and the points `affine`
    /// and `xyzz`; `kernels/coordinate.cl` and `kernels/point.cl` list their functions.
    pub fn source(&self, products: Products) -> String {
        let non_residue = self.non_residue.clone().unwrap_or_default();
        let small = |value: &BigUint| u8::try_from(value).ok().map(i32::from);
        let small_non_residue =
            small(&non_residue).or(small(&(self.base.modulus() - &non_residue)).map(|size| -size));
        let definitions = [
            ("DEGREE", self.degree().to_string()),
            (
                "INLINE_PRODUCTS",
                u8::from(products != Products::Called).to_string(),
            ),
            (
                "SHARE_REDUCTIONS",
                u8::from(products == Products::Inlined).to_string(),
            ),
            (
                "NON_RESIDUE",
                self.coordinate(std::slice::from_ref(&non_residue)),
            ),
            (
                "SMALL_NON_RESIDUE",
                format!("({})", small_non_residue.unwrap_or(0)),
            ),
            (
                "A_IS_ZERO",
                u8::from(self.a.iter().all(|c| *c == BigUint::ZERO)).to_string(),
            ),
            ("COEFFICIENT_A", self.coordinate(&self.a)),
        ];
        let definitions = definitions
            .map(|(key, value)| format!("#define {key} {value}\n"))
            .concat();
        [&self.base.source("fq"), &definitions, LIBRARY].concat()
    }
}
