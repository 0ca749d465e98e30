//! Compares each operation with arkworks on every back end.

mod arithmetic;
mod uploads;
