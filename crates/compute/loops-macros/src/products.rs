//! Sums of products. In a field, two products can share one Montgomery reduction. This file finds
//! such pairs for the native code, and the kernel printer finds the same ones in the tree.

use proc_macro2::TokenStream;
use quote::quote;
use syn::spanned::Spanned;
use syn::{BinOp, Block, Expr, ExprBinary, Result, Stmt};

use crate::invariant::bare;
use crate::translator::{Code, Role, Translator, code, private_name};

impl Translator {
    /// The two factors of `product`, if it is a multiplication that varies within the loop.
    fn factors<'a>(&self, product: &'a Expr) -> Option<[&'a Expr; 2]> {
        match bare(product) {
            Expr::Binary(pair) if matches!(pair.op, BinOp::Mul(_)) && self.varies(product) => {
                Some([&pair.left, &pair.right])
            }
            _ => None,
        }
    }

    /// Translates `pair` if it is `a * b + c * d`, and otherwise returns `None`.
    pub fn sum_of_two(&mut self, pair: &ExprBinary) -> Result<Option<Code>> {
        let factors = self.factors(&pair.left).zip(self.factors(&pair.right));
        let (BinOp::Add(_), Some((ab, cd))) = (pair.op, factors) else {
            return Ok(None);
        };
        let (native, tree) = Code::unzip(self.expressions(ab.into_iter().chain(cd))?);
        let (ab, cd) = tree.split_at(2);
        Ok(Some(Code {
            native: code!(pair.op.span()=> __loops::dot(#(#native),*)),
            tree: quote! {
                __loops::Node::Apply(__loops::Operator::Add, &[
                    __loops::Node::Apply(__loops::Operator::Mul, &[#(#ab),*]),
                    __loops::Node::Apply(__loops::Operator::Mul, &[#(#cd),*]),
                ])
            },
        }))
    }

    /// Translates an inner loop's `body` if it ends in `sum += a * b` and does not otherwise use
    /// `sum`. Every second trip keeps its factors for the next, so that two products share a
    /// reduction. Also returns the statements for before and after the loop, the second of which
    /// adds a product that is left over.
    pub fn running_sum(&mut self, body: &Block) -> Result<Option<(Code, [TokenStream; 2])>> {
        let Some((Stmt::Expr(Expr::Binary(last), _), earlier)) = body.stmts.split_last() else {
            return Ok(None);
        };
        let (BinOp::AddAssign(_), Some((number, Role::Variable, sum)), Expr::Binary(product)) =
            (last.op, self.find(&last.left), bare(&last.right))
        else {
            return Ok(None);
        };
        let rest = quote!(#(#earlier)* #product).to_string();
        let name = sum.to_string();
        let mut words = rest.split(|c: char| !(c.is_alphanumeric() || matches!(c, '_' | '#')));
        if !matches!(product.op, BinOp::Mul(_))
            || words.any(|word| word.trim_start_matches("r#") == name.trim_start_matches("r#"))
        {
            return Ok(None);
        }

        let at = last.op.span();
        let held = private_name("held", number);
        let body = self.scoped(|this| -> Result<Code> {
            let statements = earlier.iter().map(|statement| this.statement(statement));
            let (before, before_tree) = Code::unzip(statements.collect::<Result<_>>()?);
            let (native, tree) = Code::unzip(this.expressions([&*product.left, &product.right])?);
            let variable = quote!(__loops::Node::Variable(#number));
            Ok(Code {
                native: code!(at=> #(#before)* #sum = __loops::add_product(#sum, #(#native,)* &mut #held);),
                tree: quote! {
                    __loops::Node::Block(&[#(#before_tree,)* __loops::Node::Assign(
                        &#variable,
                        &__loops::Node::Apply(__loops::Operator::Add, &[
                            #variable,
                            __loops::Node::Apply(__loops::Operator::Mul, &[#(#tree),*]),
                        ]),
                    )])
                },
            })
        })?;
        let around = [
            code!(at=> let mut #held = None;),
            code!(at=> #sum = __loops::add_held(#sum, #held);),
        ];
        Ok(Some((body, around)))
    }
}
