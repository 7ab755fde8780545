//! `/tasks`: the list, with its tabs, filters and search.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{
    Visit,
    awaited::{self, Awaited},
    schedules, task_card,
};
use crate::{
    card::{Button, Card},
    ids::TaskId,
    text,
    triggers::Trigger,
    work::{
        Section, Task,
        list::{Filter, Query},
    },
};

const SECTIONS: [(Section, [&str; 2]); 3] = [
    (Section::Work, ["work", "работа"]),
    (Section::Channels, ["channels", "каналы"]),
    (Section::Schedules, ["schedules", "расписания"]),
];
const FILTERS: [(Filter, [&str; 2]); 5] = [
    (Filter::All, ["all", "все"]),
    (Filter::Active, ["active", "активные"]),
    (Filter::Waiting, ["waiting", "ждут"]),
    (Filter::Done, ["done", "готовые"]),
    (Filter::Failed, ["failed", "неудачные"]),
];

#[derive(Serialize, Deserialize)]
#[serde(tag = "tasks", rename_all = "snake_case")]
pub enum Press {
    List { query: Query },
    Search { query: Query },
}

/// `#12` opens that task. The name of a tab or a filter chooses it, and anything else is searched for.
pub async fn command(visit: &mut Visit<'_>, typed: &str) -> Result<()> {
    if let Some(id) = typed.strip_prefix('#').and_then(|id| id.parse().ok()) {
        return task_card::show(visit, TaskId(id), Query::default()).await;
    }
    fn named<T: Copy>(choices: &[(T, [&str; 2])], typed: &str) -> Option<T> {
        choices.iter().find(|(_, names)| names.contains(&text::fold(typed).as_str())).map(|(choice, _)| *choice)
    }
    let (section, filter) = (named(&SECTIONS, typed), named(&FILTERS, typed));
    let search = if section.is_some() || filter.is_some() { "" } else { typed };
    list(
        visit,
        Query {
            section: section.unwrap_or_default(),
            filter: filter.unwrap_or_default(),
            search: search.into(),
            page: 1,
        },
    )
    .await
}

pub async fn press(visit: &mut Visit<'_>, press: Press) -> Result<()> {
    match press {
        Press::List { query } => list(visit, query).await,
        Press::Search { query } => awaited::ask(visit, Awaited::TaskSearch(query), msg!("tasks-search-ask")).await,
    }
}

pub async fn list(visit: &mut Visit<'_>, mut query: Query) -> Result<()> {
    query.search = text::head(&query.search, 200).into();
    let scope = visit.chat.scope();
    let (page, tasks) = query.run(visit.tx, scope).await?;
    let active = Task::unfinished(visit.tx, scope).await?.len();
    let mut card = visit.card(msg!("tasks-heading", active = active));
    if query.section == Section::Schedules {
        card = with_triggers(visit, card).await?;
    }
    let shown = msg!(
        "tasks-shown",
        section = msg!("tasks-section", section = query.section),
        filter = msg!("tasks-filter", filter = query.filter),
        total = page.total
    );
    card = card.paragraph(visit.text(shown));
    if !query.search.is_empty() {
        card = card.line(visit.text(msg!("tasks-search", text = &query.search)));
    }
    for task in &tasks {
        let about = task_card::about(visit, task).await?;
        card = card.paragraph(visit.text(msg!("task-row", id = task.id, title = &task.title))).line(about);
    }

    let open = |task: &Task| {
        Button::new(format!("#{}", task.id), task_card::Press::Show { task: task.id, back: query.clone() })
    };
    let to = |query: Query| Press::List { query: Query { page: 1, ..query } };
    let tab = |(section, _): (Section, _)| {
        visit
            .button(msg!("tasks-section", section = section), to(Query { section, ..query.clone() }))
            .current(section == query.section)
    };
    let filters = FILTERS.map(|(filter, _)| {
        visit
            .button(msg!("tasks-filter", filter = filter), to(Query { filter, ..query.clone() }))
            .current(filter == query.filter)
    });
    let search = match query.search.is_empty() {
        true => visit.button(msg!("button-search"), Press::Search { query: query.clone() }),
        false => visit.button(msg!("button-clear-search"), to(Query { search: String::new(), ..query.clone() })),
    };
    let card = card
        .grid(tasks.iter().map(open))
        .row(page.buttons(|page| Press::List { query: Query { page, ..query.clone() } }));
    let card = card.row(SECTIONS.map(tab)).row(filters[..3].to_vec()).row(filters[3..].iter().cloned().chain([search]));
    visit.show(card).await
}

/// The configured triggers stand above their runs.
async fn with_triggers(visit: &mut Visit<'_>, card: Card) -> Result<Card> {
    let (page, triggers) = Trigger::list(visit.tx, &visit.chat, None, 1).await?;
    let mut card = card.paragraph(visit.text(msg!("trigger-list", total = page.total)));
    for trigger in &triggers {
        card = card.line(schedules::row(visit, trigger, 60).await?);
    }
    let manage = visit.button(msg!("button-manage-schedules"), schedules::Press::List { kind: None, page: 1 });
    Ok(card.row((page.total > 0).then_some(manage)))
}
