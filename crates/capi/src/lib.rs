//! rapidsnark's C interface. `include/prover.h` and `include/verifier.h` document it, and state
//! what each function requires of its pointers.

mod error;
#[allow(unsafe_code)]
mod exports;
#[allow(unsafe_code)]
mod pointers;
mod texts;
