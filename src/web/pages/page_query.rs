//! What a page's address carries from one page to the next: the list that the person came from, and
//! what they have read.

use serde::Deserialize;
use url::form_urlencoded::Serializer;

use crate::{decisions::list::QueueView, text};

const MAX_FILTER: usize = 100;

/// The query of a page's address, which its links and forms pass on.
#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct PageQuery {
    pub view: QueueView,
    /// The list's filter.
    pub q: String,
    pub page: i64,
    /// The edition of the card that the person has acknowledged. With none, they have only just
    /// opened it.
    pub seen: Option<String>,
}

impl PageQuery {
    /// A query that cannot be read is as none.
    pub fn of(query: Option<&str>) -> PageQuery {
        let trail: PageQuery =
            serde_urlencoded::from_str(query.unwrap_or_default()).unwrap_or_default();
        PageQuery {
            q: text::line(&trail.q, MAX_FILTER),
            ..trail
        }
    }

    pub fn having_seen(&self, edition: Option<&str>) -> PageQuery {
        PageQuery {
            seen: edition.map(String::from),
            ..self.clone()
        }
    }

    /// The query that carries it on, with its `?`, or nothing.
    pub fn query(&self, more: &[(&str, &str)]) -> String {
        let mut query = Serializer::new(String::new());
        if self.view != QueueView::Waiting {
            query.append_pair("view", self.view.as_str());
        }
        if !self.q.is_empty() {
            query.append_pair("q", &self.q);
        }
        if self.page > 1 {
            query.append_pair("page", &self.page.to_string());
        }
        if let Some(seen) = &self.seen {
            query.append_pair("seen", seen);
        }
        let query = query.extend_pairs(more).finish();
        if query.is_empty() {
            query
        } else {
            format!("?{query}")
        }
    }

    /// The path of the list, as the person left it.
    pub fn list(&self, more: &[(&str, &str)]) -> String {
        let path = if self.view == QueueView::Decided {
            "log"
        } else {
            "decisions"
        };
        format!("{path}{}", self.having_seen(None).query(more))
    }
}
