//! What a person does to a project directly: projects, templates, documents, files, members and
//! keys.

use anyhow::Result;
use serde_json::json;

use super::{
    browse,
    buttons::{KbAction, KbButton, on_project},
};
use crate::{
    accounting::audit,
    attention::{Chat, MessageSubject, NewMessage},
    bot_commands::{CommandContext, pending_prompt::KbPrompt},
    display::card::{self, Button, ListPage},
    documents::DocumentAddress,
    knowledge::{
        Item, ItemContent, ItemKind, Project, ProjectAccess, Right, files,
        jobs::{KnowledgeJob, KnowledgeWork, ReadButton, Upload},
        outline,
    },
    store::ids::{AgentId, ItemId},
    team::Agent,
    text,
    wording::locale::Arg,
};

/// Telegram gives a bot no larger file.
const MAX_MB: u64 = 20;

pub async fn create(ctx: &mut CommandContext<'_>, name: &str) -> Result<()> {
    let access = Project::create(ctx.tx, &ctx.chat.person, &ctx.chat.actor(), name).await?;
    choose(ctx, &access).await
}

/// Makes the project the chat's own, and shows it.
pub async fn choose(ctx: &mut CommandContext<'_>, access: &ProjectAccess) -> Result<()> {
    access.choose(ctx.tx, &mut ctx.chat).await?;
    let name = &access.project.name;
    let note = format!("The knowledge tools now work on the project \"{name}\".");
    ctx.note(&note).await?;
    browse::overview(ctx, access).await
}

/// The chat's project. Someone who has lost their project is back in their own.
pub async fn current(ctx: &mut CommandContext<'_>) -> Result<ProjectAccess> {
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

pub async fn projects(
    ctx: &mut CommandContext<'_>,
    access: &ProjectAccess,
    page: i64,
) -> Result<()> {
    let all = Project::open_to(ctx.tx, &ctx.chat.person).await?;
    let page = ListPage::of(page, all.len() as i64);
    let choice = |project: &Project| {
        let choose = KbButton {
            project: project.id,
            kb: KbAction::Choose,
        };
        Button::new(&project.name, choose).current(project.id == access.project.id)
    };
    let card = ctx
        .card(msg!("kb-projects", total = page.total))
        .pairs(page.slice(&all).iter().map(choice));
    let more = [
        ctx.button(
            msg!("button-add"),
            on_project(access, KbAction::Ask(KbPrompt::Project)),
        ),
        ctx.back(on_project(access, KbAction::Overview)),
    ];
    ctx.show(
        card.row(page.buttons(|page| on_project(access, KbAction::Projects(page))))
            .row(more),
    )
    .await
}

/// Takes a name, when to use the template, and then its text, each from a new line. A template of
/// the same name is replaced.
pub async fn add_template(
    ctx: &mut CommandContext<'_>,
    access: &ProjectAccess,
    typed: &str,
) -> Result<()> {
    let line = |text: &'_ str| {
        text.trim()
            .split_once('\n')
            .map(|(line, rest)| (line.trim().to_owned(), rest.trim().to_owned()))
    };
    let Some((title, (note, content))) =
        line(typed).and_then(|(title, rest)| Some((title, line(&rest)?)))
    else {
        refuse!("kb-ask", question = KbPrompt::Template)
    };
    let doc = ItemContent {
        kind: ItemKind::Template,
        title,
        note: text::line(&note, 500),
        content,
        ..ItemContent::default()
    }
    .tidied()?;
    let templates = outline::all(ctx.tx, access, ItemKind::Template).await?;
    let same = templates
        .iter()
        .find(|other| text::words(&other.title) == text::words(&doc.title));
    let id = Item::put(ctx.tx, access, same.map(|same| same.id), doc.clone()).await?;
    access
        .log(ctx.tx, &ctx.chat.actor(), audit::AuditAction::Added, &doc)
        .await?;
    let receipt = ctx.receipt(msg!(
        "kb-template-added",
        title = doc.title,
        project = &access.project.name
    ));
    ctx.send(receipt.row([ctx.button(msg!("button-open"), ReadButton { read_item: id })]))
        .await
}

pub async fn connect(
    ctx: &mut CommandContext<'_>,
    access: &ProjectAccess,
    link: &str,
) -> Result<()> {
    access.must_edit()?;
    let address = link
        .split_whitespace()
        .find_map(DocumentAddress::of)
        .ok_or(msg!("document-bad-link"))?;
    let work = KnowledgeWork::Connect(address.link());
    KnowledgeJob::add(ctx.tx, &ctx.chat, access, work, None).await
}

fn is_text(upload: &Upload) -> bool {
    matches!(
        files::extension(&upload.name).as_str(),
        "md" | "markdown" | "zip"
    )
}

pub fn can_save(chat: &Chat, upload: &Upload) -> bool {
    !chat.place.is_group() && (is_text(upload) || files::image_type(&upload.name).is_some())
}

pub async fn offer_to_save(ctx: &mut CommandContext<'_>, upload: Upload) -> Result<()> {
    let is_text = is_text(&upload);
    if upload.size > MAX_MB << 20 {
        refuse!("kb-upload-large", limit = MAX_MB as i64);
    }
    let access = current(ctx).await?;
    access.must_edit()?;
    let card = ctx.card(msg!(
        "kb-offer",
        is_text = is_text,
        name = text::line(&upload.name, 80),
        project = &access.project.name
    ));
    ctx.send(card.row([ctx.button(
        msg!("button-save"),
        on_project(&access, KbAction::Save(upload)),
    )]))
    .await
}

