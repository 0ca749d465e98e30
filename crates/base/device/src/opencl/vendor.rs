//! What OpenCL does not tell of a device, and its maker does.

use opencl3::device::Device;

use crate::PciAddress;

pub(super) const NVIDIA: u32 = 0x10de;
const AMD: u32 = 0x1002;
const INTEL: u32 = 0x8086;

/// A GPU's 32 x 32 -> 64-bit multiply-adds in each clock and compute unit. These are estimates from the
/// makers' manuals, and only NVIDIA's has been measured.
pub(super) fn multiplies_per_clock(vendor: u32, name: &str) -> f64 {
    match vendor {
        NVIDIA => 32.0,
        // From RDNA on, whose names are gfx1010 and up, AMD's driver counts pairs of compute units.
        AMD if name.starts_with("gfx1") => 32.0,
        // 64 lanes at a quarter of their rate.
        AMD => 16.0,
        // A unit is one vector engine of 8 lanes, and a product takes several slow instructions.
        INTEL => 1.0,
        // Apple's cores have 128 lanes.
        _ if name.starts_with("Apple") => 16.0,
        _ => 4.0,
    }
}

/// By whichever of three extensions the driver has.
pub(super) fn pci_address(device: &Device, extensions: &str) -> Option<PciAddress> {
    let (domain, bus, device) = if extensions.contains("cl_khr_pci_bus_info") {
        let place = device.pcibusinfokhr_intel().ok()?;
        (place.pci_domain, place.pci_bus, place.pci_device)
    } else if extensions.contains("cl_amd_device_attribute_query") {
        let place = device.topology_amd().ok()?;
        (0, place.bus.into(), place.device.into())
    } else if extensions.contains("cl_nv_device_attribute_query") {
        // The slot's low three bits are the function.
        let slot = device.pci_slot_id_nv().ok()?;
        (0, device.pci_bus_id_nv().ok()?, slot >> 3)
    } else {
        return None;
    };
    Some(PciAddress {
        domain,
        bus,
        device,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_small_radeon_outranks_a_large_integrated_gpu() {
        let rate = |vendor, name, units: f64, gigahertz: f64| {
            multiplies_per_clock(vendor, name) * units * gigahertz
        };
        let iris = rate(INTEL, "Intel(R) Iris(R) Xe Graphics", 96.0, 1.45);
        assert!(rate(AMD, "gfx1034", 8.0, 2.8) > 2.0 * iris);
        assert!(rate(AMD, "gfx803", 36.0, 1.3) > 2.0 * iris);
        assert!(rate(INTEL, "Intel(R) Arc(TM) A770 Graphics", 512.0, 2.4) > 2.0 * iris);
    }
}
