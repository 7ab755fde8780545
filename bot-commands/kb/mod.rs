//! `/kb`: the chat's project, and searching it.

mod browse;
mod manage;

use anyhow::Result;
use serde::{Deserialize, Serialize};

pub use self::{
    browse::read,
    manage::{add_template, can_save, connect, create, offer_to_save},
};
use super::Visit;
use crate::{
    ids::{AgentId, ItemId, PersonId, ProjectId},
    knowledge::{
        Access, Kind, Project, Right,
        chores::{Chore, Upload, Work},
        outline,
    },
    team::Person,
    text,
};

#[derive(Clone, Serialize, Deserialize)]
pub struct Press {
    /// A button acts on the project that it was drawn for, whichever is current by then.
    pub project: ProjectId,
    pub kb: Act,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Act {
    Overview,
    /// Pages are listed under one, or at the top.
    List(Kind, Option<ItemId>, i64),
    Read(ItemId, i64),
    AskToDiscard(ItemId),
    Discard(ItemId),
    Projects(i64),
    Choose,
    Ask(Question),
    Members(i64),
    SetMember(PersonId, Option<Right>, i64),
    Keys(i64),
    MakeKey(Right),
    AskToRevoke(AgentId),
    Revoke(AgentId),
    Save(Upload),
}

text_enum! { pub enum Question { Search, Project, Template, Document } }

pub async fn command(visit: &mut Visit<'_>, typed: &str) -> Result<()> {
    let (word, rest) = text::first_word(typed);
    let is = |names: &str| text::is(names, &text::fold(word.trim_end_matches(':'))) && !rest.is_empty();
    if is("new|create|новый|создать") {
        return create(visit, rest).await;
    } else if is("use|выбрать") {
        let access = Project::named(visit.tx, &visit.chat.person, rest).await?.ok_or(msg!("project-closed"))?;
        return act(visit, access, Act::Choose).await;
    }
    let access = current(visit).await?;
    match word.strip_prefix('#').and_then(|id| id.parse().ok()) {
        _ if typed.is_empty() => overview(visit, &access).await,
        _ if is("template|шаблон") && rest.contains('\n') => add_template(visit, &access, rest).await,
        _ if is("connect|подключить") && rest.contains('/') => connect(visit, &access, rest).await,
        _ if rest.is_empty() && crate::documents::Address::of(word).is_some() => connect(visit, &access, word).await,
        Some(id) if rest.is_empty() => read(visit, &access, ItemId(id), 1).await,
        _ => search(visit, &access, typed).await,
    }
}

/// Someone who has lost their project is back in their own.
async fn current(visit: &mut Visit<'_>) -> Result<Access> {
    if let Some(id) = visit.chat.project_id.filter(|_| !visit.chat.place.is_group())
        && Access::right_in(visit.tx, &visit.chat.person, id).await?.is_none()
    {
        Project::personal(visit.tx, &visit.chat.person).await?.choose(visit.tx, &mut visit.chat).await?;
    }
    Project::current(visit.tx, &visit.chat, visit.chat.project_id).await
}

async fn search(visit: &mut Visit<'_>, access: &Access, query: &str) -> Result<()> {
    Chore::add(visit.tx, &visit.chat, access, Work::Search(text::line(query, 500)), None).await
}

pub async fn press(visit: &mut Visit<'_>, press: Press) -> Result<()> {
    let access = Access::of(visit.tx, &visit.chat.person, press.project).await?;
    act(visit, access, press.kb).await
}

/// From under a search's result.
pub async fn open(visit: &mut Visit<'_>, id: ItemId) -> Result<()> {
    let access = Access::to_item(visit.tx, &visit.chat.person, id).await?;
    visit.pressed = None;
    read(visit, &access, id, 1).await
}

/// The words that follow one of its questions.
pub async fn answer(visit: &mut Visit<'_>, project: ProjectId, question: Question, words: &str) -> Result<()> {
    let access = Access::of(visit.tx, &visit.chat.person, project).await?;
    match question {
        Question::Search => search(visit, &access, words).await,
        Question::Project => create(visit, words).await,
        Question::Template => add_template(visit, &access, words).await,
        Question::Document => connect(visit, &access, words).await,
    }
}

async fn act(visit: &mut Visit<'_>, access: Access, act: Act) -> Result<()> {
    match act {
        Act::Overview => overview(visit, &access).await,
        Act::List(kind, under, page) => browse::list(visit, &access, kind, under, page).await,
        Act::Read(id, part) => read(visit, &access, id, part).await,
        Act::AskToDiscard(id) => manage::ask_to_discard(visit, &access, id).await,
        Act::Discard(id) => {
            let kind = crate::knowledge::history::discard(visit.tx, &access, &visit.chat.actor(), id).await?.kind;
            browse::list(visit, &access, kind, None, 1).await
        }
        Act::Projects(page) => manage::projects(visit, &access, page).await,
        Act::Choose => {
            access.choose(visit.tx, &mut visit.chat).await?;
            visit
                .chat
                .note(visit.tx, &format!("The knowledge tools now work on the project \"{}\".", access.project.name))
                .await?;
            overview(visit, &access).await
        }
        Act::Ask(question) => {
            super::awaited::ask(
                visit,
                super::awaited::Awaited::Knowledge(access.project.id, question),
                msg!("kb-ask", question = question),
            )
            .await
        }
        Act::Members(page) => manage::members(visit, &access, page).await,
        Act::SetMember(person, right, page) => {
            let person = Person::load(visit.tx, person).await?;
            access.set_member(visit.tx, &visit.chat.actor(), &person, right).await?;
            manage::members(visit, &access, page).await
        }
        Act::Keys(page) => manage::keys(visit, &access, page).await,
        Act::AskToRevoke(agent) => manage::ask_to_revoke(visit, &access, agent).await,
        Act::MakeKey(right) => manage::make_key(visit, &access, right).await,
        Act::Revoke(agent) => manage::revoke(visit, &access, agent).await,
        Act::Save(upload) => manage::save(visit, &access, upload).await,
    }
}

fn to(access: &Access, kb: Act) -> Press {
    Press { project: access.project.id, kb }
}

async fn overview(visit: &mut Visit<'_>, access: &Access) -> Result<()> {
    let counts = outline::counts(visit.tx, access).await?;
    let count = |kind| counts.iter().find(|(of, _)| *of == kind).map_or(0, |(_, count)| *count);
    let button = |label, act| visit.button(label, to(access, act));
    let list = |kind: Kind| button(msg!("kb-list", kind = kind, total = count(kind)), Act::List(kind, None, 1));
    let mut card = visit.card(msg!("kb-overview", name = &access.project.name, may_edit = access.may_edit()));
    card = card.row([list(Kind::Page), list(Kind::Task)]).row([list(Kind::Template), list(Kind::Document)]);
    card = card.row(
        [button(msg!("button-search"), Act::Ask(Question::Search))]
            .into_iter()
            .chain((count(Kind::File) > 0).then(|| list(Kind::File))),
    );
    if !visit.chat.place.is_group() {
        let members = access.may_manage().then(|| button(msg!("button-members"), Act::Members(1)));
        card = card.row(
            [button(msg!("button-projects"), Act::Projects(1))]
                .into_iter()
                .chain(members)
                .chain([button(msg!("button-mcp-keys"), Act::Keys(1))]),
        );
    }
    visit.show(card).await
}
