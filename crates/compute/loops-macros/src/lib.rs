//! The front end of the loop compiler. Use it through the macros of `proofmill-loops`.
//!
//! One walk over a body gives two things that agree by construction: a native closure, through
//! which rustc checks the types, and a static tree, from which kernels are printed at run time.

mod expression;
mod header;
mod helper;
mod invariant;
mod launch;
mod place;
mod products;
mod statement;
mod translator;

use proc_macro2::{TokenStream, TokenTree};
use syn::parse::{ParseStream, Parser};
use syn::{Ident, Result};

/// Takes the path of the run-time crate, the name of the macro that the user wrote, and its input.
#[proc_macro]
pub fn compile(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    let expand = |input: ParseStream<'_>| -> Result<TokenStream> {
        let runtime: TokenTree = input.parse()?;
        let form: Ident = input.parse()?;
        if form == "helpers" {
            return helper::expand(&runtime, input);
        }
        launch::expand(&runtime, header::Header::parse(&form, input)?)
    };
    (expand.parse(input))
        .unwrap_or_else(syn::Error::into_compile_error)
        .into()
}
