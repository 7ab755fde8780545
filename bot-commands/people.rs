//! `/people`: owners invite, grant and remove.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{
    Visit,
    awaited::{self, Awaited},
    memory,
};
use crate::{
    attention::{About, Post},
    audit::Act,
    card::Button,
    departure,
    ids::PersonId,
    locale::Msg,
    store::facts::Fact,
    team::{Person, Role, invites},
    text,
};

#[derive(Serialize, Deserialize)]
#[serde(tag = "people", rename_all = "snake_case")]
pub enum Press {
    List { page: i64 },
    Open { person: PersonId },
    Invite { role: Role },
    Grant { person: PersonId, may_act: bool },
    AskToRemove { person: PersonId },
}

pub async fn press(visit: &mut Visit<'_>, press: Press) -> Result<()> {
    match press {
        Press::List { page } => list(visit, page).await,
        Press::Open { person } => open(visit, person).await,
        Press::Invite { role } => invite(visit, role).await,
        Press::Grant { person, may_act } => {
            let member = Person { may_act, ..visit.chat.person.colleague(visit.tx, person).await? };
            member.save(visit.tx).await?;
            visit.chat.actor().did(visit.tx, if may_act { Act::Granted } else { Act::TookAway }, &member.name).await?;
            open(visit, person).await
        }
        Press::AskToRemove { person } => {
            let name = removable(visit, person).await?.name;
            awaited::expect(visit, Awaited::NameToRemove(person)).await?;
            let back = visit.back(Press::Open { person });
            visit.show(visit.card(msg!("person-confirm", name = name)).row([back])).await
        }
    }
}

fn row(person: &Person) -> Msg {
    msg!("person-row", name = &person.name, role = person.role)
}

pub async fn list(visit: &mut Visit<'_>, page: i64) -> Result<()> {
    visit.chat.must_be_private()?;
    let (page, people) = visit.chat.person.colleagues(visit.tx, page).await?;
    let heading = visit.card(msg!("people-list", total = page.total));
    let card = people.iter().fold(heading, |card, person| card.line(visit.text(row(person))));
    let open = |person: &Person| Button::new(text::line(&person.name, 24), Press::Open { person: person.id });
    let card = card.pairs(people.iter().map(open));
    let invite = |role: Role| visit.button(msg!("button-invite", role = role), Press::Invite { role });
    let card = card.row(page.buttons(|page| Press::List { page })).row([Role::Member, Role::Owner].map(invite));
    visit.show(card).await
}

async fn open(visit: &mut Visit<'_>, id: PersonId) -> Result<()> {
    let person = visit.chat.person.colleague(visit.tx, id).await?;
    let mut card = visit.card(row(&person));
    if !person.is_owner() {
        let grant = Press::Grant { person: id, may_act: !person.may_act };
        card = card.line(visit.text(msg!("person-acts", may = person.may_act)));
        card = card.row([visit.button(msg!("button-grant", may = person.may_act), grant)]);
    }
    let facts = visit.button(msg!("button-memory"), memory::Press::List { person: id, page: 1 });
    let remove =
        (id != visit.chat.person.id).then(|| visit.button(msg!("button-remove"), Press::AskToRemove { person: id }));
    let back = visit.back(Press::List { page: 1 });
    visit.show(card.row([facts].into_iter().chain(remove)).row([back])).await
}

async fn invite(visit: &mut Visit<'_>, role: Role) -> Result<()> {
    let bot: String = Fact::BotName.get(visit.tx).await?.ok_or(msg!("people-no-bot"))?;
    let link = invites::link(&bot, &invites::invite(visit.tx, &visit.chat.person, role).await?);
    visit.chat.actor().did(visit.tx, Act::Invited, role.as_str()).await?;
    let card = visit.card(msg!("person-invite", role = role, link = link, days = invites::DAYS_VALID));
    visit.send(Post::about(card, About::Once)).await
}

async fn removable(visit: &mut Visit<'_>, id: PersonId) -> Result<Person> {
    let person = visit.chat.person.colleague(visit.tx, id).await?;
    if person.telegram_id.is_some_and(|account| visit.hub.config.owners.contains(&account)) {
        refuse!("person-appointed");
    }
    Ok(person)
}

pub async fn remove(visit: &mut Visit<'_>, id: PersonId, typed: &str) -> Result<()> {
    let person = removable(visit, id).await?;
    let confirmed = text::fold(&text::line(typed, 64)) == text::fold(&person.name);
    if confirmed {
        departure::remove(visit.tx, &visit.chat, person.clone()).await?;
    }
    visit.say(msg!("person-removed", name = person.name, confirmed = confirmed)).await
}
