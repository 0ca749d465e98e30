//! Filling the cache for a card that this machine does not have.

use super::nvrtc::{MAJOR_VERSIONS, Nvrtc};
use crate::threads::on_threads;
use crate::{Cache, Error, GpuInfo, Program, Result};

/// Compiles `programs` into the cache for cards of a compute capability such as 90. It needs NVRTC but
/// no driver or card.
///
/// They must be those for [`GpuInfo::reference`]. Their texts depend only on the limits of a
/// work-group, which all CUDA cards share.
pub fn cache_cubins(programs: &[Program], architecture: i32) -> Result<()> {
    Nvrtc::find(i32::MAX).map_err(|reason| Error::unavailable("cuda", reason))?;
    // The driver that the card comes with decides which of the installed versions is used.
    let installed = (MAJOR_VERSIONS.into_iter()).filter_map(|major| Nvrtc::find(major).ok());
    let able = installed.filter_map(|nvrtc| Some((nvrtc, nvrtc.target(architecture)?)));
    let mut compilers = Vec::from_iter(able);
    compilers.dedup_by_key(|(nvrtc, _)| nvrtc.version);
    if compilers.is_empty() {
        let reason = format!(
            "the installed NVRTC cannot compile for sm_{architecture}; check the number, or install \
             a version that can"
        );
        return Err(Error::unavailable("cuda", reason));
    }
    let Some(cache) = Cache::of_user("kernels") else {
        return Ok(());
    };

    let mut missing = Vec::new();
    for program in programs {
        let text = program.text(&GpuInfo::reference());
        for &(nvrtc, target) in &compilers {
            if cache.get(&nvrtc.toolchain(target), &text).is_none() {
                missing.push((nvrtc, target, program, text.clone()));
            }
        }
    }
    if !missing.is_empty() {
        let count = missing.len();
        log::info!("compiling kernels for sm_{architecture} ({count} to build)");
    }
    on_threads(missing, |(nvrtc, target, program, text)| {
        let cubin = nvrtc.compile(program, &text, target)?;
        cache.put(&nvrtc.toolchain(target), &text, &cubin);
        Ok(())
    })
}
