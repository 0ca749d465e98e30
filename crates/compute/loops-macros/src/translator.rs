//! The state of one body's translation: its variables, and what it takes from outside.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::spanned::Spanned;
use syn::{Expr, Ident};

use crate::header::name_of;
use crate::invariant::{self, text_of};

/// Like `quote!`, for tokens that a user's code cannot name but whose errors point at `$at`.
macro_rules! code {
    ($at:expr => $($tokens:tt)*) => {{
        let span = $crate::translator::private_span($at);
        quote::quote_spanned!(span=> $($tokens)*)
    }};
}
pub(crate) use code;

pub fn private_span(at: Span) -> Span {
    Span::mixed_site().located_at(at)
}

/// A name that only generated code can use.
pub fn private_name(stem: &str, number: usize) -> Ident {
    format_ident!("__{stem}{number}", span = Span::mixed_site())
}

/// One piece of a body, as Rust code for the CPU and as a tree from which kernels are printed.
#[derive(Clone)]
pub struct Code {
    pub native: TokenStream,
    /// An expression of type `Node`.
    pub tree: TokenStream,
}

impl Code {
    pub fn unit() -> Self {
        Self {
            native: quote!(()),
            tree: quote!(__loops::Node::Tuple(&[])),
        }
    }

    pub fn unzip(pieces: Vec<Self>) -> (Vec<TokenStream>, Vec<TokenStream>) {
        (pieces.into_iter())
            .map(|piece| (piece.native, piece.tree))
            .unzip()
    }
}

/// What a name in scope stands for.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Variable,
    /// The counter of an inner loop.
    Counter,
    /// The reducer at this position, and whether it takes `*=` rather than `+=`.
    Reducer(usize, bool),
}

/// Something from outside the body. Each is evaluated once, before the loop.
pub enum Operand {
    Value {
        code: TokenStream,
        is_constant: bool,
    },
    /// What is indexed: a vector, a slice, an array or a list of vectors.
    Storage { code: Box<Expr>, is_written: bool },
    /// The call that describes a helper.
    Helper(TokenStream),
}

#[derive(Default)]
pub struct Translator {
    /// The names in scope with their numbers, innermost last.
    scope: Vec<(String, usize, Role)>,
    /// The name of every variable, by number.
    names: Vec<String>,
    pub operands: Vec<Operand>,
    faults: Vec<TokenStream>,
    /// Set in helpers and reducers' operations, which see no vectors.
    pub is_values_only: bool,
}

