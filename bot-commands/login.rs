//! `/login`: a one-time link to the web view, and the person's sessions.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::Visit;
use crate::{
    attention::{About, Place, Post},
    card::{Button, Page},
    decisions::Policy,
    ids::SessionId,
    team::sessions::{self, LINK_MINUTES, Login},
};

#[derive(Serialize, Deserialize)]
#[serde(tag = "login", rename_all = "snake_case")]
pub enum Press {
    Sessions {
        page: i64,
    },
    /// With none, all of them.
    End {
        session: Option<SessionId>,
    },
}

/// The link leads to this card, or to the queue.
pub async fn link(visit: &mut Visit<'_>, card: &str) -> Result<()> {
    visit.chat.must_be_private()?;
    let (by_host, person) = (visit.chat.place == Place::TERMINAL, visit.chat.person.id);
    if !by_host && Policy::of(visit.tx, None).await?.is_host_only() {
        refuse!("login-host-only");
    }
    let link =
        visit.hub.link(&Login { person_id: person, page: sessions::page_of(card), by_host }.issue(visit.tx).await?);
    let mut message = visit.card(msg!("login-link", minutes = LINK_MINUTES, link = link));
    if !by_host && crate::config::is_loopback(&visit.hub.address()) {
        message = message.paragraph(visit.text(msg!("reach-only-here")));
    }
    visit.send(Post::about(message, About::Once)).await?;
    if card.is_empty() && !sessions::of(visit.tx, person).await?.is_empty() { list(visit, 1).await } else { Ok(()) }
}

pub async fn press(visit: &mut Visit<'_>, press: Press) -> Result<()> {
    match press {
        Press::Sessions { page } => list(visit, page).await,
        Press::End { session } => {
            sessions::revoke(visit.tx, &visit.chat.actor(), visit.chat.person.id, session).await?;
            list(visit, 1).await
        }
    }
}

async fn list(visit: &mut Visit<'_>, page: i64) -> Result<()> {
    let all = sessions::of(visit.tx, visit.chat.person.id).await?;
    let (mut card, mut buttons) = (visit.card(msg!("login-sessions", total = all.len())), Vec::new());
    let page = Page::of(page, all.len() as i64);
    for (number, session) in (page.offset() + 1..).zip(page.slice(&all)) {
        let since = visit.moment(session.created_at);
        card = card.line(visit.text(msg!("login-session", number = number, client = &session.client, since = since)));
        buttons.push(Button::new(format!("✕ {number}"), Press::End { session: Some(session.id) }));
    }
    let everywhere = (!all.is_empty()).then(|| visit.button(msg!("button-sign-out"), Press::End { session: None }));
    visit.show(card.grid(buttons).row(page.buttons(|page| Press::Sessions { page })).row(everywhere)).await
}
