//! The expansion of `helpers!`.
//!
//! Each function is kept, and joined by a type of the same name whose one method describes it to a
//! loop. A `use` of that name brings both.

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::quote;
use syn::parse::ParseStream;
use syn::{Error, FnArg, ItemFn, Result};

use crate::translator::{Code, Translator, code};

/// Expands each function of `input`. `runtime` is the path of the run-time crate.
pub fn expand(runtime: &TokenTree, input: ParseStream<'_>) -> Result<TokenStream> {
    let mut items = TokenStream::new();
    while !input.is_empty() {
        items.extend(helper(runtime, &input.parse()?)?);
    }
    Ok(items)
}

fn helper(runtime: &TokenTree, function: &ItemFn) -> Result<TokenStream> {
    let ItemFn {
        attrs,
        vis,
        sig,
        block,
    } = function;
    let parameters = sig.inputs.iter().map(|input| match input {
        FnArg::Typed(parameter) => Ok((&*parameter.pat, &parameter.ty)),
        FnArg::Receiver(_) => Err(Error::new_spanned(input, "a helper is a free function")),
    });
    let (patterns, types): (Vec<_>, Vec<_>) = parameters.collect::<Result<_>>()?;

    let mut translator = Translator::default();
    translator.is_values_only = true;
    let (patterns, Code { native, tree }) =
        translator.function(patterns, |this| this.block(block))?;
    let (faults, scope) = translator.tables();
    let (bindings, operands) = translator.bindings();

    let name = &sig.ident;
    let output = &sig.output;
    let statements = &block.stmts;
    let (generics, _, bounds) = sig.generics.split_for_impl();
    let described = code! {Span::call_site()=>
        #[doc(hidden)]
        #[allow(dead_code, non_camel_case_types)]
        #vis struct #name {}

        #[allow(dead_code, unused, clippy::all)]
        impl #name {
            #[doc(hidden)]
            #[inline]
            pub fn written_with_helpers #generics() -> (
                #runtime::__private::Operand<'static>,
                impl Fn(&#runtime::__private::Faults, #(#types),*) #output + Copy + Sync,
            ) #bounds {
                use #runtime::__private as __loops;
                #faults
                static __HELPER: __loops::Helper = __loops::Helper { scope: #scope, function: #tree };
                #bindings
                (
                    __loops::helper(&__HELPER, ::std::vec![#(#operands.to_constant()),*]),
                    #[inline(always)]
                    move |__faults: &__loops::Faults, #(#patterns: #types),*| #native,
                )
            }
        }
    };
    Ok(quote! {
        #(#attrs)*
        #[allow(dead_code, clippy::needless_range_loop, clippy::manual_memcpy)]
        #vis #sig {
            #[allow(unused_imports)]
            use #runtime::__private::select;
            #(#statements)*
        }
        #described
    })
}
