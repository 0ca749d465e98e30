//! The macros that users write.

/// Runs the iterations of a `for` loop in parallel.
///
/// `parallel!(on, for i in 0..n { .. })` gives a `Result<()>`. Two or three ranges, as in
/// `for (row, i) in (0..rows, 0..n)`, are still one launch.
///
/// Reducers come before the loop: `name = Sum`, `name = Product` or
/// `name = Reduce(identity, |a, b| ..)`. The result is then a [`Pending`](crate::Pending) of the
/// total, or of a tuple of the totals. An operation must be associative and commutative, and its
/// identity must change nothing: each back end combines the terms in an order of its own.
#[macro_export]
macro_rules! parallel {
    ($($input:tt)*) => { $crate::__private::compile!($crate parallel $($input)*) };
}

/// Like [`parallel!`], with separate totals for each value of the first of several indices. The
/// result is a [`Pending`](crate::Pending) of a `Vec` of them.
#[macro_export]
macro_rules! batch {
    ($($input:tt)*) => { $crate::__private::compile!($crate batch $($input)*) };
}

/// A new vector of the values of a loop's body: `map!(on, for i in 0..n { a[i] * b[i] })`. With
/// several ranges, the last index changes fastest.
#[macro_export]
macro_rules! map {
    ($($input:tt)*) => { $crate::__private::compile!($crate map $($input)*) };
}

/// A new vector of the values, in order, of a body that ends in `if condition { value }`. It waits
/// for the loop, to learn the length.
#[macro_export]
macro_rules! filter {
    ($($input:tt)*) => { $crate::__private::compile!($crate filter $($input)*) };
}

/// A new vector of the running totals of a body's values, each including its own:
/// `scan!(on, Sum, for i in 0..n { a[i] })`.
///
/// The operation is `Sum`, `Product` or `|earlier, later| ..`, and need only be associative.
#[macro_export]
macro_rules! scan {
    ($on:expr, Sum, $($body:tt)*) => { $crate::scan!($on, |a, b| a + b, $($body)*) };
    ($on:expr, Product, $($body:tt)*) => { $crate::scan!($on, |a, b| a * b, $($body)*) };
    ($on:expr, |$earlier:pat_param, $later:pat_param| $combined:expr, $($body:tt)*) => {{
        let on: &$crate::Loops = &$on;
        $crate::map!(on, $($body)*).and_then(|values| $crate::__private::scan_levels(
            values,
            &|__level| $crate::map!(on, for __chunk in 0..__level.len() / $crate::__private::CHUNK {
                let __first = __chunk * $crate::__private::CHUNK;
                let mut __total = __level[__first];
                for __step in 1..$crate::__private::CHUNK {
                    let $earlier = __total;
                    let $later = __level[__first + __step];
                    __total = $combined;
                }
                __total
            }),
            &|__level, __before, __chunks, __width| $crate::parallel!(on, for __chunk in __chunks {
                let __first = __chunk * $crate::__private::CHUNK;
                let mut __total = __before[__chunk.max(1) - 1];
                for __step in 0..__width {
                    let __value = __level[__first + __step];
                    let $earlier = __total;
                    let $later = __value;
                    __total = if __first + __step == 0 { __value } else { $combined };
                    __level[__first + __step] = __total;
                }
            }),
        ))
    }};
}

/// Defines functions that loops may call, and so may any other code. They take and return values,
/// and may hold whatever a loop's body may, but vectors.
#[macro_export]
macro_rules! helpers {
    ($($input:tt)*) => { $crate::__private::compile! { $crate helpers $($input)* } };
}
