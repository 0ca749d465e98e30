//! The translation of expressions: operators, calls, methods and conditions.

use proc_macro2::Span;
use quote::{ToTokens, format_ident, quote};
use syn::spanned::Spanned;
use syn::{BinOp, Error, Expr, ExprCall, ExprMethodCall, Member, PathArguments, Result, UnOp};

use crate::header::name_of;
use crate::invariant::{bare, divides, has_index, is_constant};
use crate::translator::{Code, Operand, Role, Translator, code, private_name, private_span};

/// The methods that a body may call. Each entry has the name, which the native function shares, the
/// `Operator` of the tree, and the number of arguments after the receiver.
const METHODS: &[(&str, &str, usize)] = &[
    ("square", "Square", 0),
    ("double", "Double", 0),
    ("is_zero", "IsZero", 0),
    ("into_group", "IntoGroup", 0),
    ("into_affine", "IntoAffine", 0),
    ("reverse_bits", "ReverseBits", 0),
    ("leading_zeros", "LeadingZeros", 0),
    ("min", "Min", 1),
    ("max", "Max", 1),
    ("rotate_left", "RotateLeft", 1),
    ("rotate_right", "RotateRight", 1),
    ("wrapping_add", "Add", 1),
    ("wrapping_sub", "Sub", 1),
    ("wrapping_mul", "Mul", 1),
];

/// The native function and the operator for `op`, or for the operation of an assignment like `+=`.
/// The flag is set for an assignment. `&&` and `||` give `None`, since they are branches.
pub fn operator(op: &BinOp) -> Option<(&'static str, &'static str, bool)> {
    const OPERATORS: &[(&str, &str, &str)] = &[
        ("==", "equal", "Equal"),
        ("!=", "unequal", "Unequal"),
        ("<", "less", "Less"),
        ("<=", "at_most", "AtMost"),
        (">", "greater", "Greater"),
        (">=", "at_least", "AtLeast"),
        ("+", "add", "Add"),
        ("-", "sub", "Sub"),
        ("*", "mul", "Mul"),
        ("/", "div", "Div"),
        ("%", "rem", "Rem"),
        ("&", "and", "And"),
        ("|", "or", "Or"),
        ("^", "xor", "Xor"),
        ("<<", "shl", "Shl"),
        (">>", "shr", "Shr"),
    ];
    let find = |text: &str| OPERATORS.iter().find(|(symbol, ..)| *symbol == text);
    let text = op.to_token_stream().to_string();
    match find(&text) {
        Some(&(_, function, operator)) => Some((function, operator, false)),
        None => find(text.strip_suffix('=')?).map(|&(_, function, name)| (function, name, true)),
    }
}

