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
    guard::Signed,
    live::Marks,
    markdown,
    view::{self, Shown},
};
use crate::{
    card::Page,
    ids::{ItemId, ProjectId},
    knowledge::{
        Access, Item, Kind, Proposal, files, history,
        outline::{self, Heading},
    },
    locale,
    store::{Conn, Json},
};

/// Of each kind of neighbour.
const MOST_LISTED: usize = 100;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Asked {
    version: Option<i64>,
    page: i64,
}

async fn find(conn: &mut Conn, signed: &Signed, id: &str) -> Result<(Access, Item)> {
    let id = ItemId(id.parse().unwrap_or(0));
    let access = Access::to_item(conn, signed.person(), id).await?;
    let item = Item::find(conn, &access, id).await?.ok_or(msg!("project-closed"))?;
    Ok((access, item))
}

fn links(signed: &Signed, headings: &[Heading]) -> Vec<Value> {
    let link = |heading: &Heading| json!({ "id": heading.id, "title": heading.title, "stage": heading.status.map(|stage| signed.say(msg!("kb-stage", stage = stage))) });
    headings.iter().take(MOST_LISTED).map(link).collect()
}

pub async fn show(signed: Signed, Path(id): Path<String>, query: Result<Query<Asked>, QueryRejection>) -> Shown {
    let asked = query.map(|query| query.0).unwrap_or_default();
    let page = async |conn: &mut Conn, _: &Marks| {
        let (access, Item { id, version: latest, doc: Json(current) }) = find(conn, &signed, &id).await?;
        let version = asked.version.unwrap_or(latest).clamp(1, latest);
        let doc = Item::as_of(conn, id, version).await?.unwrap_or(current.clone());
        let before = Item::as_of(conn, id, version - 1).await?;
        let (tasks, children): (Vec<_>, Vec<_>) =
            outline::under(conn, &access, id).await?.into_iter().partition(|child| child.kind == Kind::Task);
        let (list, mut versions) = (Page::of(asked.page, latest), Vec::new());
        for row in history::versions(conn, id, list).await? {
            let can_revert = match row.proposal_id {
                Some(proposal) if access.may_edit() => !Proposal::load(conn, proposal).await?.reverted,
                _ => false,
            };
            let when = signed.say(locale::moment(row.created_at, conn.now, signed.person().zone));
            versions.push(json!({ "number": row.version, "author": row.author, "when": when, "reverts": row.proposal_id.filter(|_| can_revert) }));
        }

        Ok(json!({
            "id": id,
            "project": { "id": access.project.id, "name": access.project.name },
            "parent": links(&signed, outline::one(conn, &access, doc.parent).await?.as_slice()),
            "title": doc.title,
            "kind": signed.say(doc.describe()),
            "tags": doc.tags.join(", "),
            "note": (doc.kind == Kind::Template).then_some(&doc.note),
            "source": crate::documents::Address::of(&doc.note).filter(|_| doc.kind == Kind::Document).map(|address| address.link()),
            "is_file": doc.kind == Kind::File,
            "is_image": doc.kind == Kind::File && files::image_type(&doc.title).is_some(),
            "html": markdown::html(&signed.hub, doc.body()),
            "diff": before.filter(|before| asked.version.is_some() && before.content != doc.content).map(|before| diff::runs(&before.content, &doc.content)),
            "is_deleted": current.deleted,
            "version": version,
            "is_old": version < latest,
            "may_edit": access.may_edit(),
            "children": links(&signed, &children),
            "tasks": links(&signed, &tasks),
            "linking": links(&signed, &outline::linking_to(conn, &access, id).await?),
            "versions": versions,
            "pager": view::pager(list, &[]),
        }))
    };
    signed.show("item.html", StatusCode::OK, page).await
}

pub async fn restore(signed: Signed, Path(id): Path<String>, request: Request) -> Result<Redirect, Shown> {
    let form: Asked = signed.form(request).await?;
    let restored = async {
        let mut tx = signed.hub.db.begin().await?;
        let (access, item) = find(&mut tx, &signed, &id).await?;
        access.must_edit()?;
        history::roll_back(&mut tx, &access, &signed.reviewer.actor(), item.id, form.version.unwrap_or(item.version))
            .await?;
        tx.commit().await.map(|()| item.id.page())
    };
    let page = Box::pin(restored).await.map_err(|error| signed.visitor().refused(error))?;
    Ok(view::redirect(&signed.hub, &page))
}

pub async fn bin(signed: Signed, Path(project): Path<String>, query: Result<Query<Asked>, QueryRejection>) -> Shown {
    let page = async |conn: &mut Conn, _: &Marks| {
        let access = Access::of(conn, signed.person(), ProjectId(project.parse().unwrap_or(0))).await?;
        let (page, headings) = outline::bin(conn, &access, query.map_or(1, |asked| asked.page)).await?;
        Ok(
            json!({ "project": access.project.name, "total": page.total, "items": links(&signed, &headings), "pager": view::pager(page, &[]) }),
        )
    };
    signed.show("bin.html", StatusCode::OK, page).await
}

/// Only an image of a kind that holds no script is shown. Anything else is downloaded.
pub async fn file(signed: Signed, Path(id): Path<String>) -> Result<Response, Shown> {
    let read = async {
        let (_, item) = find(&mut signed.hub.db.read(), &signed, &id).await?;
        if item.doc.kind != Kind::File {
            refuse!("web-no-page");
        }
        anyhow::Ok((tokio::fs::read(files::path(&signed.hub.config.home, &item.doc)).await?, item.doc.0.title))
    };
    let (bytes, name) = read.await.map_err(|error| signed.visitor().failed(error))?;
    let (kind, how) =
        files::image_type(&name).map_or(("application/octet-stream", "attachment"), |kind| (kind, "inline"));
    let name = percent_encoding::utf8_percent_encode(&name, percent_encoding::NON_ALPHANUMERIC);
    Ok((
        [(header::CONTENT_TYPE, kind.into()), (header::CONTENT_DISPOSITION, format!("{how}; filename*=UTF-8''{name}"))],
        bytes,
    )
        .into_response())
}
