//! Choosing devices, and all driver calls: buffers, streams and the kernel cache.
//!
//! CUDA and OpenCL are loaded at run time behind one private `Driver` trait. Operations see a
//! [`Gpu`], which compiles [`Program`]s and hands out [`Buffer`]s and [`Stream`]s.

mod cache;
mod copiers;
mod cuda;
mod deferred;
mod devices;
mod driver;
mod error;
mod fault;
mod gate;
mod gpu;
mod info;
mod instructions;
mod memory;
mod opencl;
mod program;
mod queue;
mod staging;
mod stream;
mod survey;
pub mod timeline;

#[doc(hidden)]
pub use cache::Cache;
pub use cuda::compile_to_cubin;
pub use deferred::{Check, Checks, Outstanding};
pub use devices::{Device, DeviceId, Devices};
pub use error::{Error, Result};
pub use fault::{Cause, Fault};
pub use gate::{Gate, Pass};
pub use gpu::{Faults, Gpu};
pub use info::{Api, GpuInfo};
pub use instructions::Instructions;
pub use memory::{Buffer, MemoryUse, Reservation, footprint};
pub use program::{Kernel, Module, Program};
pub use queue::Queue;
pub use stream::{Arg, Event, Stream};
pub use survey::{Listing, survey};
