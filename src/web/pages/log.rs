//! The log of what was decided, and the whole audit log.

use axum::http::StatusCode;
use serde_json::{Value, json};

use super::{
    guard::Signed,
    live::Marks,
    queue::{self, MaybeAsked},
    view::{self, Shown},
};
use crate::{audit, decisions::list::View, locale, store::Conn, text};

pub async fn decided(signed: Signed, query: MaybeAsked) -> Shown {
    let asked = queue::asked(query);
    let page = async |conn: &mut Conn, _: &Marks| {
        let (page, entries) = View::Decided.page(conn, signed.person(), &asked.q, asked.page).await?;
        let rows: Vec<Value> = entries.iter().map(|entry| queue::row(&signed, entry, conn.now)).collect();
        Ok(
            json!({ "is_audit": false, "q": asked.q, "total": page.total, "rows": rows, "pager": view::pager(page, &[("q", &asked.q)]) }),
        )
    };
    signed.show("log.html", StatusCode::OK, page).await
}

pub async fn audit(signed: Signed, query: MaybeAsked) -> Shown {
    let page = async |conn: &mut Conn, _: &Marks| {
        let (page, records) = audit::page(conn, signed.person().sees_only(), queue::asked(query).page).await?;
        let row = |record: &audit::Record| {
            let when = locale::moment(record.created_at, conn.now, signed.person().zone);
            json!({ "deed": signed.say(record.deed()), "detail": text::unhidden(&record.detail), "source": signed.say(record.source()), "when": signed.say(when) })
        };
        Ok(
            json!({ "is_audit": true, "total": page.total, "rows": records.iter().map(row).collect::<Vec<_>>(), "pager": view::pager(page, &[]) }),
        )
    };
    signed.show("log.html", StatusCode::OK, page).await
}
