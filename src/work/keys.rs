//! The keys with which a task's coding engine reaches the knowledge tools. They end with the task.

use anyhow::Result;

use super::Task;
use crate::{
    security::secrets,
    store::{Conn, Tx},
    text,
};

impl Task {
    /// Makes a new key. Earlier ones go on working, since an engine may outlive the hub that gave
    /// it one.
    pub async fn make_key(&self, tx: &mut Tx) -> Result<String> {
        let key = secrets::key();
        sql!(
            "INSERT INTO task_keys (token_hash, task_id) VALUES ($1, $2)",
            text::digest(&key),
            self.id
        )
        .run(tx)
        .await?;
        Ok(key)
    }

    pub async fn with_key(conn: &mut Conn, key: &str) -> Result<Option<Task>> {
        const SELECT: &str = select_tasks!(
            "WHERE tasks.id = (SELECT task_id FROM task_keys WHERE token_hash = $1) AND ",
            unfinished!()
        );
        sql!(SELECT, text::digest(key)).optional(conn).await
    }

    pub async fn expire_keys(tx: &mut Tx) -> Result<()> {
        const DELETE: &str = concat!(
            "DELETE FROM task_keys WHERE NOT EXISTS (SELECT 1 FROM tasks
             JOIN runs ON runs.id = run_id WHERE tasks.id = task_id AND ",
            unfinished!(),
            ")"
        );
        sql!(DELETE).run(tx).await.map(drop)
    }
}
