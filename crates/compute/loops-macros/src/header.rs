//! The arguments of a loop macro: where it runs, its reducers, its ranges and its body.

use syn::parse::ParseStream;
use syn::punctuated::Punctuated;
use syn::{Block, Error, Expr, Ident, Pat, Result, Token};

use crate::invariant::bare;

const MOST_RANGES: usize = 3;
const MOST_REDUCERS: usize = 8;

/// Which macro the user wrote.
#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Parallel,
    Batch,
    Map,
    Filter,
}

/// How a reducer combines its terms: an associative operation and its identity.
pub enum Monoid {
    Sum,
    Product,
    /// An identity, and a closure or the path of a helper.
    Custom(Box<Expr>, Box<Expr>),
}

/// The parsed arguments of one loop macro.
pub struct Header {
    pub form: Form,
    /// The `Loops` that runs the loop.
    pub on: Expr,
    pub reducers: Vec<(Ident, Monoid)>,
    /// Each index's pattern and range, outermost first.
    pub axes: Vec<(Pat, Expr)>,
    pub body: Block,
}

impl Header {
    pub fn parse(name: &Ident, input: ParseStream<'_>) -> Result<Self> {
        let form = match name.to_string().as_str() {
            "batch" => Form::Batch,
            "map" => Form::Map,
            "filter" => Form::Filter,
            _ => Form::Parallel,
        };
        let arguments = Punctuated::<Expr, Token![,]>::parse_terminated(input)?;
        let arguments: Vec<_> = arguments.iter().map(bare).collect();
        let [on, reducers @ .., Expr::ForLoop(outer)] = arguments.as_slice() else {
            let usage = format!("write `{name}!(on, for i in 0..n {{ .. }})`");
            return Err(input.error(usage));
        };
        let axes: Vec<_> = match (&*outer.pat, bare(&outer.expr)) {
            (Pat::Tuple(indices), Expr::Tuple(ranges))
                if indices.elems.len() == ranges.elems.len() =>
            {
                (indices.elems.iter().cloned().zip(ranges.elems.clone())).collect()
            }
            (index, range) => vec![(index.clone(), range.clone())],
        };
        let problem = match (form, reducers.len(), axes.len()) {
            (_, _, count) if count == 0 || count > MOST_RANGES => {
                "a loop has one, two or three ranges; merge two, or count one in an inner `for`"
            }
            (_, count, _) if count > MOST_REDUCERS => {
                "a loop has at most 8 reducers; reduce an array instead"
            }
            (Form::Map | Form::Filter, 1.., _) => "only `parallel!` and `batch!` take reducers",
            (Form::Batch, 0, _) | (Form::Batch, _, 1) => {
                "`batch!` needs a reducer and two or three ranges; otherwise use `parallel!`"
            }
            _ => {
                return Ok(Self {
                    form,
                    on: (*on).clone(),
                    reducers: (reducers.iter().copied().map(reducer)).collect::<Result<_>>()?,
                    axes,
                    body: outer.body.clone(),
                });
            }
        };
        Err(Error::new_spanned(&outer.expr, problem))
    }
}

/// The name that `expression` consists of, if that is all it is.
pub fn name_of(expression: &Expr) -> Option<&Ident> {
    match bare(expression) {
        Expr::Path(path) if path.qself.is_none() => path.path.get_ident(),
        _ => None,
    }
}

/// Parses a declaration such as `total = Sum`.
fn reducer(declaration: &Expr) -> Result<(Ident, Monoid)> {
    let is = |expression: &Expr, word: &str| name_of(expression).is_some_and(|name| name == word);
    let parsed = || {
        let Expr::Assign(assignment) = declaration else {
            return None;
        };
        let monoid = match bare(&assignment.right) {
            right if is(right, "Sum") => Monoid::Sum,
            right if is(right, "Product") => Monoid::Product,
            Expr::Call(call) if is(&call.func, "Reduce") && call.args.len() == 2 => {
                Monoid::Custom(call.args[0].clone().into(), call.args[1].clone().into())
            }
            _ => return None,
        };
        Some((name_of(&assignment.left)?.clone(), monoid))
    };
    let usage =
        "a reducer is `name = Sum`, `name = Product` or `name = Reduce(identity, |a, b| ..)`";
    parsed().ok_or_else(|| Error::new_spanned(declaration, usage))
}
