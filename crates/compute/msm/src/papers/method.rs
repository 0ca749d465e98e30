//! The papers' methods, each a preset of the pipeline's stages.

use std::fmt;
use std::str::FromStr;

use crate::error::{Error, Result};
use crate::settings::Plan;

/// A preset for the stages of an MSM on a CUDA or OpenCL device. It parses from, and displays as,
/// its name, such as `wlc` or `pippenger-4`. A [`Plan`] overrides single stages of it.
///
/// The time of every method depends on the scalars; none is constant-time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Method {
    /// The planner's choice, and the only method of the CPU back end.
    #[default]
    Auto,
    /// Unsigned digits as a sparse matrix, transposed and summed by rows of like length.
    Cuzk,
    /// Odd digits over a table of doublings, in equal segments, with a layered reduction.
    Wlc,
    /// [`Self::Wlc`] with every doubling stored, adding points in pairs in homogeneous coordinates.
    WlcHomogeneous,
    /// [`Self::Wlc`] with every doubling stored, and the same additions whatever the scalars.
    /// Memory addresses still depend on them.
    InputBalanced,
    /// A double-base chain for each term.
    Dbc,
    /// Double-and-add for each term.
    Binary,
    /// A 4-bit window for each term.
    Window,
    /// A thread for each bit of a segment of the terms.
    Pippenger1,
    /// A thread, with buckets of its own, for each four bits of a segment of the terms.
    Pippenger4,
    /// [`Self::Pippenger4`], with the windows of each segment joined in local memory.
    Pippenger4Local,
}

/// Each method with its name and its settings, in the order of the variants.
const PRESETS: [(Method, &str, &str); 11] = [
    (Method::Auto, "auto", ""),
    (
        Method::Cuzk,
        "cuzk",
        "digits=unsigned,levels=1,group=transpose,accumulate=rows,lazy=no,reduce=ranges",
    ),
    (
        Method::Wlc,
        "wlc",
        "digits=odd,accumulate=buffer,reduce=layers",
    ),
    (
        Method::WlcHomogeneous,
        "wlc-homogeneous",
        "digits=odd,accumulate=buffer,add=homogeneous,reduce=layers",
    ),
    (
        Method::InputBalanced,
        "input-balanced",
        "digits=odd,accumulate=buffer,add=uniform,reduce=layers",
    ),
    (Method::Dbc, "dbc", "accumulate=chain"),
    (Method::Binary, "binary", "accumulate=binary"),
    (Method::Window, "window", "accumulate=window"),
    (
        Method::Pippenger1,
        "pippenger-1",
        "accumulate=scan,window=1",
    ),
    (
        Method::Pippenger4,
        "pippenger-4",
        "accumulate=scan,window=4",
    ),
    (
        Method::Pippenger4Local,
        "pippenger-4-local",
        "accumulate=local,window=4",
    ),
];

impl Method {
    /// Every method.
    pub fn all() -> impl Iterator<Item = Self> {
        PRESETS.into_iter().map(|(method, ..)| method)
    }

    /// The settings that it stands for.
    pub fn plan(self) -> Plan {
        PRESETS[self as usize]
            .2
            .parse()
            .expect("presets are well-formed")
    }
}

impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(PRESETS[*self as usize].1)
    }
}

impl FromStr for Method {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let name = text.trim().to_ascii_lowercase().replace('_', "-");
        Self::all()
            .find(|method| method.to_string() == name)
            .ok_or_else(|| {
                let names = PRESETS.map(|(_, name, _)| name).join(", ");
                Error::BadPlan(format!("{text:?} is not a method; use one of {names}"))
            })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_and_settings_go_both_ways() {
        for (method, name, _) in PRESETS {
            assert_eq!(method.to_string(), name);
            assert_eq!(name.to_uppercase().parse::<Method>().unwrap(), method);
            assert_eq!(
                method.plan().to_string().parse::<Plan>().unwrap(),
                method.plan()
            );
        }
        assert!(
            "straus"
                .parse::<Method>()
                .unwrap_err()
                .to_string()
                .contains("pippenger-4")
        );
    }
}
