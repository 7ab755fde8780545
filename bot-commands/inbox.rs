//! `/inbox`, with Behind the scenes, and `/digest`.

use anyhow::Result;
use chrono::Datelike;
use serde::{Deserialize, Serialize};

use super::{CommandContext, task_card, trigger_card};
use crate::{
    attention::{MessageSubject, NewMessage},
    briefing::{
        digest,
        inbox::{self, InboxItem},
    },
    decisions::Decision,
    display::{
        card,
        card::{Button, Card, ListPage},
    },
    store::ids::NoticeId,
    text,
    wording::{
        locale,
        locale::{Arg, Msg},
    },
    work::list::TaskQuery,
};

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(tag = "inbox", rename_all = "snake_case")]
pub enum InboxButton {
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

pub async fn press(ctx: &mut CommandContext<'_>, press: InboxButton) -> Result<()> {
    match press {
        InboxButton::List { behind, page } => show(ctx, behind, page).await,
        InboxButton::Questions { page } => draw(ctx, false, 1, page).await,
        InboxButton::Collect => collect(ctx).await,
        InboxButton::Open { id, behind, page } => {
            let item = inbox::find(ctx.tx, ctx.chat.person.id, id).await?;
            let task = item.task_id.map(|task| {
                ctx.button(
                    msg!("button-task"),
                    task_card::TaskCardButton::Show {
                        task,
                        back: TaskQuery::default(),
                    },
                )
            });
            let trigger = item.trigger_id.map(|trigger| {
                ctx.button(
                    msg!("button-manage"),
                    trigger_card::TriggerCardButton::open(trigger),
                )
            });
            let entry = match item.decision_id {
                Some(id) => Decision::find(ctx.tx, &ctx.chat.person, id).await?,
                None => None,
            };
            let links = entry
                .iter()
                .flat_map(|entry| entry.post(ctx.language()).card.buttons.concat());
            let card = Card::new(&item.text)
                .row(links)
                .row(task.into_iter().chain(trigger))
                .row([ctx.back(InboxButton::List { behind, page })]);
            let about = item
                .task_id
                .map(MessageSubject::Result)
                .or(item.trigger_id.map(MessageSubject::Trigger))
                .filter(|_| entry.is_none());
            ctx.show(NewMessage::about(
                card,
                about.unwrap_or(MessageSubject::Digest),
            ))
            .await
        }
    }
}

pub async fn collect(ctx: &mut CommandContext<'_>) -> Result<()> {
    digest::on_request(ctx.tx, &ctx.chat).await
}

pub async fn show(ctx: &mut CommandContext<'_>, behind: bool, page: i64) -> Result<()> {
    draw(ctx, behind, page, 1).await
}

async fn draw(ctx: &mut CommandContext<'_>, behind: bool, page: i64, questions: i64) -> Result<()> {
    ctx.chat.must_be_private()?;
    let mut card = if behind {
        Card::default()
    } else {
        overview(ctx, questions).await?
    };
    let (page, items) = inbox::page(ctx.tx, ctx.chat.person.id, behind, page).await?;
    card = card.paragraph(ctx.text(msg!("inbox-list", behind = behind, total = page.total)));
    let mut buttons = Vec::new();
    let mut last_day = None;
    for (number, item) in (page.offset() + 1..).zip(&items) {
        let at = item.created_at.local(ctx.chat.person.zone);
        if last_day.replace(at.date_naive()) != Some(at.date_naive()) {
            let weekday = msg!("weekday", day = at.weekday().number_from_monday());
            card = card.paragraph(ctx.text(msg!(
                "inbox-day",
                weekday = weekday,
                date = locale::day_and_month(at.day(), at.month())
            )));
        }
        let mark = if item.unread && !behind { "🔹 " } else { "" };
        let count = if item.count > 1 {
            format!(" ×{}", item.count)
        } else {
            String::new()
        };
        let why = if behind {
            ctx.text(why(item))
        } else {
            String::new()
        };
        card = card.line(format!(
            "{number}\\. {mark}{} {}{count}{why}",
            at.format("%H:%M"),
            card::gist(&item.text, 90)
        ));
        buttons.push(Button::new(
            number.to_string(),
            InboxButton::Open {
                id: item.id,
                behind,
                page: page.number,
            },
        ));
    }
    let other = ctx.button(
        if behind {
            msg!("button-back")
        } else {
            msg!("button-behind")
        },
        InboxButton::List {
            behind: !behind,
            page: 1,
        },
    );
    let card = card
        .grid(buttons)
        .row(page.buttons(|page| InboxButton::List { behind, page }))
        .row([other]);
    ctx.show(NewMessage::about(card, MessageSubject::Digest))
        .await
}

async fn overview(ctx: &mut CommandContext<'_>, page: i64) -> Result<Card> {
    let overview = inbox::overview(ctx.tx, ctx.chat.person.id).await?;
    let next = ctx.moment(overview.next_digest);
    let mut card = ctx.card(msg!(
        "inbox-heading",
        unread = overview.unread,
        next = next,
        waiting = overview.waiting
    ));
    card = card.row(
        (overview.waiting > 0).then(|| ctx.button(msg!("button-collect"), InboxButton::Collect)),
    );
    let decisions = crate::decisions::list::counts(ctx.tx, &ctx.chat.person)
        .await?
        .waiting;
    card = card.row((decisions > 0).then(|| {
        ctx.button(
            msg!("button-decisions", count = decisions),
            super::decisions::DecisionButton::List { page: 1 },
        )
    }));
    if !overview.questions.is_empty() {
        card = card.paragraph(ctx.text(msg!("inbox-waiting", total = overview.questions.len())));
    }
    let mut buttons = Vec::new();
    let page = ListPage::of(page, overview.questions.len() as i64);
    for task in page.slice(&overview.questions) {
        let question = task
            .current_news()
            .map(|news| text::line(&news.told().1, 120))
            .unwrap_or_default();
        card = card.line(ctx.text(msg!(
            "inbox-question",
            id = task.id,
            title = &task.title,
            question = question
        )));
        buttons.push(Button::new(
            format!("❓ #{}", task.id),
            task_card::TaskCardButton::Show {
                task: task.id,
                back: TaskQuery::default(),
            },
        ));
    }
    let pages = page
        .buttons(|page| InboxButton::Questions { page })
        .into_iter();
    Ok(card.grid(buttons).row(pages.map(|button| Button {
        label: format!("❓ ‹{}›", button.label),
        ..button
    })))
}

fn why(item: &InboxItem) -> Msg {
    msg!(
        "inbox-why",
        reason = Arg::Raw(
            item.reason
                .map_or("repeat", |reason| reason.as_str())
                .into()
        )
    )
}
