//! `/tasks`: the list, with its tabs, filters and search.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{
    CommandContext,
    pending_prompt::{self, PendingPrompt},
    schedules, task_card,
};
use crate::{
    display::card::{Button, Card},
    store::ids::TaskId,
    text,
    triggers::Trigger,
    work::{
        DigestSection, Task,
        list::{TaskFilter, TaskQuery},
    },
};

const SECTIONS: [(DigestSection, [&str; 2]); 3] = [
    (DigestSection::Work, ["work", "работа"]),
    (DigestSection::Channels, ["channels", "каналы"]),
    (DigestSection::Schedules, ["schedules", "расписания"]),
];
const FILTERS: [(TaskFilter, [&str; 2]); 5] = [
    (TaskFilter::All, ["all", "все"]),
    (TaskFilter::Active, ["active", "активные"]),
    (TaskFilter::Waiting, ["waiting", "ждут"]),
    (TaskFilter::Done, ["done", "готовые"]),
    (TaskFilter::Failed, ["failed", "неудачные"]),
];

#[derive(Serialize, Deserialize)]
#[serde(tag = "tasks", rename_all = "snake_case")]
pub enum TaskListButton {
    List { query: TaskQuery },
    Search { query: TaskQuery },
}

/// `#12` opens that task. The name of a tab or a filter chooses it, and anything else is searched
/// for.
pub async fn command(ctx: &mut CommandContext<'_>, typed: &str) -> Result<()> {
    if let Some(id) = typed.strip_prefix('#').and_then(|id| id.parse().ok()) {
        return task_card::show(ctx, TaskId(id), TaskQuery::default()).await;
    }
    fn named<T: Copy>(choices: &[(T, [&str; 2])], typed: &str) -> Option<T> {
        choices
            .iter()
            .find(|(_, names)| names.contains(&text::fold(typed).as_str()))
            .map(|(choice, _)| *choice)
    }
    let section = named(&SECTIONS, typed);
    let filter = named(&FILTERS, typed);
    let search = if section.is_some() || filter.is_some() {
        ""
    } else {
        typed
    };
    list(
        ctx,
        TaskQuery {
            section: section.unwrap_or_default(),
            filter: filter.unwrap_or_default(),
            search: search.into(),
            page: 1,
        },
    )
    .await
}

pub async fn press(ctx: &mut CommandContext<'_>, press: TaskListButton) -> Result<()> {
    match press {
        TaskListButton::List { query } => list(ctx, query).await,
        TaskListButton::Search { query } => {
            pending_prompt::ask(
                ctx,
                PendingPrompt::TaskSearch(query),
                msg!("tasks-search-ask"),
            )
            .await
        }
    }
}

pub async fn list(ctx: &mut CommandContext<'_>, mut query: TaskQuery) -> Result<()> {
    query.search = text::head(&query.search, 200).into();
    let scope = ctx.chat.scope();
    let (page, tasks) = query.run(ctx.tx, scope).await?;
    let active = Task::unfinished(ctx.tx, scope).await?.len();
    let mut card = ctx.card(msg!("tasks-heading", active = active));
    if query.section == DigestSection::Schedules {
        card = with_triggers(ctx, card).await?;
    }
    let shown = msg!(
        "tasks-shown",
        section = msg!("tasks-section", section = query.section),
        filter = msg!("tasks-filter", filter = query.filter),
        total = page.total
    );
    card = card.paragraph(ctx.text(shown));
    if !query.search.is_empty() {
        card = card.line(ctx.text(msg!("tasks-search", text = &query.search)));
    }
    for task in &tasks {
        let about = task_card::about(ctx, task).await?;
        card = card
            .paragraph(ctx.text(msg!("task-row", id = task.id, title = &task.title)))
            .line(about);
    }

    let open = |task: &Task| {
        Button::new(
            format!("#{}", task.id),
            task_card::TaskCardButton::Show {
                task: task.id,
                back: query.clone(),
            },
        )
    };
    let to = |query: TaskQuery| TaskListButton::List {
        query: TaskQuery { page: 1, ..query },
    };
    let tab = |(section, _): (DigestSection, _)| {
        ctx.button(
            msg!("tasks-section", section = section),
            to(TaskQuery {
                section,
                ..query.clone()
            }),
        )
        .current(section == query.section)
    };
    let filters = FILTERS.map(|(filter, _)| {
        ctx.button(
            msg!("tasks-filter", filter = filter),
            to(TaskQuery {
                filter,
                ..query.clone()
            }),
        )
        .current(filter == query.filter)
    });
    let search = match query.search.is_empty() {
        true => ctx.button(
            msg!("button-search"),
            TaskListButton::Search {
                query: query.clone(),
            },
        ),
        false => ctx.button(
            msg!("button-clear-search"),
            to(TaskQuery {
                search: String::new(),
                ..query.clone()
            }),
        ),
    };
    let card = card
        .grid(tasks.iter().map(open))
        .row(page.buttons(|page| TaskListButton::List {
            query: TaskQuery {
                page,
                ..query.clone()
            },
        }));
    let card = card
        .row(SECTIONS.map(tab))
        .row(filters[..3].to_vec())
        .row(filters[3..].iter().cloned().chain([search]));
    ctx.show(card).await
}

/// The configured triggers stand above their runs.
async fn with_triggers(ctx: &mut CommandContext<'_>, card: Card) -> Result<Card> {
    let (page, triggers) = Trigger::list(ctx.tx, &ctx.chat, None, 1).await?;
    let mut card = card.paragraph(ctx.text(msg!("trigger-list", total = page.total)));
    for trigger in &triggers {
        card = card.line(schedules::row(ctx, trigger, 60).await?);
    }
    let manage = ctx.button(
        msg!("button-manage-schedules"),
        schedules::ScheduleListButton::List {
            kind: None,
            page: 1,
        },
    );
    Ok(card.row((page.total > 0).then_some(manage)))
}
