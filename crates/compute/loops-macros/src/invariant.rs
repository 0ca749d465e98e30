//! What an expression's tokens tell: whether it varies within a loop, and whether it is constant.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use quote::ToTokens;
use syn::spanned::Spanned;
use syn::{BinOp, Expr};

use crate::translator::code;

/// `expression` without parentheses, the invisible ones of a macro's argument included.
pub fn bare(expression: &Expr) -> &Expr {
    match expression {
        Expr::Paren(inner) => bare(&inner.expr),
        Expr::Group(inner) => bare(&inner.expr),
        _ => expression,
    }
}

/// Whether `test` holds for some token at any depth, given the tokens before and after it.
fn any_token(
    tokens: TokenStream,
    test: &impl Fn(&[TokenTree], &TokenTree, Option<&TokenTree>) -> bool,
) -> bool {
    let tokens: Vec<_> = tokens.into_iter().collect();
    tokens.iter().enumerate().any(|(at, token)| {
        test(&tokens[..at], token, tokens.get(at + 1))
            || matches!(token, TokenTree::Group(group) if any_token(group.stream(), test))
    })
}

fn is_mark(token: Option<&TokenTree>, mark: char) -> bool {
    matches!(token, Some(TokenTree::Punct(found)) if found.as_char() == mark)
}

/// Whether `expression` uses a variable for whose name `is_local` holds.
pub fn mentions(expression: &Expr, is_local: &dyn Fn(&str) -> bool) -> bool {
    any_token(expression.to_token_stream(), &|before, token, after| {
        let back = |steps: usize| before.iter().rev().nth(steps);
        let is_member = is_mark(back(0), '.') && !is_mark(back(1), '.');
        let is_in_path = is_mark(back(0), ':') && is_mark(back(1), ':') || is_mark(after, ':');
        matches!(token, TokenTree::Ident(name) if is_local(&name.to_string()))
            && !(is_member || is_in_path)
    })
}

/// Whether `expression` indexes something, which may be a vector on the device.
pub fn has_index(expression: &Expr) -> bool {
    any_token(expression.to_token_stream(), &|before, token, _| {
        matches!(token, TokenTree::Group(group) if group.delimiter() == Delimiter::Bracket)
            && matches!(
                before.last(),
                Some(TokenTree::Ident(_) | TokenTree::Group(_))
            )
    })
}

/// Whether operators alone join `expression` from leaves for which `is_leaf` holds.
fn is_made_of(expression: &Expr, is_leaf: fn(&Expr) -> bool) -> bool {
    match bare(expression) {
        Expr::Binary(pair) => is_made_of(&pair.left, is_leaf) && is_made_of(&pair.right, is_leaf),
        Expr::Unary(single) => is_made_of(&single.expr, is_leaf),
        Expr::Cast(cast) => is_made_of(&cast.expr, is_leaf),
        leaf => is_leaf(leaf),
    }
}

/// Whether `expression` holds only literals and names in capitals. Such a value is printed into the
/// kernel's text instead of being passed as an argument.
pub fn is_constant(expression: &Expr) -> bool {
    is_made_of(expression, |leaf| match leaf {
        Expr::Lit(_) => true,
        Expr::Path(path) => (path.path.segments.last())
            .is_some_and(|last| !last.ident.to_string().contains(char::is_lowercase)),
        _ => false,
    })
}

/// Whether two copies of `expression` surely have one type and value, and so can share an operand.
/// A literal's type depends on its use.
pub fn is_repeatable(expression: &Expr) -> bool {
    is_made_of(expression, |leaf| match leaf {
        Expr::Path(path) => path.path.get_ident().is_some(),
        Expr::Field(member) => is_repeatable(&member.base),
        _ => false,
    })
}

/// Whether evaluating `expression` once more, as a prefetch does, can neither fail nor change
/// anything.
pub fn is_harmless(expression: &Expr) -> bool {
    let is_name = |leaf: &Expr| matches!(leaf, Expr::Lit(_) | Expr::Path(_)) || is_repeatable(leaf);
    let text = expression.to_token_stream().to_string();
    is_made_of(expression, is_name) && !text.contains(['/', '%', '='])
}

/// Whether the operators at the top of `expression` include a division, which must stay under the
/// conditions that guard it.
pub fn divides(expression: &Expr) -> bool {
    match bare(expression) {
        Expr::Binary(pair) => {
            matches!(pair.op, BinOp::Div(_) | BinOp::Rem(_))
                || divides(&pair.left)
                || divides(&pair.right)
        }
        Expr::Cast(cast) => divides(&cast.expr),
        Expr::Unary(single) => divides(&single.expr),
        _ => false,
    }
}

/// `expression` with the sums, differences and products at its top made to wrap, as in the loop.
/// Otherwise `len - 1` would panic before a loop over `0..len` that has nothing to do.
pub fn wrapping(expression: &Expr) -> TokenStream {
    let Expr::Binary(pair) = bare(expression) else {
        return bare(expression).to_token_stream();
    };
    let at = pair.op.span();
    let function = match pair.op {
        BinOp::Add(_) => code!(at=> add),
        BinOp::Sub(_) => code!(at=> sub),
        BinOp::Mul(_) => code!(at=> mul),
        _ => return pair.to_token_stream(),
    };
    let left = wrapping(&pair.left);
    let right = wrapping(&pair.right);
    code!(at=> __loops::#function(#left, #right))
}

/// `tokens` as a person would space them.
pub fn text_of(tokens: &impl ToTokens) -> String {
    let text = tokens.to_token_stream().to_string();
    let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
    [(" [", "["), (" . ", "."), (" :: ", "::"), (" ,", ",")]
        .iter()
        .fold(text, |text, (loose, tight)| text.replace(loose, tight))
}
