//! Finding NVRTC and compiling to a cubin.
//!
//! The library is loaded here rather than by cudarc because its major version has to be chosen at
//! run time: a CUDA 12 driver cannot load what NVRTC 13 makes.
#![allow(unsafe_code)]

use std::collections::BTreeMap;
use std::env;
use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::path::{Path, PathBuf};
use std::ptr::{null, null_mut};
use std::sync::OnceLock;

use libloading::Library;
use parking_lot::Mutex;

use crate::{Error, Program, Result};

/// Names the library's file outright.
const PATH_VARIABLE: &str = "PROOFMILL_NVRTC";
/// These name the folder of a CUDA toolkit.
const TOOLKIT_VARIABLES: [&str; 3] = ["CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX"];
pub(super) const MAJOR_VERSIONS: [i32; 2] = [13, 12];
/// The compute capabilities of NVIDIA's embedded chips.
const TEGRAS: [i32; 7] = [53, 62, 72, 87, 88, 101, 110];

type Unit = *mut c_void;
type Create = unsafe extern "C" fn(
    *mut Unit,
    *const c_char,
    *const c_char,
    c_int,
    *const c_void,
    *const c_void,
) -> c_int;
type Size = unsafe extern "C" fn(Unit, *mut usize) -> c_int;
type Fetch = unsafe extern "C" fn(Unit, *mut u8) -> c_int;

pub(super) struct Nvrtc {
    pub version: (i32, i32),
    /// The compute capabilities that it compiles for, such as 90.
    architectures: Vec<i32>,
    create: Create,
    compile: unsafe extern "C" fn(Unit, c_int, *const *const c_char) -> c_int,
    destroy: unsafe extern "C" fn(*mut Unit) -> c_int,
    log: (Size, Fetch),
    cubin: (Size, Fetch),
    _libraries: (Library, Option<Library>),
}

impl Nvrtc {
    /// The one in the file `path`, which is loaded only once.
    pub fn at(path: &Path) -> std::result::Result<&'static Self, String> {
        static LOADED: Mutex<BTreeMap<PathBuf, &Nvrtc>> = Mutex::new(BTreeMap::new());
        let mut loaded = LOADED.lock();
        if !loaded.contains_key(path) {
            let nvrtc = Self::load(path.into()).map_err(|error| error.to_string())?;
            loaded.insert(path.into(), Box::leak(Box::new(nvrtc)));
        }
        Ok(loaded[path])
    }

    /// The newest installed NVRTC whose major version is at most `newest_major`, or why there is none.
    pub fn find(newest_major: i32) -> std::result::Result<&'static Self, String> {
        static INSTALLED: [OnceLock<Option<Nvrtc>>; 2] = [const { OnceLock::new() }; 2];

        let remedy = remedy(newest_major.min(MAJOR_VERSIONS[0]));
        if let Some(path) = env::var_os(PATH_VARIABLE).filter(|path| !path.is_empty()) {
            return match Self::at(path.as_ref()) {
                Ok(nvrtc) if nvrtc.version.0 <= newest_major => Ok(nvrtc),
                Ok(_) => Err(format!(
                    "{PATH_VARIABLE} names an NVRTC newer than the driver; {remedy}"
                )),
                Err(error) => Err(format!(
                    "{PATH_VARIABLE} does not name NVRTC ({error}); {remedy}"
                )),
            };
        }
        (MAJOR_VERSIONS.into_iter().zip(&INSTALLED))
            .filter(|(major, _)| *major <= newest_major)
            .find_map(|(major, slot)| {
                let load = || {
                    Self::usual_paths(major)
                        .into_iter()
                        .find_map(|path| Self::load(path).ok())
                };
                slot.get_or_init(load).as_ref()
            })
            .ok_or(format!("NVRTC was not found; {remedy}"))
    }

    /// The library path, and then where NVIDIA's installers and conda put it. Under WSL2 the driver
    /// brings no OpenCL, so this search is the only way to the card.
    fn usual_paths(major: i32) -> Vec<PathBuf> {
        let name = if cfg!(windows) {
            format!("nvrtc64_{major}0_0.dll")
        } else {
            format!("libnvrtc.so.{major}")
        };
        let named = (TOOLKIT_VARIABLES.into_iter().filter_map(env::var_os)).map(PathBuf::from);
        let installed = ["/usr/local/cuda".into(), format!("/usr/local/cuda-{major}")];
        let toolkits = (named.filter(|it| it.is_absolute())).chain(installed.map(PathBuf::from));
        let files = toolkits.flat_map(|it| ["lib64", "lib"].map(|lib| it.join(lib).join(&name)));
        std::iter::once(PathBuf::from(&name)).chain(files).collect()
    }

    fn load(path: PathBuf) -> std::result::Result<Self, libloading::Error> {
        type Two = unsafe extern "C" fn(*mut c_int, *mut c_int) -> c_int;
        type One = unsafe extern "C" fn(*mut c_int) -> c_int;
        // SAFETY: the signatures are those of nvrtc.h, and the library outlives the pointers.
        unsafe {
            let library = Library::new(&path)?;
            let mut version = (0, 0);
            library.get::<Two>("nvrtcVersion")?(&mut version.0, &mut version.1);
            let mut count = 0;
            library.get::<One>("nvrtcGetNumSupportedArchs")?(&mut count);
            let mut architectures = vec![0; count.max(0) as usize];
            library.get::<One>("nvrtcGetSupportedArchs")?(architectures.as_mut_ptr());
            // NVRTC opens its builtins by bare name, which fails off the library path unless they
            // are already loaded.
            let builtins = format!("libnvrtc-builtins.so.{}.{}", version.0, version.1);
            let builtins = Library::new(path.with_file_name(builtins)).ok();
            Ok(Self {
                version,
                architectures,
                create: *library.get("nvrtcCreateProgram")?,
                compile: *library.get("nvrtcCompileProgram")?,
                destroy: *library.get("nvrtcDestroyProgram")?,
                log: (
                    *library.get("nvrtcGetProgramLogSize")?,
                    *library.get("nvrtcGetProgramLog")?,
                ),
                cubin: (
                    *library.get("nvrtcGetCUBINSize")?,
                    *library.get("nvrtcGetCUBIN")?,
                ),
                _libraries: (library, builtins),
            })
        }
    }

    /// What to compile for, to run on a card of `architecture`.
    pub fn target(&self, architecture: i32) -> Option<i32> {
        target_among(&self.architectures, architecture)
    }

    /// What the cache knows its cubins by.
    pub fn toolchain(&self, architecture: i32) -> String {
        format!("nvrtc {:?} {:?}", self.version, Self::options(architecture))
    }

    fn options(architecture: i32) -> [String; 3] {
        // Warning 177 is about library functions that this kernel does not use.
        [
            format!("--gpu-architecture=sm_{architecture}"),
            "--std=c++17".into(),
            "--diag-suppress=177".into(),
        ]
    }

    pub fn compile(&self, program: &Program, text: &str, architecture: i32) -> Result<Vec<u8>> {
        let refused = |log: String| Error::Compile {
            program: program.name().into(),
            log,
        };
        let c_string = |text: &str| CString::new(text).map_err(|error| refused(error.to_string()));
        let text = c_string(text)?;
        let name = c_string(program.name())?;
        let options = Self::options(architecture)
            .iter()
            .map(|option| c_string(option))
            .collect::<Result<Vec<_>>>()?;
        let options: Vec<_> = options.iter().map(|option| option.as_ptr()).collect();

        // SAFETY: the strings outlive the calls, each output has the size that NVRTC reported, and
        // the unit is destroyed once, after its last use.
        unsafe {
            let mut unit = null_mut();
            let status = (self.create)(&mut unit, text.as_ptr(), name.as_ptr(), 0, null(), null());
            if status != 0 {
                return Err(refused(format!("nvrtcCreateProgram returned {status}")));
            }
            let status = (self.compile)(unit, options.len() as c_int, options.as_ptr());
            let (size, fetch) = if status == 0 { self.cubin } else { self.log };
            let mut length = 0;
            let is_sized = size(unit, &mut length) == 0 && length > 0;
            let mut output = vec![0; length];
            let is_fetched = is_sized && fetch(unit, output.as_mut_ptr()) == 0;
            (self.destroy)(&mut unit);
            if status == 0 && !is_fetched {
                return Err(refused("NVRTC gave no cubin".into()));
            }
            if status == 0 {
                return Ok(output);
            }
            let log = CStr::from_bytes_until_nul(&output)
                .unwrap_or_default()
                .to_string_lossy();
            Err(refused(format!("{log}(NVRTC status {status})")))
        }
    }
}

