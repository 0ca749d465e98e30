//! The base layer on the device under test: uploads, and the kernels' arithmetic library.

mod cuda_text;
mod uploads;
