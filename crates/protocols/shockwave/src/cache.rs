//! The commitment to an index in the user's cache, so that a circuit is committed to only once.
//!
//! An entry is the crown of the index's tree, which gives the key and the top of every path. The
//! codewords are left out: they take over 2 KiB for each entry of the fullest matrix, and encoding
//! them is quicker than reading them. Nothing here depends on a witness.

use ark_ff::BigInteger;
use proofmill_arith::{Scalar, as_bytes};
use proofmill_device::Cache;
use proofmill_merkle::Digest;

use crate::entries::Entries;
use crate::opening::commitment::LOG_CROWN;
use crate::transcript::Transcript;

/// It must change with anything that changes the tree of an index.
const FORMAT: &str = "proofmill shockwave, the crown of an index of version 2";

/// Whether an index may come from the user's cache, and goes there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Caching {
    /// It is computed, and nothing is stored.
    Off,
    /// It is computed only if the cache lacks it.
    On,
}

/// The place of one circuit in the cache, or none if there is no cache to use.
pub(crate) struct CachedCrown(Option<(Cache, String)>);

impl CachedCrown {
    /// The name is a hash of what is committed to. One of the circuit's file could be that of other
    /// contents, if the file were rewritten meanwhile.
    pub fn of<F: Scalar>(entries: &Entries<F>, caching: Caching) -> Self {
        let cache = Cache::of_user("indexes").filter(|_| caching == Caching::On);
        Self(cache.map(|cache| {
            let mut hash = Transcript::new(FORMAT);
            hash.absorb("field", &F::MODULUS.to_bytes_le());
            hash.absorb("sizes", as_bytes(&entries.sizes));
            hash.absorb("lists", as_bytes(&entries.lists));
            hash.absorb("table", as_bytes(&entries.table));
            (cache, hash.challenge::<F>("name").to_string())
        }))
    }

    pub fn get(&self) -> Option<Vec<Digest>> {
        let (cache, name) = self.0.as_ref()?;
        let bytes = cache.get(FORMAT, name)?;
        let is_whole = bytes.len() == size_of::<Digest>() << LOG_CROWN;
        is_whole.then(|| bytes.as_chunks().0.to_vec())
    }

    pub fn put(&self, crown: &[Digest]) {
        if let Some((cache, name)) = &self.0 {
            cache.put(FORMAT, name, crown.as_flattened());
        }
    }

    /// Has the next prover compute the crown again, since a faulty device may have made this one.
    pub fn forget(&self) {
        self.put(&[]);
    }
}
