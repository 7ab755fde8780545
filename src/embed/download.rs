//! Downloads the embedding model. A file gets its name only once its checksum is right.

use std::{path::Path, time::Duration};

use anyhow::Result;
use sha2::{Digest, Sha256};
use tokio::{io::AsyncWriteExt, sync::watch};
use url::Url;

/// The model is by sentence-transformers, under the Apache 2.0 licence.
pub const MODEL: &str = "paraphrase-multilingual-mpnet-base-v2";
const FILES: [ModelFile; 2] = [
    ModelFile {
        name: "tokenizer.json",
        size: 9_081_518,
        sha256: "2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8",
    },
    ModelFile {
        name: "model.safetensors",
        size: 1_112_201_288,
        sha256: "b5722100700c48b74c9c199c5f39ff9493c94d1497f719e791d4bc3861d7714a",
    },
];
const MAX_SILENCE: Duration = Duration::from_secs(60);

struct ModelFile {
    name: &'static str,
    size: u64,
    sha256: &'static str,
}

pub fn is_complete(folder: &Path) -> bool {
    FILES.iter().all(|file| folder.join(file.name).exists())
}

pub async fn fetch(from: &Url, folder: &Path, progress: &watch::Sender<u64>) -> Result<()> {
    tokio::fs::create_dir_all(folder).await?;
    let client = reqwest::Client::builder()
        .connect_timeout(MAX_SILENCE)
        .read_timeout(MAX_SILENCE)
        .build()?;
    let total = FILES.iter().map(|file| file.size).sum::<u64>();
    let mut before = 0;
    for file in &FILES {
        if !folder.join(file.name).exists() {
            let url = format!(
                "{from}sentence-transformers/{MODEL}/resolve/main/{}",
                file.name
            );
            let response = client.get(url).send().await?.error_for_status()?;
            let report = |done: u64| {
                progress.send_replace((before + done) * 100 / total);
            };
            file.save(response, folder, report).await?;
        }
        before += file.size;
    }
    Ok(())
}

impl ModelFile {
    /// Writes the response into the folder. `report` is told how many bytes have come so far.
    async fn save(
        &self,
        mut response: reqwest::Response,
        folder: &Path,
        report: impl Fn(u64),
    ) -> Result<()> {
        let path = folder.join(self.name);
        let partial = path.with_added_extension("part");
        let mut file = tokio::fs::File::create(&partial).await?;
        let mut hash = Sha256::new();
        let mut done = 0;
        while let Some(chunk) = response.chunk().await? {
            file.write_all(&chunk).await?;
            hash.update(&chunk);
            done += chunk.len() as u64;
            report(done);
            if done > self.size {
                break;
            }
        }
        file.flush().await?;
        file.sync_all().await?;
        if hex::encode(hash.finalize()) != self.sha256 {
            tokio::fs::remove_file(partial).await?;
            anyhow::bail!("{} came with the wrong checksum", self.name);
        }
        Ok(tokio::fs::rename(partial, path).await?)
    }
}
