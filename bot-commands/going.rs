//! The runs that the web view's header counts.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::Visit;
use crate::{
    card::{Button, Card},
    ids::TaskId,
    work::{TaskButton, list},
};

#[derive(Serialize, Deserialize)]
pub struct Press {
    pub going: i64,
}

pub async fn list(visit: &mut Visit<'_>, page: i64) -> Result<()> {
    visit.chat.must_be_private()?;
    let (page, runs) = list::going(visit.tx, &visit.chat.person, page).await?;
    let heading = Card::new(format!("**{}**", visit.text(msg!("web-going", count = page.total))));
    let card = runs
        .iter()
        .fold(heading, |card, (agent, title, _)| card.line(visit.text(msg!("going-row", name = agent, title = title))));
    let open = |task: TaskId| Button::new(format!("#{task}"), TaskButton::Open { task });
    visit
        .show(card.grid(runs.iter().filter_map(|(.., task)| task.map(open))).row(page.buttons(|going| Press { going })))
        .await
}
