//! Which of the processor's instructions the CPU back end uses.

use std::sync::LazyLock;

use crate::{DeviceId, Error, Result};

const VARIABLE: &str = "PROOFMILL_CPU";

/// A way to do field arithmetic on the CPU.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Instructions {
    /// Eight lanes of AVX-512 IFMA.
    Ifma,
    /// BMI2 and ADX.
    Adx,
    /// The multiplications and carry chains of aarch64.
    Arm64,
    /// arkworks' own code, for any processor.
    Portable,
    /// The logic of [`Self::Ifma`] in plain integers. It is slow, and is there to be tested.
    EmulatedIfma,
}

impl Instructions {
    /// Those that this processor has, fastest first.
    pub fn available() -> impl Iterator<Item = Self> {
        let all = [
            Self::Ifma,
            Self::Adx,
            Self::Arm64,
            Self::Portable,
            Self::EmulatedIfma,
        ];
        all.into_iter().filter(|set| set.is_available())
    }

    /// The fastest, unless `PROOFMILL_CPU` names another.
    pub fn chosen() -> Result<Self> {
        static CHOSEN: LazyLock<Result<Instructions>> = LazyLock::new(|| {
            let wanted = std::env::var_os(VARIABLE).unwrap_or_default();
            let wanted = wanted.to_string_lossy().trim().to_ascii_lowercase();
            let found = Instructions::available().find(|set| ["", set.name()].contains(&&*wanted));
            found.ok_or_else(|| {
                let names: Vec<_> = Instructions::available().map(Instructions::name).collect();
                let names = names.join(", ");
                let reason = format!("{VARIABLE} is {wanted:?}; unset it, or use one of {names}");
                Error::unavailable(DeviceId::Cpu, reason)
            })
        });
        CHOSEN.clone()
    }

    /// Its name in `PROOFMILL_CPU`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Ifma => "ifma",
            Self::Adx => "adx",
            Self::Arm64 => "arm64",
            Self::Portable => "portable",
            Self::EmulatedIfma => "emulated-ifma",
        }
    }

    /// The 32-bit multiply-adds a second of a GPU that would prove as fast as one core does.
    pub(crate) fn multiplies_per_second(self) -> f64 {
        match self {
            Self::Ifma => 1.3e10,
            Self::Adx | Self::Arm64 => 4.5e9,
            Self::Portable | Self::EmulatedIfma => 3e9,
        }
    }

    /// Whether this processor has them.
    pub fn is_available(self) -> bool {
        #[cfg(target_arch = "x86_64")]
        {
            use std::arch::is_x86_feature_detected as has;
            match self {
                Self::Ifma => return has!("avx512f") && has!("avx512ifma"),
                Self::Adx => return has!("bmi2") && has!("adx"),
                _ => {}
            }
        }
        matches!(self, Self::Portable | Self::EmulatedIfma)
            || (self == Self::Arm64 && cfg!(target_arch = "aarch64"))
    }
}
