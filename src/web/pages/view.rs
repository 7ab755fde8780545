//! Renders the pages, from `templates/pages/`, and serves what they load.

use std::sync::LazyLock;

use anyhow::Result;
use axum::{
    extract::Path,
    http::{HeaderMap, StatusCode, header},
    response::{Html, IntoResponse, Redirect, Response},
};
use serde_json::{Value, json};
use tera::Tera;

use super::{
    guard::{SignedIn, Visitor},
    live::HeaderCounts,
    verbatim,
};
use crate::{
    display::card::ListPage,
    hub::Hub,
    store::{Conn, facts::Fact},
    text,
    wording::locale::Msg,
};

macro_rules! pages {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("../../../templates/pages/", $name)))),*] };
}

static PAGES: LazyLock<Tera> = LazyLock::new(|| {
    let mut tera = Tera::new();
    let pages = pages![
        "frame.html",
        "keys.html",
        "pager.html",
        "rows.html",
        "queue.html",
        "card.html",
        "acts.html",
        "changes.html",
        "comparison.html",
        "diff.html",
        "revert.html",
        "edit.html",
        "neighbours.html",
        "item.html",
        "bin.html",
        "log.html",
        "sign_in.html",
        "trouble.html"
    ];
    tera.add_raw_templates(pages).expect("valid templates");
    tera
});

const ASSETS: [(&str, &str, &str); 9] = [
    (
        "knowledge.css",
        "text/css",
        include_str!("../../../assets/knowledge.css"),
    ),
    (
        "app.css",
        "text/css",
        include_str!("../../../assets/app.css"),
    ),
    (
        "app.js",
        "text/javascript",
        include_str!("../../../assets/app.js"),
    ),
    (
        "drafts.js",
        "text/javascript",
        include_str!("../../../assets/drafts.js"),
    ),
    (
        "ticks.js",
        "text/javascript",
        include_str!("../../../assets/ticks.js"),
    ),
    (
        "keys.js",
        "text/javascript",
        include_str!("../../../assets/keys.js"),
    ),
    (
        "live.js",
        "text/javascript",
        include_str!("../../../assets/live.js"),
    ),
    (
        "icon.svg",
        "image/svg+xml",
        include_str!("../../../assets/icon.svg"),
    ),
    (
        "icons.svg",
        "image/svg+xml",
        include_str!("../../../assets/icons.svg"),
    ),
];

/// A page, and its status.
pub type RenderedPage = (StatusCode, Html<String>);

pub async fn asset(Path(name): Path<String>, headers: HeaderMap) -> Response {
    let Some((_, kind, content)) = ASSETS.into_iter().find(|(known, ..)| *known == name) else {
        return StatusCode::NOT_FOUND.into_response();
    };
    let tag = format!("\"{}\"", &text::digest(content)[..16]);
    let is_kept = headers
        .get(header::IF_NONE_MATCH)
        .is_some_and(|known| *known == tag);
    let headers = [
        (header::CONTENT_TYPE, format!("{kind}; charset=utf-8")),
        (header::CACHE_CONTROL, "no-cache".into()),
        (header::ETAG, tag),
    ];
    if is_kept {
        (StatusCode::NOT_MODIFIED, headers).into_response()
    } else {
        (headers, content).into_response()
    }
}

/// A path as the browser sees it, which behind a proxy may have a prefix.
pub fn path(hub: &Hub, page: &str) -> String {
    format!("{}{page}", hub.address().path())
}

pub fn redirect(hub: &Hub, page: &str) -> Redirect {
    Redirect::to(&path(hub, page))
}

/// Opens the bot with `/start` and this word, if there is a bot.
pub async fn bot_link(conn: &mut Conn, start: &str) -> Result<Option<String>> {
    Ok(Fact::BotName
        .get::<String>(conn)
        .await?
        .map(|bot| crate::team::invites::link(&bot, start)))
}

/// The links to a list's pages, which keep the rest of its query. `name` is the parameter that has
/// the page's number.
pub fn pager(page: ListPage, name: &str, query: &[(&str, &str)]) -> Value {
    let link = |number: i64| {
        let mut link = url::form_urlencoded::Serializer::new(String::new());
        link.extend_pairs(query.iter().filter(|(_, value)| !value.is_empty()))
            .append_pair(name, &number.to_string());
        json!({ "number": number, "query": link.finish(), "current": number == page.number })
    };
    page.numbers().into_iter().map(link).collect()
}

impl Visitor {
    pub fn render(
        &self,
        status: StatusCode,
        template: &str,
        page: Value,
        session: Value,
    ) -> RenderedPage {
        let values = json!({ "language": self.language, "t": self.language.web_words(), "root": path(&self.hub, ""), "page": page, "session": session });
        match tera::Context::from_serialize(&values)
            .and_then(|context| PAGES.render(template, &context))
        {
            Ok(html) => (status, Html(html)),
            Err(error) => (
                StatusCode::INTERNAL_SERVER_ERROR,
                Html(Msg::of_error(error.into()).plain(self.language)),
            ),
        }
    }

    pub fn error_page(&self, status: StatusCode, problem: Msg) -> RenderedPage {
        self.render(
            status,
            "trouble.html",
            json!({ "problem": problem.plain(self.language) }),
            Value::Null,
        )
    }

    /// For a form that was not taken.
    pub fn refused(&self, error: anyhow::Error) -> RenderedPage {
        let status = if error.is::<Msg>() {
            StatusCode::CONFLICT
        } else {
            StatusCode::SERVICE_UNAVAILABLE
        };
        self.error_page(status, Msg::of_error(error))
    }

    pub fn failed(&self, error: anyhow::Error) -> RenderedPage {
        let status = if error.is::<Msg>() {
            StatusCode::NOT_FOUND
        } else {
            StatusCode::SERVICE_UNAVAILABLE
        };
        self.error_page(status, Msg::of_error(error))
    }
}

impl SignedIn {
    /// In the person's language, with nothing in its arguments hidden from the eye.
    pub fn say(&self, message: Msg) -> String {
        verbatim::reveal(&message.plain(self.person().language))
    }

    /// A page inside the frame that shows what is waiting and what is running.
    pub async fn show(
        &self,
        template: &str,
        status: StatusCode,
        page: impl AsyncFnOnce(&mut Conn, &HeaderCounts) -> Result<Value>,
    ) -> RenderedPage {
        let conn = &mut self.hub.db.read();
        let built = async {
            let marks = HeaderCounts::of(conn, self.person()).await?;
            let session = json!({
                "person": self.person().id,
                "name": self.person().name,
                "csrf": self.csrf(),
                "marks": marks,
                "waiting": self.say(msg!("web-waiting", count = marks.counts.waiting)),
                "going": self.say(msg!("web-going", count = marks.going)),
                "troubled": self.say(msg!("web-troubled", count = marks.troubled)),
                "troubled_link": bot_link(conn, "trouble").await?,
                "going_link": bot_link(conn, "going").await?,
            });
            anyhow::Ok((page(conn, &marks).await?, session))
        };
        match built.await {
            Ok((page, session)) => self.visitor().render(status, template, page, session),
            Err(error) => self.visitor().failed(error),
        }
    }
}
