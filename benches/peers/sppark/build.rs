//! Compiles the shims against the headers of the `sppark` crate.

#[path = "../harness/nvcc.rs"]
mod nvcc;

fn main() {
    nvcc::nvcc()
        .include(std::env::var("DEP_SPPARK_ROOT").expect("sppark names its source folder"))
        .file("cuda/msm_bn254.cu")
        .file("cuda/msm_bls12_381.cu")
        .file("cuda/ntt_bn254.cu")
        .compile("sppark_shim");
}
