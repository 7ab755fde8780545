//! `/people`: owners invite, grant and remove.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::{
    account::remove_person,
    accounting::audit::AuditAction,
    attention::{MessageSubject, NewMessage},
    bot_commands::{
        CommandContext,
        pending_prompt::{self, PendingPrompt},
        personal::memory,
    },
    display::card::Button,
    store::{facts::Fact, ids::PersonId},
    team::{Person, Role, invites},
    text,
    wording::locale::Msg,
};

/// A button of the list of people or of a person's card.
#[derive(Serialize, Deserialize)]
#[serde(tag = "people", rename_all = "snake_case")]
pub enum PeopleButton {
    List { page: i64 },
    Open { person: PersonId },
    Invite { role: Role },
    Grant { person: PersonId, may_act: bool },
    AskToRemove { person: PersonId },
}

pub async fn press(ctx: &mut CommandContext<'_>, press: PeopleButton) -> Result<()> {
    match press {
        PeopleButton::List { page } => list(ctx, page).await,
        PeopleButton::Open { person } => open(ctx, person).await,
        PeopleButton::Invite { role } => invite(ctx, role).await,
        PeopleButton::Grant { person, may_act } => {
            let member = Person {
                may_act,
                ..ctx.chat.person.colleague(ctx.tx, person).await?
            };
            member.save(ctx.tx).await?;
            let action = if may_act {
                AuditAction::Granted
            } else {
                AuditAction::TookAway
            };
            ctx.chat
                .actor()
                .record(ctx.tx, action, &member.name)
                .await?;
            open(ctx, person).await
        }
        PeopleButton::AskToRemove { person } => {
            let name = removable(ctx, person).await?.name;
            pending_prompt::expect(ctx, PendingPrompt::NameToRemove(person)).await?;
            let back = ctx.back(PeopleButton::Open { person });
            ctx.show(ctx.card(msg!("person-confirm", name = name)).row([back]))
                .await
        }
    }
}

fn row(person: &Person) -> Msg {
    msg!("person-row", name = &person.name, role = person.role)
}

pub async fn list(ctx: &mut CommandContext<'_>, page: i64) -> Result<()> {
    ctx.chat.must_be_private()?;
    let (page, people) = ctx.chat.person.colleagues(ctx.tx, page).await?;
    let heading = ctx.card(msg!("people-list", total = page.total));
    let card = people
        .iter()
        .fold(heading, |card, person| card.line(ctx.text(row(person))));
    let open = |person: &Person| {
        Button::new(
            text::line(&person.name, 24),
            PeopleButton::Open { person: person.id },
        )
    };
    let card = card.pairs(people.iter().map(open));
    let invite = |role: Role| {
        ctx.button(
            msg!("button-invite", role = role),
            PeopleButton::Invite { role },
        )
    };
    let card = card
        .row(page.buttons(|page| PeopleButton::List { page }))
        .row([Role::Member, Role::Owner].map(invite));
    ctx.show(card).await
}

async fn open(ctx: &mut CommandContext<'_>, id: PersonId) -> Result<()> {
    let person = ctx.chat.person.colleague(ctx.tx, id).await?;
    let mut card = ctx.card(row(&person));
    if !person.is_owner() {
        let grant = PeopleButton::Grant {
            person: id,
            may_act: !person.may_act,
        };
        card = card.line(ctx.text(msg!("person-acts", may = person.may_act)));
        card = card.row([ctx.button(msg!("button-grant", may = person.may_act), grant)]);
    }
    let facts = ctx.button(
        msg!("button-memory"),
        memory::MemoryListButton::List {
            person: id,
            page: 1,
        },
    );
    let remove = (id != ctx.chat.person.id).then(|| {
        ctx.button(
            msg!("button-remove"),
            PeopleButton::AskToRemove { person: id },
        )
    });
    let back = ctx.back(PeopleButton::List { page: 1 });
    ctx.show(card.row([facts].into_iter().chain(remove)).row([back]))
        .await
}

async fn invite(ctx: &mut CommandContext<'_>, role: Role) -> Result<()> {
    let bot: String = Fact::BotName
        .get(ctx.tx)
        .await?
        .ok_or(msg!("people-no-bot"))?;
    let code = invites::invite(ctx.tx, &ctx.chat.person, role).await?;
    let link = invites::link(&bot, &code);
    ctx.chat
        .actor()
        .record(ctx.tx, AuditAction::Invited, role.as_str())
        .await?;
    let card = ctx.card(msg!(
        "person-invite",
        role = role,
        link = link,
        days = invites::DAYS_VALID
    ));
    ctx.send(NewMessage::about(card, MessageSubject::Once))
        .await
}

async fn removable(ctx: &mut CommandContext<'_>, id: PersonId) -> Result<Person> {
    let person = ctx.chat.person.colleague(ctx.tx, id).await?;
    if person
        .telegram_id
        .is_some_and(|account| ctx.hub.config.owners.contains(&account))
    {
        refuse!("person-appointed");
    }
    Ok(person)
}

pub async fn remove(ctx: &mut CommandContext<'_>, id: PersonId, typed: &str) -> Result<()> {
    let person = removable(ctx, id).await?;
    let confirmed = text::fold(&text::line(typed, 64)) == text::fold(&person.name);
    if confirmed {
        remove_person::remove(ctx.tx, &ctx.chat, person.clone()).await?;
    }
    ctx.say(msg!(
        "person-removed",
        name = person.name,
        confirmed = confirmed
    ))
    .await
}
