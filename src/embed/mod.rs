//! Embeddings: text as a direction, so that what means the same lies close, in whatever language.

mod bert;
mod download;

use std::{path::PathBuf, sync::Arc};

use anyhow::Result;
use url::Url;

use self::bert::Bert;
use crate::{
    accounting::ledger::LedgerSums,
    config::{Config, EmbeddingsConfig, is_loopback},
    engine::ApiClient,
};

/// A unit vector with a signed byte for each dimension, scaled to use them all.
pub struct Vector(pub Vec<i8>);

pub struct Embedder {
    source: EmbeddingSource,
    /// Vectors of different models cannot be compared.
    pub name: String,
}

enum EmbeddingSource {
    /// With what a call costs: nothing on this machine, and elsewhere unknown.
    Endpoint(Box<ApiClient>, Option<i64>),
    Local {
        from: Url,
        folder: PathBuf,
        model: tokio::sync::Mutex<Option<Arc<Bert>>>,
    },
}

impl Vector {
    fn of(floats: Vec<f32>) -> Vector {
        let largest = floats
            .iter()
            .fold(f32::MIN_POSITIVE, |largest, float| largest.max(float.abs()));
        Vector(
            floats
                .iter()
                .map(|float| (float / largest * 127.0).round() as i8)
                .collect(),
        )
    }

    pub fn length(bytes: &[i8]) -> f32 {
        (Vector::dot(bytes, bytes) as f32).sqrt().max(1.0)
    }

    pub fn dot(one: &[i8], other: &[i8]) -> i32 {
        one.iter()
            .zip(other)
            .map(|(one, other)| i32::from(*one) * i32::from(*other))
            .sum()
    }
}

impl Embedder {
    pub fn from_config(config: &Config) -> Option<Embedder> {
        Some(match &config.embeddings {
            EmbeddingsConfig::Off => return None,
            EmbeddingsConfig::Endpoint(model) => Embedder {
                name: model.name.clone(),
                source: EmbeddingSource::Endpoint(
                    Box::new(ApiClient::new(model, &config.secrets)),
                    is_loopback(&model.url).then_some(0),
                ),
            },
            EmbeddingsConfig::Local(from) => {
                let source = EmbeddingSource::Local {
                    from: from.clone(),
                    folder: config.home.join("models").join(download::MODEL),
                    model: None.into(),
                };
                Embedder {
                    name: download::MODEL.into(),
                    source,
                }
            }
        })
    }

    /// False while there is a model to be downloaded.
    pub fn is_ready(&self) -> bool {
        !matches!(&self.source, EmbeddingSource::Local { folder, .. } if !download::is_complete(folder))
    }

    /// `progress` is given the share that is done, in per cent.
    pub async fn prepare(&self, progress: &tokio::sync::watch::Sender<u64>) -> Result<()> {
        match &self.source {
            EmbeddingSource::Local { from, folder, .. } => {
                download::fetch(from, folder, progress).await
            }
            EmbeddingSource::Endpoint(..) => Ok(()),
        }
    }

    /// Also returns what a call to an endpoint adds to the ledger.
    pub async fn embed(&self, texts: Vec<String>) -> Result<(Vec<Vector>, Option<LedgerSums>)> {
        let count = texts.len();
        let mut used = None;
        let floats = match &self.source {
            EmbeddingSource::Endpoint(client, cost) => {
                let (floats, tokens) =
                    client.embed(texts).await.map_err(|fault| fault.explain())?;
                used = Some(LedgerSums::of_call(*cost, tokens));
                floats
            }
            EmbeddingSource::Local { folder, model, .. } => {
                let mut loaded = model.lock().await;
                let folder = folder.clone();
                let bert = match loaded.clone() {
                    Some(bert) => bert,
                    None => loaded
                        .insert(Arc::new(
                            tokio::task::spawn_blocking(move || Bert::load(&folder)).await??,
                        ))
                        .clone(),
                };
                drop(loaded);
                tokio::task::spawn_blocking(move || {
                    texts
                        .iter()
                        .map(|text| bert.embed(text))
                        .collect::<Result<_>>()
                })
                .await??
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
            let _ = tokio::task::spawn_blocking(move || {
                drop(bert);
                crate::runtime::footprint::trim();
            })
            .await;
        }
    }
}
