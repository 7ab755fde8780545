//! `/decisions` lists the queue. Nothing here decides: it links to the web view, and takes answers to questions.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{Visit, reply};
use crate::{
    card::Button,
    decisions::{Decision, Kind, Subject, list::View},
    ids::DecisionId,
    text,
};

#[derive(Serialize, Deserialize)]
#[serde(tag = "decisions", rename_all = "snake_case")]
pub enum Press {
    List { page: i64 },
    Show { id: DecisionId },
}

pub async fn press(visit: &mut Visit<'_>, press: Press) -> Result<()> {
    match press {
        Press::List { page } => list(visit, page).await,
        Press::Show { id } => show(visit, id).await,
    }
}

pub async fn list(visit: &mut Visit<'_>, page: i64) -> Result<()> {
    visit.chat.must_be_private()?;
    let (page, entries) = View::Waiting.page(visit.tx, &visit.chat.person, "", page).await?;
    let mut card = visit.card(msg!("decisions-list", total = page.total));
    let mut buttons = Vec::new();
    for (number, entry) in (page.offset() + 1..).zip(&entries) {
        let heading = text::line(&entry.matter.heading().plain(visit.language()), 100);
        card =
            card.paragraph(visit.text(msg!("decisions-row", number = number, name = &entry.agent, heading = heading)));
        card =
            entry.matter.exact().into_iter().fold(card, |card, exact| card.line(text::escape(&text::line(&exact, 80))));
        card = card.line(entry.summary().into_iter().map(|mark| visit.text(mark)).collect::<Vec<_>>().join(" · "));
        buttons.push(Button::new(number.to_string(), Press::Show { id: entry.id }));
    }
    let open = visit.language().link(msg!("button-queue"), "decisions".into());
    visit.show(card.grid(buttons).row(page.buttons(|page| Press::List { page })).row([open])).await
}

async fn find(visit: &mut Visit<'_>, id: DecisionId) -> Result<Decision> {
    visit.chat.must_be_private()?;
    Ok(Decision::find(visit.tx, &visit.chat.person, id).await?.ok_or(msg!("decision-unknown"))?)
}

/// Sends the entry's message again, with its link or to be replied to.
pub async fn show(visit: &mut Visit<'_>, id: DecisionId) -> Result<()> {
    let entry = find(visit, id).await?;
    visit.send(entry.post(visit.language())).await
}

/// A reply to a question is its answer, word for word. False when the reply is the assistant's to deal with.
pub async fn reply(visit: &mut Visit<'_>, id: DecisionId, words: &str) -> Result<bool> {
    let (mut entry, language) = (find(visit, id).await?, visit.language());
    match (entry.kind, &entry.matter.subject, entry.task_id) {
        (Kind::Question, Subject::Question, Some(task)) if entry.is_open() => {
            return reply::steer_task(visit, task, words).await;
        }
        (Kind::Question, Subject::External { .. }, _) => {
            entry.take_answer(visit.tx, &visit.chat.actor(), words).await?;
            visit.send(language.receipt(msg!("decision-answered", name = &entry.agent))).await?;
        }
        (Kind::Review, ..) if entry.is_open() && reply::means_verdict(words) => {
            let open = language.link(msg!("button-decision", open = true), entry.page());
            visit.send(visit.card(msg!("decision-only-web")).row([open])).await?;
        }
        _ => return Ok(false),
    }
    Ok(true)
}
