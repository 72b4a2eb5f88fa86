//! What the client sends, receives and keeps.

use retry_runtime::DependencySettings;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Item {
    pub id: u32,
    pub name: String,
}

#[derive(Serialize, Deserialize)]
pub struct Page {
    pub items: Vec<Item>,
    /// The cursor of the next page, if there is one.
    pub next: Option<String>,
}

/// The server's reply to a batch. It had no time for the items whose ids are in neither list.
#[derive(Default, Serialize, Deserialize)]
pub struct Receipt {
    pub stored: Vec<u32>,
    pub rejected: Vec<u32>,
}

/// Items to store, by what has become of them so far.
#[derive(Debug, Default)]
pub struct Batch {
    pub pending: Vec<Item>,
    pub stored: Vec<Item>,
    /// The server found these invalid, so sending them again would not help.
    pub rejected: Vec<Item>,
}

impl Batch {
    pub fn new(items: impl IntoIterator<Item = Item>) -> Self {
        Self { pending: items.into_iter().collect(), ..Self::default() }
    }

    /// Moves the items that the receipt names out of `pending`, and says how many there were.
    pub(super) fn settle(&mut self, receipt: &Receipt) -> usize {
        let sent = self.pending.len();
        for item in std::mem::take(&mut self.pending) {
            if receipt.stored.contains(&item.id) {
                self.stored.push(item);
            } else if receipt.rejected.contains(&item.id) {
                self.rejected.push(item);
            } else {
                self.pending.push(item);
            }
        }
        sent - self.pending.len()
    }
}

#[derive(Clone, Default)]
pub(super) struct Token {
    pub text: String,
    /// How many logins it took to get here.
    pub serial: u64,
}

/// The table is required, so that a file which is read while it is empty does not lift the quota.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SettingsFile {
    pub catalogue: DependencySettings,
}
