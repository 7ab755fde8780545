//! `/kb`: the chat's project, and searching it.

mod browse;
mod manage;

use anyhow::Result;
use serde::{Deserialize, Serialize};

pub use self::{
    browse::read,
    manage::{add_template, can_save, connect, create, offer_to_save},
};
use super::CommandContext;
use crate::{
    knowledge::{
        ItemKind, Project, ProjectAccess, Right,
        jobs::{KnowledgeJob, KnowledgeWork, Upload},
        outline,
    },
    store::ids::{AgentId, ItemId, PersonId, ProjectId},
    team::Person,
    text,
};

#[derive(Clone, Serialize, Deserialize)]
pub struct KbButton {
    /// A button acts on the project that it was drawn for, whichever is current by then.
    pub project: ProjectId,
    pub kb: KbAction,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum KbAction {
    Overview,
    /// Pages are listed under one, or at the top.
    List(ItemKind, Option<ItemId>, i64),
    Read(ItemId, i64),
    AskToDiscard(ItemId),
    Discard(ItemId),
    Projects(i64),
    Choose,
    Ask(KbPrompt),
    Members(i64),
    SetMember(PersonId, Option<Right>, i64),
    Keys(i64),
    MakeKey(Right),
    AskToRevoke(AgentId),
    Revoke(AgentId),
    Save(Upload),
}

text_enum! { pub enum KbPrompt { Search, Project, Template, Document } }

pub async fn command(ctx: &mut CommandContext<'_>, typed: &str) -> Result<()> {
    let (word, rest) = text::first_word(typed);
    let is = |names: &str| {
        text::matches_any(names, &text::fold(word.trim_end_matches(':'))) && !rest.is_empty()
    };
    if is("new|create|новый|создать") {
        return create(ctx, rest).await;
    } else if is("use|выбрать") {
        let access = Project::named(ctx.tx, &ctx.chat.person, rest)
            .await?
            .ok_or(msg!("project-closed"))?;
        return act(ctx, access, KbAction::Choose).await;
    }
    let access = current(ctx).await?;
    match word.strip_prefix('#').and_then(|id| id.parse().ok()) {
        _ if typed.is_empty() => overview(ctx, &access).await,
        _ if is("template|шаблон") && rest.contains('\n') => {
            add_template(ctx, &access, rest).await
        }
        _ if is("connect|подключить") && rest.contains('/') => {
            connect(ctx, &access, rest).await
        }
        _ if rest.is_empty() && crate::documents::DocumentAddress::of(word).is_some() => {
            connect(ctx, &access, word).await
        }
        Some(id) if rest.is_empty() => read(ctx, &access, ItemId(id), 1).await,
        _ => search(ctx, &access, typed).await,
    }
}

/// Someone who has lost their project is back in their own.
async fn current(ctx: &mut CommandContext<'_>) -> Result<ProjectAccess> {
    if let Some(id) = ctx.chat.project_id.filter(|_| !ctx.chat.place.is_group())
        && ProjectAccess::right_in(ctx.tx, &ctx.chat.person, id)
            .await?
            .is_none()
    {
        Project::personal(ctx.tx, &ctx.chat.person)
            .await?
            .choose(ctx.tx, &mut ctx.chat)
            .await?;
    }
    Project::current(ctx.tx, &ctx.chat, ctx.chat.project_id).await
}

async fn search(ctx: &mut CommandContext<'_>, access: &ProjectAccess, query: &str) -> Result<()> {
    KnowledgeJob::add(
        ctx.tx,
        &ctx.chat,
        access,
        KnowledgeWork::Search(text::line(query, 500)),
        None,
    )
    .await
}

pub async fn press(ctx: &mut CommandContext<'_>, press: KbButton) -> Result<()> {
    let access = ProjectAccess::of(ctx.tx, &ctx.chat.person, press.project).await?;
    act(ctx, access, press.kb).await
}

/// From under a search's result.
pub async fn open(ctx: &mut CommandContext<'_>, id: ItemId) -> Result<()> {
    let access = ProjectAccess::to_item(ctx.tx, &ctx.chat.person, id).await?;
    ctx.pressed = None;
    read(ctx, &access, id, 1).await
}

/// The words that follow one of its questions.
pub async fn answer(
    ctx: &mut CommandContext<'_>,
    project: ProjectId,
    question: KbPrompt,
    words: &str,
) -> Result<()> {
    let access = ProjectAccess::of(ctx.tx, &ctx.chat.person, project).await?;
    match question {
        KbPrompt::Search => search(ctx, &access, words).await,
        KbPrompt::Project => create(ctx, words).await,
        KbPrompt::Template => add_template(ctx, &access, words).await,
        KbPrompt::Document => connect(ctx, &access, words).await,
    }
}

async fn act(ctx: &mut CommandContext<'_>, access: ProjectAccess, act: KbAction) -> Result<()> {
    match act {
        KbAction::Overview => overview(ctx, &access).await,
        KbAction::List(kind, under, page) => browse::list(ctx, &access, kind, under, page).await,
        KbAction::Read(id, part) => read(ctx, &access, id, part).await,
        KbAction::AskToDiscard(id) => manage::ask_to_discard(ctx, &access, id).await,
        KbAction::Discard(id) => {
            let kind = crate::knowledge::history::discard(ctx.tx, &access, &ctx.chat.actor(), id)
                .await?
                .kind;
            browse::list(ctx, &access, kind, None, 1).await
        }
        KbAction::Projects(page) => manage::projects(ctx, &access, page).await,
        KbAction::Choose => {
            access.choose(ctx.tx, &mut ctx.chat).await?;
            ctx.chat
                .note(
                    ctx.tx,
                    &format!(
                        "The knowledge tools now work on the project \"{}\".",
                        access.project.name
                    ),
                )
                .await?;
            overview(ctx, &access).await
        }
        KbAction::Ask(question) => {
            super::pending_prompt::ask(
                ctx,
                super::pending_prompt::PendingPrompt::Knowledge(access.project.id, question),
                msg!("kb-ask", question = question),
            )
            .await
        }
        KbAction::Members(page) => manage::members(ctx, &access, page).await,
        KbAction::SetMember(person, right, page) => {
            let person = Person::load(ctx.tx, person).await?;
            access
                .set_member(ctx.tx, &ctx.chat.actor(), &person, right)
                .await?;
            manage::members(ctx, &access, page).await
        }
        KbAction::Keys(page) => manage::keys(ctx, &access, page).await,
        KbAction::AskToRevoke(agent) => manage::ask_to_revoke(ctx, &access, agent).await,
        KbAction::MakeKey(right) => manage::make_key(ctx, &access, right).await,
        KbAction::Revoke(agent) => manage::revoke(ctx, &access, agent).await,
        KbAction::Save(upload) => manage::save(ctx, &access, upload).await,
    }
}

fn to(access: &ProjectAccess, kb: KbAction) -> KbButton {
    KbButton {
        project: access.project.id,
        kb,
    }
}

async fn overview(ctx: &mut CommandContext<'_>, access: &ProjectAccess) -> Result<()> {
    let counts = outline::counts(ctx.tx, access).await?;
    let count = |kind| {
        counts
            .iter()
            .find(|(of, _)| *of == kind)
            .map_or(0, |(_, count)| *count)
    };
    let button = |label, act| ctx.button(label, to(access, act));
    let list = |kind: ItemKind| {
        button(
            msg!("kb-list", kind = kind, total = count(kind)),
            KbAction::List(kind, None, 1),
        )
    };
    let mut card = ctx.card(msg!(
        "kb-overview",
        name = &access.project.name,
        may_edit = access.may_edit()
    ));
    card = card
        .row([list(ItemKind::Page), list(ItemKind::Task)])
        .row([list(ItemKind::Template), list(ItemKind::Document)]);
    card = card.row(
        [button(
            msg!("button-search"),
            KbAction::Ask(KbPrompt::Search),
        )]
        .into_iter()
        .chain((count(ItemKind::File) > 0).then(|| list(ItemKind::File))),
    );
    if !ctx.chat.place.is_group() {
        let members = access
            .may_manage()
            .then(|| button(msg!("button-members"), KbAction::Members(1)));
        card = card.row(
            [button(msg!("button-projects"), KbAction::Projects(1))]
                .into_iter()
                .chain(members)
                .chain([button(msg!("button-mcp-keys"), KbAction::Keys(1))]),
        );
    }
    ctx.show(card).await
}
