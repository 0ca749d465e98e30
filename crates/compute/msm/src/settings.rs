//! Manual settings for the stages of an MSM, and their text.

use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

use crate::error::{Error, Result};

/// The most bits in a digit.
pub(crate) const WIDEST_WINDOW: usize = 24;
/// The most rounds of batched affine addition.
pub(crate) const MOST_ROUNDS: usize = 6;

/// A value after the `=` of a setting.
trait Value: Sized + fmt::Display {
    /// The values allowed, where the type allows more.
    type Limits;
    /// The value, or what was expected instead.
    fn read(text: &str, limits: Self::Limits) -> std::result::Result<Self, String>;
}

impl Value for usize {
    type Limits = RangeInclusive<usize>;

    fn read(text: &str, limits: Self::Limits) -> std::result::Result<Self, String> {
        let value = text.parse().ok().filter(|value| limits.contains(value));
        value.ok_or(format!(
            "a whole number from {} to {}",
            limits.start(),
            limits.end()
        ))
    }
}

/// Defines the options of one stage, each with its word. The first is the default.
macro_rules! stage {
    ($name:ident: $first:ident $first_word:literal $(, $option:ident $word:literal)*) => {
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
        pub(crate) enum $name {
            #[default]
            $first,
            $($option),*
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str([$first_word, $($word),*][*self as usize])
            }
        }

        impl Value for $name {
            type Limits = ();

            fn read(text: &str, (): ()) -> std::result::Result<Self, String> {
                match text {
                    $first_word => Ok(Self::$first),
                    $($word => Ok(Self::$option),)*
                    _ => Err(concat!("one of ", $first_word, $(", ", $word),*).into()),
                }
            }
        }
    };
}

stage!(Digits: Signed "signed", Unsigned "unsigned", Odd "odd");
stage!(Grouping: Sort "sort", Transpose "transpose");
stage!(Accumulation: Segments "segments", Rows "rows", Snapped "snapped", Buffer "buffer",
    Scan "scan", Local "local", Binary "binary", Window "window", Chain "chain");
stage!(Addition: Xyzz "xyzz", Homogeneous "homogeneous", Uniform "uniform");
stage!(Lazy: Yes "yes", No "no");
stage!(Reduction: Tree "tree", Ranges "ranges", Layers "layers", Sum "sum");
stage!(Glv: No "no", Yes "yes");
stage!(Finish: Host "host", Device "device");

/// Defines [`Plan`] from its keys, each with its type and its limits.
macro_rules! plan {
    ($(#[$doc:meta])* $($key:ident: $kind:ty = $limits:expr,)*) => {
        $(#[$doc])*
        #[derive(Clone, Debug, Default, PartialEq, Eq)]
        pub struct Plan {
            $(pub(crate) $key: Option<$kind>,)*
        }

        impl Plan {
            /// These settings, and those of `preset` where there are none.
            pub(crate) fn over(&self, preset: &Self) -> Self {
                Self { $($key: self.$key.or(preset.$key),)* }
            }

            fn set(&mut self, key: &str, text: &str) -> std::result::Result<(), String> {
                match key {
                    $(stringify!($key) if self.$key.is_some() => return Err(format!("{key} is given twice")),)*
                    $(stringify!($key) => {
                        let value = Value::read(text, $limits);
                        self.$key = Some(value.map_err(|wanted| format!("{key} needs {wanted}"))?);
                    })*
                    _ => return Err(format!("{key:?} is not one of {}", [$(stringify!($key)),*].join(", "))),
                }
                Ok(())
            }
        }

        impl fmt::Display for Plan {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                let given = [$(self.$key.map(|value| format!("{}={value}", stringify!($key)))),*];
                f.write_str(&given.into_iter().flatten().collect::<Vec<_>>().join(","))
            }
        }
    };
}

plan! {
    /// Manual settings for the stages of an MSM, parsed from text such as `window=16,affine=2`. The
    /// [`Method`](crate::Method) and the planner pick the rest. The CPU back end heeds `window` and `glv`,
    /// passes over the other numbers, and refuses any stage but the first named here.
    ///
    /// | Key | Meaning |
    /// |---|---|
    /// | `window` | Bits in a digit, 1 to 24 |
    /// | `levels` | The most copies of the bases in the table of window multiples; 1 is no table |
    /// | `tau` | Doublings of each base that are stored for odd digits |
    /// | `affine` | Rounds of batched affine addition, 0 to 6 |
    /// | `chunk` | Terms sorted and accumulated at a time |
    /// | `threads` | Threads that accumulate |
    /// | `digits` | `signed`, `unsigned` or `odd` |
    /// | `group` | `sort` or `transpose` |
    /// | `accumulate` | `segments`, `rows`, `snapped` or `buffer`; or, with no sort, `scan`, `binary`, `window` or `chain` |
    /// | `add` | `xyzz`, `homogeneous` or `uniform` |
    /// | `lazy` | `yes` or `no`: whether two products share a reduction while accumulating |
    /// | `reduce` | `tree`, `ranges` or `layers`; `sum` with no sort |
    /// | `finish` | `host` or `device`: where the last doublings run |
    /// | `glv` | `yes` or `no`: whether the CPU splits scalars on a curve that allows it |
    window: usize = 1..=WIDEST_WINDOW,
    levels: usize = 1..=1024,
    tau: usize = 0..=WIDEST_WINDOW - 1,
    affine: usize = 0..=MOST_ROUNDS,
    chunk: usize = 1..=1 << 31,
    threads: usize = 1..=1 << 24,
    digits: Digits = (),
    group: Grouping = (),
    accumulate: Accumulation = (),
    add: Addition = (),
    lazy: Lazy = (),
    reduce: Reduction = (),
    finish: Finish = (),
    glv: Glv = (),
}

impl FromStr for Plan {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let mut plan = Self::default();
        let text = text.to_ascii_lowercase();
        for setting in text.split(',').filter(|setting| !setting.trim().is_empty()) {
            let (key, value) = setting.split_once('=').unwrap_or((setting, ""));
            plan.set(key.trim(), value.trim()).map_err(Error::BadPlan)?;
        }
        Ok(plan)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn settings_parse_and_mistakes_are_named() {
        let plan: Plan = " window = 16, affine=0,Reduce=Layers,".parse().unwrap();
        assert_eq!(plan.to_string(), "window=16,affine=0,reduce=layers");
        for (text, cause) in [
            ("window=25", "1 to 24"),
            ("window", "whole number"),
            ("windw=3", "not one of"),
            ("digits=even", "one of signed, unsigned, odd"),
            ("chunk=1,chunk=2", "twice"),
        ] {
            let message = text.parse::<Plan>().unwrap_err().to_string();
            assert!(message.contains(cause), "{text}");
        }
    }
}
