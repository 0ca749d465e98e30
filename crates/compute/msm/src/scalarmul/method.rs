//! The methods and their names.

use std::fmt;
use std::str::FromStr;

use super::Error;

/// How a scalar is recoded. It displays as, and parses from, the name given with each variant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Method {
    /// `binary`: double and add, with an addition for every second bit on average.
    Binary,
    /// `naf`: the non-adjacent form, with an addition for every third bit.
    Naf,
    /// `wnaf-5` and so on: width-w NAF, with 2^(w − 2) odd multiples of the point and an addition
    /// for every w + 1 bits.
    WindowNaf {
        /// w, from 2 to 8.
        width: u32,
    },
    /// `glv`: two scalars of half the length in width-w NAF, which share their doublings. The curve
    /// must have a = 0, and the point must lie in the prime-order subgroup.
    Glv,
    /// `optimal-chain`: the cheapest double-base chain. The search costs more than it saves.
    OptimalChain,
    /// `suboptimal-chain-1` and so on: the cheapest of the NAF and of the greedy double-base chains
    /// from the δ most promising leading terms.
    SuboptimalChain {
        /// δ, at least 1.
        delta: u32,
    },
}

impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Binary => f.pad("binary"),
            Self::Naf => f.pad("naf"),
            Self::WindowNaf { width } => f.pad(&format!("wnaf-{width}")),
            Self::Glv => f.pad("glv"),
            Self::OptimalChain => f.pad("optimal-chain"),
            Self::SuboptimalChain { delta } => f.pad(&format!("suboptimal-chain-{delta}")),
        }
    }
}

impl FromStr for Method {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let numbered =
            (name.rsplit_once('-')).and_then(|(stem, number)| Some((stem, number.parse().ok()?)));
        match (name, numbered) {
            ("binary", _) => Ok(Self::Binary),
            ("naf", _) => Ok(Self::Naf),
            ("glv", _) => Ok(Self::Glv),
            ("optimal-chain", _) => Ok(Self::OptimalChain),
            (_, Some(("wnaf", width))) => Ok(Self::WindowNaf { width }),
            (_, Some(("suboptimal-chain", delta))) => Ok(Self::SuboptimalChain { delta }),
            _ => Err(Error::UnknownMethod(name.into())),
        }
    }
}
