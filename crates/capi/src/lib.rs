//! rapidsnark's C interface, and proofs from inputs beside it. The headers in `include` document
//! them, and state what each function requires of its pointers.

mod error;
#[allow(unsafe_code)]
mod exports;
#[cfg(feature = "witness")]
#[allow(unsafe_code)]
mod inputs;
#[allow(unsafe_code)]
mod pointers;
mod texts;
