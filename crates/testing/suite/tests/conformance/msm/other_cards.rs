//! A slow card with a watchdog gets its work in many launches.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use proofmill_device::{Devices, DevicesExt, Faults, GpuInfo};
use proofmill_msm::Bases;
use proofmill_testkit::{accelerator_name, random_points, random_values, rng};

use super::cases::*;

#[derive(Default)]
struct SlowCard {
    fills: AtomicUsize,
}

impl Faults for SlowCard {
    fn misreport(&self, info: &mut GpuInfo) {
        info.is_cpu = false;
        info.multiplies_per_second = 1e8;
    }

    fn before_launch(&self, kernel: &str) -> proofmill_device::Result<()> {
        let is_fill = usize::from(kernel == "fill_table");
        self.fills.fetch_add(is_fill, Ordering::Relaxed);
        Ok(())
    }
}

#[test]
fn a_table_is_filled_in_pieces() {
    let card = Arc::new(SlowCard::default());
    let devices: Devices = accelerator_name().parse().unwrap();
    let devices = devices.with_faults(card.clone());
    let rng = &mut rng(3);
    let bases = random_points::<Bn254G1>(300, rng);
    let scalars = random_values(300, rng);
    let prepared = Bases::prepare(&devices, &bases, &planned("window=8,levels=4")).unwrap();
    assert_eq!(prepared.msm(&scalars).unwrap(), expected(&bases, &scalars));
    assert!(card.fills.load(Ordering::Relaxed) > 2);
}
