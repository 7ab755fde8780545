//! Downloads the embedding model. A file gets its name only once its checksum is right.

use std::{path::Path, time::Duration};

use anyhow::Result;
use sha2::{Digest, Sha256};
use tokio::{io::AsyncWriteExt, sync::watch};
use url::Url;

/// By sentence-transformers, under the Apache 2.0 licence.
pub const MODEL: &str = "paraphrase-multilingual-mpnet-base-v2";
const FILES: [(&str, u64, &str); 2] = [
    (
        "tokenizer.json",
        9_081_518,
        "2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8",
    ),
    (
        "model.safetensors",
        1_112_201_288,
        "b5722100700c48b74c9c199c5f39ff9493c94d1497f719e791d4bc3861d7714a",
    ),
];
const MAX_SILENCE: Duration = Duration::from_secs(60);

pub fn is_complete(folder: &Path) -> bool {
    FILES.iter().all(|(name, ..)| folder.join(name).exists())
}

pub async fn fetch(from: &Url, folder: &Path, progress: &watch::Sender<u64>) -> Result<()> {
    tokio::fs::create_dir_all(folder).await?;
    let client = reqwest::Client::builder()
        .connect_timeout(MAX_SILENCE)
        .read_timeout(MAX_SILENCE)
        .build()?;
    let total = FILES.iter().map(|(_, size, _)| size).sum::<u64>();
    let mut before = 0;
    for (name, size, checksum) in FILES {
        if !folder.join(name).exists() {
            let mut response = client
                .get(format!(
                    "{from}sentence-transformers/{MODEL}/resolve/main/{name}"
                ))
                .send()
                .await?
                .error_for_status()?;
            let partial = folder.join(name).with_added_extension("part");
            let mut file = tokio::fs::File::create(&partial).await?;
            let mut hash = Sha256::new();
            let mut done = 0;
            while done <= size
                && let Some(chunk) = response.chunk().await?
            {
                file.write_all(&chunk).await?;
                hash.update(&chunk);
                done += chunk.len() as u64;
                progress.send_replace((before + done) * 100 / total);
            }
            file.flush().await?;
            file.sync_all().await?;
            if hex::encode(hash.finalize()) != checksum {
                tokio::fs::remove_file(partial).await?;
                anyhow::bail!("{name} came with the wrong checksum");
            }
            tokio::fs::rename(partial, folder.join(name)).await?;
        }
        before += size;
    }
    Ok(())
}
