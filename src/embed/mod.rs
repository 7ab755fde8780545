//! Embeddings: text as a direction, so that what means the same lies close, in whatever language.

mod bert;
mod download;
mod matrix;
mod vocabulary;
mod weights;

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::Result;
use tokio::{
    sync::{Mutex, watch},
    task::spawn_blocking,
};
use url::Url;

use self::bert::Bert;
pub use self::{matrix::dot, vocabulary::Vocabulary};
use crate::{
    accounting::ledger::LedgerSums,
    config::{Config, EmbeddingsConfig, is_loopback},
    engine::ApiClient,
};

/// A unit vector with a signed byte for each dimension, scaled to use them all.
pub struct Vector(pub Vec<i8>);

/// What turns texts into vectors: a model on this machine, or an endpoint.
pub struct Embedder {
    source: EmbeddingSource,
    /// The model's name. Vectors of different models cannot be compared.
    pub name: String,
}

enum EmbeddingSource {
    Endpoint {
        client: Box<ApiClient>,
        /// What a call costs: nothing on this machine, and elsewhere unknown.
        cost: Option<i64>,
    },
    Local {
        from: Url,
        folder: PathBuf,
        model: Mutex<Option<Arc<Bert>>>,
    },
}

impl Vector {
    fn of(floats: Vec<f32>) -> Vector {
        Vector(matrix::to_bytes(&floats).0.collect())
    }

    pub fn length(bytes: &[i8]) -> f32 {
        dot(bytes, bytes).sqrt().max(1.0)
    }
}

impl Embedder {
    pub fn from_config(config: &Config) -> Option<Embedder> {
        match &config.embeddings {
            EmbeddingsConfig::Off | EmbeddingsConfig::TooLittleMemory(_) => None,
            EmbeddingsConfig::Endpoint(model) => Some(Embedder {
                name: model.name.clone(),
                source: EmbeddingSource::Endpoint {
                    client: Box::new(ApiClient::new(model, &config.secrets)),
                    cost: is_loopback(&model.url).then_some(0),
                },
            }),
            EmbeddingsConfig::Local(from) => Some(Embedder {
                name: download::MODEL.into(),
                source: EmbeddingSource::Local {
                    from: from.clone(),
                    folder: config.home.join("models").join(download::MODEL),
                    model: None.into(),
                },
            }),
        }
    }

    /// False while there is a model to be downloaded.
    pub fn is_ready(&self) -> bool {
        match &self.source {
            EmbeddingSource::Local { folder, .. } => download::is_complete(folder),
            EmbeddingSource::Endpoint { .. } => true,
        }
    }

    /// Downloads the model if it is a local one. `progress` is given the share that is done, in per
    /// cent.
    pub async fn prepare(&self, progress: &watch::Sender<u64>) -> Result<()> {
        match &self.source {
            EmbeddingSource::Local { from, folder, .. } => {
                download::fetch(from, folder, progress).await
            }
            EmbeddingSource::Endpoint { .. } => Ok(()),
        }
    }

    /// Returns a vector for each text, and what a call to an endpoint adds to the ledger.
    pub async fn embed(&self, texts: Vec<String>) -> Result<(Vec<Vector>, Option<LedgerSums>)> {
        let count = texts.len();
        let (floats, used) = match &self.source {
            EmbeddingSource::Endpoint { client, cost } => {
                let (floats, tokens) =
                    client.embed(texts).await.map_err(|fault| fault.explain())?;
                (floats, Some(LedgerSums::of_call(*cost, tokens)))
            }
            EmbeddingSource::Local { folder, model, .. } => {
                let bert = load_once(model, folder).await?;
                let embed_all = move || texts.iter().map(|text| bert.embed(text)).collect();
                let floats: Result<Vec<Vec<f32>>> = spawn_blocking(embed_all).await?;
                (floats?, None)
            }
        };
        anyhow::ensure!(
            floats.len() == count,
            "{} embeddings came for {count} texts",
            floats.len()
        );
        Ok((floats.into_iter().map(Vector::of).collect(), used))
    }

    /// Lets go of the model's weights until they are next needed.
    pub async fn unload(&self) {
        if let EmbeddingSource::Local { model, .. } = &self.source {
            let bert = model.lock().await.take();
            let _ = spawn_blocking(move || {
                drop(bert);
                crate::runtime::footprint::trim();
            })
            .await;
        }
    }
}

/// The local model, which is read from its folder unless it is in memory.
async fn load_once(model: &Mutex<Option<Arc<Bert>>>, folder: &Path) -> Result<Arc<Bert>> {
    let mut loaded = model.lock().await;
    if let Some(bert) = &*loaded {
        return Ok(bert.clone());
    }
    let folder = folder.to_owned();
    let bert = Arc::new(spawn_blocking(move || Bert::load(&folder)).await??);
    *loaded = Some(bert.clone());
    Ok(bert)
}
