//! Compares NTTs and sparse products with arkworks on every back end.

mod dense;
mod ntt;
mod ntt_cuda_text;
mod sparse;
mod sparse_cuda_text;
