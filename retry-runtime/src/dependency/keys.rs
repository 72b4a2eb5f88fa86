//! A bounded table of keys. Finding one, and making room for one, take constant time.

use core::hash::{BuildHasherDefault, Hasher};
use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

/// How many keys that cannot go are passed over before a search gives up. The next one goes on
/// from there.
const SEARCH: usize = 32;

/// Keys are given as hashes, so a long one takes no more room than a short one.
pub(super) struct Keys<T> {
    by_hash: HashMap<u64, Arc<T>, BuildHasherDefault<Hashed>>,
    /// Each key is in one of these, oldest first. The second has those that were in trouble when
    /// their turn came to go.
    untested: VecDeque<u64>,
    troubled: VecDeque<u64>,
}

impl<T> Keys<T> {
    pub fn new() -> Self {
        Self { by_hash: HashMap::default(), untested: VecDeque::new(), troubled: VecDeque::new() }
    }

    #[inline]
    pub fn get(&self, hash: u64) -> Option<&Arc<T>> {
        self.by_hash.get(&hash)
    }

    pub fn len(&self) -> usize {
        self.by_hash.len()
    }

    pub fn values(&self) -> impl Iterator<Item = &Arc<T>> {
        self.by_hash.values()
    }

    /// The key must be new.
    pub fn insert(&mut self, hash: u64, value: Arc<T>) {
        self.by_hash.insert(hash, value);
        self.untested.push_back(hash);
    }

    /// Removes a key that no call holds, and one that is as good as new if it can.
    pub fn evict(&mut self, is_as_new: impl Fn(&T) -> bool) -> Option<Arc<T>> {
        let is_idle = |hash: &u64| Arc::strong_count(&self.by_hash[hash]) == 1;
        let can_go = |hash: &u64| is_idle(hash) && is_as_new(&self.by_hash[hash]);
        let mut busy = 0;
        while busy < self.untested.len() {
            let hash = self.untested.pop_front()?;
            if can_go(&hash) {
                return self.by_hash.remove(&hash);
            } else if is_idle(&hash) {
                self.troubled.push_back(hash);
            } else {
                self.untested.push_back(hash);
                busy += 1;
                if busy > SEARCH {
                    return None;
                }
            }
        }
        let oldest = || self.troubled.iter().take(SEARCH);
        let Some(index) = oldest().position(can_go).or_else(|| oldest().position(is_idle)) else {
            self.troubled.rotate_left(SEARCH.min(self.troubled.len()));
            return None;
        };
        self.by_hash.remove(&self.troubled.remove(index)?)
    }
}

/// The hasher for what is a hash already.
#[derive(Default)]
struct Hashed(u64);

impl Hasher for Hashed {
    fn write(&mut self, bytes: &[u8]) {
        self.0 = bytes.iter().fold(self.0, |hash, &byte| (hash << 8) | u64::from(byte));
    }

    #[inline]
    fn write_u64(&mut self, hash: u64) {
        self.0 = hash;
    }

    #[inline]
    fn finish(&self) -> u64 {
        self.0
    }
}