/// A cubin also runs on the later minor versions of its major one, unless either is a Tegra's.
fn target_among(known: &[i32], architecture: i32) -> Option<i32> {
    let runs = |target: &i32| {
        let is_tegra = TEGRAS.contains(target) || TEGRAS.contains(&architecture);
        let oldest = if is_tegra {
            architecture
        } else {
            architecture / 10 * 10
        };
        (oldest..=architecture).contains(target)
    };
    known.iter().copied().filter(runs).max()
}

/// How to get NVRTC of this major version.
fn remedy(major: i32) -> String {
    // NVIDIA dropped the suffix from its packages' names with version 13.
    let package = match major {
        ..=12 => format!("nvidia-cuda-nvrtc-cu{major}"),
        _ => format!("nvidia-cuda-nvrtc=={major}.*"),
    };
    format!(
        "install NVRTC {major} (part of the CUDA toolkit, also on PyPI as {package}) and set \
         {PATH_VARIABLE} to its library file if it is not on the library path"
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_card_never_gets_a_tegras_binary_nor_a_tegra_a_cards() {
        let version_12_8 = [70, 72, 75, 80, 86, 87, 89, 90, 100, 101, 120];
        for (card, target) in [(103, 100), (121, 120), (101, 101), (87, 87), (89, 89)] {
            assert_eq!(target_among(&version_12_8, card), Some(target));
        }
        assert_eq!(target_among(&[80, 86, 87], 89), Some(86));
        assert_eq!(target_among(&[80, 86], 87), None);
        assert_eq!(target_among(&version_12_8, 110), None);
    }

    #[test]
    fn the_remedy_names_the_package_of_the_version_that_it_asks_for() {
        for (major, package) in [
            (12, "nvidia-cuda-nvrtc-cu12)"),
            (13, "nvidia-cuda-nvrtc==13.*)"),
        ] {
            let remedy = remedy(major);
            assert!(remedy.starts_with(&format!("install NVRTC {major} ")));
            assert!(remedy.contains(package), "{remedy}");
        }
    }
}
