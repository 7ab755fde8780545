//! The read-only view of a page, with its versions and the ways of undoing; the bin; and files.

use anyhow::Result;
use axum::{
    extract::{Path, Query, Request, rejection::QueryRejection},
    http::{StatusCode, header},
    response::{IntoResponse, Redirect, Response},
};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    diff,
    guard::SignedIn,
    live::HeaderCounts,
    markdown, versions,
    view::{self, RenderedPage},
};
use crate::{
    display::card::ListPage,
    knowledge::{
        Item, ItemKind, ProjectAccess, files, history,
        outline::{self, OutlineEntry},
    },
    store::{
        Conn,
        ids::{ItemId, ProjectId},
    },
};

/// How many neighbours of each kind a page lists.
const LISTED: usize = 100;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct ItemQuery {
    version: Option<i64>,
    /// The page of each list: versions, and the three kinds of neighbour.
    page: i64,
    children: i64,
    tasks: i64,
    linking: i64,
    /// A version was not brought back, since the item had changed meanwhile.
    changed: bool,
}

#[derive(Deserialize)]
struct RestoreForm {
    version: i64,
    /// The version that it was shown against.
    compared: i64,
}

async fn find(conn: &mut Conn, signed: &SignedIn, id: &str) -> Result<(ProjectAccess, Item)> {
    let id = ItemId(id.parse().unwrap_or(0));
    let access = ProjectAccess::to_item(conn, signed.person(), id).await?;
    let item = Item::find(conn, &access, id)
        .await?
        .ok_or(msg!("project-closed"))?;
    Ok((access, item))
}

fn links(signed: &SignedIn, headings: &[OutlineEntry]) -> Vec<Value> {
    let link = |heading: &OutlineEntry| json!({ "id": heading.id, "title": heading.title, "stage": heading.status.map(|stage| signed.say(msg!("kb-stage", stage = stage))) });
    headings.iter().map(link).collect()
}

/// One page of a kind of neighbour, whose number is the parameter `name`.
fn neighbours(signed: &SignedIn, all: &[OutlineEntry], name: &str, number: i64) -> Value {
    let pages = all.len().div_ceil(LISTED) as i64;
    let page = ListPage::of(number, pages * ListPage::SIZE);
    let listed = all
        .chunks(LISTED)
        .nth(page.number as usize - 1)
        .unwrap_or_default();
    json!({ "total": all.len(), "links": links(signed, listed), "pager": view::pager(page, name, &[]) })
}

pub async fn show(
    signed: SignedIn,
    Path(id): Path<String>,
    query: Result<Query<ItemQuery>, QueryRejection>,
) -> RenderedPage {
    let asked = query.map(|query| query.0).unwrap_or_default();
    let page = async |conn: &mut Conn, _: &HeaderCounts| {
        let (access, item) = find(conn, &signed, &id).await?;
        let id = item.id;
        let version = asked.version.unwrap_or(item.version).clamp(1, item.version);
        let doc = Item::as_of(conn, id, version)
            .await?
            .unwrap_or(item.doc.0.clone());
        let previous = Item::as_of(conn, id, version - 1).await?;
        let previous =
            previous.filter(|previous| asked.version.is_some() && previous.content != doc.content);
        let restoring = match version < item.version || item.doc.deleted {
            true => Some(versions::restoring(conn, &signed, &access, &item, version).await?),
            false => None,
        };
        let (tasks, children): (Vec<_>, Vec<_>) = outline::under(conn, &access, id)
            .await?
            .into_iter()
            .partition(|child| child.kind == ItemKind::Task);
        let linking = outline::linking_to(conn, &access, id).await?;
        let history = ListPage::of(asked.page, item.version);

        Ok(json!({
            "id": id,
            "project": { "id": access.project.id, "name": access.project.name },
            "parent": links(&signed, outline::one(conn, &access, doc.parent).await?.as_slice()),
            "title": doc.title,
            "kind": signed.say(doc.describe()),
            "tags": doc.tags.join(", "),
            "note": (doc.kind == ItemKind::Template).then_some(&doc.note),
            "source": crate::documents::DocumentAddress::of(&doc.note).filter(|_| doc.kind == ItemKind::Document).map(|address| address.link()),
            "is_file": doc.kind == ItemKind::File,
            "is_image": doc.kind == ItemKind::File && files::image_type(&doc.title).is_some(),
            "html": markdown::page(&signed.hub, id, doc.body()),
            "diff": previous.map(|previous| diff::runs(&previous.content, &doc.content)),
            "version": version,
            "latest": item.version,
            "restoring": restoring,
            "problem": asked.changed.then(|| signed.say(msg!("kb-changed-meanwhile"))),
            "may_edit": access.may_edit(),
            "children": neighbours(&signed, &children, "children", asked.children),
            "tasks": neighbours(&signed, &tasks, "tasks", asked.tasks),
            "linking": neighbours(&signed, &linking, "linking", asked.linking),
            "versions": versions::rows(conn, &signed, &access, &item, history).await?,
            "pager": view::pager(history, "page", &[]),
        }))
    };
    signed.show("item.html", StatusCode::OK, page).await
}

