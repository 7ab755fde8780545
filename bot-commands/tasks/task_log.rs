//! A task's own messages, or every tool call that it made, a page at a time.

use anyhow::Result;

use super::navigation::TaskCardButton;
use crate::{
    attention::{MessageSubject, NewMessage},
    bot_commands::CommandContext,
    display::card::ListPage,
    run::{Step, details},
    text,
    wording::locale::Msg,
    work::{Task, list::TaskQuery},
};

pub async fn show(
    ctx: &mut CommandContext<'_>,
    task: &Task,
    back: TaskQuery,
    calls: bool,
    page: i64,
) -> Result<()> {
    let run = task.run(ctx.tx).await?;
    let mut steps: Vec<Step> = run
        .steps(ctx.tx)
        .await?
        .into_iter()
        .map(|entry| entry.body.0)
        .collect();
    steps.extend(
        details::unread(ctx.tx, &run)
            .await?
            .into_iter()
            .map(Step::Input),
    );
    let rows = if calls {
        tool_calls(&steps)
    } else {
        messages(&steps)
    };

    let page = ListPage::of(page, rows.len() as i64);
    let heading = ctx.card(msg!(
        "task-log",
        id = task.id,
        calls = calls,
        total = page.total
    ));
    let card = page
        .slice(&rows)
        .iter()
        .fold(heading, |card, row| card.paragraph(ctx.text(row.clone())));
    let card = card.row(page.buttons(|page| TaskCardButton::Log {
        task: task.id,
        back: back.clone(),
        calls,
        page,
    }));
    let card = card.row([ctx.back(TaskCardButton::Show {
        task: task.id,
        back,
    })]);
    ctx.show(NewMessage::about(card, MessageSubject::Task(task.id)))
        .await
}

fn messages(steps: &[Step]) -> Vec<Msg> {
    let row = |(index, step): (usize, &Step)| match step {
        // The first input opens with the time, which is for the model.
        Step::Input(text) if index == 0 => {
            Some(msg!("task-log-in", text = text.split_once('\n')?.1))
        }
        Step::Input(text) => Some(msg!("task-log-in", text = text)),
        Step::Reply(reply) if !reply.text.is_empty() => {
            Some(msg!("task-log-out", text = &reply.text))
        }
        _ => None,
    };
    steps.iter().enumerate().filter_map(row).collect()
}

fn tool_calls(steps: &[Step]) -> Vec<Msg> {
    let row = |(call, result): (&crate::engine::ToolCall, Option<&str>)| {
        let arguments = text::line(&call.arguments.to_string(), 180);
        let result = text::line(result.unwrap_or("…"), 160);
        msg!(
            "task-log-call",
            tool = &call.name,
            arguments = arguments,
            result = result
        )
    };
    Step::all_calls(steps).map(row).collect()
}
