//! Where a card is plugged in, which identifies it across drivers and bounds its uploads.

use std::fs;
use std::path::Path;

/// Bytes a second that the host's threads copy into pinned memory, which bounds any upload.
pub(crate) const STAGING_RATE: f64 = 3e10;
/// The part of a link's raw rate that is left after line coding and packet headers.
const LINK_EFFICIENCY: f64 = 0.75;

/// A card's place on the PCI bus.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PciAddress {
    /// The domain, which is 0 on most machines.
    pub domain: u32,
    /// The bus.
    pub bus: u32,
    /// The device on that bus.
    pub device: u32,
}

/// Bytes a second from ordinary host memory to a card. Where Linux does not describe the link, it is
/// taken to keep up with the host.
pub(crate) fn upload_rate(address: Option<PciAddress>) -> f64 {
    let link = address.and_then(|it| {
        let name = format!("{:04x}:{:02x}:{:02x}.0", it.domain, it.bus, it.device);
        link_rate(&Path::new("/sys/bus/pci/devices").join(name))
    });
    link.map_or(STAGING_RATE, |rate| rate.min(STAGING_RATE))
}

/// An idle card lowers its link's speed but keeps its width. So a narrow slot shows in the current
/// width, and only the highest speed means anything.
fn link_rate(folder: &Path) -> Option<f64> {
    let number = |file: &str| -> Option<f64> {
        let text = fs::read_to_string(folder.join(file)).ok()?;
        text.split_whitespace().next()?.parse().ok()
    };
    let gigabits = number("max_link_speed")? * number("current_link_width")?;
    (gigabits > 0.0).then_some(LINK_EFFICIENCY * gigabits * 1e9 / 8.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_links_rate_follows_its_speed_and_width() {
        let folder = tempfile::tempdir().unwrap();
        assert_eq!(link_rate(folder.path()), None);
        for (speed, width, rate) in [
            ("8.0 GT/s PCIe\n", "16\n", Some(12e9)),
            ("16 GT/s\n", "4\n", Some(6e9)),
            ("Unknown\n", "16\n", None),
            ("2.5 GT/s PCIe\n", "0\n", None),
        ] {
            fs::write(folder.path().join("max_link_speed"), speed).unwrap();
            fs::write(folder.path().join("current_link_width"), width).unwrap();
            assert_eq!(link_rate(folder.path()), rate);
        }
    }
}