impl Translator {
    /// Runs `work`, and then forgets the names that it declared.
    pub fn scoped<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let depth = self.scope.len();
        let result = work(self);
        self.scope.truncate(depth);
        result
    }

    /// The number of a variable that the body cannot name.
    pub fn temporary(&mut self) -> usize {
        self.names.push(String::new());
        self.names.len() - 1
    }

    /// Brings `name` into scope, and returns its number and its native name. All native names have
    /// one hygiene, so rustc resolves them exactly as [`Translator::find`] does.
    pub fn declare(&mut self, name: &Ident, role: Role) -> (usize, Ident) {
        let number = self.names.len();
        self.names.push(name.to_string());
        self.scope.push((name.to_string(), number, role));
        (number, native_name(name))
    }

    fn find_name(&self, name: &str) -> Option<(usize, Role)> {
        // To the compiler, `r#i` and `i` are one name.
        let name = name.trim_start_matches("r#");
        let found = (self.scope.iter()).rfind(|(known, ..)| known.trim_start_matches("r#") == name);
        found.map(|&(_, number, role)| (number, role))
    }

    /// The variable that `expression` names, with its native name.
    pub fn find(&self, expression: &Expr) -> Option<(usize, Role, Ident)> {
        let name = name_of(expression)?;
        let (number, role) = self.find_name(&name.to_string())?;
        Some((number, role, native_name(name)))
    }

    /// Marks the name that was declared last as a counter.
    pub fn count_with_last(&mut self) {
        if let Some((_, _, role)) = self.scope.last_mut() {
            *role = Role::Counter;
        }
    }

    /// The native name of the innermost counter, if `expression` uses it.
    pub fn counter_in(&self, expression: &Expr) -> Option<Ident> {
        let (name, number, _) = self.scope.iter().rfind(|known| known.2 == Role::Counter)?;
        let is_used = self.find_name(name)?.0 == *number
            && invariant::mentions(expression, &|used| used == name);
        syn::parse_str(name)
            .ok()
            .filter(|_| is_used)
            .map(|name| native_name(&name))
    }

    /// Whether `expression` uses a name that the loop declares, and so may differ between
    /// iterations.
    pub fn varies(&self, expression: &Expr) -> bool {
        invariant::mentions(expression, &|name| self.find_name(name).is_some())
    }

    /// Registers `operand`, and returns its number.
    pub fn add(&mut self, operand: Operand) -> usize {
        self.operands.push(operand);
        self.operands.len() - 1
    }

    /// A value that is part of the kernel's text. The native code spells it out again, so that
    /// rustc can fold it too.
    pub fn constant(&mut self, code: TokenStream) -> Code {
        let at = code.span();
        let repeated = code.clone();
        let number = self.add(Operand::Value {
            code,
            is_constant: true,
        });
        let name = private_name("operand", number);
        Code {
            native: code!(at=> __loops::constant(#name, #repeated)),
            tree: quote!(__loops::Node::Operand(#number)),
        }
    }

    /// Evaluates `expression`, which does not vary, before the loop.
    pub fn hoist(&mut self, expression: &Expr) -> Code {
        if invariant::is_constant(expression) {
            return self.constant(invariant::bare(expression).to_token_stream());
        }
        let code = invariant::wrapping(expression);
        let text = code.to_string();
        let earlier = self.operands.iter().position(
            |operand| matches!(operand, Operand::Value { code, .. } if code.to_string() == text),
        );
        let number = match earlier.filter(|_| invariant::is_repeatable(expression)) {
            Some(number) => number,
            None => self.add(Operand::Value {
                code,
                is_constant: false,
            }),
        };
        let mut name = private_name("operand", number);
        name.set_span(private_span(expression.span()));
        Code {
            native: name.into_token_stream(),
            tree: quote!(__loops::Node::Operand(#number)),
        }
    }

    /// Registers a place where the body can go wrong. Returns its number, and the native expression
    /// through which the fault is reported.
    pub fn fault(&mut self, expression: &impl ToTokens, cause: &str) -> (usize, TokenStream) {
        let at = expression.span().unwrap();
        let file = at.file();
        let line = at.line() as u32;
        let code = text_of(expression);
        let number = self.faults.len();
        let cause = format_ident!("{cause}");
        self.faults.push(quote! {
            __loops::Fault { file: #file, line: #line, code: #code, cause: __loops::Cause::#cause }
        });
        let guard = code!(Span::call_site()=> __faults.guard(&__FAULTS[#number]));
        (number, guard)
    }

    /// The item `__FAULTS`, and an expression of type `Scope`.
    pub fn tables(&self) -> (TokenStream, TokenStream) {
        let names = &self.names;
        let faults = &self.faults;
        let count = self.faults.len();
        (
            quote!(static __FAULTS: [__loops::Fault; #count] = [#(#faults),*];),
            quote!(__loops::Scope { names: &[#(#names),*], faults: &__FAULTS }),
        )
    }

    /// The statements that evaluate the operands, and an `Operand` for each. Values come first, so
    /// that they may look at a vector that the loop then borrows for writing. Constants come last,
    /// since native code names them again and no operand may change them in between.
    pub fn bindings(&self) -> (TokenStream, Vec<TokenStream>) {
        let mut values = TokenStream::new();
        let mut borrows = TokenStream::new();
        let mut constants = TokenStream::new();
        let mut described = Vec::new();
        for (number, operand) in self.operands.iter().enumerate() {
            let name = private_name("operand", number);
            let description = private_name("described", number);
            match operand {
                Operand::Value { code, is_constant } => {
                    let statements = if *is_constant {
                        &mut constants
                    } else {
                        &mut values
                    };
                    statements.extend(code!(code.span()=> let #name = #code;));
                    let mut name = name;
                    name.set_span(private_span(code.span()));
                    described.push(code!(code.span()=> __loops::value(&#name, #is_constant)));
                    continue;
                }
                Operand::Helper(call) => values.extend(quote!(let (#description, #name) = #call;)),
                Operand::Storage { code, is_written } => {
                    let method = if *is_written {
                        code!(code.span()=> write_in_loop)
                    } else {
                        code!(code.span()=> read_in_loop)
                    };
                    borrows.extend(
                        code!(code.span()=> let (#description, #name) = (#code).#method(__on);),
                    );
                }
            }
            described.push(description.into_token_stream());
        }
        (quote!(#values #borrows #constants), described)
    }
}

fn native_name(name: &Ident) -> Ident {
    let mut native = name.clone();
    native.set_span(private_span(name.span()));
    native
}