/// An operation on `arguments`: a call of `function` in native code, and `operator` in the tree.
fn apply(at: Span, function: &str, operator: &str, arguments: Vec<Code>) -> Code {
    let function = format_ident!("{function}", span = private_span(at));
    let operator = format_ident!("{operator}");
    let (native, tree) = Code::unzip(arguments);
    Code {
        native: code!(at=> __loops::#function(#(#native),*)),
        tree: quote!(__loops::Node::Apply(__loops::Operator::#operator, &[#(#tree),*])),
    }
}

pub fn branch(at: Span, condition: Code, then: Code, otherwise: Code) -> Code {
    let (native, tree) = Code::unzip(vec![condition, then, otherwise]);
    let condition = &native[0];
    let then = &native[1];
    let otherwise = &native[2];
    Code {
        native: code!(at=> (if #condition { #then } else { #otherwise })),
        tree: quote!(__loops::Node::If(&[#(#tree),*])),
    }
}

/// The error for an expression that a body cannot hold, with what to write instead.
fn refusal(expression: &Expr) -> Error {
    let message = match expression {
        Expr::While(_) | Expr::Loop(_) => {
            "a loop's body can repeat only with a counted `for k in a..b`"
        }
        Expr::Break(_) | Expr::Continue(_) | Expr::Return(_) | Expr::Try(_) => {
            "a loop's body cannot leave early; put the rest under `if`"
        }
        Expr::Match(_) | Expr::Let(_) => "a loop's body cannot match; use `if` or `select`",
        Expr::Closure(_) => "a loop's body cannot define closures; use `helpers!`",
        Expr::Macro(_) => "a loop's body cannot use macros; use `helpers!`",
        Expr::Reference(_) | Expr::Unary(_) => "a loop's body has no references; pass values",
        Expr::Struct(_) | Expr::Field(_) => "a loop's body has no structs; use a tuple or an array",
        _ => "a loop's body cannot hold this kind of expression; docs/loops.md lists those it can",
    };
    Error::new_spanned(expression, message)
}

impl Translator {
    pub fn expressions<'a>(
        &mut self,
        all: impl IntoIterator<Item = &'a Expr>,
    ) -> Result<Vec<Code>> {
        all.into_iter().map(|one| self.expression(one)).collect()
    }

    /// Translates `expression`. A part that uses no variable of the body is hoisted, which means
    /// that it is evaluated once before the loop and passed in as an operand.
    pub fn expression(&mut self, expression: &Expr) -> Result<Code> {
        let expression = bare(expression);
        let at = expression.span();
        let varies = self.varies(expression);
        // An indexed vector may be on the device, and a division may be guarded by a condition, so
        // neither moves out of the loop even if it does not vary.
        let stays = has_index(expression) || divides(expression) && !is_constant(expression);
        let is_outside = !varies && !stays;
        Ok(match expression {
            Expr::Assign(assignment) => {
                let value = self.expression(&assignment.right)?;
                self.assign(&assignment.left, value)?
            }
            Expr::Binary(pair) if operator(&pair.op).is_some_and(|found| found.2) => {
                self.update(pair)?
            }
            Expr::Block(inner) if inner.label.is_none() => self.block(&inner.block)?,
            Expr::ForLoop(inner) => self.inner_loop(inner)?,
            Expr::If(choice) => {
                let condition = self.expression(&choice.cond)?;
                let then = self.block(&choice.then_branch)?;
                let otherwise = match &choice.else_branch {
                    Some((_, otherwise)) => self.expression(otherwise)?,
                    None => Code::unit(),
                };
                branch(at, condition, then, otherwise)
            }
            Expr::Tuple(tuple) => {
                let (native, tree) = Code::unzip(self.expressions(&tuple.elems)?);
                Code {
                    native: code!(at=> (#(#native,)*)),
                    tree: quote!(__loops::Node::Tuple(&[#(#tree),*])),
                }
            }
            Expr::Array(array) => {
                let (native, tree) = Code::unzip(self.expressions(&array.elems)?);
                Code {
                    native: code!(at=> __loops::array([#(#native),*])),
                    tree: quote!(__loops::Node::Array(&[#(#tree),*])),
                }
            }
            Expr::Repeat(repeat) => {
                let Code { native, tree } = self.expression(&repeat.expr)?;
                let len = &repeat.len;
                let count = self.constant(code!(at=> (#len) as usize)).tree;
                Code {
                    native: code!(at=> __loops::array([#native; #len])),
                    tree: quote!(__loops::Node::Repeat(&#tree, &#count)),
                }
            }
            Expr::Call(call) if name_of(&call.func).is_some_and(|name| name == "select") => {
                apply(at, "select", "Select", self.expressions(&call.args)?)
            }
            Expr::While(_) | Expr::Loop(_) | Expr::Let(_) | Expr::Closure(_) => {
                return Err(refusal(expression));
            }
            Expr::Break(_) | Expr::Continue(_) | Expr::Return(_) => {
                return Err(refusal(expression));
            }
            _ if is_outside => self.hoist(expression),

            Expr::Path(_) => match self.find(expression) {
                Some((number, Role::Variable | Role::Counter, name)) => Code {
                    native: name.into_token_stream(),
                    tree: quote!(__loops::Node::Variable(#number)),
                },
                _ => {
                    let message = "a reducer has no value until the loop ends; use `scan!` for running totals";
                    return Err(Error::new_spanned(expression, message));
                }
            },
            Expr::Index(_) => self.load(expression)?,
            Expr::Field(field) if matches!(field.member, Member::Unnamed(_)) => {
                self.load(expression)?
            }
            Expr::Unary(single) if !matches!(single.op, UnOp::Deref(_)) => {
                let argument = vec![self.expression(&single.expr)?];
                match single.op {
                    UnOp::Neg(_) => apply(at, "neg", "Neg", argument),
                    _ => apply(at, "not", "Not", argument),
                }
            }
            Expr::Binary(pair) => match self.sum_of_two(pair)? {
                Some(code) => code,
                None => {
                    let left = self.expression(&pair.left)?;
                    self.binary(pair, left)?
                }
            },
            Expr::Cast(cast) => self.convert(at, "cast", cast.ty.to_token_stream(), &cast.expr)?,
            Expr::Call(call) => self.call(call)?,
            Expr::MethodCall(call) => match self.method(call)? {
                Some(code) => code,
                None if !varies => self.hoist(expression),
                None => {
                    let known: Vec<_> = METHODS.iter().map(|(name, ..)| *name).collect();
                    let name = &call.method;
                    let known = known.join(", ");
                    let message = format!(
                        "a loop's body has no method `{name}`; write it with `helpers!`, or use {known} or inverse().unwrap_or_default()"
                    );
                    return Err(Error::new_spanned(name, message));
                }
            },
            _ if !varies => self.hoist(expression),
            _ => return Err(refusal(expression)),
        })
    }

    /// The operation of `pair` on `left`, which is translated already, and on its right side.
    pub fn binary(&mut self, pair: &syn::ExprBinary, left: Code) -> Result<Code> {
        let at = pair.op.span();
        let right = &pair.right;
        let Some((function, name, _)) = operator(&pair.op) else {
            let right = self.expression(right)?;
            let is_or = matches!(pair.op, BinOp::Or(_));
            let decided = self.constant(quote!(#is_or));
            return Ok(if is_or {
                branch(at, left, decided, right)
            } else {
                branch(at, left, right, decided)
            });
        };
        let right = match function {
            // Nothing else would decide the type of a literal here.
            "shl" | "shr" if !self.varies(right) => {
                self.expression(&syn::parse2(code!(at=> (#right) as u32))?)?
            }
            _ => self.expression(right)?,
        };
        if !matches!(function, "div" | "rem") {
            return Ok(apply(at, function, name, vec![left, right]));
        }
        let (fault, guard) = self.fault(pair, "DivisionByZero");
        let Code { native, tree } = right;
        let divisor = Code {
            native: code!(at=> __loops::divisor(#native, #guard)),
            tree: quote!(__loops::Node::Divisor(&#tree, #fault)),
        };
        Ok(apply(at, function, name, vec![left, divisor]))
    }

    /// `value as T` or `T::from(value)`. A tree names no types, so the target is passed as a zero
    /// of that type.
    fn convert(
        &mut self,
        at: Span,
        function: &str,
        target: proc_macro2::TokenStream,
        value: &Expr,
    ) -> Result<Code> {
        let function = format_ident!("{function}", span = private_span(at));
        let Code { native, tree } = self.expression(value)?;
        let sample = self.constant(code!(at=> __loops::zero::<#target>()));
        let like = sample.native;
        let like_tree = sample.tree;
        Ok(Code {
            native: code!(at=> __loops::#function(#native, #like)),
            tree: quote!(__loops::Node::Apply(__loops::Operator::Convert, &[#tree, #like_tree])),
        })
    }

    /// A call of `T::from` or of a helper.
    fn call(&mut self, call: &ExprCall) -> Result<Code> {
        let at = call.func.span();
        let mut path = match bare(&call.func) {
            Expr::Path(path) if path.qself.is_none() && self.find(&call.func).is_none() => {
                path.path.clone()
            }
            other => {
                let message = "a loop's body can call only functions written with `helpers!`";
                return Err(Error::new_spanned(other, message));
            }
        };
        let last = path.segments.len() - 1;
        if last > 0 && path.segments[last].ident == "from" && call.args.len() == 1 {
            path.segments = path.segments.into_iter().take(last).collect();
            return self.convert(at, "convert", path.into_token_stream(), &call.args[0]);
        }
        let generics = std::mem::replace(&mut path.segments[last].arguments, PathArguments::None);
        let describe = code!(at=> #path::written_with_helpers #generics());
        let number = self.add(Operand::Helper(describe));
        let name = private_name("operand", number);
        let (native, tree) = Code::unzip(self.expressions(&call.args)?);
        Ok(Code {
            native: code!(at=> #name(__faults, #(#native),*)),
            tree: quote!(__loops::Node::Call(#number, &[#(#tree),*])),
        })
    }

    /// A call of one of [`METHODS`] or of `inverse().unwrap_or_default()`, and `None` for any
    /// other.
    fn method(&mut self, call: &ExprMethodCall) -> Result<Option<Code>> {
        let at = call.method.span();
        if let Expr::MethodCall(inner) = bare(&call.receiver)
            && (inner.method == "inverse" && call.method == "unwrap_or_default")
        {
            let argument = vec![self.expression(&inner.receiver)?];
            return Ok(Some(apply(at, "inverse", "Inverse", argument)));
        }
        let is_called =
            |known: &&(&str, &str, usize)| call.method == known.0 && call.args.len() == known.2;
        let Some((function, operator, _)) = METHODS.iter().find(is_called) else {
            return Ok(None);
        };
        let arguments = self.expressions([&*call.receiver].into_iter().chain(&call.args))?;
        Ok(Some(apply(at, function, operator, arguments)))
    }
}
