//! Search by meaning: the vectors of fragments, and of recall's entries. They, like the model, are
//! in memory only while they are in use.

use std::{collections::HashMap, hash::Hash, time::Duration};

use anyhow::{Context, Result};
use base64::prelude::*;
use parking_lot::Mutex;

use crate::{
    accounting::ledger::{self, LedgerKey},
    config::Config,
    embed::{self, Embedder, Vector},
    store::{
        Conn, Db, Tx,
        facts::Fact,
        ids::{AgentId, ComputerId, PersonId, ProjectId},
    },
    time::clock::{MINUTE, Timestamp},
};

const KEPT_FOR: Duration = MINUTE.saturating_mul(2);
/// Fragments embedded for one commit.
const BATCH: i64 = 16;
/// Vectors read from the database at a time.
const SLICE: i64 = 2_000;

/// The embedder, and the vectors that were lately searched.
pub struct VectorIndex {
    pub embedder: Option<Embedder>,
    loaded: tokio::sync::Mutex<HashMap<VectorSet, LoadedVectors>>,
    used_at: Mutex<Option<Timestamp>>,
}

/// The vectors that one search looks through.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum VectorSet {
    Project(ProjectId),
    Recall(PersonId),
}

/// Vectors are only ever added, so what is loaded catches up by reading on from `last`.
#[derive(Default)]
struct LoadedVectors {
    last: i64,
    vectors: Vec<RowVector>,
}

struct RowVector {
    /// The id of the fragment or the entry.
    row: i64,
    length: f32,
    vector: Vec<i8>,
}

impl LoadedVectors {
    /// Reads the vectors that have been stored since the last call.
    async fn read_new(&mut self, db: &Db, set: VectorSet) -> Result<()> {
        const FRAGMENTS: &str = "SELECT max(id), string_agg(fragment_id || ' ' || vector, ' ')
            FROM (SELECT * FROM vectors WHERE project_id = $1 AND id > $2 ORDER BY id LIMIT $3) AS slice";
        const ENTRIES: &str = "SELECT max(id), string_agg(entry_id || ' ' || vector, ' ')
            FROM (SELECT * FROM recall_vectors WHERE person_id = $1 AND id > $2 ORDER BY id LIMIT $3) AS slice";
        loop {
            let select = match set {
                VectorSet::Project(project) => sql!(FRAGMENTS, project, self.last, SLICE),
                VectorSet::Recall(person) => sql!(ENTRIES, person, self.last, SLICE),
            };
            let slice: (Option<i64>, Option<String>) = select.one(&mut db.read()).await?;
            let (Some(last), Some(rows)) = slice else {
                return Ok(());
            };
            let mut fields = rows.split(' ');
            while let (Some(row), Some(encoded)) = (fields.next(), fields.next()) {
                let vector = decode(encoded)?;
                self.vectors.push(RowVector {
                    row: row.parse()?,
                    length: Vector::length(&vector),
                    vector,
                });
            }
            self.last = last;
        }
    }
}

/// A vector as it is stored in a text column.
pub fn encode(vector: &Vector) -> String {
    let bytes: Vec<u8> = vector.0.iter().map(|byte| *byte as u8).collect();
    BASE64_STANDARD.encode(bytes)
}

fn decode(encoded: &str) -> Result<Vec<i8>> {
    let bytes = BASE64_STANDARD.decode(encoded)?;
    Ok(bytes.into_iter().map(|byte| byte as i8).collect())
}

/// Whether any fragment has yet to be embedded.
pub async fn is_behind(conn: &mut Conn) -> Result<bool> {
    let select = sql!("SELECT id FROM fragments WHERE NOT embedded LIMIT 1");
    Ok(!select.column::<i64>(conn).await?.is_empty())
}

pub(super) async fn unembedded(conn: &mut Conn, project: ProjectId) -> Result<i64> {
    sql!(
        "SELECT count(*) FROM fragments WHERE NOT embedded AND project_id = $1",
        project
    )
    .value(conn)
    .await
}

impl VectorIndex {
    pub fn new(config: &Config) -> VectorIndex {
        VectorIndex {
            embedder: Embedder::from_config(config),
            loaded: Default::default(),
            used_at: Mutex::default(),
        }
    }

