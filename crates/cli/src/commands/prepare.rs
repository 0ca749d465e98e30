//! `prepare`

use std::io;
use std::path::{Path, PathBuf};

use proofmill_engine::{FileCause, FileError, Generator, Kernels, Limits, Source, filled_cache};

use crate::error::{Error, Result};
use crate::flags::{DeviceFlags, PlanFlags};

/// Fill the cache ahead of time, as when building an image
///
/// A .wasm is compiled for this processor. A .zkey gets all the kernels that its protocol needs on
/// its curve, for the GPUs of --device or, on a machine that has none, for the cards of --cuda-arch.
#[derive(clap::Args)]
#[command(
    mut_arg("memory", |flag| flag.hide(true)),
    mut_arg("device", |flag| flag.help("auto (every GPU), cpu, cuda[:N], opencl[:N] or a comma-separated list"))
)]
pub struct Prepare {
    /// Witness generators, proving keys, or folders of them as for `serve`
    #[arg(value_name = "circuit.wasm|circuit.zkey|DIR", required = true)]
    files: Vec<PathBuf>,
    /// Instead of --device, compile for CUDA cards of these compute capabilities, such as 89,90
    #[arg(long, value_name = "N", value_delimiter = ',', value_parser = compute_capability)]
    cuda_arch: Vec<u16>,
    #[command(flatten)]
    flags: DeviceFlags,
    #[command(flatten)]
    plan: PlanFlags,
}

impl Prepare {
    pub fn run(&self) -> Result<()> {
        let mut paths = Vec::new();
        for given in &self.files {
            paths.extend(files_in(given)?);
        }
        let inputs = Vec::from_iter(paths.iter().map(PathBuf::as_path));
        let recorder = self.flags.recorder(&inputs, &[])?.start();
        let mut generators = Vec::new();
        let mut curves = Vec::new();
        for path in &paths {
            let source = Source::open(path)?;
            if source.is_generator() || path.extension().is_some_and(|it| it == "wasm") {
                generators.push(source);
                continue;
            }
            let kernels = Kernels::of_key(source)?;
            if !curves.contains(&kernels) {
                curves.push(kernels);
            }
        }

        let mut prepared = Vec::new();
        for source in generators {
            prepared.push(source.name.clone());
            Generator::open(source, Limits::default())?.prepare()?;
        }
        for kernels in curves {
            let targets = self.prepare_kernels(kernels)?;
            let curve = kernels.curve_name();
            if targets.is_empty() {
                log::warn!(
                    "no kernels were prepared for {curve}, since there is no GPU to use, and the CPU \
                     needs none; for a card that comes later, give --cuda-arch"
                );
            }
            prepared.extend((targets.iter()).map(|it| format!("the kernels of {curve} for {it}")));
        }
        recorder.finish()?;
        let cache = filled_cache()?;
        for item in prepared {
            log::info!("OK! {} holds {item}.", cache.display());
        }
        Ok(())
    }

    /// Describes the devices that it did so for.
    fn prepare_kernels(&self, kernels: Kernels) -> Result<Vec<String>> {
        let options = self.plan.options();
        if self.cuda_arch.is_empty() {
            return Ok(kernels.prepare_on(&self.flags.devices(), &options)?);
        }
        let for_card = |&architecture| {
            kernels.prepare_for_cuda(architecture, &options)?;
            Ok(format!("sm_{architecture}"))
        };
        self.cuda_arch.iter().map(for_card).collect()
    }
}

/// A file itself, or the keys and generators of a folder. Hidden ones are passed over, as in `serve`.
fn files_in(given: &Path) -> Result<Vec<PathBuf>> {
    if !given.is_dir() {
        return Ok(vec![given.to_owned()]);
    }
    let list = || io::Result::<Vec<_>>::from_iter(given.read_dir()?.map(|it| Ok(it?.path())));
    let mut files = list().map_err(|error| FileError {
        file: given.display().to_string(),
        cause: FileCause::Read(error),
    })?;
    // circom puts NAME.wasm in a folder NAME_js.
    let generator_in = |folder: &PathBuf| {
        let name = folder.file_name()?.to_str()?.strip_suffix("_js")?;
        Some(folder.join(format!("{name}.wasm"))).filter(|file| file.is_file())
    };
    files.extend(Vec::from_iter(files.iter().filter_map(generator_in)));
    files.retain(|file| {
        let name = file.file_name().unwrap_or_default().as_encoded_bytes();
        !name.starts_with(b".") && (name.ends_with(b".zkey") || name.ends_with(b".wasm"))
    });
    if files.is_empty() {
        let given = given.display();
        let cause = format!("{given}: holds no .zkey or .wasm; give the folder that does");
        return Err(Error::Unsupported(cause));
    }
    files.sort();
    Ok(files)
}

/// nvidia-smi prints `9.0`, and nvcc takes `sm_90`.
fn compute_capability(text: &str) -> std::result::Result<u16, &'static str> {
    let digits = text.trim().trim_start_matches("sm_").replacen('.', "", 1);
    (digits.parse().ok().filter(|number| *number >= 10))
        .ok_or("give a compute capability such as 90, 9.0 or sm_90")
}
