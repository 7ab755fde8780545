//! `/inbox`, with Behind the scenes, and `/digest`.

use anyhow::Result;
use chrono::Datelike;
use serde::{Deserialize, Serialize};

use super::{Visit, task_card, trigger_card};
use crate::{
    attention::{About, Post},
    briefing::{
        digest,
        inbox::{self, Item},
    },
    card,
    card::{Button, Card, Page},
    decisions::Decision,
    ids::NoticeId,
    locale,
    locale::{Arg, Msg},
    text,
    work::list::Query,
};

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(tag = "inbox", rename_all = "snake_case")]
pub enum Press {
    List {
        behind: bool,
        page: i64,
    },
    Open {
        id: NoticeId,
        behind: bool,
        page: i64,
    },
    /// The first page of the inbox, under this page of the questions that wait.
    Questions {
        page: i64,
    },
    Collect,
}

pub async fn press(visit: &mut Visit<'_>, press: Press) -> Result<()> {
    match press {
        Press::List { behind, page } => show(visit, behind, page).await,
        Press::Questions { page } => draw(visit, false, 1, page).await,
        Press::Collect => collect(visit).await,
        Press::Open { id, behind, page } => {
            let item = inbox::find(visit.tx, visit.chat.person.id, id).await?;
            let task = item
                .task_id
                .map(|task| visit.button(msg!("button-task"), task_card::Press::Show { task, back: Query::default() }));
            let trigger =
                item.trigger_id.map(|trigger| visit.button(msg!("button-manage"), trigger_card::Press::open(trigger)));
            let entry = match item.decision_id {
                Some(id) => Decision::find(visit.tx, &visit.chat.person, id).await?,
                None => None,
            };
            let links = entry.iter().flat_map(|entry| entry.post(visit.language()).card.buttons.concat());
            let card = Card::new(&item.text)
                .row(links)
                .row(task.into_iter().chain(trigger))
                .row([visit.back(Press::List { behind, page })]);
            let about =
                item.task_id.map(About::Result).or(item.trigger_id.map(About::Trigger)).filter(|_| entry.is_none());
            visit.show(Post::about(card, about.unwrap_or(About::Digest))).await
        }
    }
}

pub async fn collect(visit: &mut Visit<'_>) -> Result<()> {
    digest::on_request(visit.tx, &visit.chat).await
}

pub async fn show(visit: &mut Visit<'_>, behind: bool, page: i64) -> Result<()> {
    draw(visit, behind, page, 1).await
}

async fn draw(visit: &mut Visit<'_>, behind: bool, page: i64, questions: i64) -> Result<()> {
    visit.chat.must_be_private()?;
    let mut card = if behind { Card::default() } else { overview(visit, questions).await? };
    let (page, items) = inbox::page(visit.tx, visit.chat.person.id, behind, page).await?;
    card = card.paragraph(visit.text(msg!("inbox-list", behind = behind, total = page.total)));
    let (mut buttons, mut last_day) = (Vec::new(), None);
    for (number, item) in (page.offset() + 1..).zip(&items) {
        let at = item.created_at.local(visit.chat.person.zone);
        if last_day.replace(at.date_naive()) != Some(at.date_naive()) {
            let weekday = msg!("weekday", day = at.weekday().number_from_monday());
            card = card.paragraph(visit.text(msg!(
                "inbox-day",
                weekday = weekday,
                date = locale::day_and_month(at.day(), at.month())
            )));
        }
        let mark = if item.unread && !behind { "🔹 " } else { "" };
        let count = if item.count > 1 { format!(" ×{}", item.count) } else { String::new() };
        let why = if behind { visit.text(why(item)) } else { String::new() };
        card =
            card.line(format!("{number}\\. {mark}{} {}{count}{why}", at.format("%H:%M"), card::gist(&item.text, 90)));
        buttons.push(Button::new(number.to_string(), Press::Open { id: item.id, behind, page: page.number }));
    }
    let other = visit.button(
        if behind { msg!("button-back") } else { msg!("button-behind") },
        Press::List { behind: !behind, page: 1 },
    );
    let card = card.grid(buttons).row(page.buttons(|page| Press::List { behind, page })).row([other]);
    visit.show(Post::about(card, About::Digest)).await
}

async fn overview(visit: &mut Visit<'_>, page: i64) -> Result<Card> {
    let overview = inbox::overview(visit.tx, visit.chat.person.id).await?;
    let next = visit.moment(overview.next_digest);
    let mut card = visit.card(msg!("inbox-heading", unread = overview.unread, next = next, waiting = overview.waiting));
    card = card.row((overview.waiting > 0).then(|| visit.button(msg!("button-collect"), Press::Collect)));
    let decisions = crate::decisions::list::counts(visit.tx, &visit.chat.person).await?.waiting;
    card =
        card.row((decisions > 0).then(|| {
            visit.button(msg!("button-decisions", count = decisions), super::decisions::Press::List { page: 1 })
        }));
    if !overview.questions.is_empty() {
        card = card.paragraph(visit.text(msg!("inbox-waiting", total = overview.questions.len())));
    }
    let mut buttons = Vec::new();
    let page = Page::of(page, overview.questions.len() as i64);
    for task in page.slice(&overview.questions) {
        let question = task.current_news().map(|news| text::line(&news.told().1, 120)).unwrap_or_default();
        card = card.line(visit.text(msg!("inbox-question", id = task.id, title = &task.title, question = question)));
        buttons.push(Button::new(
            format!("❓ #{}", task.id),
            task_card::Press::Show { task: task.id, back: Query::default() },
        ));
    }
    let pages = page.buttons(|page| Press::Questions { page }).into_iter();
    Ok(card.grid(buttons).row(pages.map(|button| Button { label: format!("❓ ‹{}›", button.label), ..button })))
}

fn why(item: &Item) -> Msg {
    msg!("inbox-why", reason = Arg::Raw(item.reason.map_or("repeat", |reason| reason.as_str()).into()))
}
