//! Search by keywords and by meaning together. Scores of the two cannot be compared, so their ranks
//! are added.

use anyhow::Result;

use super::{
    ItemKind, ProjectAccess,
    vector_index::{self, VectorIndex},
};
use crate::{
    store::{Db, full_text, ids::ItemId},
    text,
    text::stems,
    wording::locale::Msg,
};

/// How many fragments each way of searching offers.
const CANDIDATES: usize = 40;
const MAX_HITS: usize = 8;
const MAX_STEMS: usize = 16;
/// The larger it is, the less a first place counts against a tenth.
const DAMPING: f64 = 10.0;
/// What a keyword's rank is worth beside a meaning's, when all of the words are matched.
const KEYWORD_WEIGHT: f64 = 1.5;

#[derive(sqlx::FromRow)]
pub struct SearchHit {
    #[sqlx(rename = "item_id")]
    pub id: ItemId,
    pub kind: ItemKind,
    pub title: String,
    pub section: String,
    pub text: String,
    stems: String,
    #[sqlx(rename = "id")]
    fragment: i64,
}

pub struct SearchResults {
    /// The best fragment of each item.
    pub hits: Vec<SearchHit>,
    /// Why this was by keywords alone, wholly or in part.
    pub caveat: Option<Msg>,
}

pub async fn run(
    db: &Db,
    vector_index: &VectorIndex,
    access: &ProjectAccess,
    query: &str,
) -> Result<SearchResults> {
    let query = text::line(query, 500);
    let project = access.project.id;
    if query.is_empty() {
        refuse!("kb-empty-query");
    }
    let mut wanted = stems::of(&query);
    wanted.truncate(MAX_STEMS);
    wanted.sort();
    wanted.dedup();
    let conn = &mut db.read();
    let other = &mut db.read();
    let by_meaning = async {
        match (
            &vector_index.embedder,
            vector_index::unembedded(other, project).await?,
        ) {
            (None, _) => anyhow::Ok((Vec::new(), Some(msg!("kb-keywords-off")))),
            (Some(embedder), behind) if !embedder.is_ready() => Ok((
                Vec::new(),
                (behind > 0).then(|| msg!("kb-keywords-no-model")),
            )),
            (Some(_), behind) => Ok(
                match vector_index.nearest(db, project, &query, CANDIDATES).await {
                    Ok(near) => (
                        near,
                        (behind > 0).then(|| msg!("kb-keywords-behind", count = behind)),
                    ),
                    Err(error) => (
                        Vec::new(),
                        Some(msg!("kb-keywords-failed", cause = Msg::of_error(error))),
                    ),
                },
            ),
        }
    };
    let (by_words, (near, caveat)) = tokio::try_join!(
        full_text::matching(conn, project, &wanted, CANDIDATES as i64),
        by_meaning
    )?;

    let ids: Vec<i64> = by_words
        .iter()
        .copied()
        .chain(near.iter().map(|(id, _)| *id))
        .collect();
    let mut scored = Vec::new();
    for id in ids.iter().collect::<std::collections::BTreeSet<_>>() {
        const SELECT: &str = "SELECT fragments.id, item_id, kind, title, section, text, stems
            FROM fragments JOIN items ON items.id = item_id WHERE fragments.id = $1
            AND fragments.project_id = $2";
        let Some(hit) = sql!(SELECT, *id, project)
            .optional::<SearchHit>(conn)
            .await?
        else {
            continue;
        };
        let worth = |rank: Option<usize>| rank.map_or(0.0, |rank| 1.0 / (DAMPING + rank as f64));
        // One stray word in common says little, least of all across two languages.
        let matched = wanted
            .iter()
            .filter(|stem| hit.stems.split(' ').any(|own| own == *stem))
            .count() as f64
            / wanted.len().max(1) as f64;
        let weight = KEYWORD_WEIGHT * matched.powi(3);
        let keyword_rank = by_words.iter().position(|id| *id == hit.fragment);
        let meaning_rank = near.iter().position(|(id, _)| *id == hit.fragment);
        scored.push((weight * worth(keyword_rank) + worth(meaning_rank), hit));
    }
    scored.sort_by(|one, other| other.0.total_cmp(&one.0));
    let mut seen = std::collections::HashSet::new();
    Ok(SearchResults {
        hits: scored
            .into_iter()
            .map(|(_, hit)| hit)
            .filter(|hit| seen.insert(hit.id))
            .take(MAX_HITS)
            .collect(),
        caveat,
    })
}
