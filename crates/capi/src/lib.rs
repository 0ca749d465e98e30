//! rapidsnark's C interface, with proofs from inputs, gnark's keys and Shockwave beside it. The headers
//! in `include` document them, and state what each function requires of its pointers.

mod error;
#[allow(unsafe_code)]
mod exports;
#[allow(unsafe_code)]
mod gnark;
#[cfg(feature = "witness")]
#[allow(unsafe_code)]
mod inputs;
#[allow(unsafe_code)]
mod pointers;
#[cfg(feature = "witness")]
#[allow(unsafe_code)]
mod shockwave;
mod texts;
