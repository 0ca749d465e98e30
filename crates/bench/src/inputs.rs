//! Seeded inputs that take seconds to make at any size, and whose sums are cheap to check.

use ark_ec::AffineRepr;
use ark_ec::short_weierstrass::{Affine, Projective};
use proofmill_arith::{Curve, Scalar};
use proofmill_device::DevicesExt;
use proofmill_device::{Devices, Result};
use proofmill_msm::multiples;
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};

use crate::parallel;

/// Values drawn from one generator. It is fixed, so inputs do not depend on the number of threads.
const BLOCK: usize = 1 << 14;
const CLUSTERS: usize = 32;

/// What the scalars of an MSM are like.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Distribution {
    /// Uniform in the field
    Uniform,
    /// 32 different values
    Clustered,
    /// One value
    Equal,
    /// 90% zeros and ones
    Bits,
    /// Zero but for the square root of their number
    Sparse,
    /// Zero but for one in 100
    #[value(name = "sparse-100")]
    Sparse100,
    /// Zero but for one in 1,000
    #[value(name = "sparse-1000")]
    Sparse1000,
}

impl Distribution {
    /// `len` scalars that depend only on `seed`.
    pub fn scalars<F: Scalar>(self, len: usize, seed: u64) -> Vec<F> {
        let generator = |stream: u64| StdRng::seed_from_u64(seed.rotate_left(32) ^ stream);
        let mut rng = generator(u32::MAX.into());
        let few: [F; CLUSTERS] = std::array::from_fn(|_| F::rand(&mut rng));
        let draw = |rng: &mut StdRng| match self {
            Self::Clustered => few[rng.gen_range(0..CLUSTERS)],
            Self::Equal => few[0],
            Self::Bits if rng.gen_bool(0.9) => F::from(rng.gen_bool(0.5)),
            Self::Uniform | Self::Bits => F::rand(rng),
            Self::Sparse | Self::Sparse100 | Self::Sparse1000 => F::ZERO,
        };
        let mut scalars = vec![F::ZERO; len];
        parallel::for_each_chunk(&mut scalars, BLOCK, |index, block| {
            let mut rng = generator(index as u64);
            block.fill_with(|| draw(&mut rng));
        });
        let scattered = match self {
            Self::Sparse => len.isqrt(),
            Self::Sparse100 => len.div_ceil(100),
            Self::Sparse1000 => len.div_ceil(1000),
            _ => 0,
        };
        for position in rand::seq::index::sample(&mut rng, len, scattered) {
            scalars[position] = F::rand(&mut rng);
        }
        scalars
    }
}

/// Distinct random points. Their discrete logarithms are kept, so any sum over them is one inner
/// product and one multiplication in arkworks.
pub struct RandomBases<C: Curve> {
    logarithms: Vec<C::ScalarField>,
    points: Vec<Affine<C>>,
}

impl<C: Curve> RandomBases<C> {
    /// Makes `len` points on the first of `devices`.
    pub fn new(devices: &Devices, len: usize) -> Result<Self> {
        let logarithms = Distribution::Uniform.scalars(len, u32::MAX.into());
        let points = multiples(&devices.open()?[0], &logarithms, &|_| ())?;
        Ok(Self { logarithms, points })
    }

    /// The points, to be used as the bases of an MSM.
    pub fn points(&self) -> &[Affine<C>] {
        &self.points
    }

    /// The sum of `scalars[i]` times point i.
    pub fn expected(&self, scalars: &[C::ScalarField]) -> Projective<C> {
        let blocks: Vec<_> = self
            .logarithms
            .chunks(BLOCK)
            .zip(scalars.chunks(BLOCK))
            .collect();
        let sums = parallel::map(blocks.len(), |index| -> C::ScalarField {
            let (logarithms, scalars) = blocks[index];
            logarithms
                .iter()
                .zip(scalars)
                .map(|(k, scalar)| *k * scalar)
                .sum()
        });
        let logarithm: C::ScalarField = sums.into_iter().sum();
        C::GENERATOR.into_group() * logarithm
    }
}
