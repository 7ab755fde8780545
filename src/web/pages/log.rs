//! The log of what was decided, and the whole audit log.

use axum::http::StatusCode;
use serde_json::json;

use super::{
    guard::SignedIn,
    live::HeaderCounts,
    queue,
    trail::Trail,
    view::{self, RenderedPage},
};
use crate::{accounting::audit, decisions::list::QueueView, store::Conn, text, wording::locale};

pub async fn decided(signed: SignedIn) -> RenderedPage {
    let trail = Trail {
        view: QueueView::Decided,
        ..signed.trail.clone()
    };
    let page = async |conn: &mut Conn, _: &HeaderCounts| {
        let mut page = queue::list(conn, &signed, &trail).await?;
        page["is_audit"] = false.into();
        Ok(page)
    };
    signed.show("log.html", StatusCode::OK, page).await
}

pub async fn audit(signed: SignedIn) -> RenderedPage {
    let page = async |conn: &mut Conn, _: &HeaderCounts| {
        let (page, records) =
            audit::page(conn, signed.person().sees_only(), signed.trail.page).await?;
        let row = |record: &audit::AuditRecord| {
            let when = locale::moment(record.created_at, conn.now, signed.person().zone);
            json!({ "deed": signed.say(record.action()), "detail": text::unhidden(&record.detail), "source": signed.say(record.source()), "when": signed.say(when) })
        };
        Ok(
            json!({ "is_audit": true, "total": page.total, "rows": records.iter().map(row).collect::<Vec<_>>(), "pager": view::pager(page, "page", &[]) }),
        )
    };
    signed.show("log.html", StatusCode::OK, page).await
}
