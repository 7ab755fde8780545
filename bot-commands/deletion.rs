//! Deleting what cannot be brought back, which takes its name typed.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{
    CommandContext, agents, fleet,
    pending_prompt::{self, PendingPrompt},
    skills,
};
use crate::{
    store::ids::{AgentId, FleetId},
    text,
    wording::locale::Msg,
};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DeleteTarget {
    Skill,
    Fleet(FleetId),
    Agent(AgentId),
}

pub async fn ask(
    ctx: &mut CommandContext<'_>,
    what: DeleteTarget,
    name: &str,
    question: Msg,
    back: impl Serialize,
) -> Result<()> {
    ctx.chat.person.must_be_owner()?;
    pending_prompt::expect(ctx, PendingPrompt::NameToDelete(what, name.into())).await?;
    ctx.show(
        ctx.card(question)
            .line(ctx.text(msg!("type-the-name")))
            .row([ctx.back(back)]),
    )
    .await
}

pub async fn answer(
    ctx: &mut CommandContext<'_>,
    what: DeleteTarget,
    name: &str,
    typed: &str,
) -> Result<()> {
    ctx.chat.person.must_be_owner()?;
    match what {
        _ if text::fold(typed) != text::fold(name) => {
            ctx.say(msg!("not-the-name", name = name)).await
        }
        DeleteTarget::Skill => skills::forget(ctx, name).await,
        DeleteTarget::Fleet(id) => fleet::groups::delete(ctx, id).await,
        DeleteTarget::Agent(id) => agents::remove(ctx, id).await,
    }
}
