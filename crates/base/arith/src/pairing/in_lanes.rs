//! The optimal ate pairings of BN and BLS12 curves, with their long chains in SIMD lanes. The lines
//! are those that arkworks prepares for a point of G2.

use std::marker::PhantomData;
use std::slice::from_ref;

use ark_ec::short_weierstrass::Affine;
use ark_ec::{AffineRepr, bls12, bn};
use ark_ff::biginteger::arithmetic::find_naf;
use ark_ff::{
    AdditiveGroup, BitIteratorBE, CyclotomicMultSubgroup, Field, Fp2, Fp2Config, Fp6, Fp6Config,
    Fp12, Fp12Config,
};
use proofmill_device::Instructions;

use crate::cpu::sextic::{self, Sextic, Step};
use crate::{Curve, Element, FieldSpec, as_bytes, as_bytes_mut};

type Quadratic<T> = <<T as Fp12Config>::Fp6Config as Fp6Config>::Fp2Config;
type Prime<T> = <Quadratic<T> as Fp2Config>::Fp;
type Coefficient<T> = Fp2<Quadratic<T>>;
type Line<T> = (Coefficient<T>, Coefficient<T>, Coefficient<T>);
/// The x and y of a point of G1, and the lines of a point of G2.
type Pair<'a, T> = ([Prime<T>; 2], &'a [Line<T>]);

/// The target field of a pairing, as arkworks has it and in lanes.
struct Target<T>(Box<dyn Sextic>, PhantomData<T>);

/// 1 / f, in the cyclotomic subgroup.
fn conjugate<T: Fp12Config>(f: Fp12<T>) -> Fp12<T> {
    Fp12::new(f.c0, -f.c1)
}

/// The coefficients of 1, w, ..., w^5, where arkworks' tower has v = w^2.
fn flatten<T: Fp12Config>(f: Fp12<T>) -> [Coefficient<T>; 6] {
    [f.c0.c0, f.c1.c0, f.c0.c1, f.c1.c1, f.c0.c2, f.c1.c2]
}

