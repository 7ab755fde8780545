//! What a person does to a project directly: projects, templates, documents, files, members and keys.

use anyhow::Result;
use serde_json::json;

use super::{Act, Question, Visit, to};
use crate::{
    attention::{About, Chat, Post},
    audit,
    card::{self, Button, Page},
    documents::Address,
    ids::{AgentId, ItemId},
    knowledge::{
        Access, Doc, Item, Kind, Project, Right,
        chores::{Chore, ReadButton, Upload, Work},
        files, outline,
    },
    locale::Arg,
    team::Agent,
    text,
};

/// Telegram gives a bot no larger file.
const LARGEST_MB: u64 = 20;

pub async fn create(visit: &mut Visit<'_>, name: &str) -> Result<()> {
    let access = Project::create(visit.tx, &visit.chat.person, &visit.chat.actor(), name).await?;
    super::act(visit, access, Act::Choose).await
}

pub async fn projects(visit: &mut Visit<'_>, access: &Access, page: i64) -> Result<()> {
    let all = Project::open_to(visit.tx, &visit.chat.person).await?;
    let page = Page::of(page, all.len() as i64);
    let choice = |project: &Project| {
        Button::new(&project.name, super::Press { project: project.id, kb: Act::Choose })
            .current(project.id == access.project.id)
    };
    let card = visit.card(msg!("kb-projects", total = page.total)).pairs(page.slice(&all).iter().map(choice));
    let more = [
        visit.button(msg!("button-add"), to(access, Act::Ask(Question::Project))),
        visit.back(to(access, Act::Overview)),
    ];
    visit.show(card.row(page.buttons(|page| to(access, Act::Projects(page)))).row(more)).await
}

/// Its name, when to use it, and then its text, each from a new line. One of the same name is replaced.
pub async fn add_template(visit: &mut Visit<'_>, access: &Access, typed: &str) -> Result<()> {
    let line = |text: &'_ str| {
        text.trim().split_once('\n').map(|(line, rest)| (line.trim().to_owned(), rest.trim().to_owned()))
    };
    let Some((title, (note, content))) = line(typed).and_then(|(title, rest)| Some((title, line(&rest)?))) else {
        refuse!("kb-ask", question = Question::Template)
    };
    let doc = Doc { kind: Kind::Template, title, note: text::line(&note, 500), content, ..Doc::default() }.tidied()?;
    let templates = outline::all(visit.tx, access, Kind::Template).await?;
    let same = templates.iter().find(|other| text::words(&other.title) == text::words(&doc.title));
    let id = Item::put(visit.tx, access, same.map(|same| same.id), doc.clone()).await?;
    access.log(visit.tx, &visit.chat.actor(), audit::Act::Added, &doc).await?;
    let receipt = visit.receipt(msg!("kb-template-added", title = doc.title, project = &access.project.name));
    visit.send(receipt.row([visit.button(msg!("button-open"), ReadButton { read_item: id })])).await
}

pub async fn connect(visit: &mut Visit<'_>, access: &Access, link: &str) -> Result<()> {
    access.must_edit()?;
    let address = link.split_whitespace().find_map(Address::of).ok_or(msg!("document-bad-link"))?;
    Chore::add(visit.tx, &visit.chat, access, Work::Connect(address.link()), None).await
}

fn is_text(upload: &Upload) -> bool {
    matches!(files::extension(&upload.name).as_str(), "md" | "markdown" | "zip")
}

pub fn can_save(chat: &Chat, upload: &Upload) -> bool {
    !chat.place.is_group() && (is_text(upload) || files::image_type(&upload.name).is_some())
}

pub async fn offer_to_save(visit: &mut Visit<'_>, upload: Upload) -> Result<()> {
    let is_text = is_text(&upload);
    if upload.size > LARGEST_MB << 20 {
        refuse!("kb-upload-large", limit = LARGEST_MB as i64);
    }
    let access = super::current(visit).await?;
    access.must_edit()?;
    let card = visit.card(msg!(
        "kb-offer",
        is_text = is_text,
        name = text::line(&upload.name, 80),
        project = &access.project.name
    ));
    visit.send(card.row([visit.button(msg!("button-save"), to(&access, Act::Save(upload)))])).await
}