    /// Has everything embedded again after the model has been changed.
    pub async fn reset_if_model_changed(&self, tx: &mut Tx) -> Result<()> {
        let Some(Embedder { name, .. }) = &self.embedder else {
            return Ok(());
        };
        if Fact::EmbeddedWith.get::<String>(tx).await?.as_ref() != Some(name) {
            sql!("DELETE FROM vectors").run(tx).await?;
            sql!("DELETE FROM recall_vectors").run(tx).await?;
            sql!("UPDATE recall_entries SET is_embedded = FALSE WHERE is_embedded")
                .run(tx)
                .await?;
            sql!("UPDATE fragments SET embedded = FALSE WHERE embedded")
                .run(tx)
                .await?;
        }
        Fact::EmbeddedWith.set(tx, name).await
    }

    pub async fn embed(&self, db: &Db, texts: Vec<String>) -> Result<Vec<Vector>> {
        *self.used_at.lock() = Some(db.clock.now());
        let embedder = self.embedder.as_ref().context("embeddings are off")?;
        let (vectors, used) = embedder.embed(texts).await?;
        if let Some(sums) = used {
            let key = LedgerKey {
                agent: AgentId::ASSISTANT,
                computer: ComputerId::HUB,
                kind: "embedding",
                model: &embedder.name,
            };
            let mut tx = db.begin().await?;
            ledger::add(&mut tx, db.clock.now(), key, sums).await?;
            tx.commit().await?;
        }
        Ok(vectors)
    }

    /// Embeds the newest fragments that have no vector. False when there was none.
    pub async fn catch_up(&self, db: &Db) -> Result<bool> {
        const SELECT: &str = "SELECT fragments.id, title, section, text FROM fragments
            JOIN items ON items.id = item_id
            WHERE fragments.id IN (SELECT id FROM fragments WHERE NOT embedded
            ORDER BY project_id DESC, id DESC LIMIT $1)";
        let rows: Vec<(i64, String, String, String)> =
            sql!(SELECT, BATCH).all(&mut db.read()).await?;
        if rows.is_empty() {
            return Ok(false);
        }
        let whole = |(_, title, section, text): &(i64, String, String, String)| {
            [title.as_str(), section, text]
                .into_iter()
                .filter(|part| !part.is_empty())
                .collect::<Vec<_>>()
                .join(". ")
        };
        let vectors = self.embed(db, rows.iter().map(whole).collect()).await?;
        let mut tx = db.begin().await?;
        for ((id, ..), vector) in rows.iter().zip(vectors) {
            const INSERT: &str = "INSERT INTO vectors (project_id, fragment_id, vector)
                SELECT project_id, id, $2 FROM fragments WHERE id = $1 AND NOT embedded";
            sql!(INSERT, *id, encode(&vector)).run(&mut tx).await?;
            sql!("UPDATE fragments SET embedded = TRUE WHERE id = $1", *id)
                .run(&mut tx)
                .await?;
        }
        tx.commit().await?;
        Ok(true)
    }

    /// The rows nearest to the query, the nearest first. Some may have been deleted since.
    pub async fn nearest(
        &self,
        db: &Db,
        set: VectorSet,
        query: &str,
        limit: usize,
    ) -> Result<Vec<i64>> {
        let mut embedded = self.embed(db, vec![query.into()]).await?;
        let Vector(wanted) = embedded.pop().context("a text has a vector")?;
        let mut sets = self.loaded.lock().await;
        let loaded = sets.entry(set).or_default();
        loaded.read_new(db, set).await?;
        let length = Vector::length(&wanted);
        let cosine = |own: &RowVector| embed::dot(&wanted, &own.vector) / own.length / length;
        let mut near: Vec<(i64, f32)> = loaded
            .vectors
            .iter()
            .map(|own| (own.row, cosine(own)))
            .collect();
        near.sort_unstable_by(|one, other| other.1.total_cmp(&one.1));
        Ok(near.iter().take(limit).map(|(id, _)| *id).collect())
    }

    /// Lets go of the model and the vectors once they have not been used for a while.
    pub async fn unload_if_idle(&self, now: Timestamp) {
        let is_over = |at: &mut Timestamp| now.since(*at) >= KEPT_FOR || now < *at;
        let is_idle = self.used_at.lock().take_if(is_over).is_some();
        if is_idle && let Some(embedder) = &self.embedder {
            self.loaded.lock().await.clear();
            embedder.unload().await;
        }
    }
}
