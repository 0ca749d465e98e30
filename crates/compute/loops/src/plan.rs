//! A loop lowered for given types, and the cache of those.

use std::any::TypeId;
use std::sync::{Arc, LazyLock};

use foldhash::HashMap;
use parking_lot::RwLock;
use proofmill_device::{Fault, GpuInfo, Program};

use crate::analysis::Summary;
use crate::lower::{Libraries, lower};
use crate::operand::Operand;
use crate::tree::Loop;
use crate::{Error, Result};

const KERNELS: &str = include_str!("../kernels/loop.cl");
const OPERATORS: &str = include_str!("../kernels/operators.cl");

static PLANS: LazyLock<RwLock<HashMap<Key, Arc<CompiledLoop>>>> = LazyLock::new(RwLock::default);

/// All that decides a plan: the trees, the types, the constants and the lengths of lists.
#[derive(Default, PartialEq, Eq, Hash)]
struct Key {
    types: Vec<TypeId>,
    bytes: Vec<u8>,
}

impl Key {
    fn add_number(&mut self, number: usize) {
        self.bytes.extend(number.to_le_bytes());
    }

    fn add(&mut self, operands: &[Operand<'_>]) -> Result<()> {
        for operand in operands {
            match operand {
                Operand::Value {
                    kind,
                    bytes,
                    is_constant,
                } => {
                    self.types.push(kind.id);
                    self.bytes.push(0);
                    if *is_constant {
                        self.bytes.extend_from_slice(bytes);
                    }
                }
                Operand::Storage(storage) => {
                    self.types.push(storage.kind.id);
                    self.bytes.push(1 + u8::from(storage.is_list));
                    self.add_number(storage.parts.len());
                }
                Operand::Helper(helper, operands) => {
                    self.add_number(std::ptr::from_ref(*helper).addr());
                    self.add(operands)?;
                }
                Operand::Failed(error) => return Err(Error::clone(error)),
            }
        }
        Ok(())
    }
}

pub(crate) struct CompiledLoop {
    tree: &'static Loop,
    pub summary: Summary,
    /// The places where it can go wrong, in the order of the kernel's flags.
    pub faults: Arc<[Fault]>,
    /// The size of one record of totals, which is 0 without reducers.
    pub record_bytes: usize,
    /// The name of its first kernel, which a timeline shows.
    pub name: &'static str,
    libraries: Arc<Libraries>,
    text: Arc<str>,
    fingerprint: String,
}

impl CompiledLoop {
    pub fn of(tree: &'static Loop, operands: &[Operand<'_>]) -> Result<Arc<Self>> {
        let mut key = Key::default();
        key.bytes.reserve(256);
        key.add_number(std::ptr::from_ref(tree).addr());
        key.add(operands)?;
        if let Some(plan) = PLANS.read().get(&key) {
            return Ok(plan.clone());
        }
        let plan = Arc::new(Self::new(tree, operands)?);
        Ok(PLANS.write().entry(key).or_insert(plan).clone())
    }

    fn new(tree: &'static Loop, operands: &[Operand<'_>]) -> Result<Self> {
        let lowered = lower(tree, operands).map_err(|problem| Error::Limit {
            file: tree.file,
            line: tree.line,
            problem,
        })?;
        let stem = tree.file.rsplit(['/', '\\']).next().unwrap_or_default();
        let stem =
            (stem.trim_end_matches(".rs")).replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        let name = format!("loop_{stem}_{}", tree.line);
        let text = format!("#define NAME {name}\n{}", lowered.text);
        let identity = format!("{}\n{text}", lowered.libraries.names());
        Ok(Self {
            tree,
            summary: lowered.summary,
            faults: lowered.faults.into(),
            record_bytes: lowered.record_bytes,
            // Plans last as long as the process.
            name: name.leak(),
            libraries: lowered.libraries.into(),
            fingerprint: blake3::hash(identity.as_bytes()).to_hex()[..32].to_owned(),
            text: text.into(),
        })
    }

    pub fn program(&self, info: &GpuInfo, is_checked: bool) -> Program {
        // A reduction prefers large groups, which leave its second pass less to do.
        let preferred = match self.record_bytes {
            _ if info.is_cpu => 32,
            0 => 128,
            _ => 256,
        };
        let fitting = (info.shared_memory / self.record_bytes.max(1)).max(1);
        let group = info.group_size(preferred.min(1 << fitting.ilog2()));
        // 512 threads leave each 128 registers. Points and wide fields need all 255.
        let threads = if self.libraries.is_wide() { 256 } else { 512 };
        let libraries = self.libraries.clone();
        let text = self.text.clone();
        let checked = u8::from(is_checked);
        let name = format!("{} {} {checked}", self.name, self.fingerprint);
        let body = move || {
            let libraries = libraries.source();
            format!("#define CHECKED {checked}\n{libraries}{OPERATORS}{text}{KERNELS}")
        };
        Program::new(name, group, body).resident((threads / group).clamp(1, 16))
    }
}

/// The kernel source of one loop with one set of types.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Source {
    /// The file that holds the loop.
    pub file: &'static str,
    /// The line of the loop in that file.
    pub line: u32,
    /// What was generated from its body.
    pub body: String,
    /// The whole program for CUDA: the arithmetic, the body, and the kernels that call it.
    pub program: String,
}

fn plans() -> Vec<Arc<CompiledLoop>> {
    let mut plans: Vec<_> = PLANS.read().values().cloned().collect();
    plans.sort_by_key(|plan| (plan.tree.file, plan.tree.line, plan.fingerprint.clone()));
    plans
}

/// The source of every loop that this process has launched so far, on any back end.
pub fn sources() -> Vec<Source> {
    let card = GpuInfo::reference();
    let source = |plan: &Arc<CompiledLoop>| Source {
        file: plan.tree.file,
        line: plan.tree.line,
        body: plan.text.to_string(),
        program: plan.program(&card, true).text(&card),
    };
    plans().iter().map(source).collect()
}

/// The programs of those loops whose source file has `place` in its path, for such a device and
/// with or without their checks.
pub fn programs(place: &str, info: &GpuInfo, is_checked: bool) -> Vec<Program> {
    let is_wanted = |plan: &&Arc<CompiledLoop>| plan.tree.file.contains(place);
    let program = |plan: &Arc<CompiledLoop>| plan.program(info, is_checked);
    plans().iter().filter(is_wanted).map(program).collect()
}
