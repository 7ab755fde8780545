//! Files that people have sent, and the runs that were given them. A model knows one as
//! `[file 12: name]`.

use anyhow::Result;

use crate::store::{
    Conn, Json, Tx,
    blobs::Blob,
    ids::{ChatId, FileId, RunId},
};

/// A file that a person has sent in a chat.
#[derive(Clone, sqlx::FromRow)]
pub struct RunFile {
    pub id: FileId,
    pub blob: Json<Blob>,
}

impl RunFile {
    pub async fn add(tx: &mut Tx, chat: ChatId, blob: Blob) -> Result<RunFile> {
        sql!(
            "INSERT INTO files (chat_id, blob) VALUES ($1, $2) RETURNING *",
            chat,
            Json(blob)
        )
        .one(tx)
        .await
    }

    /// Finds a file only if it was sent in this very chat.
    pub async fn find(conn: &mut Conn, chat: ChatId, id: FileId) -> Result<Option<RunFile>> {
        sql!(
            "SELECT * FROM files WHERE id = $1 AND chat_id = $2",
            id,
            chat
        )
        .optional(conn)
        .await
    }

    /// How a model is told of the file.
    pub fn mark(&self) -> String {
        format!("[file {}: {}]", self.id, self.blob.name)
    }

    pub async fn hand_to(&self, tx: &mut Tx, run: RunId) -> Result<()> {
        sql!(
            "INSERT INTO handed (run_id, file_id) VALUES ($1, $2) ON CONFLICT DO NOTHING",
            run,
            self.id
        )
        .run(tx)
        .await
        .map(drop)
    }

    /// The files of a turn, or those of a task that have yet to be put in its workspace.
    pub async fn handed_to(conn: &mut Conn, run: RunId) -> Result<Vec<RunFile>> {
        sql!(
            "SELECT * FROM files WHERE id IN (SELECT file_id FROM handed
             WHERE run_id = $1 AND NOT placed) ORDER BY id",
            run
        )
        .all(conn)
        .await
    }

    /// The files that an unfinished run has yet to take.
    pub async fn awaiting_placement(conn: &mut Conn) -> Result<Vec<Blob>> {
        const SELECT: &str = concat!(
            "SELECT blob FROM runs JOIN handed ON run_id = runs.id
             JOIN files ON files.id = file_id WHERE ",
            unfinished!(),
            " AND NOT placed"
        );
        let blobs: Vec<Json<Blob>> = sql!(SELECT).column(conn).await?;
        Ok(blobs.into_iter().map(|blob| blob.0).collect())
    }

    pub async fn mark_placed(&self, tx: &mut Tx, run: RunId) -> Result<()> {
        sql!(
            "UPDATE handed SET placed = TRUE WHERE run_id = $1 AND file_id = $2",
            run,
            self.id
        )
        .run(tx)
        .await
        .map(drop)
    }

    /// The lines that tell a task where these files are.
    pub fn in_workspace(files: &[RunFile]) -> String {
        files
            .iter()
            .map(|file| format!("\n{} is {} in your workspace.", file.mark(), file.path()))
            .collect()
    }

    /// The file's name in a workspace. Two that were sent under one name both fit.
    pub fn path(&self) -> String {
        format!("{}-{}", self.id, self.blob.name)
    }
}
