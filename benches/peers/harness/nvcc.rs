//! The compiler settings that the peers' build scripts share.

use std::env;

/// nvcc, set up for sources that include sppark or a fork of it.
pub fn nvcc() -> cc::Build {
    println!("cargo::rerun-if-changed=cuda");
    println!("cargo::rerun-if-changed=../harness/cuda");
    println!("cargo::rerun-if-env-changed=CUDA_ARCH");
    // `native` would be a poor default: with no card in sight it quietly picks an old one.
    let architecture = env::var("CUDA_ARCH").unwrap_or_else(|_| "sm_90".into());
    let mut build = cc::Build::new();
    build
        .cuda(true)
        .cudart("static")
        .opt_level(3)
        .debug(false)
        .warnings(false)
        .flag("-std=c++17")
        .flag(format!("-arch={architecture}"))
        .define("__ADX__", None)
        .define("TAKE_RESPONSIBILITY_FOR_ERROR_MESSAGE", None)
        .include("../harness/cuda")
        .include(env::var("DEP_BLST_C_SRC").expect("blst names its source folder"));
    build
}
