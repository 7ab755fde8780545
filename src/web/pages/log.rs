//! The log of what was decided, and the whole audit log.

use axum::http::StatusCode;
use serde_json::json;

use super::{
    guard::Signed,
    live::Marks,
    queue,
    trail::Trail,
    view::{self, Shown},
};
use crate::{audit, decisions::list::View, locale, store::Conn, text};

pub async fn decided(signed: Signed) -> Shown {
    let trail = Trail { view: View::Decided, ..signed.trail.clone() };
    let page = async |conn: &mut Conn, _: &Marks| {
        let mut page = queue::list(conn, &signed, &trail).await?;
        page["is_audit"] = false.into();
        Ok(page)
    };
    signed.show("log.html", StatusCode::OK, page).await
}

pub async fn audit(signed: Signed) -> Shown {
    let page = async |conn: &mut Conn, _: &Marks| {
        let (page, records) = audit::page(conn, signed.person().sees_only(), signed.trail.page).await?;
        let row = |record: &audit::Record| {
            let when = locale::moment(record.created_at, conn.now, signed.person().zone);
            json!({ "deed": signed.say(record.deed()), "detail": text::unhidden(&record.detail), "source": signed.say(record.source()), "when": signed.say(when) })
        };
        Ok(
            json!({ "is_audit": true, "total": page.total, "rows": records.iter().map(row).collect::<Vec<_>>(), "pager": view::pager(page, "page", &[]) }),
        )
    };
    signed.show("log.html", StatusCode::OK, page).await
}
