//! The types of a body's values, their names in a kernel, and the libraries behind them.

use proofmill_arith::{ElementType, FieldSpec, GroupSpec, Products};

/// An error names a limit, and how to stay within it.
pub(super) type Lowering<T> = Result<T, &'static str>;

const JACOBIAN: &str = include_str!("../../kernels/jacobian.cl");
/// Products of longer elements are calls: in line they would overflow the instruction cache.
const MOST_INLINED_LIMBS: usize = 12;

#[derive(Clone, PartialEq)]
pub(super) enum Type {
    /// A `bool`.
    Flag,
    /// A `u32`.
    Word,
    /// A `usize` or a `u64`.
    Index,
    /// The field at this position in the libraries.
    Field(usize),
    Affine,
    Jacobian,
    Array(Box<Type>, usize),
    Tuple(Vec<Type>),
}

pub(super) const UNIT: Type = Type::Tuple(Vec::new());

/// The arithmetic that a loop uses.
#[derive(Default)]
pub(crate) struct Libraries {
    pub(super) fields: Vec<FieldSpec>,
    group: Option<GroupSpec>,
}

impl Libraries {
    /// A text that identifies these fields and this group.
    pub fn names(&self) -> String {
        format!("{:?} {:?}", self.fields, self.group)
    }

    /// Whether its values take so many registers that few threads fit.
    pub fn is_wide(&self) -> bool {
        self.group.is_some() || self.fields.iter().any(|field| field.limbs() > 8)
    }

    pub fn source(&self) -> String {
        let fields = (self.fields.iter().enumerate())
            .map(|(number, field)| field.source(&format!("field{number}")));
        let group = (self.group.iter()).map(|group| group.source(Products::Called) + JACOBIAN);
        fields.chain(group).collect()
    }

    pub(super) fn inlines_products(&self, field: usize) -> bool {
        self.fields[field].limbs() <= MOST_INLINED_LIMBS
    }

    /// The rough time on a core of one multiplication in the field `of`, or else in the field of
    /// the group's coordinates. It assumes seven 32-bit multiplications a nanosecond.
    pub(super) fn product_nanoseconds(&self, of: &Type) -> f64 {
        let multiplies = match (of, &self.group) {
            (Type::Field(field), _) => self.fields[*field].multiplies_per_product(),
            (_, Some(group)) => {
                group.base().multiplies_per_product() * (2 * group.degree() - 1) as f64
            }
            _ => 0.0,
        };
        multiplies / 7.0
    }
}

/// The types of one loop.
#[derive(Default)]
pub(super) struct Types {
    pub libraries: Libraries,
    /// The arrays and tuples that have a name, and their definitions.
    compounds: Vec<Type>,
    pub definitions: String,
}

impl Types {
    /// The type of an operand. Its field or group is added to the libraries.
    pub fn of(&mut self, element_type: &ElementType) -> Lowering<Type> {
        let Libraries { fields, group } = &mut self.libraries;
        Ok(match element_type {
            ElementType::Flag => Type::Flag,
            ElementType::Word => Type::Word,
            ElementType::Index => Type::Index,
            ElementType::Field(describe) => {
                let field = describe();
                Type::Field(
                    fields
                        .iter()
                        .position(|known| *known == field)
                        .unwrap_or_else(|| {
                            fields.push(field);
                            fields.len() - 1
                        }),
                )
            }
            ElementType::Extension => {
                return Err("a loop computes in prime fields; pass the components");
            }
            ElementType::Affine(describe) | ElementType::Jacobian(describe) => {
                if *group.get_or_insert_with(describe) != describe() {
                    return Err("a loop holds points of one group; use a loop for each");
                }
                match element_type {
                    ElementType::Affine(_) => Type::Affine,
                    _ => Type::Jacobian,
                }
            }
            ElementType::Array(element, len) => Type::Array(self.of(element)?.into(), *len),
        })
    }

    /// The size of a type that can be in memory.
    pub fn bytes(&self, of: &Type) -> Option<usize> {
        let affine = || self.libraries.group.as_ref().map(GroupSpec::affine_bytes);
        match of {
            Type::Word => Some(4),
            Type::Index => Some(8),
            Type::Field(field) => Some(self.libraries.fields[*field].bytes()),
            Type::Affine => affine(),
            Type::Jacobian => Some(affine()? / 2 * 3),
            Type::Array(element, len) => Some(self.bytes(element)? * len),
            Type::Flag | Type::Tuple(_) => None,
        }
    }

    /// The C name of a type. An array or a tuple becomes a struct, which is defined on first use.
    pub fn name(&mut self, of: &Type) -> String {
        let (kind, members) = match of {
            Type::Flag => return "bool".into(),
            Type::Word => return "u32".into(),
            Type::Index => return "u64".into(),
            Type::Field(field) => return format!("field{field}"),
            Type::Affine => return "affine".into(),
            Type::Jacobian => return "jacobian".into(),
            Type::Array(element, len) => ("array", format!(" {} at[{len}];", self.name(element))),
            // C has no empty struct.
            Type::Tuple(parts) if parts.is_empty() => return "bool".into(),
            Type::Tuple(parts) => {
                let member = |(at, part)| format!(" {} m{at};", self.name(part));
                ("tuple", parts.iter().enumerate().map(member).collect())
            }
        };
        if let Some(number) = self.compounds.iter().position(|known| known == of) {
            return format!("{kind}{number}");
        }
        let name = format!("{kind}{}", self.compounds.len());
        // The alignment allows the widest loads, and adds no padding.
        let is_whole = self.bytes(of).is_some_and(|bytes| bytes.is_multiple_of(16));
        let aligned = if is_whole { " ALIGNED(16)" } else { "" };
        self.definitions += &format!("typedef struct{aligned} {{{members} }} {name};\n");
        self.compounds.push(of.clone());
        name
    }
}

/// The words of a constant, which initialise any nest of structs and arrays in order.
pub(super) fn words(of: &Type, bytes: &[u8]) -> String {
    let size = match of {
        Type::Array(element, len) => {
            let elements = bytes
                .chunks(bytes.len() / len)
                .map(|bytes| words(element, bytes));
            return elements.collect::<Vec<_>>().join(", ");
        }
        Type::Index => 8,
        _ => 4,
    };
    let word = |bytes: &[u8]| {
        let value = (bytes.iter().rev()).fold(0, |high, byte| high << 8 | u64::from(*byte));
        match value {
            0..1024 => format!("{value}u"),
            _ => format!("{value:#x}u"),
        }
    };
    bytes.chunks(size).map(word).collect::<Vec<_>>().join(", ")
}
