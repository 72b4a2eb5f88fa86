//! A new server, a client that has logged in to it, and the client's settings file.

use std::path::PathBuf;
use std::{env, fs, process};

use futures_util::future::join_all;

use crate::client::{Client, SettingsError};
use crate::server::{SECRET, Server};

pub struct Rig {
    pub server: Server,
    pub client: Client,
    folder: PathBuf,
}

impl Rig {
    pub async fn start() -> anyhow::Result<Self> {
        let server = Server::start().await?;
        let client = Client::connect(server.url(""), SECRET).await?;
        let name = format!("api-client-{}-{}", process::id(), server.address.port());
        let folder = env::temp_dir().join(name);
        fs::create_dir(&folder)?;
        Ok(Self { server, client, folder })
    }

    /// Rewrites the settings file, and has the client load it.
    pub fn configure(&self, text: &str) -> Result<(), SettingsError> {
        let path = self.folder.join("settings.toml");
        fs::write(&path, text)?;
        self.client.load_settings(&path)
    }

    /// Fetches so many items at once, and says how many came.
    pub async fn fetch(&self, count: u32) -> usize {
        join_all((0..count).map(|id| self.client.item(id))).await.iter().flatten().count()
    }
}

impl Drop for Rig {
    fn drop(&mut self) {
        if let Err(error) = fs::remove_dir_all(&self.folder) {
            eprintln!("{} was not removed: {error}", self.folder.display());
        }
    }
}
