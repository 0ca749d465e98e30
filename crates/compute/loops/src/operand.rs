//! What a launch takes from its caller, with the types erased.
#![allow(unsafe_code)]

use std::any::TypeId;
use std::borrow::Cow;

use proofmill_arith::{Element, ElementType};
use proofmill_device::{Buffer, Outstanding};

use crate::Error;
use crate::tree::Helper;

/// The type of an element.
#[derive(Clone, Copy)]
pub struct Kind {
    pub(crate) id: TypeId,
    pub(crate) element_type: ElementType,
}

impl Kind {
    pub(crate) fn of<T: Element>() -> Self {
        const fn has_extension(element_type: &ElementType) -> bool {
            match element_type {
                ElementType::Array(element, _) => has_extension(element),
                other => matches!(other, ElementType::Extension),
            }
        }
        const {
            let is_plain = T::IS_PLAIN || matches!(T::TYPE, ElementType::Flag);
            assert!(
                is_plain,
                "a loop cannot take an empty array, or one of `bool`"
            );
            let is_prime = !has_extension(&T::TYPE);
            assert!(
                is_prime,
                "a loop computes in prime fields; pass the components"
            );
        }
        Self {
            id: TypeId::of::<T>(),
            element_type: T::TYPE,
        }
    }
}

/// One thing that a body takes from outside.
pub enum Operand<'a> {
    Value {
        kind: Kind,
        bytes: Cow<'a, [u8]>,
        /// Whether it is part of the kernel's text, rather than an argument.
        is_constant: bool,
    },
    Storage(Storage<'a>),
    Helper(&'static Helper, Vec<Operand<'static>>),
    /// A vector that could not be brought to where the loop runs.
    Failed(Box<Error>),
}

/// A vector, or a list of them.
pub struct Storage<'a> {
    pub(crate) kind: Kind,
    pub(crate) is_list: bool,
    pub(crate) usage: Usage,
    pub(crate) parts: Vec<Part<'a>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Usage {
    Read,
    Write,
    /// Written at indices that this crate knows to differ, though the analysis cannot.
    Scatter,
}

pub(crate) struct Part<'a> {
    pub len: usize,
    pub place: Place<'a>,
}

pub(crate) enum Place<'a> {
    /// Only the native closure uses it.
    Host,
    /// A host slice that the launch uploads.
    Slice(&'a [u8]),
    Device(Buffer, Option<&'a Outstanding>),
}

pub fn value<T: Element>(value: &T, is_constant: bool) -> Operand<'_> {
    let kind = Kind::of::<T>();
    // SAFETY: `Kind::of` admits only plain types and `bool`, and neither has padding.
    let bytes =
        unsafe { std::slice::from_raw_parts(std::ptr::from_ref(value).cast(), size_of::<T>()) };
    Operand::Value {
        kind,
        bytes: bytes.into(),
        is_constant,
    }
}

pub fn helper(helper: &'static Helper, operands: Vec<Operand<'static>>) -> Operand<'static> {
    Operand::Helper(helper, operands)
}

impl Operand<'_> {
    /// An operand of a helper. A helper sees no variables from outside, so its values are constant.
    pub fn to_constant(self) -> Operand<'static> {
        match self {
            Self::Value { kind, bytes, .. } => Operand::Value {
                kind,
                bytes: bytes.into_owned().into(),
                is_constant: true,
            },
            Self::Helper(helper, operands) => Operand::Helper(helper, operands),
            Self::Storage(_) | Self::Failed(_) => unreachable!("a helper takes no vectors"),
        }
    }

    /// The value of an integer, or of the element at `position` in an array of them.
    pub(crate) fn integer(&self, position: Option<usize>) -> Option<u64> {
        let Self::Value { kind, bytes, .. } = self else {
            return None;
        };
        let (element_type, at) = match (&kind.element_type, position) {
            (ElementType::Array(element, _), Some(at)) => (*element, at),
            (element_type, None) => (element_type, 0),
            _ => return None,
        };
        match element_type {
            ElementType::Word => Some(u32::from_le_bytes(*bytes.as_chunks().0.get(at)?).into()),
            ElementType::Index => Some(u64::from_le_bytes(*bytes.as_chunks().0.get(at)?)),
            _ => None,
        }
    }

    /// The vectors in it.
    pub(crate) fn parts(&self) -> &[Part<'_>] {
        match self {
            Self::Storage(storage) => &storage.parts,
            _ => &[],
        }
    }
}
