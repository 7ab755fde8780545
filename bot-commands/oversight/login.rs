//! `/login`: a one-time link to the web view, and the person's sessions.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::{
    attention::{ChatAddress, MessageSubject, NewMessage},
    bot_commands::CommandContext,
    decisions::Policy,
    display::card::{Button, ListPage},
    store::ids::SessionId,
    team::sessions::{self, LINK_MINUTES, LoginLink},
};

/// A button of the list of a person's sessions.
#[derive(Serialize, Deserialize)]
#[serde(tag = "login", rename_all = "snake_case")]
pub enum LoginButton {
    Sessions {
        page: i64,
    },
    /// Ends this session or, with none, all of them.
    End {
        session: Option<SessionId>,
    },
}

/// Sends a link that leads to this card, or to the queue.
pub async fn link(ctx: &mut CommandContext<'_>, card: &str) -> Result<()> {
    ctx.chat.must_be_private()?;
    let by_host = ctx.chat.place == ChatAddress::TERMINAL;
    let person = ctx.chat.person.id;
    if !by_host && Policy::of(ctx.tx, None).await?.is_host_only() {
        refuse!("login-host-only");
    }
    let login = LoginLink {
        person_id: person,
        page: sessions::page_of(card),
        by_host,
    };
    let path = login.issue(ctx.tx).await?;
    let link = ctx.hub.link(&path);
    let mut message = ctx.card(msg!("login-link", minutes = LINK_MINUTES, link = link));
    if !by_host && crate::config::is_loopback(&ctx.hub.address()) {
        message = message.paragraph(ctx.text(msg!("reach-only-here")));
    }
    ctx.send(NewMessage::about(message, MessageSubject::Once))
        .await?;
    if card.is_empty() && !sessions::of(ctx.tx, person).await?.is_empty() {
        list(ctx, 1).await
    } else {
        Ok(())
    }
}

pub async fn press(ctx: &mut CommandContext<'_>, press: LoginButton) -> Result<()> {
    match press {
        LoginButton::Sessions { page } => list(ctx, page).await,
        LoginButton::End { session } => {
            sessions::revoke(ctx.tx, &ctx.chat.actor(), ctx.chat.person.id, session).await?;
            list(ctx, 1).await
        }
    }
}

async fn list(ctx: &mut CommandContext<'_>, page: i64) -> Result<()> {
    let all = sessions::of(ctx.tx, ctx.chat.person.id).await?;
    let mut card = ctx.card(msg!("login-sessions", total = all.len()));
    let mut buttons = Vec::new();
    let page = ListPage::of(page, all.len() as i64);
    for (number, session) in (page.offset() + 1..).zip(page.slice(&all)) {
        let since = ctx.moment(session.created_at);
        card = card.line(ctx.text(msg!(
            "login-session",
            number = number,
            client = &session.client,
            since = since
        )));
        buttons.push(Button::new(
            format!("✕ {number}"),
            LoginButton::End {
                session: Some(session.id),
            },
        ));
    }
    let everywhere = (!all.is_empty())
        .then(|| ctx.button(msg!("button-sign-out"), LoginButton::End { session: None }));
    ctx.show(
        card.grid(buttons)
            .row(page.buttons(|page| LoginButton::Sessions { page }))
            .row(everywhere),
    )
    .await
}
