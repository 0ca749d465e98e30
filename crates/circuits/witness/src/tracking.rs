//! Knowing which component is running, so that a failure can name it.
//!
//! A generator reports a template and a line at most, and a template may have a thousand instances.
//! In every version of circom, though, the module's table lists the functions that run components,
//! and their one argument identifies the instance. Before compiling, each such function is moved to
//! the end of the module. A wrapper takes its place, which keeps that argument in a global for as
//! long as the function runs.

use std::collections::BTreeSet;

use wasm_encoder::{
    CodeSection, ConstExpr, ExportKind, ExportSection, Function, FunctionSection, GlobalSection,
    GlobalType, Module, RawSection, SectionId, ValType,
};
use wasmparser::{ElementItems, ExternalKind, FuncType, Parser, Payload, TypeRef};

/// Compiled modules are cached under this too, so it must change whenever the wrappers do.
pub(crate) const VERSION: u32 = 1;

/// The names under which the three globals are exported.
const GLOBALS: [&str; 3] = [
    "proofmill.current",
    "proofmill.outermost",
    "proofmill.depth",
];
const CURRENT: u32 = 0;
const OUTERMOST: u32 = 1;
const DEPTH: u32 = 2;

/// The components that are running.
#[derive(Clone, Copy)]
pub(crate) struct Position {
    /// The argument of the innermost one.
    pub current: usize,
    /// The argument of the outermost one.
    pub outermost: usize,
    /// How many there are, which is at least 1.
    pub depth: usize,
}

impl Position {
    /// `global` gives the value of an export. There is no position outside all components.
    pub fn read(global: impl FnMut(&str) -> Option<i32>) -> Option<Self> {
        let values = GLOBALS.map(global);
        let value = |index: u32| Some(values[index as usize]? as u32 as usize);
        Some(Self {
            current: value(CURRENT)?,
            outermost: value(OUTERMOST)?,
            depth: value(DEPTH).filter(|&depth| depth > 0)?,
        })
    }
}

/// The module with the wrappers in it, or `None` if it is not laid out as circom's are.
pub(crate) fn instrument(wasm: &[u8]) -> Option<Vec<u8>> {
    let mut parts = Parts::read(wasm)?;
    let mut code = CodeSection::new();
    let mut moved = Vec::new();
    for (index, body) in parts.bodies.iter().enumerate() {
        let signature = *parts.signatures.get(index)?;
        let takes_one_word =
            parts.types.get(signature as usize)?.params() == [wasmparser::ValType::I32];
        if takes_one_word && parts.in_table.contains(&(parts.imported + index)) {
            let new_index = parts.imported + parts.bodies.len() + moved.len();
            code.function(&wrapper(new_index as u32));
            moved.push((signature, body));
        } else {
            code.raw(body);
        }
    }
    let mut functions = FunctionSection::new();
    for &signature in &parts.signatures {
        functions.function(signature);
    }
    for (signature, body) in moved {
        functions.function(signature);
        code.raw(body);
    }
    let mut globals = GlobalSection::new();
    for (index, name) in (0..).zip(GLOBALS) {
        let word = GlobalType {
            val_type: ValType::I32,
            mutable: true,
            shared: false,
        };
        globals.global(word, &ConstExpr::i32_const(0));
        parts.exports.export(name, ExportKind::Global, index);
    }

    let mut module = Module::new();
    for section in &parts.sections {
        match section.id {
            id if id == SectionId::Function as u8 => module.section(&functions),
            id if id == SectionId::Export as u8 => module.section(&globals).section(&parts.exports),
            id if id == SectionId::Code as u8 => module.section(&code),
            _ => module.section(section),
        };
    }
    Some(module.finish())
}

/// Calls the function number `original`, and leaves its result on the stack.
fn wrapper(original: u32) -> Function {
    const ARGUMENT: u32 = 0;
    const PARENT: u32 = 1;
    let mut function = Function::new([(1, ValType::I32)]);
    let mut code = function.instructions();
    code.global_get(CURRENT).local_set(PARENT);
    code.local_get(ARGUMENT).global_set(CURRENT);
    // outermost = if depth != 0 { outermost } else { argument }
    code.global_get(OUTERMOST).local_get(ARGUMENT);
    code.global_get(DEPTH).select().global_set(OUTERMOST);
    code.global_get(DEPTH)
        .i32_const(1)
        .i32_add()
        .global_set(DEPTH);
    code.local_get(ARGUMENT).call(original);
    code.global_get(DEPTH)
        .i32_const(1)
        .i32_sub()
        .global_set(DEPTH);
    code.local_get(PARENT).global_set(CURRENT).end();
    function
}

/// What [`instrument`] needs of a module.
#[derive(Default)]
struct Parts<'a> {
    sections: Vec<RawSection<'a>>,
    types: Vec<FuncType>,
    /// The number of imported functions, which are numbered before the module's own.
    imported: usize,
    /// The type of each of its own functions.
    signatures: Vec<u32>,
    bodies: Vec<&'a [u8]>,
    in_table: BTreeSet<usize>,
    exports: ExportSection,
}

impl<'a> Parts<'a> {
    fn read(wasm: &'a [u8]) -> Option<Self> {
        let mut parts = Self::default();
        for payload in Parser::new(0).parse_all(wasm) {
            let payload = payload.ok()?;
            if let Some((id, range)) = payload.as_section() {
                let data = wasm.get(range)?;
                parts.sections.push(RawSection { id, data });
            }
            parts.note(payload)?;
        }
        let is_like_circom = !parts.in_table.is_empty() && !parts.exports.is_empty();
        is_like_circom.then_some(parts)
    }

    fn note(&mut self, payload: Payload<'a>) -> Option<()> {
        match payload {
            Payload::TypeSection(types) => {
                self.types = types
                    .into_iter_err_on_gc_types()
                    .collect::<Result<_, _>>()
                    .ok()?;
            }
            Payload::ImportSection(imports) => {
                for import in imports.into_imports() {
                    self.imported += usize::from(matches!(import.ok()?.ty, TypeRef::Func(_)));
                }
            }
            Payload::FunctionSection(functions) => {
                self.signatures = functions.into_iter().collect::<Result<_, _>>().ok()?;
            }
            Payload::GlobalSection(_) => return None,
            Payload::ExportSection(exports) => {
                for export in exports {
                    let export = export.ok()?;
                    let kind = match export.kind {
                        ExternalKind::Func => ExportKind::Func,
                        ExternalKind::Memory => ExportKind::Memory,
                        _ => return None,
                    };
                    self.exports.export(export.name, kind, export.index);
                }
            }
            Payload::ElementSection(elements) => {
                for element in elements {
                    let ElementItems::Functions(functions) = element.ok()?.items else {
                        return None;
                    };
                    for function in functions {
                        self.in_table.insert(function.ok()? as usize);
                    }
                }
            }
            Payload::CodeSectionEntry(body) => self.bodies.push(body.as_bytes()),
            _ => {}
        }
        Some(())
    }
}
