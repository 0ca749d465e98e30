//! Places: variables, elements of vectors, and parts of those.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::spanned::Spanned;
use syn::{Error, Expr, ExprBinary, Member, Result};

use crate::expression::operator;
use crate::invariant::{bare, is_constant, is_harmless, text_of};
use crate::translator::{Code, Operand, Role, Translator, code, private_name};

/// Where a place starts, which decides what its native code is.
#[derive(Clone, Copy, PartialEq)]
enum Root {
    /// A variable of the body. The native code is a place.
    Variable,
    /// Any other value. The native code is a place that must not be assigned to.
    Value,
    /// Something indexed from outside. The native code is a handle on one vector of a list or on
    /// one element, which is then loaded or stored.
    Storage,
}

impl Translator {
    /// Translates a place such as `rows[i][j].0`, from its root outwards. `whole` is the outermost
    /// expression. All its indices share one `fault`, so an error quotes the whole place.
    fn place(
        &mut self,
        expression: &Expr,
        writes: bool,
        whole: &Expr,
        fault: &mut Option<(usize, TokenStream)>,
    ) -> Result<(Root, Code)> {
        let at = expression.span();
        let expression = bare(expression);
        match expression {
            Expr::Index(indexed) => {
                let storage = self.storage(&indexed.expr, writes);
                let counter = (self.counter_in(&indexed.index))
                    .filter(|_| storage.is_some() && !writes && is_harmless(&indexed.index));
                let (root, base) = match storage {
                    Some(base) => (Root::Storage, base),
                    None => self.place(&indexed.expr, writes, whole, fault)?,
                };
                let index = self.expression(&indexed.index)?;
                let (number, guard) = fault.get_or_insert_with(|| self.fault(whole, "OutOfRange"));
                let (native, tree) = Code::unzip(vec![base, index]);
                let base = &native[0];
                let index = &native[1];
                let native = match root {
                    // Hardware prefetchers stop at the end of a page, so a long stride such as a
                    // column's is prefetched here.
                    Root::Storage if counter.is_some() => code! {at=> ({
                        __loops::prefetch(#base, { let #counter = __loops::later(#counter); #index });
                        __loops::at(#base, #index, #guard)
                    })},
                    Root::Storage => code!(at=> __loops::at(#base, #index, #guard)),
                    _ if writes => code!(at=> (*__loops::item_mut(#index, &mut #base, #guard))),
                    _ => code!(at=> (*__loops::item(&#base, #index, #guard))),
                };
                let tree = quote!(__loops::Node::Index(#(&#tree,)* #number));
                Ok((root, Code { native, tree }))
            }
            Expr::Field(field) if self.varies(expression) => {
                let Member::Unnamed(member) = &field.member else {
                    return Ok((Root::Value, self.expression(expression)?));
                };
                let (root, Code { native, tree }) =
                    self.place(&field.base, writes, whole, fault)?;
                let position = member.index as usize;
                let code = Code {
                    native: code!(at=> (#native).#member),
                    tree: quote!(__loops::Node::Member(&#tree, #position)),
                };
                Ok((root, code))
            }
            Expr::Field(_) => Ok((Root::Value, self.hoist(expression))),
            _ if self.find(expression).is_some() => {
                Ok((Root::Variable, self.expression(expression)?))
            }
            _ => Ok((Root::Value, self.expression(expression)?)),
        }
    }

    /// `base` as something indexed from outside, unless it is a value of the body.
    fn storage(&mut self, base: &Expr, writes: bool) -> Option<Code> {
        let base = bare(base);
        let is_value = matches!(base, Expr::Index(_) | Expr::Array(_)) || is_constant(base);
        if is_value || self.is_values_only || self.varies(base) {
            return None;
        }
        let text = text_of(base);
        let earlier = self.operands.iter().position(
            |operand| matches!(operand, Operand::Storage { code, .. } if text_of(code) == text),
        );
        let number = earlier.unwrap_or_else(|| {
            self.add(Operand::Storage {
                code: base.clone().into(),
                is_written: false,
            })
        });
        if let Operand::Storage { is_written, .. } = &mut self.operands[number] {
            *is_written |= writes;
        }
        let name = private_name("operand", number);
        Some(Code {
            native: quote!(&#name),
            tree: quote!(__loops::Node::Operand(#number)),
        })
    }

    /// Reads the value of `place`.
    pub fn load(&mut self, place: &Expr) -> Result<Code> {
        let (root, Code { mut native, tree }) = self.place(place, false, place, &mut None)?;
        if root == Root::Storage {
            native = code!(place.span()=> __loops::load(#native));
        }
        Ok(Code { native, tree })
    }

    /// `place = value`. The native code and the tree both evaluate `value` before the indices of
    /// `place`.
    pub fn assign(&mut self, place: &Expr, value: Code) -> Result<Code> {
        let (root, target) = self.place(place, true, place, &mut None)?;
        let (native, tree) = Code::unzip(vec![target, value]);
        let at = place.span();
        let target = &native[0];
        let value = &native[1];
        let native = match root {
            Root::Variable => code!(at=> { #target = #value; }),
            // The launch has proved that no other iteration touches this element.
            Root::Storage => code! {at=>
                match (#value, #target) {
                    (__value, __slot) => unsafe { __loops::store(__slot, __value) }
                }
            },
            Root::Value => {
                let message = format!(
                    "iterations would race on `{}`; assign to an element of a vector or a variable of the body, or use a reducer",
                    text_of(place)
                );
                return Err(Error::new_spanned(place, message));
            }
        };
        Ok(Code {
            native: quote!((#native)),
            tree: quote!(__loops::Node::Assign(#(&#tree),*)),
        })
    }

    /// An assignment like `+=`. On a reducer it contributes a term, and on any other place it is a
    /// load, an operation and a store.
    pub fn update(&mut self, pair: &ExprBinary) -> Result<Code> {
        let Some((_, Role::Reducer(position, multiplies), name)) = self.find(&pair.left) else {
            let old = self.expression(&pair.left)?;
            let new = self.binary(pair, old)?;
            return self.assign(&pair.left, new);
        };
        let (symbol, function) = if multiplies {
            ("*=", "mul")
        } else {
            ("+=", "add")
        };
        if operator(&pair.op).is_none_or(|found| found.0 != function) {
            let message = format!("the reducer `{name}` takes its terms with `{symbol}`");
            return Err(Error::new_spanned(pair.op.to_token_stream(), message));
        }
        let Code { native, tree } = self.expression(&pair.right)?;
        let combine = private_name("combine", position);
        Ok(Code {
            native: code! {pair.right.span()=>
                (match #native { __term => #name = #combine(__faults, #name, __term) })
            },
            tree: quote!(__loops::Node::Contribute(#position, &#tree)),
        })
    }
}
