//! The devices under test, and how far to test on them.

use std::sync::LazyLock;

use proofmill_device::DevicesExt;
use proofmill_device::{Devices, Gpu};

/// Defines the module `$name` with the tests `cpu` and `device`, which call `$check(&Devices)`.
#[macro_export]
macro_rules! on_each_backend {
    ($($name:ident => $check:expr;)*) => {$(
        mod $name {
            use super::*;

            #[test]
            fn cpu() {
                $check(&$crate::cpu());
            }

            #[test]
            fn device() {
                $check(&$crate::accelerator());
            }
        }
    )*};
}

/// The CPU back end.
pub fn cpu() -> Devices {
    Devices::cpu()
}

/// The name of the CUDA or OpenCL device under test.
pub fn accelerator_name() -> String {
    std::env::var("PROOFMILL_TEST_DEVICE").unwrap_or("opencl".into())
}

/// The CUDA or OpenCL device under test, shared by all tests. It panics if there is none.
pub fn accelerator() -> Devices {
    static SHARED: LazyLock<Devices> = LazyLock::new(|| accelerator_name().parse().unwrap());
    if let Err(error) = SHARED.start() {
        panic!("{error}\nscripts/test.sh installs PoCL, which stands in for a GPU");
    }
    SHARED.clone()
}

/// The same device, for tests that launch kernels themselves.
pub fn gpu() -> Gpu {
    accelerator().open().unwrap()[0]
        .gpu()
        .expect("PROOFMILL_TEST_DEVICE must not be cpu")
        .clone()
}

/// Whether `PROOFMILL_TEST_SMALL` asks for few, small cases, as a sanitizer needs.
pub fn small_only() -> bool {
    std::env::var_os("PROOFMILL_TEST_SMALL").is_some()
}

/// Whether `devices` is a card, on which the suite goes to larger sizes.
pub fn is_real_gpu(devices: &Devices) -> bool {
    !small_only()
        && devices.open().unwrap()[0]
            .gpu()
            .is_some_and(|gpu| !gpu.info().is_cpu)
}

/// Whether to try every method on every group: on a card, or where `PROOFMILL_TEST_GRID` asks.
pub fn is_whole_grid(devices: &Devices) -> bool {
    let is_asked = std::env::var_os("PROOFMILL_TEST_GRID").is_some();
    is_real_gpu(devices) || (is_asked && devices.open().unwrap()[0].gpu().is_some())
}

/// Every length to 70 (to 1,025 on a card), then 2^k - 1, 2^k and 2^k + 1, in rising order.
pub fn lengths(devices: &Devices) -> Vec<usize> {
    if small_only() {
        return vec![0, 1, 2, 33, 257];
    }
    let (every, powers) = if is_real_gpu(devices) {
        (1025, 11..=16)
    } else {
        (70, 7..=11)
    };
    (0..=every)
        .chain(powers.flat_map(|k| [(1 << k) - 1, 1 << k, (1 << k) + 1]))
        .collect()
}
