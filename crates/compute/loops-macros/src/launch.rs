//! The expansion of `parallel!`, `batch!`, `map!` and `filter!`.

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::quote;
use syn::spanned::Spanned;
use syn::{Error, Expr, Ident, Pat, Result, Stmt, parse2};

use crate::header::{Form, Header, Monoid};
use crate::invariant::bare;
use crate::translator::{Code, Role, Translator, code, private_name};

/// The block that replaces the macro: it evaluates the ranges, launches the loop and shapes the
/// result as the macro promises.
pub fn expand(runtime: &TokenTree, mut header: Header) -> Result<TokenStream> {
    let ranges: Vec<_> = (0..header.axes.len())
        .map(|axis| private_name("range", axis))
        .collect();
    if matches!(header.form, Form::Map | Form::Filter) {
        store_results(&mut header, &ranges)?;
    }
    let launch = launch(&header, &ranges)?;
    let here = Span::call_site();
    let all_ranges = quote!(&[#(#ranges.clone()),*]);
    let result = match header.form {
        Form::Parallel if header.reducers.is_empty() => code!(here=> #launch.map(|_| ())),
        Form::Parallel => code!(here=> #launch.map(__loops::Outcome::total)),
        Form::Batch => code!(here=> #launch.map(__loops::Outcome::rows)),
        Form::Map => code! {here=>
            match __loops::map_output(__on, #all_ranges) {
                Ok(mut __values) => #launch.map(|_| __values),
                Err(__error) => Err(__error),
            }
        },
        Form::Filter => code! {here=>
            match __loops::filter_outputs(__on, #all_ranges) {
                Ok((mut __values, mut __kept)) => {
                    #launch.and_then(|_| __loops::compact(__on, &__values, __kept))
                }
                Err(__error) => Err(__error),
            }
        },
    };
    let on = &header.on;
    let bounds = header.axes.iter().map(|(_, range)| range);
    Ok(code! {here=> {
        #[allow(unused_imports)]
        use #runtime::__private::{self as __loops, Readable as _, ReadableSlice as _, Writable as _};
        let __on: &#runtime::Loops = &#on;
        #(let #ranges: ::std::ops::Range<usize> = #bounds;)*
        #[allow(unused, clippy::all)]
        let __result = #result;
        __result
    }})
}

/// Turns the value of the body into an assignment at the iteration's position in `__values`, and
/// for a filter marks that position in `__kept`.
fn store_results(header: &mut Header, ranges: &[Ident]) -> Result<()> {
    let at = header.body.span();
    let mut position = quote!();
    let mut lets = quote!();
    for (axis, ((pattern, _), range)) in header.axes.iter_mut().zip(ranges).enumerate() {
        let index = private_name("index", axis);
        lets.extend(quote!(let #pattern = #index;));
        *pattern = syn::parse_quote!(#index);
        position = match axis {
            0 => quote!(#index - #range.start),
            _ => quote!((#position) * #range.len() + (#index - #range.start)),
        };
    }
    let mut statements = header.body.stmts.clone();
    header.body = parse2(match (header.form, statements.pop()) {
        (Form::Map, Some(Stmt::Expr(value, None))) => {
            code!(at=> { #lets #(#statements)* __values[#position] = #value; })
        }
        (Form::Filter, Some(Stmt::Expr(Expr::If(choice), None)))
            if choice.else_branch.is_none() =>
        {
            let condition = choice.cond;
            let value = choice.then_branch;
            code! {at=> {
                #lets #(#statements)*
                if #condition {
                    __values[#position] = #value;
                    __kept[#position] = 1;
                }
            }}
        }
        (Form::Map, _) => return Err(Error::new(at, "the body of `map!` must end in a value")),
        _ => {
            let message = "the body of `filter!` must end in `if condition { value }`";
            return Err(Error::new(at, message));
        }
    })?;
    Ok(())
}

/// The native identity of a reducer, the statement that defines its operation, and its `Reducer`.
fn reducer(
    this: &mut Translator,
    position: usize,
    monoid: &Monoid,
    at: Span,
) -> Result<[TokenStream; 3]> {
    let (identity, operation) = match monoid {
        Monoid::Sum => (
            this.constant(code!(at=> __loops::zero())),
            code!(at=> |a, b| a + b),
        ),
        Monoid::Product => (
            this.constant(code!(at=> __loops::one())),
            code!(at=> |a, b| a * b),
        ),
        Monoid::Custom(identity, operation) => match bare(operation) {
            Expr::Closure(closure) => (this.expression(identity)?, quote!(#closure)),
            helper => (
                this.expression(identity)?,
                code!(at=> |__a, __b| #helper(__a, __b)),
            ),
        },
    };
    let closure: syn::ExprClosure = parse2(operation)?;
    let parameters: Vec<&Pat> = closure.inputs.iter().collect();
    if parameters.len() != 2 {
        let message = "a reducer's operation takes two values";
        return Err(Error::new_spanned(&closure.inputs, message));
    }
    let (patterns, Code { native, tree }) =
        this.function(parameters, |this| this.expression(&closure.body))?;
    let name = private_name("combine", position);
    let identity_tree = identity.tree;
    Ok([
        identity.native,
        code! {at=>
            let #name = __loops::operation(#[inline(always)] move |__faults, #(#patterns),*| #native);
        },
        quote!(__loops::Reducer { identity: #identity_tree, operation: #tree }),
    ])
}

/// The call that launches the loop, with its static tree and its native closures. It is an
/// expression of type `Result<Outcome<_>>`.
fn launch(header: &Header, ranges: &[Ident]) -> Result<TokenStream> {
    let mut this = Translator::default();
    let mut identities = Vec::new();
    let mut operations = Vec::new();
    let mut reducers = Vec::new();
    this.is_values_only = true;
    for (position, (name, monoid)) in header.reducers.iter().enumerate() {
        let [identity, operation, tree] = reducer(&mut this, position, monoid, name.span())?;
        identities.push(identity);
        operations.push(operation);
        reducers.push(tree);
    }
    this.is_values_only = false;

    let totals: Vec<_> = (header.reducers.iter().enumerate())
        .map(|(position, (name, monoid))| {
            let role = Role::Reducer(position, matches!(monoid, Monoid::Product));
            this.declare(name, role).1
        })
        .collect();
    let patterns = header.axes.iter().map(|(pattern, _)| pattern);
    let (indices, Code { native, tree }) =
        this.function(patterns, |this| this.block(&header.body))?;
    let (faults, scope) = this.tables();
    let (bindings, operands) = this.bindings();

    let numbered = |stem| (0..totals.len()).map(|at| private_name(stem, at)).collect();
    let [left, right, combine]: [Vec<_>; 3] = ["left", "right", "combine"].map(numbered);
    let is_batch = header.form == Form::Batch;
    Ok(code! {Span::call_site()=> ({
        #faults
        static __LOOP: __loops::Loop = __loops::Loop {
            file: ::std::file!(),
            line: ::std::line!(),
            scope: #scope,
            is_batch: #is_batch,
            reducers: &[#(#reducers),*],
            iteration: #tree,
        };
        #bindings
        #(#operations)*
        __loops::launch(
            __on,
            &__LOOP,
            [#(#ranges.clone()),*],
            &[#(#operands),*],
            move |__faults| (#(#identities,)*),
            move |__faults, (#(#left,)*), (#(#right,)*)| (#(#combine(__faults, #left, #right),)*),
            #[inline(always)]
            move |__faults, (#(mut #totals,)*), [#(#indices),*]| {
                let () = #native;
                (#(#totals,)*)
            },
        )
    })})
}
