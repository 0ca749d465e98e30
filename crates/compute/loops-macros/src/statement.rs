//! Blocks, `let` with its patterns, and inner loops.

use proc_macro2::TokenStream;
use quote::quote;
use syn::spanned::Spanned;
use syn::{Block, Error, Expr, ExprForLoop, Local, Pat, RangeLimits, Result, Stmt};

use crate::expression::operator;
use crate::invariant::bare;
use crate::translator::{Code, Role, Translator, code};

/// A translated pattern. The tree has no patterns, so it binds the whole value to one variable and
/// then each name to a part of that.
pub struct Binding {
    pub native: TokenStream,
    /// The variable that takes the whole value.
    pub whole: usize,
    /// The nodes that take it apart.
    pub unpack: Vec<TokenStream>,
}

impl Translator {
    /// Declares the names of `pattern`.
    pub fn pattern(&mut self, pattern: &Pat) -> Result<Binding> {
        let whole = self.temporary();
        let mut unpack = Vec::new();
        let native = self.unpack(
            pattern,
            quote!(__loops::Node::Variable(#whole)),
            &mut unpack,
        )?;
        Ok(Binding {
            native,
            whole,
            unpack,
        })
    }

    /// Returns the native form of `pattern`, and adds to `nodes` a `Let` for each name in it.
    fn unpack(
        &mut self,
        pattern: &Pat,
        value: TokenStream,
        nodes: &mut Vec<TokenStream>,
    ) -> Result<TokenStream> {
        let mut parts = |all: &mut dyn Iterator<Item = &Pat>| {
            let part = |(position, part): (usize, _)| {
                self.unpack(
                    part,
                    quote!(__loops::Node::Member(&#value, #position)),
                    nodes,
                )
            };
            all.enumerate().map(part).collect::<Result<Vec<_>>>()
        };
        Ok(match pattern {
            Pat::Wild(_) => quote!(_),
            Pat::Tuple(tuple) => {
                let parts = parts(&mut tuple.elems.iter())?;
                code!(pattern.span()=> (#(#parts,)*))
            }
            Pat::Slice(array) => {
                let parts = parts(&mut array.elems.iter())?;
                code!(pattern.span()=> [#(#parts),*])
            }
            Pat::Paren(inner) => self.unpack(&inner.pat, value, nodes)?,
            Pat::Type(typed) => {
                let inner = self.unpack(&typed.pat, value, nodes)?;
                let annotation = &typed.ty;
                quote!(#inner: #annotation)
            }
            Pat::Ident(named) if named.by_ref.is_none() && named.subpat.is_none() => {
                let (number, name) = self.declare(&named.ident, Role::Variable);
                let mutability = named.mutability;
                let is_mutable = named.mutability.is_some();
                nodes.push(quote!(__loops::Node::Let(#number, #is_mutable, &#value)));
                quote!(#mutability #name)
            }
            _ => {
                let message = "a pattern in a loop is a name, `_`, a tuple or an array";
                return Err(Error::new_spanned(pattern, message));
            }
        })
    }

    fn declaration(&mut self, local: &Local) -> Result<Code> {
        let Some(initial) = local.init.as_ref().filter(|init| init.diverge.is_none()) else {
            let message = "`let` in a loop needs a value, and takes no `else`";
            return Err(Error::new_spanned(local, message));
        };
        let Code { native, tree } = self.expression(&initial.expr)?;
        let Binding {
            native: pattern,
            whole,
            unpack,
        } = self.pattern(&local.pat)?;
        Ok(Code {
            native: code!(local.span()=> let #pattern = #native;),
            tree: quote!(__loops::Node::Let(#whole, false, &#tree) #(, #unpack)*),
        })
    }

    /// An expression that is used as a statement. It must be able to assign to something.
    fn effect(&mut self, expression: &Expr) -> Result<Code> {
        let Code { native, tree } = self.expression(expression)?;
        match bare(expression) {
            Expr::Assign(_) | Expr::If(_) | Expr::ForLoop(_) | Expr::Block(_) => {}
            Expr::Binary(pair) if operator(&pair.op).is_some_and(|found| found.2) => {}
            _ => {
                let message = "this does nothing in a loop, whose only effects are assignments";
                return Err(Error::new_spanned(expression, message));
            }
        }
        Ok(Code {
            native: quote!(#native;),
            tree,
        })
    }

    pub fn statement(&mut self, statement: &Stmt) -> Result<Code> {
        match statement {
            Stmt::Local(local) => self.declaration(local),
            Stmt::Expr(effect, _) => self.effect(effect),
            Stmt::Item(_) | Stmt::Macro(_) => {
                let message =
                    "a loop's body cannot hold macros or items; move this before the loop";
                Err(Error::new_spanned(statement, message))
            }
        }
    }

    pub fn block(&mut self, block: &Block) -> Result<Code> {
        let (earlier, value) = match block.stmts.split_last() {
            Some((Stmt::Expr(value, None), earlier)) => (earlier, Some(value)),
            _ => (&block.stmts[..], None),
        };
        self.scoped(|this| {
            let statements = earlier.iter().map(|statement| this.statement(statement));
            let mut statements = statements.collect::<Result<Vec<_>>>()?;
            statements.push(value.map_or(Ok(Code::unit()), |value| this.expression(value))?);
            let (native, tree) = Code::unzip(statements);
            Ok(Code {
                native: code!(block.span()=> ({ #(#native)* })),
                tree: quote!(__loops::Node::Block(&[#(#tree),*])),
            })
        })
    }

    pub fn inner_loop(&mut self, inner: &ExprForLoop) -> Result<Code> {
        let bounds = match bare(&inner.expr) {
            Expr::Range(range) if matches!(range.limits, RangeLimits::HalfOpen(_)) => {
                range.start.as_deref().zip(range.end.as_deref())
            }
            _ => None,
        };
        let Some((start, end)) = bounds else {
            let message =
                "an inner loop counts up through `a..b`; compute any other index from that";
            return Err(Error::new_spanned(&inner.expr, message));
        };
        let (native, tree) = Code::unzip(self.expressions([start, end])?);
        self.scoped(|this| {
            let Binding {
                native: counter,
                whole,
                unpack,
            } = this.pattern(&inner.pat)?;
            if matches!(*inner.pat, Pat::Ident(_)) {
                this.count_with_last();
            }
            let (body, [before, after]) = match this.running_sum(&inner.body)? {
                Some(paired) => paired,
                None => (this.block(&inner.body)?, Default::default()),
            };
            let body_tree = body.tree;
            let body = body.native;
            Ok(Code {
                native: code!(inner.span()=> ({ #before for #counter in __loops::range(#(#native),*) { #body } #after })),
                tree: quote! {
                    __loops::Node::For(#whole, &[#(#tree,)* __loops::Node::Block(&[#(#unpack,)* #body_tree])])
                },
            })
        })
    }

    /// A function of `parameters`: its native patterns and body, and an expression of type `Function`.
    pub fn function<'a>(
        &mut self,
        parameters: impl IntoIterator<Item = &'a Pat>,
        body: impl FnOnce(&mut Self) -> Result<Code>,
    ) -> Result<(Vec<TokenStream>, Code)> {
        self.scoped(|this| {
            let mut patterns = Vec::new();
            let mut wholes = Vec::new();
            let mut unpack = Vec::new();
            for parameter in parameters {
                let binding = this.pattern(parameter)?;
                patterns.push(binding.native);
                wholes.push(binding.whole);
                unpack.extend(binding.unpack);
            }
            let Code { native, tree } = body(this)?;
            let tree = quote! {
                __loops::Function {
                    parameters: &[#(#wholes),*],
                    body: __loops::Node::Block(&[#(#unpack,)* #tree]),
                }
            };
            Ok((patterns, Code { native, tree }))
        })
    }
}
