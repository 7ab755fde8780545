//! The deleted items of a project.

use anyhow::Result;
use axum::{
    extract::{Path, Query, rejection::QueryRejection},
    http::StatusCode,
};
use serde_json::{Value, json};

use super::{
    guard::SignedIn,
    item::{self, ItemQuery},
    view::{self, PageFrame, RenderedPage, WebPage},
};
use crate::{
    display::card::ListPage,
    knowledge::{
        ProjectAccess,
        outline::{self, OutlineEntry},
    },
    store::{Conn, ids::ProjectId},
};

struct BinPage {
    project: String,
    page: ListPage,
    items: Vec<OutlineEntry>,
}

pub async fn show(
    signed: SignedIn,
    Path(project): Path<String>,
    query: Result<Query<ItemQuery>, QueryRejection>,
) -> RenderedPage {
    let project = ProjectId(project.parse().unwrap_or(0));
    let number = query.map_or(1, |query| query.page);
    let read = async |conn: &mut Conn| {
        let access = ProjectAccess::of(conn, signed.person(), project).await?;
        let (page, items) = outline::bin(conn, &access, number).await?;
        Ok(BinPage {
            project: access.project.name,
            page,
            items,
        })
    };
    signed.show(StatusCode::OK, read).await
}

impl WebPage for BinPage {
    const TEMPLATE: &'static str = "bin.html";

    fn lay_out(self, signed: &SignedIn, _: &PageFrame) -> Value {
        json!({
            "project": self.project,
            "total": self.page.total,
            "items": item::links(signed, &self.items),
            "pager": view::pager(self.page, "page", &[]),
        })
    }
}
