//! Parameters from each library's own setup, and proofs put to its verifier. The tests of Sapling
//! are beside its example.

mod files;
mod with_bellman;
mod with_bellperson;
