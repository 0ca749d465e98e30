//! Opening a pool, and choosing among its devices.

use std::sync::Arc;

use proofmill_device::{Devices, DevicesExt};

use super::device::{PooledDevice, PooledKey};
use crate::error::{Error, ErrorKind, Result};

/// Devices that each take whole jobs. `T` is what the caller keeps for each, such as its queues.
pub struct DevicePool<T>(Vec<(Arc<PooledDevice>, T)>);

impl<T> DevicePool<T> {
    /// Opens each of `devices` by itself and gives it to `prepare`, which may load keys onto it. A
    /// device that is retired meanwhile counts as one that did not open.
    pub fn open(devices: &Devices, prepare: impl Fn(&Arc<PooledDevice>) -> T) -> Result<Self> {
        let start = |devices, is_standby| -> Result<_> {
            let device = Arc::new(PooledDevice::open(devices, is_standby)?);
            let prepared = prepare(&device);
            device.enter_service()?;
            Ok((device, prepared))
        };
        let (preferred, standby) = devices.one_by_one();
        let mut members = Vec::new();
        for devices in preferred {
            match start(devices, false) {
                Err(error) if standby.is_some() => log::warn!("passing over a GPU: {error}"),
                member => members.push(member?),
            }
        }
        if let Some(standby) = standby {
            members.push(start(standby, !members.is_empty())?);
        }
        Ok(Self(members))
    }

    /// What `prepare` made for each device, retired ones included.
    pub fn members(&self) -> impl Iterator<Item = &T> {
        self.0.iter().map(|(_, member)| member)
    }

    /// Where a job of `key` may go now, which is at least one place. A job that is `pinned` to a
    /// device's name goes nowhere else. The error says what keeps the job off each device.
    pub fn candidates(&self, key: &PooledKey, pinned: Option<&str>) -> Result<Vec<&T>> {
        let mut preferred = Vec::new();
        let mut standby = Vec::new();
        let mut obstacles = Vec::new();
        for (device, member) in &self.0 {
            if pinned.is_some_and(|name| name != device.name()) {
                continue;
            }
            match device.obstacle(key) {
                Some(obstacle) => obstacles.push(obstacle),
                None if device.is_standby() => standby.push(member),
                None => preferred.push(member),
            }
        }
        let best = [preferred, standby].into_iter().find(|it| !it.is_empty());
        best.ok_or_else(|| Error::new(ErrorKind::Device, obstacles.join("; ")))
    }
}
