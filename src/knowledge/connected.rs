//! Connected documents: copies of Google and Miro documents, which are searched and read again on a
//! schedule.

use std::time::Duration;

use anyhow::Result;

use super::{Byline, Item, ItemContent, ItemKind, ProjectAccess, item::MAX_TITLE, outline};
use crate::{
    attention::{Chat, Notice, policy::Urgency},
    config::Config,
    documents::{DocumentAddress, DocumentText},
    store::{Conn, Db, Job, Tx, ids::ItemId},
    team::{NoticeTopic, Person},
    text,
    time::clock::HOUR,
    wording::locale::Msg,
};

const REFRESH_EVERY: Duration = HOUR.saturating_mul(6);
/// Of a longer document only the start is kept.
const MAX_DOCUMENT_BYTES: usize = 1 << 20;

#[derive(sqlx::FromRow)]
struct DocumentConnection {
    privileged: bool,
    /// Why it could not be read last time, in the language of the project's owner.
    last_error: Option<String>,
}

async fn find_connection(conn: &mut Conn, id: ItemId) -> Result<Option<DocumentConnection>> {
    sql!("SELECT * FROM connections WHERE item_id = $1", id)
        .optional(conn)
        .await
}

/// Why a document could not be read last time.
pub async fn last_error(conn: &mut Conn, id: ItemId) -> Result<Option<String>> {
    let connection = find_connection(conn, id).await?;
    Ok(connection.and_then(|connection| connection.last_error))
}

pub async fn with_address(
    conn: &mut Conn,
    access: &ProjectAccess,
    address: &DocumentAddress,
) -> Result<Option<ItemId>> {
    let documents = outline::all(conn, access, ItemKind::Document).await?;
    let link = address.link();
    Ok(documents
        .iter()
        .find(|entry| entry.note == link)
        .map(|entry| entry.id))
}

/// What was read from an address, as an item.
pub fn doc(config: &Config, address: &DocumentAddress, read: DocumentText) -> Result<ItemContent> {
    let title = Some(text::line(&read.title, MAX_TITLE)).filter(|title| !title.is_empty());
    let content = config
        .secrets
        .scrub(text::head(&read.text, MAX_DOCUMENT_BYTES));
    ItemContent {
        kind: ItemKind::Document,
        title: title.unwrap_or(address.link()),
        content,
        note: address.link(),
        ..ItemContent::default()
    }
    .tidied()
}

/// Stores a document and keeps it fresh. Connecting one again replaces its text.
pub async fn connect(
    tx: &mut Tx,
    access: &ProjectAccess,
    address: &DocumentAddress,
    doc: ItemContent,
) -> Result<ItemId> {
    let known = with_address(tx, access, address).await?;
    let id = Item::put(tx, access, known, doc).await?;
    follow(tx, access, id).await?;
    Ok(id)
}

/// Puts a document on the schedule. Only what an owner of the hub has connected is read with the
/// hub's credentials.
pub(super) async fn follow(tx: &mut Tx, access: &ProjectAccess, id: ItemId) -> Result<()> {
    const UPSERT: &str =
        "INSERT INTO connections (item_id, privileged, refresh_at) VALUES ($1, $2, $3)
        ON CONFLICT (item_id) DO UPDATE SET privileged = $2, last_error = NULL, refresh_at = $3";
    sql!(UPSERT, id, access.person.is_owner(), tx.now + REFRESH_EVERY)
        .run(tx)
        .await
        .map(drop)
}

/// Enqueues a refresh of each document whose time has come.
pub async fn due(tx: &mut Tx) -> Result<()> {
    let due = sql!(
        "UPDATE connections SET refresh_at = $2 WHERE refresh_at <= $1 RETURNING item_id",
        tx.now,
        tx.now + REFRESH_EVERY
    );
    for id in due.column(tx).await? {
        tx.enqueue(Job::Refresh(id)).await?;
    }
    Ok(())
}

/// Reads a document again. One that can no longer be read keeps its last text, and lists say why.
pub async fn refresh(db: &Db, config: &Config, id: ItemId) -> Result<()> {
    let conn = &mut db.read();
    let owner = sql!(
        "SELECT owner_id FROM projects WHERE id = (SELECT project_id FROM items
        WHERE items.id = $1)",
        id
    )
    .value(conn)
    .await?;
    let owner = Person {
        removed: false,
        ..Person::load(conn, owner).await?
    };
    let access = ProjectAccess::to_item(conn, &owner, id).await?;
    let item = Item::find(conn, &access, id)
        .await?
        .filter(|item| !item.doc.deleted);
    let address = item.and_then(|item| DocumentAddress::of(&item.doc.note));
    let connection = find_connection(conn, id).await?;
    let (Some(address), Some(connection)) = (address, connection) else {
        return Ok(());
    };
    let read = address
        .read(&config.documents, connection.privileged)
        .await
        .and_then(|read| doc(config, &address, read));

    let mut tx = db.begin().await?;
    let current = Item::find(&mut tx, &access, id).await?;
    let Some(current) = current.filter(|item| !item.doc.deleted) else {
        return Ok(());
    };
    let last_error = match read {
        Ok(doc) if doc == *current.doc => None,
        Ok(doc) => {
            Item::write(&mut tx, &access, id, &doc, Byline::of("Adjutant")).await?;
            None
        }
        Err(error) => Some(Msg::of_error(error)),
    };
    if let Some(reason) = &last_error
        && connection.last_error.is_none()
    {
        report_lost(&mut tx, &owner, &current.doc.title, reason.clone()).await?;
    }
    sql!(
        "UPDATE connections SET last_error = $2 WHERE item_id = $1",
        id,
        last_error.map(|reason| reason.plain(owner.language))
    )
    .run(&mut tx)
    .await?;
    tx.commit().await
}

/// Tells the project's owner, in their digest, that a document can no longer be read.
async fn report_lost(tx: &mut Tx, owner: &Person, title: &str, reason: Msg) -> Result<()> {
    let chat = Chat::home(tx, owner.clone()).await?;
    let message = msg!("document-lost", title = title, reason = reason);
    let notice = Notice {
        urgency: Urgency::Digest,
        ..Notice::new(NoticeTopic::Failure, owner.language.card(message))
    };
    notice.raise(tx, &chat).await.map(drop)
}
