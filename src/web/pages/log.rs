//! The log of what was decided, and the whole audit log.

use axum::http::StatusCode;
use serde_json::{Value, json};

use super::{
    guard::SignedIn,
    page_query::PageQuery,
    queue::DecisionList,
    view::{self, PageFrame, RenderedPage, WebPage},
};
use crate::{
    accounting::audit::{self, AuditRecord},
    decisions::list::QueueView,
    display::card::ListPage,
    store::Conn,
    text,
    wording::locale,
};

struct DecidedPage(DecisionList);

struct AuditPage {
    page: ListPage,
    records: Vec<AuditRecord>,
}

pub async fn decided(signed: SignedIn) -> RenderedPage {
    let trail = PageQuery {
        view: QueueView::Decided,
        ..signed.trail.clone()
    };
    let read = async |conn: &mut Conn| {
        let list = DecisionList::read(conn, signed.person(), trail).await?;
        Ok(DecidedPage(list))
    };
    signed.show(StatusCode::OK, read).await
}

pub async fn audit(signed: SignedIn) -> RenderedPage {
    let read = async |conn: &mut Conn| {
        let only = signed.person().visible_person();
        let (page, records) = audit::page(conn, only, signed.trail.page).await?;
        Ok(AuditPage { page, records })
    };
    signed.show(StatusCode::OK, read).await
}

impl WebPage for DecidedPage {
    const TEMPLATE: &'static str = "log.html";

    fn lay_out(self, signed: &SignedIn, frame: &PageFrame) -> Value {
        let mut page = self.0.lay_out(signed, frame.now);
        page["is_audit"] = false.into();
        page
    }
}

impl WebPage for AuditPage {
    const TEMPLATE: &'static str = "log.html";

    fn lay_out(self, signed: &SignedIn, frame: &PageFrame) -> Value {
        let row = |record: &AuditRecord| {
            let when = locale::moment(record.created_at, frame.now, signed.person().zone);
            json!({
                "action": signed.say(record.action()),
                "detail": text::reveal_invisible(&record.detail),
                "source": signed.say(record.source()),
                "when": signed.say(when),
            })
        };
        json!({
            "is_audit": true,
            "total": self.page.total,
            "rows": self.records.iter().map(row).collect::<Vec<_>>(),
            "pager": view::pager(self.page, "page", &[]),
        })
    }
}
