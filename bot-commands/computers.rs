//! `/computers`: other machines that take tasks.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{
    Visit,
    awaited::{self, Awaited},
};
use crate::{
    attention::{About, Post},
    card::{self, Button, Page},
    ids::ComputerId,
    locale::{Arg, Msg},
    store::Json,
    team::{Computer, Presence, Team},
    text,
};

#[derive(Serialize, Deserialize)]
#[serde(tag = "computers", rename_all = "snake_case")]
pub enum Press {
    List { page: i64 },
    Open { computer: ComputerId },
    Add,
    Invite { name: String },
    AskToRevoke { computer: ComputerId },
    Revoke { computer: ComputerId },
}

pub async fn command(visit: &mut Visit<'_>, typed: &str) -> Result<()> {
    let (first, rest) = text::first_word(typed);
    let is_verb = |verbs| text::is(verbs, &text::fold(first));
    let revokes = is_verb("revoke|remove|delete|отозвать|удалить");
    let name = if revokes || is_verb("add|new|list|добавить|список") { rest } else { typed };
    let press = match Team::load(visit.tx).await?.computer(name) {
        _ if name.is_empty() => Press::List { page: 1 },
        Ok(computer) if computer != ComputerId::HUB && revokes => Press::AskToRevoke { computer },
        Ok(computer) if computer != ComputerId::HUB => Press::Open { computer },
        Err(unknown) if revokes => return Err(unknown.into()),
        _ => Press::Invite { name: name.into() },
    };
    self::press(visit, press).await
}

pub async fn press(visit: &mut Visit<'_>, press: Press) -> Result<()> {
    visit.must_be_owner_in_private()?;
    match press {
        Press::List { page } => list(visit, page).await,
        Press::Open { computer } => open(visit, computer).await,
        Press::Add => awaited::ask(visit, Awaited::ComputerName, msg!("computer-ask-name")).await,
        Press::Invite { name } => {
            let (computer, code) = Computer::invite(visit.tx, &visit.chat.actor(), &name).await?;
            let address = visit.hub.address();
            let mut card = visit
                .card(msg!("computer-invited", name = computer.name))
                .line(card::verbatim(&format!("adjutant node --hub {address} --join {code}")));
            if crate::config::is_loopback(&address) {
                card = card.line(visit.text(msg!("computer-hub-is-local")));
            }
            visit.send(Post::about(card, About::Once)).await
        }
        Press::AskToRevoke { computer } => {
            let name = Computer::load(visit.tx, computer).await?.name;
            visit
                .confirm(
                    msg!("computer-confirm-revoke", name = name),
                    (msg!("button-revoke"), Press::Revoke { computer }),
                    Press::Open { computer },
                )
                .await
        }
        Press::Revoke { computer } => {
            Computer::load(visit.tx, computer).await?.revoke(visit.tx, &visit.chat.actor()).await?;
            list(visit, 1).await
        }
    }
}

fn row(name: &str, presence: Presence, os: &str) -> Msg {
    msg!("computer-row", name = name, presence = presence, os = os)
}

async fn list(visit: &mut Visit<'_>, page: i64) -> Result<()> {
    let team = Team::load(visit.tx).await?;
    let page = Page::of(page, team.computers.len() as i64);
    let (shown, heading) = (page.slice(&team.computers), visit.card(msg!("computers-list", total = page.total)));
    let mut card = shown.iter().fold(heading, |card, computer| {
        card.line(visit.text(row(&computer.name, computer.presence, &computer.facts.os)))
    });
    if !team.engines.is_empty() {
        card = card.paragraph(visit.text(msg!("computers-own-engines", engines = team.engines.join(", "))));
    }
    let card =
        card.pairs(shown.iter().map(|computer| Button::new(&computer.name, Press::Open { computer: computer.id })));
    visit
        .show(card.row(page.buttons(|page| Press::List { page })).row([visit.button(msg!("button-add"), Press::Add)]))
        .await
}

async fn open(visit: &mut Visit<'_>, computer: ComputerId) -> Result<()> {
    let Computer { name, presence, since, facts: Json(facts), .. } = Computer::load(visit.tx, computer).await?;
    let since = visit.moment(since).plain(visit.language());
    let lines = [
        ("since", since),
        ("gpu", facts.gpu.unwrap_or_default()),
        ("programs", facts.programs.join(", ")),
        ("engines", facts.engines.join(", ")),
        ("version", facts.version),
    ];
    let mut card = lines
        .into_iter()
        .filter(|(_, value)| !value.is_empty())
        .fold(visit.card(row(&name, presence, &facts.os)), |card, (what, value)| {
            card.line(visit.text(msg!("computer-fact", what = Arg::Raw(what.into()), value = value)))
        });
    if presence != Presence::Invited && !facts.has_sandbox {
        card = card.line(visit.text(msg!("computer-no-sandbox")));
    }
    let acts = [
        visit.button(msg!("button-new-command"), Press::Invite { name }),
        visit.button(msg!("button-revoke"), Press::AskToRevoke { computer }),
    ];
    visit.show(card.row(acts).row([visit.back(Press::List { page: 1 })])).await
}
