//! The sections of a `.wasm` that the compiler reads.

use wasmparser::{
    ConstExpr, DataKind, ElementItems, ElementKind, ExternalKind, FuncType, FunctionBody,
    KnownCustom, Name, Operator, Parser, Payload, TypeRef, Validator,
};

use crate::error::{Result, Unsupported, unsupported};

const PAGE_BYTES: u64 = 1 << 16;

pub(super) struct Function<'a> {
    /// For an import, the name under which it is imported.
    pub name: &'a str,
    pub signature: u32,
    pub body: Option<FunctionBody<'a>>,
}

#[derive(Default)]
pub(super) struct Module<'a> {
    pub signatures: Vec<FuncType>,
    pub functions: Vec<Function<'a>>,
    pub exports: Vec<(&'a str, u32)>,
    /// The functions that run components, by the number of their template.
    pub table: Vec<u32>,
    /// Each piece of initial memory with its address, in the order in which they are written.
    pub data: Vec<(usize, &'a [u8])>,
    pub memory_bytes: u64,
    imports: usize,
    bodies: usize,
}

impl<'a> Module<'a> {
    /// Everything after this may rely on the module's being valid.
    pub fn read(wasm: &'a [u8]) -> Result<Self> {
        Validator::new().validate_all(wasm)?;
        let mut module = Self::default();
        for payload in Parser::new(0).parse_all(wasm) {
            module.note(payload?)?;
        }
        let mut ends = module.data.iter().map(|(at, bytes)| at + bytes.len());
        if ends.any(|end| end as u64 > module.memory_bytes) {
            return Err(not_circom_2());
        }
        Ok(module)
    }

    fn note(&mut self, payload: Payload<'a>) -> Result<()> {
        match payload {
            Payload::TypeSection(types) => {
                self.signatures = types
                    .into_iter_err_on_gc_types()
                    .collect::<Result<_, _>>()?;
            }
            Payload::ImportSection(imports) => {
                for import in imports.into_imports() {
                    let import = import?;
                    match (import.module, import.ty) {
                        ("runtime", TypeRef::Func(signature)) => self.add(import.name, signature),
                        _ => return Err(not_circom_2()),
                    }
                    self.imports += 1;
                }
            }
            Payload::FunctionSection(signatures) => {
                for signature in signatures {
                    self.add("", signature?);
                }
            }
            Payload::MemorySection(memories) => {
                for memory in memories {
                    self.memory_bytes = memory?.initial.saturating_mul(PAGE_BYTES);
                }
            }
            Payload::ExportSection(exports) => {
                for export in exports {
                    let export = export?;
                    if export.kind == ExternalKind::Func {
                        self.exports.push((export.name, export.index));
                    }
                }
            }
            Payload::ElementSection(elements) => {
                for element in elements {
                    let element = element?;
                    let (ElementKind::Active { offset_expr, .. }, ElementItems::Functions(items)) =
                        (element.kind, element.items)
                    else {
                        return Err(not_circom_2());
                    };
                    if offset(&offset_expr)? != self.table.len() {
                        return Err(not_circom_2());
                    }
                    for function in items {
                        self.table.push(function?);
                    }
                }
            }
            Payload::CodeSectionEntry(body) => {
                self.functions[self.imports + self.bodies].body = Some(body);
                self.bodies += 1;
            }
            Payload::DataSection(pieces) => {
                for piece in pieces {
                    let piece = piece?;
                    let DataKind::Active { offset_expr, .. } = piece.kind else {
                        return Err(not_circom_2());
                    };
                    self.data.push((offset(&offset_expr)?, piece.data));
                }
            }
            Payload::CustomSection(section) => {
                if let KnownCustom::Name(subsections) = section.as_known() {
                    for subsection in subsections {
                        self.note_names(subsection?)?;
                    }
                }
            }
            Payload::StartSection { .. } | Payload::GlobalSection(_) => return Err(not_circom_2()),
            _ => {}
        }
        Ok(())
    }

    fn add(&mut self, name: &'a str, signature: u32) {
        self.functions.push(Function {
            name,
            signature,
            body: None,
        });
    }

    fn note_names(&mut self, subsection: Name<'a>) -> Result<()> {
        if let Name::Function(names) = subsection {
            for naming in names {
                let naming = naming?;
                let function = self.functions.get_mut(naming.index as usize);
                if let Some(function) = function.filter(|it| it.body.is_some()) {
                    function.name = naming.name;
                }
            }
        }
        Ok(())
    }

    pub fn name(&self, function: u32) -> &'a str {
        self.functions[function as usize].name
    }

    pub fn signature(&self, function: u32) -> &FuncType {
        &self.signatures[self.functions[function as usize].signature as usize]
    }

    pub fn operators(&self, function: u32) -> Result<Vec<Operator<'a>>> {
        let Some(body) = &self.functions[function as usize].body else {
            return Err(not_circom_2());
        };
        Ok((body.get_operators_reader()?.into_iter()).collect::<Result<_, _>>()?)
    }

    /// The N bytes of initial memory at `address`, if one piece of data holds them all and no later
    /// one overwrites any. circom writes each table and each constant in one piece.
    pub fn bytes<const N: usize>(&self, address: i64) -> Result<&'a [u8; N]> {
        let read = || {
            let start = usize::try_from(address).ok()?;
            let overlaps = |(at, bytes): &&(usize, &[u8])| {
                !bytes.is_empty() && *at < start + N && start < at + bytes.len()
            };
            let (at, bytes) = self.data.iter().rfind(overlaps)?;
            bytes.get(start.checked_sub(*at)?..)?.first_chunk()
        };
        read().map_or_else(|| unsupported("it reads memory that holds no data"), Ok)
    }

    pub fn word(&self, address: i64) -> Result<u32> {
        self.bytes(address).copied().map(u32::from_le_bytes)
    }
}

fn offset(expression: &ConstExpr<'_>) -> Result<usize> {
    match expression.get_operators_reader().read()? {
        Operator::I32Const { value } => Ok(value as u32 as usize),
        _ => Err(not_circom_2()),
    }
}

pub(super) fn not_circom_2() -> Unsupported {
    Unsupported::new("it is not laid out as the generators of circom 2 are")
}
