//! `bench scalar-mul`. Each product is checked against arkworks' double-and-add.

use ark_ec::scalar_mul::double_and_add_affine;
use ark_ec::short_weierstrass::SWCurveConfig;
use ark_ff::PrimeField;
use proofmill_arith::Curve;
use proofmill_arith::curves::{bls24_315, secp128r1, secp521r1};
use proofmill_device::Devices;
use proofmill_msm::scalarmul::{Method, Multiplier};

use crate::curves::{CurveName, name};
use crate::{Case, Distribution, Error, Result, Runner};

/// Products in a run: enough different scalars that the processor cannot learn their branches.
const PRODUCTS: usize = 100;

#[derive(clap::Args)]
pub struct Arguments {
    /// The curve, whose G1 is used; a list gives cases for each
    #[arg(
        long,
        default_value = "bn254",
        value_delimiter = ',',
        ignore_case = true
    )]
    curve: Vec<CurveName>,
    /// A list of binary, naf, wnaf-WIDTH, glv, optimal-chain and suboptimal-chain-DELTA [default:
    /// each that suits the curve]
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    method: Vec<Method>,
}

impl Arguments {
    pub(crate) fn run(&self, runner: &mut Runner<'_>) -> Result<()> {
        runner.devices = Devices::cpu();
        self.curve.iter().try_for_each(|curve| {
            let run_on = match curve {
                CurveName::Bn254 => Self::run_on::<ark_bn254::g1::Config>,
                CurveName::Bls12_381 => Self::run_on::<ark_bls12_381::g1::Config>,
                CurveName::Bls12_377 => Self::run_on::<ark_bls12_377::g1::Config>,
                CurveName::Bls24_315 => Self::run_on::<bls24_315::G1Config>,
                CurveName::Mnt4_753 => Self::run_on::<ark_mnt4_753::g1::Config>,
                CurveName::Secp128r1 => Self::run_on::<secp128r1::Config>,
                CurveName::Secp256k1 => Self::run_on::<ark_secp256k1::Config>,
                CurveName::Secp384r1 => Self::run_on::<ark_secp384r1::Config>,
                CurveName::Secp521r1 => Self::run_on::<secp521r1::Config>,
            };
            run_on(self, runner, &name(*curve))
        })
    }

    fn multipliers<C: SWCurveConfig>(
        &self,
    ) -> proofmill_msm::scalarmul::Result<Vec<Multiplier<C>>> {
        if !self.method.is_empty() {
            return self.method.iter().copied().map(Multiplier::new).collect();
        }
        let usual = [
            Method::Binary,
            Method::Naf,
            Method::WindowNaf { width: 4 },
            Method::WindowNaf { width: 5 },
            Method::WindowNaf { width: 6 },
            Method::Glv,
            Method::SuboptimalChain { delta: 1 },
            Method::SuboptimalChain { delta: 10 },
            Method::OptimalChain,
        ];
        Ok(usual.into_iter().flat_map(Multiplier::new).collect())
    }

    fn run_on<C: Curve>(&self, runner: &mut Runner<'_>, curve: &str) -> Result<()> {
        let multipliers =
            (self.multipliers::<C>()).map_err(|error| Error::Usage(format!("{curve}: {error}")))?;
        let scalars = Distribution::Uniform.scalars::<C::ScalarField>(PRODUCTS, 0);
        let expected: Vec<_> = (scalars.iter())
            .map(|scalar| double_and_add_affine(&C::GENERATOR, scalar.into_bigint()))
            .collect();

        multipliers.iter().try_for_each(|multiplier| {
            let case = Case {
                benchmark: "scalar-mul",
                curve: curve.into(),
                log_size: None,
                settings: [("method", multiplier.method().to_string())].into(),
                operations: Some(PRODUCTS),
            };
            runner.measure(case, &mut |clock| {
                // Hiding the point keeps the compiler from building its table ahead of time.
                let point = std::hint::black_box(C::GENERATOR);
                let products = scalars.iter().map(|k| multiplier.mul_vartime(&point, k));
                Ok(clock.time(|| products.collect::<Vec<_>>()) == expected)
            })
        })
    }
}