pub async fn save(visit: &mut Visit<'_>, access: &Access, upload: Upload) -> Result<()> {
    access.must_edit()?;
    visit.show(visit.card(msg!("kb-saving", name = text::line(&upload.name, 80)))).await?;
    Chore::add(visit.tx, &visit.chat, access, Work::Save(upload), visit.pressed.as_ref().map(|message| message.id))
        .await
}

pub async fn ask_to_discard(visit: &mut Visit<'_>, access: &Access, id: ItemId) -> Result<()> {
    let title = Item::live(visit.tx, access, id).await?.doc.0.title;
    let delete = (msg!("button-delete"), to(access, Act::Discard(id)));
    visit.confirm(msg!("kb-confirm-discard", title = title), delete, to(access, Act::Read(id, 1))).await
}

/// Each press gives a person the next role.
pub async fn members(visit: &mut Visit<'_>, access: &Access, page: i64) -> Result<()> {
    if !access.may_manage() {
        refuse!("project-not-yours");
    }
    let all = access.members(visit.tx).await?;
    let page = Page::of(page, all.len() as i64);
    let mut card = visit.card(msg!("kb-members", name = &access.project.name, total = page.total));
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
        card = card.row([visit.button(label, to(access, Act::SetMember(person, next, page.number)))]);
    }
    visit
        .show(
            card.row(page.buttons(|page| to(access, Act::Members(page)))).row([visit.back(to(access, Act::Overview))]),
        )
        .await
}

pub async fn keys(visit: &mut Visit<'_>, access: &Access, page: i64) -> Result<()> {
    let agents = Agent::connected_to(visit.tx, access.project.id, access.person.id).await?;
    let revoke = |agent: &Agent| {
        visit.button(msg!("button-revoke-agent", name = &agent.name), to(access, Act::AskToRevoke(agent.id)))
    };
    let page = Page::of(page, agents.len() as i64);
    let card = page
        .slice(&agents)
        .iter()
        .fold(visit.card(msg!("kb-keys", name = &access.project.name, total = agents.len())), |card, agent| {
            card.row([revoke(agent)])
        });
    let card = card.row(page.buttons(|page| to(access, Act::Keys(page))));
    let rights = [Right::Reader].into_iter().chain(access.may_edit().then_some(Right::Editor));
    let card = card
        .row(rights.map(|right| visit.button(msg!("button-mcp-key", right = right), to(access, Act::MakeKey(right)))));
    visit.show(card.row([visit.back(to(access, Act::Overview))])).await
}

pub async fn make_key(visit: &mut Visit<'_>, access: &Access, right: Right) -> Result<()> {
    visit.chat.must_be_private()?;
    let (agent, key) = access.make_key(visit.tx, &visit.chat.actor(), right).await?;
    let slug = &access.project.slug;
    keys(visit, access, 1).await?;
    let url = visit.hub.address().join(&format!("mcp/{slug}"))?;
    let command = format!("claude mcp add --transport http adjutant {url} --header \"Authorization: Bearer {key}\"");
    let settings = json!({ "mcpServers": { "adjutant": { "url": url, "headers": { "Authorization": format!("Bearer {key}") } } } });
    let card = visit.card(msg!("kb-key", name = agent.name)).line(card::verbatim(&command));
    visit
        .send(Post::about(
            card.line(visit.text(msg!("kb-key-json"))).line(card::verbatim(&settings.to_string())),
            About::Once,
        ))
        .await
}

async fn own_agent(visit: &mut Visit<'_>, access: &Access, id: AgentId) -> Result<Agent> {
    let all = Agent::connected_to(visit.tx, access.project.id, access.person.id).await?;
    Ok(all.into_iter().find(|agent| agent.id == id).ok_or(msg!("button-stale"))?)
}

pub async fn ask_to_revoke(visit: &mut Visit<'_>, access: &Access, id: AgentId) -> Result<()> {
    let question = msg!("agent-confirm-revoke", name = own_agent(visit, access, id).await?.name);
    visit.confirm(question, (msg!("button-revoke"), to(access, Act::Revoke(id))), to(access, Act::Keys(1))).await
}

pub async fn revoke(visit: &mut Visit<'_>, access: &Access, id: AgentId) -> Result<()> {
    own_agent(visit, access, id).await?.revoke_all(visit.tx, &visit.chat.actor()).await?;
    keys(visit, access, 1).await
}
