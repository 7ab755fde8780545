//! Deleting what cannot be brought back, which takes its name typed.

use anyhow::Result;

pub use super::pending_prompt::DeleteTarget;
use super::{
    CommandContext,
    pending_prompt::{self, PendingPrompt},
};
use crate::{display::card::ButtonFamily, wording::locale::Msg};

/// Asks the question, and expects the name as its answer.
pub async fn ask(
    ctx: &mut CommandContext<'_>,
    what: DeleteTarget,
    name: &str,
    question: Msg,
    back: impl ButtonFamily,
) -> Result<()> {
    ctx.chat.person.must_be_owner()?;
    pending_prompt::expect(ctx, PendingPrompt::NameToDelete(what, name.into())).await?;
    let card = ctx.card(question).line(ctx.text(msg!("type-the-name")));
    ctx.show(card.row([ctx.back(back)])).await
}
