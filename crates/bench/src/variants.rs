//! The MSM settings that a benchmark compares.

use std::collections::BTreeMap;

use proofmill_msm::{Method, Options, Plan};

#[derive(clap::Args)]
pub(crate) struct Variants {
    /// auto, cuzk, wlc, wlc-homogeneous, input-balanced, dbc, binary, window, pippenger-1, pippenger-4
    /// or pippenger-4-local; a list gives a case for each
    #[arg(long, default_value = "auto", value_delimiter = ',')]
    method: Vec<Method>,
    /// Manual MSM settings such as window=16,affine=2; repeat the flag to compare several
    #[arg(
        long,
        value_name = "SETTINGS",
        default_value = "",
        hide_default_value = true
    )]
    plan: Vec<Plan>,
    /// Precompute no multiples of the bases
    #[arg(long)]
    no_table: bool,
}

/// The settings of a case, in words.
pub(crate) type Settings = BTreeMap<&'static str, String>;

impl Variants {
    /// Each method under each plan, with the words for whatever is not the default.
    pub fn each(&self) -> impl Iterator<Item = (Options, Settings)> {
        let variant = |method: Method, plan: &Plan| {
            let mut options = Options::default().method(method).plan(plan.clone());
            let mut words = Settings::new();
            if method != Method::Auto {
                words.insert("method", method.to_string());
            }
            if *plan != Plan::default() {
                words.insert("plan", plan.to_string());
            }
            if self.no_table {
                options = options.no_table();
                words.insert("table", "no-table".into());
            }
            (options, words)
        };
        (self.method.iter())
            .flat_map(move |method| self.plan.iter().map(move |plan| variant(*method, plan)))
    }
}