impl<T: Fp12Config> Target<T>
where
    Prime<T>: Element,
{
    fn new(instructions: Instructions) -> Option<Self> {
        if Quadratic::<T>::NONRESIDUE != -Prime::<T>::ONE {
            return None;
        }
        let xi = T::Fp6Config::NONRESIDUE;
        let field = FieldSpec::of::<Prime<T>>();
        let lanes = sextic::new(instructions, &field, [xi.c0.into(), xi.c1.into()])?;
        Some(Self(lanes, PhantomData))
    }

    fn written_by(write: impl FnOnce(&mut [u8])) -> Fp12<T> {
        let mut c = [Coefficient::<T>::ZERO; 6];
        write(as_bytes_mut(&mut c));
        Fp12::new(Fp6::new(c[0], c[2], c[4]), Fp6::new(c[1], c[3], c[5]))
    }

    /// `squarings` says for each line in turn whether a squaring comes before it.
    fn line_product(&self, pairs: &[Pair<'_, T>], squarings: &[bool], divides: bool) -> Fp12<T> {
        fn bytes<E: Element>(element: &E) -> &[u8] {
            as_bytes(from_ref(element))
        }
        let one = Prime::<T>::ONE;
        let mut steps = Vec::new();
        for (index, is_after_square) in squarings.iter().enumerate() {
            steps.extend(is_after_square.then_some(Step::Square));
            for ([x, y], lines) in pairs {
                let (first, second, third) = &lines[index];
                let scales = if divides { [y, x, &one] } else { [&one, x, y] };
                steps.push(Step::Line {
                    coefficients: [first, second, third].map(bytes),
                    scales: scales.map(bytes),
                });
            }
        }
        // A twist that divides by ξ puts x beside w, and one that multiplies beside w^2.
        let powers = [0, if divides { 1 } else { 2 }, 3];
        Self::written_by(|product| self.0.line_product(powers, &steps, product))
    }

    /// f^((p^6 - 1)(p^2 + 1)), which lies in the cyclotomic subgroup, unless f is zero.
    fn easy_part(f: Fp12<T>) -> Option<Fp12<T>> {
        let unitary = conjugate(f) * f.inverse()?;
        Some(unitary.frobenius_map(2) * unitary)
    }

    fn power(&self, f: Fp12<T>, exponent: &[u64]) -> Fp12<T> {
        let digits = Vec::from_iter(find_naf(exponent).into_iter().rev().skip(1));
        let both = [f, conjugate(f)].map(flatten);
        let both = both.each_ref().map(|f| as_bytes(f));
        Self::written_by(|power| self.0.cyclotomic_power(both, &digits, power))
    }
}

/// The pairing of a BN curve with a positive parameter x.
pub(super) struct Bn<C: bn::BnConfig>(Target<C::Fp12Config>);

impl<C: bn::BnConfig<G1Config: Curve>> Bn<C> {
    pub fn new(instructions: Instructions) -> Option<Self> {
        let target = Target::new(instructions).filter(|_| !C::X_IS_NEGATIVE);
        target.map(Self)
    }

    pub fn miller_product(
        &self,
        pairs: &[(Affine<C::G1Config>, &bn::G2Prepared<C>)],
    ) -> Fp12<C::Fp12Config> {
        let finite = pairs.iter().filter(|(p, q)| !p.is_zero() && !q.infinity);
        let pairs = Vec::from_iter(finite.map(|(p, q)| ([p.x, p.y], &q.ell_coeffs[..])));
        let mut squarings = Vec::new();
        for digit in C::ATE_LOOP_COUNT.iter().rev().skip(1) {
            squarings.push(true);
            squarings.extend((*digit != 0).then_some(false));
        }
        // The lines through two images of the point under Frobenius.
        squarings.extend([false; 2]);
        let divides = matches!(C::TWIST_TYPE, bn::TwistType::D);
        self.0.line_product(&pairs, &squarings, divides)
    }

    /// The hard part's exponent is that of Fuentes-Castañeda, Knapp and Rodríguez-Henríquez, "Faster
    /// hashing to G2" (SAC 2011): with a = 12x^3 + 6x^2 + 6x and b = a - 2x, it is
    /// (a + 6x^2 + 1) + b p + a p^2 + (b - 1) p^3.
    pub fn final_power(&self, product: Fp12<C::Fp12Config>) -> Option<Fp12<C::Fp12Config>> {
        let f = Target::easy_part(product)?;
        let to_x = |f| self.0.power(f, C::X);
        let to_2x = to_x(f).cyclotomic_square();
        let to_6x = to_2x.cyclotomic_square() * to_2x;
        let to_6xx = to_x(to_6x);
        let a = to_x(to_6xx.cyclotomic_square()) * to_6xx * to_6x;
        let b = a * conjugate(to_2x);
        let higher = b.frobenius_map(1) * a.frobenius_map(2) * (b * conjugate(f)).frobenius_map(3);
        Some(a * to_6xx * f * higher)
    }
}

/// The pairing of a BLS12 curve.
pub(super) struct Bls12<C: bls12::Bls12Config>(Target<C::Fp12Config>);

impl<C: bls12::Bls12Config<G1Config: Curve>> Bls12<C> {
    pub fn new(instructions: Instructions) -> Option<Self> {
        Target::new(instructions).map(Self)
    }

    /// Turns a power or a loop of |x| into that of x.
    fn signed(f: Fp12<C::Fp12Config>) -> Fp12<C::Fp12Config> {
        if C::X_IS_NEGATIVE { conjugate(f) } else { f }
    }

    pub fn miller_product(
        &self,
        pairs: &[(Affine<C::G1Config>, &bls12::G2Prepared<C>)],
    ) -> Fp12<C::Fp12Config> {
        let finite = pairs.iter().filter(|(p, q)| !p.is_zero() && !q.infinity);
        let pairs = Vec::from_iter(finite.map(|(p, q)| ([p.x, p.y], &q.ell_coeffs[..])));
        let mut squarings = Vec::new();
        for bit in BitIteratorBE::without_leading_zeros(C::X).skip(1) {
            squarings.push(true);
            squarings.extend(bit.then_some(false));
        }
        let divides = matches!(C::TWIST_TYPE, bls12::TwistType::D);
        Self::signed(self.0.line_product(&pairs, &squarings, divides))
    }

    /// The hard part's exponent is (x - 1)^2 (x + p)(x^2 + p^2 - 1) + 3, from Hayashida, Hayasaka and
    /// Teruya, ePrint 2020/875.
    pub fn final_power(&self, product: Fp12<C::Fp12Config>) -> Option<Fp12<C::Fp12Config>> {
        let f = Target::easy_part(product)?;
        let to_x = |f| Self::signed(self.0.power(f, C::X));
        let to_x_less_one = |f| to_x(f) * conjugate(f);
        let g = to_x_less_one(to_x_less_one(f));
        let h = to_x(g) * g.frobenius_map(1);
        Some(to_x(to_x(h)) * h.frobenius_map(2) * conjugate(h) * f.cyclotomic_square() * f)
    }
}
