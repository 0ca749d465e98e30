//! Choosing devices, and all driver calls: buffers, streams and the kernel cache.
//!
//! CUDA and OpenCL are loaded at run time behind one private `Driver` trait. Operations see a
//! [`Gpu`], which compiles [`Program`]s and hands out [`Buffer`]s and [`Stream`]s.
//!
//! # Adding a GPU back end
//!
//! 1. Give it a folder like `cuda`, which lists its cards and implements `Driver` for an opened one.
//! 2. Name it in [`DeviceId`] and [`Api`], open it in `devices.rs`, and list it in `survey.rs`.
//! 3. Define the macros of `kernels/prelude.cl` for its compiler. Kernels use nothing else that
//!    differs between dialects, so no operation changes.

mod arg;
mod cache;
mod copiers;
mod cuda;
mod deferred;
mod device;
mod devices;
mod driver;
mod erase;
mod error;
mod event;
mod fault;
mod gate;
mod gpu;
pub mod host_pool;
mod id;
mod info;
mod injection;
mod instructions;
mod loader;
mod memory;
mod module;
mod opencl;
mod pci;
mod program;
mod queue;
mod staging;
mod stream;
mod survey;
mod threads;
pub mod timeline;
mod watchdog;

pub use arg::Arg;
pub use cache::Cache;
pub use cuda::{cache_cubins, compile_to_cubin};
pub use deferred::{Check, Checks, Outstanding};
pub use device::Device;
pub use devices::{Devices, DevicesExt};
pub use erase::erase;
pub use error::{Error, ErrorExt, Result};
pub use event::Event;
pub use fault::{Cause, Fault};
pub use gate::{Gate, Pass};
pub use gpu::Gpu;
pub use id::DeviceId;
pub use info::{Api, GpuInfo};
pub use injection::Faults;
pub use instructions::Instructions;
pub use memory::{Buffer, MemoryUse, Reservation, footprint};
pub use module::{Kernel, Module};
pub use pci::PciAddress;
pub use program::Program;
pub use queue::Queue;
pub use stream::Stream;
pub use survey::{Listing, survey};
