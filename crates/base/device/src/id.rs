//! The names by which users choose devices.

use std::fmt;

/// The name of one device.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DeviceId {
    /// `cpu`
    Cpu,
    /// `cuda:N`
    Cuda(usize),
    /// `opencl:N`
    OpenCl(usize),
}

impl fmt::Display for DeviceId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Cpu => write!(f, "cpu"),
            Self::Cuda(index) => write!(f, "cuda:{index}"),
            Self::OpenCl(index) => write!(f, "opencl:{index}"),
        }
    }
}

impl DeviceId {
    pub(crate) fn parse(name: &str) -> Option<Self> {
        match name.split_once(':').unwrap_or((name, "0")) {
            _ if name == "cpu" => Some(Self::Cpu),
            ("cuda", index) => index.parse().ok().map(Self::Cuda),
            ("opencl", index) => index.parse().ok().map(Self::OpenCl),
            _ => None,
        }
    }
}
