//! Compares the MSM with arkworks on every back end.

mod cases;
mod combine;
mod cpu;
mod cuda_text;
mod invalid;
mod memory;
mod methods;
mod multiples;
mod other_cards;
mod paths;
mod roots;
mod scalarmul;

mod sums;