pub async fn restore(
    signed: SignedIn,
    Path(id): Path<String>,
    request: Request,
) -> Result<Redirect, RenderedPage> {
    let RestoreForm { version, compared } = signed.form(request).await?;
    let restored = async {
        let mut tx = signed.hub.db.begin().await?;
        let (access, item) = find(&mut tx, &signed, &id).await?;
        let is_done = history::roll_back(
            &mut tx,
            &access,
            &signed.reviewer.actor(),
            &item,
            version,
            compared,
        )
        .await?;
        tx.commit().await?;
        let page = item.id.page();
        anyhow::Ok(if is_done {
            page
        } else {
            format!("{page}?version={version}&changed=true")
        })
    };
    let page = Box::pin(restored)
        .await
        .map_err(|error| signed.visitor().refused(error))?;
    Ok(view::redirect(&signed.hub, &page))
}

pub async fn bin(
    signed: SignedIn,
    Path(project): Path<String>,
    query: Result<Query<ItemQuery>, QueryRejection>,
) -> RenderedPage {
    let page = async |conn: &mut Conn, _: &HeaderCounts| {
        let access = ProjectAccess::of(
            conn,
            signed.person(),
            ProjectId(project.parse().unwrap_or(0)),
        )
        .await?;
        let (page, headings) =
            outline::bin(conn, &access, query.map_or(1, |asked| asked.page)).await?;
        Ok(
            json!({ "project": access.project.name, "total": page.total, "items": links(&signed, &headings), "pager": view::pager(page, "page", &[]) }),
        )
    };
    signed.show("bin.html", StatusCode::OK, page).await
}

/// Only an image of a kind that holds no script is shown. Anything else is downloaded.
pub async fn file(signed: SignedIn, Path(id): Path<String>) -> Result<Response, RenderedPage> {
    let read = async {
        let (_, item) = find(&mut signed.hub.db.read(), &signed, &id).await?;
        if item.doc.kind != ItemKind::File {
            refuse!("web-no-page");
        }
        anyhow::Ok((
            tokio::fs::read(files::path(&signed.hub.config.home, &item.doc)).await?,
            item.doc.0.title,
        ))
    };
    let (bytes, name) = read.await.map_err(|error| signed.visitor().failed(error))?;
    let (kind, how) = files::image_type(&name)
        .map_or(("application/octet-stream", "attachment"), |kind| {
            (kind, "inline")
        });
    let name = percent_encoding::utf8_percent_encode(&name, percent_encoding::NON_ALPHANUMERIC);
    Ok((
        [
            (header::CONTENT_TYPE, kind.into()),
            (
                header::CONTENT_DISPOSITION,
                format!("{how}; filename*=UTF-8''{name}"),
            ),
        ],
        bytes,
    )
        .into_response())
}
