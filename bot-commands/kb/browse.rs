//! Lists of a project's items, and reading one in the chat.

use anyhow::Result;

use super::{Act, Question, Visit, to};
use crate::{
    card,
    card::{Button, Page},
    ids::ItemId,
    knowledge::{Access, Item, Kind, connected, links, outline},
    text,
};

/// Bytes of a page in one message. Russian takes two for a character.
const PART: usize = 3_000;

pub async fn list(visit: &mut Visit<'_>, access: &Access, kind: Kind, under: Option<ItemId>, page: i64) -> Result<()> {
    let mut all = outline::all(visit.tx, access, kind).await?;
    all.retain(|heading| kind != Kind::Page || heading.parent == under);
    all.sort_by_key(|heading| heading.status.map(|stage| stage as u8));
    let page = Page::of(page, all.len() as i64);
    let above = outline::one(visit.tx, access, under).await?;
    let place = above.as_ref().map_or(&access.project.name, |above| &above.title);
    let mut card =
        visit.card(msg!("kb-list-heading", place = place, list = msg!("kb-list", kind = kind, total = page.total)));
    let mut buttons = Vec::new();
    for (number, heading) in (page.offset() + 1..).zip(page.slice(&all)) {
        let trouble = if kind == Kind::Document { connected::trouble(visit.tx, heading.id).await? } else { None };
        let stage = heading.status.map(|stage| msg!("kb-stage", stage = stage).plain(visit.language()));
        let more = stage
            .or(trouble.map(|why| format!("⚠️ {why}")))
            .or((kind == Kind::Template).then(|| text::line(&heading.note, 120)));
        card = card.line(visit.text(msg!(
            "numbered",
            number = number,
            text = more.iter().fold(heading.title.clone(), |title, more| format!("{title} · {more}"))
        )));
        buttons.push(Button::new(number.to_string(), to(access, Act::Read(heading.id, 1))));
    }
    let question = match kind {
        Kind::Template => Some(Question::Template),
        Kind::Document => Some(Question::Document),
        _ => None,
    };
    let add = question
        .filter(|_| access.may_edit())
        .map(|question| visit.button(msg!("button-add"), to(access, Act::Ask(question))));
    let bin = (kind == Kind::Page && under.is_none())
        .then(|| visit.language().link(msg!("button-bin"), format!("projects/{}/bin", access.project.id)));
    let back = visit.back(to(access, under.map_or(Act::Overview, |id| Act::Read(id, 1))));
    let card = card.grid(buttons).row(page.buttons(|page| to(access, Act::List(kind, under, page))));
    visit.show(card.row(add.into_iter().chain(bin).chain([back]))).await
}

/// A long text is cut at the ends of paragraphs, where it has any.
fn parts(mut text: &str) -> Vec<&str> {
    let mut parts = Vec::new();
    while text.len() > PART {
        let most = text::head(text, PART);
        let (part, rest) =
            text.split_at(most.rfind("\n\n").or(most.rfind('\n')).filter(|at| *at > PART / 3).unwrap_or(most.len()));
        parts.push(part);
        text = rest;
    }
    parts.push(text);
    parts
}

pub async fn read(visit: &mut Visit<'_>, access: &Access, id: ItemId, part: i64) -> Result<()> {
    let (doc, hub) = (Item::live(visit.tx, access, id).await?.doc.0, visit.hub);
    let parts = parts(doc.body());
    let page = Page::of(part, parts.len() as i64 * Page::SIZE);
    let text = links::readdress(parts[page.number as usize - 1], |link| {
        Some(hub.link(&links::target(link.address)?.0.page()))
    });
    let what = doc.describe();
    let mut card = visit.card(msg!("kb-item", title = &doc.title, what = what, id = id));
    card = match doc.kind {
        Kind::File => card.line(visit.text(msg!("kb-file-hint"))).line(card::verbatim(&format!("![](kb:{id})"))),
        Kind::Template | Kind::Document => card.line(text::escape(&doc.note)),
        Kind::Page | Kind::Task => card,
    };
    let children = outline::under(visit.tx, access, id).await?.iter().filter(|child| child.kind == Kind::Page).count();
    let below = (children > 0)
        .then(|| visit.button(msg!("button-under", count = children), to(access, Act::List(Kind::Page, Some(id), 1))));
    let discard = (access.may_edit() && !matches!(doc.kind, Kind::Page | Kind::Task))
        .then(|| visit.button(msg!("button-delete"), to(access, Act::AskToDiscard(id))));
    let back = visit.back(to(access, Act::List(doc.kind, doc.parent.filter(|_| doc.kind == Kind::Page), 1)));
    let card = card.paragraph(card::from_model(&text)).row(page.buttons(|part| to(access, Act::Read(id, part))));
    visit
        .show(
            card.row(below.into_iter().chain(discard))
                .row([visit.language().link(msg!("button-versions"), id.page()), back]),
        )
        .await
}