pub async fn save(
    ctx: &mut CommandContext<'_>,
    access: &ProjectAccess,
    upload: Upload,
) -> Result<()> {
    access.must_edit()?;
    ctx.show(ctx.card(msg!("kb-saving", name = text::line(&upload.name, 80))))
        .await?;
    let work = KnowledgeWork::Save(upload);
    let message = ctx.pressed.as_ref().map(|message| message.id);
    KnowledgeJob::add(ctx.tx, &ctx.chat, access, work, message).await
}

pub async fn ask_to_discard(
    ctx: &mut CommandContext<'_>,
    access: &ProjectAccess,
    id: ItemId,
) -> Result<()> {
    let title = Item::live(ctx.tx, access, id).await?.doc.0.title;
    let delete = (
        msg!("button-delete"),
        on_project(access, KbAction::Discard(id)),
    );
    ctx.confirm(
        msg!("kb-confirm-discard", title = title),
        delete,
        on_project(access, KbAction::Read(id, 1)),
    )
    .await
}

/// Each press gives a person the next role.
pub async fn members(
    ctx: &mut CommandContext<'_>,
    access: &ProjectAccess,
    page: i64,
) -> Result<()> {
    if !access.may_manage() {
        refuse!("project-not-yours");
    }
    let all = access.members(ctx.tx).await?;
    let page = ListPage::of(page, all.len() as i64);
    let mut card = ctx.card(msg!(
        "kb-members",
        name = &access.project.name,
        total = page.total
    ));
    for (person, name, right) in page.slice(&all).iter().cloned() {
        let next = match right {
            None => Some(Right::Reader),
            Some(Right::Reader) => Some(Right::Editor),
            Some(Right::Editor) => None,
        };
        let label = msg!(
            "kb-member",
            name = text::line(&name, 24),
            right = Arg::Raw(right.map_or("none", Right::as_str).into())
        );
        card = card.row([ctx.button(
            label,
            on_project(access, KbAction::SetMember(person, next, page.number)),
        )]);
    }
    ctx.show(
        card.row(page.buttons(|page| on_project(access, KbAction::Members(page))))
            .row([ctx.back(on_project(access, KbAction::Overview))]),
    )
    .await
}

pub async fn keys(ctx: &mut CommandContext<'_>, access: &ProjectAccess, page: i64) -> Result<()> {
    let agents = Agent::connected_to(ctx.tx, access.project.id, access.person.id).await?;
    let revoke = |agent: &Agent| {
        ctx.button(
            msg!("button-revoke-agent", name = &agent.name),
            on_project(access, KbAction::AskToRevoke(agent.id)),
        )
    };
    let page = ListPage::of(page, agents.len() as i64);
    let heading = msg!("kb-keys", name = &access.project.name, total = agents.len());
    let card = ctx
        .card(heading)
        .rows_of(1, page.slice(&agents).iter().map(revoke));
    let card = card.row(page.buttons(|page| on_project(access, KbAction::Keys(page))));
    let rights = [Right::Reader]
        .into_iter()
        .chain(access.may_edit().then_some(Right::Editor));
    let card = card.row(rights.map(|right| {
        ctx.button(
            msg!("button-mcp-key", right = right),
            on_project(access, KbAction::MakeKey(right)),
        )
    }));
    ctx.show(card.row([ctx.back(on_project(access, KbAction::Overview))]))
        .await
}

pub async fn make_key(
    ctx: &mut CommandContext<'_>,
    access: &ProjectAccess,
    right: Right,
) -> Result<()> {
    ctx.chat.must_be_private()?;
    let (agent, key) = access.make_key(ctx.tx, &ctx.chat.actor(), right).await?;
    let slug = &access.project.slug;
    keys(ctx, access, 1).await?;
    let url = ctx.hub.address().join(&format!("mcp/{slug}"))?;
    let command = format!(
        "claude mcp add --transport http adjutant {url} --header \"Authorization: Bearer {key}\""
    );
    let headers = json!({ "Authorization": format!("Bearer {key}") });
    let settings = json!({ "mcpServers": { "adjutant": { "url": url, "headers": headers } } });
    let card = ctx
        .card(msg!("kb-key", name = agent.name))
        .line(card::verbatim(&command));
    ctx.send(NewMessage::about(
        card.line(ctx.text(msg!("kb-key-json")))
            .line(card::verbatim(&settings.to_string())),
        MessageSubject::Once,
    ))
    .await
}

async fn own_agent(
    ctx: &mut CommandContext<'_>,
    access: &ProjectAccess,
    id: AgentId,
) -> Result<Agent> {
    let all = Agent::connected_to(ctx.tx, access.project.id, access.person.id).await?;
    Ok(all
        .into_iter()
        .find(|agent| agent.id == id)
        .ok_or(msg!("button-stale"))?)
}

pub async fn ask_to_revoke(
    ctx: &mut CommandContext<'_>,
    access: &ProjectAccess,
    id: AgentId,
) -> Result<()> {
    let question = msg!(
        "agent-confirm-revoke",
        name = own_agent(ctx, access, id).await?.name
    );
    ctx.confirm(
        question,
        (
            msg!("button-revoke"),
            on_project(access, KbAction::Revoke(id)),
        ),
        on_project(access, KbAction::Keys(1)),
    )
    .await
}

pub async fn revoke(
    ctx: &mut CommandContext<'_>,
    access: &ProjectAccess,
    id: AgentId,
) -> Result<()> {
    own_agent(ctx, access, id)
        .await?
        .revoke_all(ctx.tx, &ctx.chat.actor())
        .await?;
    keys(ctx, access, 1).await
}
