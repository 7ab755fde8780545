//! `/tasks`: the list, with its tabs, filters and search.

use anyhow::Result;

use super::{
    navigation::{TaskCardButton, TaskListButton},
    task_card,
};
use crate::{
    bot_commands::{
        CommandContext,
        pending_prompt::{self, PendingPrompt},
        triggers::{navigation::ScheduleListButton, schedules},
    },
    display::card::{Button, Card},
    store::ids::TaskId,
    text,
    triggers::Trigger,
    work::{
        Task, TaskSection,
        list::{TaskFilter, TaskQuery},
    },
};

const SECTIONS: [(TaskSection, [&str; 2]); 3] = [
    (TaskSection::Work, ["work", "работа"]),
    (TaskSection::Channels, ["channels", "каналы"]),
    (TaskSection::Schedules, ["schedules", "расписания"]),
];
const FILTERS: [(TaskFilter, [&str; 2]); 5] = [
    (TaskFilter::All, ["all", "все"]),
    (TaskFilter::Active, ["active", "активные"]),
    (TaskFilter::Waiting, ["waiting", "ждут"]),
    (TaskFilter::Done, ["done", "готовые"]),
    (TaskFilter::Failed, ["failed", "неудачные"]),
];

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
    let query = TaskQuery {
        section: section.unwrap_or_default(),
        filter: filter.unwrap_or_default(),
        search: search.into(),
        page: 1,
    };
    list(ctx, query).await
}

/// Searches within the tab and the filter of this query.
pub async fn search(ctx: &mut CommandContext<'_>, query: TaskQuery, words: &str) -> Result<()> {
    let query = TaskQuery {
        search: words.into(),
        page: 1,
        ..query
    };
    list(ctx, query).await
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
    if query.section == TaskSection::Schedules {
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
        let show = TaskCardButton::Show {
            task: task.id,
            back: query.clone(),
        };
        Button::new(format!("#{}", task.id), show)
    };
    let turn_to = |page| TaskListButton::List {
        query: TaskQuery {
            page,
            ..query.clone()
        },
    };
    let card = card.grid(tasks.iter().map(open)).row(page.buttons(turn_to));
    ctx.show(with_filters(ctx, &query, card)).await
}

/// Adds the rows of tabs and filters, and the search button.
fn with_filters(ctx: &CommandContext<'_>, query: &TaskQuery, card: Card) -> Card {
    let first_page = || TaskQuery {
        page: 1,
        ..query.clone()
    };
    let button = |label, query| ctx.button(label, TaskListButton::List { query });
    let tabs = SECTIONS.map(|(section, _)| {
        let label = msg!("tasks-section", section = section);
        let tab = TaskQuery {
            section,
            ..first_page()
        };
        button(label, tab).current(section == query.section)
    });
    let filters = FILTERS.map(|(filter, _)| {
        let label = msg!("tasks-filter", filter = filter);
        let filtered = TaskQuery {
            filter,
            ..first_page()
        };
        button(label, filtered).current(filter == query.filter)
    });
    let search = if query.search.is_empty() {
        let query = query.clone();
        ctx.button(msg!("button-search"), TaskListButton::Search { query })
    } else {
        let cleared = TaskQuery {
            search: String::new(),
            ..first_page()
        };
        button(msg!("button-clear-search"), cleared)
    };
    card.row(tabs)
        .row(filters[..3].to_vec())
        .row(filters[3..].iter().cloned().chain([search]))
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
        ScheduleListButton::List {
            kind: None,
            page: 1,
        },
    );
    Ok(card.row((page.total > 0).then_some(manage)))
}
