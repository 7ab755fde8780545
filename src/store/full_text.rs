//! The one query that the two databases need written differently: their own full-text search.

use anyhow::Result;

use super::conn::DbConnection;
use crate::store::{Conn, ids::ProjectId};

/// The fragments of a project that have any of these stems, the best first. A stem is letters and
/// digits only.
pub async fn matching(
    conn: &mut Conn,
    project: ProjectId,
    stems: &[String],
    limit: i64,
) -> Result<Vec<i64>> {
    if stems.is_empty() {
        return Ok(Vec::new());
    }
    let select = match conn.link {
        DbConnection::Sqlite(_) | DbConnection::SqliteTx(_) => sql!(
            "/* sqlite */ SELECT id FROM fragment_words
             CROSS JOIN fragments INDEXED BY fragments_project ON id = fragment_words.rowid
             WHERE fragment_words MATCH $2 AND project_id = $1 ORDER BY rank LIMIT $3",
            project,
            format!("\"{}\"", stems.join("\" OR \"")),
            limit
        ),
        // PostgreSQL's own ranking does not know that a rare word says more than a common one.
        DbConnection::Postgres(_) | DbConnection::PostgresTx(_) => sql!(
            "/* postgres */ SELECT id FROM (
                SELECT id, count(*) OVER (PARTITION BY stem) AS holders, length(words) AS size
                FROM unnest(string_to_array($2, ' ')) AS stem
                JOIN fragments ON words @@ CAST(stem AS TSQUERY) WHERE project_id = $1
             ) AS hits GROUP BY id
             ORDER BY sum(ln(1 + (SELECT CAST(count(*) AS FLOAT) FROM fragments
             WHERE project_id = $1) / holders) / (1 + size / 100.0)) DESC, id LIMIT $3",
            project,
            stems.join(" "),
            limit
        ),
    };
    select.column(conn).await
}
